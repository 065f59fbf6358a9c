"""Do the intervals, ranges and winners hold as often as they claim?

python -m benchmarks.calibration [--runs 1000] [--seed 2000000] [--only intervals ranges outcomes segments winners]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import polars as pl

import anygood
from anygood.measures.limits import find_limits
from anygood.measures.ranges import Outcomes, learn_range
from benchmarks.outcomes import FIRST_DAY, OUTCOMES
from benchmarks.simulate import noise, persistent
from benchmarks.tables import print_table, single_threaded

SIGNAL = 2.0
# Name: rows, and the kind of noise.
ERRORS = {
    "40 rows": (40, "normal"),
    "Laplace, 200 rows": (200, "laplace"),
    "Laplace, 40 rows": (40, "laplace"),
    "sorted by actual, 2,000 rows": (2_000, "normal"),
    "AR(1) 0.8, 500 rows": (500, "normal"),
    "40 groups of 25": (1_000, "normal"),
    "panel, 30 shops × 60 days": (1_800, "normal"),
    "Student t(5), 200 rows": (200, "t5"),
    "Student t(3), 200 rows": (200, "t3"),
    "AR(1) 0.95, 200 rows": (200, "normal"),
    "random-walk target, 500 rows": (500, "normal"),
}
DEPENDENCE = {"independent": "40 rows", "autocorrelated": "AR(1) 0.8", "grouped": "40 groups", "panel": "panel"}


def errors(random, name, rows, kind):
    """Draw errors of deviation 1, with the columns and options that declare their dependence."""
    error, place = noise(random, kind, rows), np.arange(rows)
    if name.startswith("AR(1)"):
        return persistent(error, float(name.split()[1].rstrip(","))), {"time": place}
    if name.startswith("40 groups"):
        return (error + random.normal(size=40)[place % 40]) / 2**0.5, {"group": place % 40}
    if name.startswith("panel"):
        day, shop = np.divmod(place, 30)
        shared = random.normal(size=30)[shop] + random.normal(size=rows)[day]
        return (error + shared) / 3**0.5, {"time": day, "group": shop}
    return error, {"time": place} if name.startswith("random-walk") else {}


def covered(name, seed):
    """Tell whether the intervals of RMSE, MAE, bias and R² hold the true values."""
    random, (rows, kind) = np.random.default_rng(seed), ERRORS[name]
    error, options = errors(random, name, rows, kind)
    predicted = SIGNAL * random.normal(size=rows)
    variance = SIGNAL**2
    if name.startswith("random-walk"):
        predicted, variance = random.normal(size=rows).cumsum(), rows / 6
    order = np.argsort(predicted + error) if name.startswith("sorted") else slice(None)
    report = anygood.check(actual=(predicted + error)[order], predicted=predicted[order], **options)
    scores = report.result.models[report.best].scores
    mae = {"normal": (2 / np.pi) ** 0.5, "laplace": 2**-0.5, "t5": 0.73510519, "t3": 2 / np.pi}[kind]
    truth = {"rmse": 1, "mae": mae, "bias": 0, "r2": variance / (variance + 1)}
    return [scores[metric].low is not None and not scores[metric].excludes(value) for metric, value in truth.items()]


def inside_range(actual, predicted, rows, random):
    """Learn a range from the first rows, with no diagnosis, and mark the other rows that fall inside it."""
    lot = random.permutation(rows) < rows // 2
    known = Outcomes(actual=actual[:rows], predicted=predicted[:rows], weight=np.ones(rows), lot=lot)
    learned = learn_range(known, find_limits(known.actual, never_negative=known.actual.min() >= 0))
    low, high = learned.around(predicted[rows:])
    return (low <= actual[rows:]) & (actual[rows:] <= high)


def held(name, seed):
    """Give the share of new rows inside the range, in each third of the predictions, where errors fan out fivefold."""
    random, (kind, rows) = np.random.default_rng(seed), name
    predicted = random.uniform(20, 100, rows + 3_000)
    actual = predicted * (1 + 0.1 * noise(random, kind, len(predicted)))
    inside = inside_range(actual, predicted, rows, random)
    third = ((predicted[rows:] - 20) / 80 * 3).astype(int)
    return [inside[third == each].mean() for each in range(3)]


def held_for_outcome(name, seed):
    """Learn from a random half of an outcome's rows. Give the share inside of the others, and of their outer tenths."""
    random, table = np.random.default_rng([seed, 1]), OUTCOMES[name](seed)
    order, rows = random.permutation(table.height), table.height // 2
    actual, predicted = (table[column].to_numpy()[order] for column in ("actual", "predicted"))
    inside, new = inside_range(actual, predicted, rows, random), predicted[rows:]
    return [inside.mean(), inside[new <= np.quantile(new, 0.1)].mean(), inside[new >= np.quantile(new, 0.9)].mean()]


def held_in_segment(name, seed):
    """Give the share of new rows inside the exported range, in a segment five times as noisy and elsewhere."""
    random, (kind, rows) = np.random.default_rng(seed), name
    place = np.arange(rows + 3_000)
    predicted, draw = random.uniform(20, 100, len(place)), random.random(len(place))
    noisy, column = {
        "level": (draw < 0.15, np.where(draw < 0.15, "North", np.where(draw < 0.6, "South", "West"))),
        "range": (draw > 0.85, draw),
        "weekday": (place % 7 == 5, FIRST_DAY + place),
    }[kind]
    actual = predicted + np.where(noisy, 5, 1) * random.normal(size=len(place))
    table = pl.DataFrame({"actual": np.where(place < rows, actual, np.nan), "predicted": predicted, "x": column})
    new = anygood.check(table, time="x" if kind == "weekday" else None).rows[rows:]
    inside = (new["range_low"].to_numpy() <= actual[rows:]) & (actual[rows:] <= new["range_high"].to_numpy())
    return [inside[noisy[rows:]].mean(), inside[~noisy[rows:]].mean()]


def won(name, seed):
    """Tell whether any model wins, and whether the first does. Similar models share 90% of their errors' variance."""
    random, (dependence, models, advantage) = np.random.default_rng(seed), name
    rows = 400 if dependence != "panel" else 1_200
    (common, options), actual = errors(random, DEPENDENCE[dependence], rows, "normal"), 3 * random.normal(size=rows)
    predicted = {}
    for model in range(models):
        own = errors(random, DEPENDENCE[dependence], rows, "normal")[0]
        predicted[f"m{model}"] = actual - (0.9**0.5 * common + 0.1**0.5 * own) * (1 - advantage * (model == 0))
    result = anygood.check(actual=actual, predicted=predicted, **options).result
    return [any(pair.winner for pair in result.comparison), result.decision.winner == "m0"]


STUDIES = {
    "intervals": (covered, list(ERRORS), ["Errors", "RMSE", "MAE", "Bias", "R²"]),
    "ranges": (
        held,
        [(kind, rows) for rows in (60, 150, 500, 5_000) for kind in ("normal", "gamma")],
        ["Errors, rows", "Low third", "Middle third", "High third"],
    ),
    "outcomes": (held_for_outcome, list(OUTCOMES), ["Outcome", "All rows", "Bottom tenth", "Top tenth"]),
    "segments": (
        held_in_segment,
        [(kind, rows) for rows in (300, 2_000) for kind in ("level", "range", "weekday")],
        ["Segment, rows", "In the segment", "Elsewhere"],
    ),
    "winners": (
        won,
        [*((kind, 2, 0) for kind in DEPENDENCE), ("independent", 5, 0), ("independent", 2, 0.1)],
        ["Rows, models, the first's advantage", "Any pair has a winner", "The first wins"],
    ),
}


def rates(trial, name, seeds):
    return np.mean([trial(name, seed) for seed in seeds], axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--seed", type=int, default=2_000_000)
    parser.add_argument("--only", nargs="+", choices=list(STUDIES), default=list(STUDIES))
    given = parser.parse_args()
    single_threaded()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for trial, names, header in (STUDIES[study] for study in given.only):
            jobs = [pool.submit(rates, trial, name, range(given.seed, given.seed + given.runs)) for name in names]
            labels = [name if isinstance(name, str) else ", ".join(map(str, name)) for name in names]
            rows = [[f"{100 * rate:.1f}%" for rate in job.result()] for job in jobs]
            print_table(header, [[label, *row] for label, row in zip(labels, rows, strict=True)])


if __name__ == "__main__":
    main()
