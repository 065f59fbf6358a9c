"""Is the gap between training and test error luck? Least squares is refitted on other splits of the same kind."""

import math

import numpy as np

from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats, Mask
from anygood.fitting.learners import Engine, Learner
from anygood.fitting.least_squares import LeastSquares
from anygood.fitting.split_plan import SplitPlan
from anygood.fitting.splits import units
from anygood.fitting.trial import EXACT
from anygood.formatting import percent
from anygood.result import RepeatedSplits

# Enough to place a share within about 3 points.
MAX_SPLITS = 1_000
# Fewer splits have no 5th and 95th percentiles.
MIN_SPLITS = 20
# Splits times rows, since every row's error in every split is held at once.
ROW_BUDGET = 2_000_000
# Splits times the arithmetic of one fit, which is terms² for each row.
WORK_BUDGET = 2_000_000_000
# Solving then costs about as much as this many more rows for each term.
SOLVE_ROWS_PER_TERM = 10
# The middle nine tenths of the splits, and their median.
QUANTILES = (0.05, 0.5, 0.95)
# Small tables draw this very split again, and rounding must not decide on which side it falls.
TIE_TOLERANCE = 1e-6
# Shares are told in steps of a twentieth, about as finely as they are known.
SHARE_STEPS = 20
# Closer than this to none or all, each percent counts.
TAIL_SHARE = 0.1
# This slight penalty for each row gives a level that a split leaves untrained the mean of the others.
SLIGHT_PENALTY = 1e-12


def repeated_splits(learner: Learner, fitted: Engine, predicted: Floats, plan: SplitPlan) -> RepeatedSplits | str:
    """Place this split among others, or say why not."""
    if learner.log:
        return "that is not done with --log, and --cv shows how the scores vary"
    if not isinstance(fitted, LeastSquares):
        return "this model is costly to refit, and --cv shows how its scores vary"
    train, test, cases = plan.train, plan.test, plan.used
    assert test is not None
    trained = train.rmse(predicted[train.rows])
    splits = _affordable_splits(len(cases), len(fitted.basis))
    if splits < MIN_SPLITS:
        return "the table is too large for the budget"
    if not train.deviation or trained <= EXACT * train.deviation:
        return "the training rows are fitted exactly"
    ratio = test.rmse(predicted[test.rows]) / trained
    # Terms learned from all the rows give every level a place, whichever side it falls on.
    try:
        whole = learner.fit(cases, plan.seed)
    except InputError:
        return "the test rows' labels would add too many terms"
    assert isinstance(whole, LeastSquares)
    ratios = _ratios(whole, cases, _draw_test_rows(cases, plan, splits))
    if not (math.isfinite(ratio) and np.isfinite(ratios).all()):
        return "some predictions are infinite"
    return _place_among(ratio, ratios, "random splits" if plan.kind == "random" else "splits by group")


def _affordable_splits(rows: int, terms: int) -> int:
    work = terms**2 * (rows + SOLVE_ROWS_PER_TERM * terms)
    return min(MAX_SPLITS, ROW_BUDGET // rows, WORK_BUDGET // work)


def _place_among(ratio: float, ratios: Floats, kind: str) -> RepeatedSplits:
    low, median, high = np.quantile(ratios, QUANTILES).tolist()
    as_large = float(np.mean(ratios >= ratio * (1 - TIE_TOLERANCE)))
    as_small = float(np.mean(ratios <= ratio * (1 + TIE_TOLERANCE)))
    side, as_far = ("large", as_large) if ratio >= 1 else ("favourable", as_small)
    text = f"{_how_many(as_far)} of {len(ratios):,} {kind} give a gap that {side}."
    return RepeatedSplits(
        splits=len(ratios), ratio=ratio, low=low, median=median, high=high, share_as_large=as_large, text=text
    )


def _how_many(share: float) -> str:
    if not share:
        return "None"
    if TAIL_SHARE <= share <= 1 - TAIL_SHARE:
        return f"About {percent(round(share * SHARE_STEPS) / SHARE_STEPS)}"
    rounded = round(share, 2) or share
    return "Nearly all" if rounded == 1 else f"About {percent(rounded)}"


def _draw_test_rows(cases: Cases, plan: SplitPlan, splits: int) -> Mask:
    """Give a line for each split, which marks its test rows."""
    unit = units(cases, plan.scheme)
    total = int(unit.max()) + 1
    size = math.ceil(plan.test_size * total)
    lots = np.random.default_rng(plan.seed).random((splits, total))
    tested = np.zeros((splits, total), dtype=bool)
    np.put_along_axis(tested, np.argpartition(lots, size - 1)[:, :size], True, axis=1)
    return tested[:, unit]


def _ratios(whole: LeastSquares, cases: Cases, tested: Mask) -> Floats:
    """Give each split's test RMSE over its training RMSE."""
    squares = _weighted_errors(whole, cases, tested) ** 2
    test_mse, train_mse = (np.einsum("ij,ij->i", squares, side) / (side @ cases.weight) for side in (tested, ~tested))
    ratios: Floats = np.sqrt(test_mse / np.maximum(train_mse, EXACT**2))
    return ratios


def _weighted_errors(whole: LeastSquares, cases: Cases, tested: Mask) -> Floats:
    """Refit every split at once. Its normal equations are those of all rows, less those of its test rows."""
    kept = np.setdiff1d(np.arange(len(whole.basis)), whole.collinear)
    target = (cases.actual - cases.mean(cases.actual)) / cases.deviation
    # A line for each row: its terms, and then the target.
    table = np.ascontiguousarray((np.vstack([whole.basis.matrix(cases)[kept], target]) * np.sqrt(cases.weight)).T)
    test_parts = (table[mask] for mask in tested)
    grams = table.T @ table - np.array([part.T @ part for part in test_parts])
    penalty = (whole.penalty or SLIGHT_PENALTY * len(cases)) * whole.basis.penalty()[np.ix_(kept, kept)]
    weights = np.linalg.solve(grams[:, :-1, :-1] + penalty, grams[:, :-1, -1:])[:, :, 0]
    errors: Floats = np.hstack([-weights, np.ones((len(tested), 1))]) @ table.T
    return errors
