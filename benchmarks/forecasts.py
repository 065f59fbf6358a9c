"""Many series with their history: the whole report against utilsforecast's five metrics on Polars, as processes.

python -m benchmarks.forecasts [--folder build/benchmarks] [--series 100 3000 30000]
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import polars as pl

import anygood
from benchmarks.tables import print_table
from benchmarks.timing import ANYGOOD, race, seconds

HISTORY, AHEAD, MODELS = 365, 28, ("A", "B", "C", "D")
PEER = """
import sys
from functools import partial
import polars as pl
from utilsforecast.evaluation import evaluate
from utilsforecast.losses import mae, mase, rmse, rmsse, smape
rows, history = map(pl.read_parquet, sys.argv[1:])
metrics = [mae, rmse, smape, partial(mase, seasonality=7), partial(rmsse, seasonality=7)]
print(evaluate(rows, metrics, train_df=history, agg_fn="mean"))
"""


def saved(folder, series):
    paths = [folder / f"{name} {series}.parquet" for name in ("forecasts", "history")]
    if not paths[1].exists():
        random = np.random.default_rng(0)
        product, day = np.divmod(np.arange(series * (HISTORY + AHEAD)), HISTORY + AHEAD)
        mean = (
            random.lognormal(2, 1.3, series)[product] * (1 + 0.3 * (day % 7 > 4)) * random.lognormal(0, 0.2, len(day))
        )
        labels = pl.Series([f"product {each}" for each in range(series)]).gather(product)
        table = pl.DataFrame(
            {"unique_id": labels, "ds": np.datetime64("2024-01-01") + day, "y": 1.0 * random.poisson(mean)}
        )
        later = day >= HISTORY
        made = {name: mean[later] * random.lognormal(0, 0.1 * n, later.sum()) for n, name in enumerate(MODELS, 1)}
        table.filter(later).with_columns(**made).write_parquet(paths[0])
        table.filter(~later).write_parquet(paths[1])
    return paths


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--series", type=int, nargs="+", default=[100, 3_000, 30_000])
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for series in given.series:
        judged, history = saved(given.folder, series)
        commands = {
            "ours": [*ANYGOOD, "check", judged, "--train", history],
            "theirs": [sys.executable, "-c", PEER, judged, history],
        }
        found = race(commands, 3)
        in_python = seconds(lambda: anygood.check(judged, train=history), 1)  # noqa: B023
        cells = [f"{took:.1f} s, {megabytes:,.0f} MB" for took, megabytes in found.values()]
        rows.append(
            [
                f"{series:,}",
                cells[0],
                f"{in_python:.1f} s",
                f"{cells[1]} ({found['theirs'][0] / found['ours'][0]:.2f}×)",
            ]
        )
    print_table(["Series", "anygood, command", "anygood, Python", "utilsforecast"], rows)


if __name__ == "__main__":
    main()
