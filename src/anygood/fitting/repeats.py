"""Is the gap between training and test error luck? Least squares is refitted on other splits of the same kind."""

import math

import numpy as np

from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats
from anygood.fitting.learners import Engine, Learner
from anygood.fitting.least_squares import LeastSquares
from anygood.fitting.split_plan import SplitPlan
from anygood.fitting.splits import units
from anygood.fitting.trial import EXACT
from anygood.formatting import percent
from anygood.result import RepeatedSplits

MOST_SPLITS, LEAST_SPLITS = 1_000, 20
# Splits times rows, and splits times the arithmetic of one fit.
ROW_BUDGET, WORK_BUDGET = 2_000_000, 2_000_000_000


def repeated_splits(learner: Learner, fitted: Engine, predicted: Floats, layout: SplitPlan) -> RepeatedSplits | str:
    """Place this split among others, or say why not."""
    if not isinstance(fitted, LeastSquares):
        return "this model is costly to refit, and --cv shows how its scores vary"
    train, test, cases = layout.train, layout.test, layout.used
    assert test is not None
    terms, trained = len(fitted.basis), train.rmse(predicted[train.rows])
    splits = min(MOST_SPLITS, ROW_BUDGET // len(cases), WORK_BUDGET // (terms**2 * (len(cases) + 10 * terms)))
    if splits < LEAST_SPLITS:
        return "the table is too large for the budget"
    if not train.deviation or trained <= EXACT * train.deviation:
        return "the training rows are fitted exactly"
    ratio = test.rmse(predicted[test.rows]) / trained
    # Terms learned from all the rows give every level a place, whichever side it falls on.
    try:
        whole = learner.fit(cases, layout.seed)
    except InputError:
        return "the test rows' labels would add too many terms"
    assert isinstance(whole, LeastSquares)
    ratios = _ratios(whole, cases, layout, splits)
    if not (math.isfinite(ratio) and np.isfinite(ratios).all()):
        return "some predictions are infinite"
    low, median, high = np.quantile(ratios, [0.05, 0.5, 0.95]).tolist()
    # Small tables draw this very split again, and rounding must not decide on which side it falls.
    share = float(np.mean(ratios >= ratio * (1 - 1e-6)))
    side, as_far = ("large", share) if ratio >= 1 else ("favourable", float(np.mean(ratios <= ratio * (1 + 1e-6))))
    rounded = round(as_far * 20) / 20 if 0.1 <= as_far <= 0.9 else round(as_far, 2) or as_far
    how_many = "None" if not rounded else "Nearly all" if rounded == 1 else f"About {percent(rounded)}"
    kind = "random splits" if layout.kind == "random" else "splits by group"
    text = f"{how_many} of {splits:,} {kind} give a gap that {side}."
    return RepeatedSplits(splits, ratio, low, median, high, share, text)


def _ratios(whole: LeastSquares, cases: Cases, layout: SplitPlan, splits: int) -> Floats:
    unit = units(cases, layout.scheme)
    total = int(unit.max()) + 1
    rng, size = np.random.default_rng(layout.seed), math.ceil(layout.test_size * total)
    tested = np.zeros((splits, total), dtype=bool)
    np.put_along_axis(tested, np.argpartition(rng.random((splits, total)), size - 1)[:, :size], True, axis=1)
    tested = tested[:, unit]

    kept = np.setdiff1d(np.arange(len(whole.basis)), whole.collinear)
    target = (cases.actual - cases.mean(cases.actual)) / cases.deviation
    table = np.ascontiguousarray((np.vstack([whole.basis.matrix(cases)[kept], target]) * np.sqrt(cases.weight)).T)
    grams = table.T @ table - np.array([(part := table[mask]).T @ part for mask in tested])
    # The slight penalty gives a level that a split leaves untrained the mean of the others.
    penalty = (whole.penalty or 1e-12 * len(cases)) * whole.basis.penalty()[np.ix_(kept, kept)]
    weights = np.linalg.solve(grams[:, :-1, :-1] + penalty, grams[:, :-1, -1:])[:, :, 0]
    squares = (np.hstack([weights, -np.ones((splits, 1))]) @ table.T) ** 2
    test_mse, train_mse = (np.einsum("ij,ij->i", squares, side) / (side @ cases.weight) for side in (tested, ~tested))
    ratios: Floats = np.sqrt(test_mse / np.maximum(train_mse, EXACT**2))
    return ratios
