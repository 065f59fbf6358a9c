"""anygood.score against five scikit-learn calls and three of rapidstats, which must be installed.

python -m benchmarks.score
"""

import numpy as np
import rapidstats.metrics as rapid
from sklearn import metrics as sk

import anygood
from benchmarks.tables import print_table
from benchmarks.timing import predictions, seconds

SKLEARN = [sk.r2_score, sk.mean_squared_error, sk.root_mean_squared_error, sk.mean_absolute_error]
RIVALS = (
    [anygood.score],
    [*SKLEARN, sk.mean_absolute_percentage_error],
    [rapid.r2, rapid.mean_squared_error, rapid.root_mean_squared_error],
)


def race(rows, repeats):
    y, p = (column.to_numpy() for column in predictions(rows)[["actual", "predicted"]])
    rounds = [[seconds(lambda c=calls: [call(y, p) for call in c], repeats) for calls in RIVALS] for _ in range(7)]
    ours, *others = np.median(rounds, axis=0)
    return [f"{rows:,}", f"{1000 * ours:.3g} ms", *(f"{1000 * each:.3g} ms ({each / ours:.1f}×)" for each in others)]


if __name__ == "__main__":
    print_table(
        ["Rows", "anygood.score", "scikit-learn", "rapidstats"], [race(200, 200), race(10**5, 20), race(10**7, 3)]
    )
