"""How often 95% intervals hold where rows are related and no option says so.

python -m benchmarks.calibration_related [--runs 300] [--seed 2000000]
"""

import argparse

import numpy as np

import anygood
from benchmarks.simulate import persistent
from benchmarks.tables import print_table, single_threaded

# Every case has normal errors with this mean and deviation 1.
TRUTH = {"rmse": 1.0, "mae": (2 / np.pi) ** 0.5, "bias": 0.0}


def customers(random):
    """200 customers with 5 rows each, who share 60% of the variance."""
    customer, predicted = random.permutation(1_000) // 5, random.normal(50, 4, 1_000)
    error = 0.6**0.5 * random.normal(size=200)[customer] + 0.4**0.5 * random.normal(size=1_000)
    return {"customer_id": customer, "actual": predicted + error, "predicted": predicted}


def orders(random):
    """AR(1) errors of 0.8 along a date, in a shuffled table."""
    day, predicted = random.permutation(500), random.normal(50, 4, 500)
    error = persistent(random.normal(size=500), 0.8)[day]
    return {"order_date": np.datetime64("2024-01-01") + day, "actual": predicted + error, "predicted": predicted}


def repeated_folds(random):
    """40 cases, each predicted in 25 folds."""
    fold, case = np.divmod(np.arange(1_000), 40)
    actual = random.normal(50, 4, 40)[case]
    error = 0.95**0.5 * random.normal(size=40)[case] + 0.05**0.5 * random.normal(size=1_000)
    return {"case": case, "fold": fold, "actual": actual, "predicted": actual - error}


CASES = {make.__name__: make for make in (customers, orders, repeated_folds)}


def covered(name, seed):
    scores = anygood.check(CASES[name](np.random.default_rng(seed))).result.models["predicted"].scores
    return [not scores[metric].excludes(truth) for metric, truth in TRUTH.items()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--seed", type=int, default=2_000_000)
    given = parser.parse_args()
    single_threaded()
    seeds = range(given.seed, given.seed + given.runs)
    shares = {name: np.mean([covered(name, seed) for seed in seeds], axis=0) for name in CASES}
    print_table(["Rows", *TRUTH], [[name, *(f"{each:.1%}" for each in held)] for name, held in shares.items()])


if __name__ == "__main__":
    main()
