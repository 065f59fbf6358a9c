"""A few rows make up much of the error, or one row makes the whole score."""

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.evidence import FEWEST_TO_SEARCH, Evidence
from anygood.diagnosis.patterns.significance import ALPHA, CLIP, robust_scale
from anygood.formatting import cell, count, listing, number, percent
from anygood.measures.sample import STANDS_FOR
from anygood.result import Finding
from anygood.roles import OWN, ROW

MATERIAL_SHARE, FEW, SMALL_TABLE, BOTH_SIDES, NAMED = 0.2, 0.06, 30, 100, 20


def far_rows(evidence: Evidence) -> Array:
    """Mark the judged rows that are few, far out, and hold much of the error."""
    error, search, actual = evidence.error, evidence.search, evidence.scene.sample.actual
    # Where most actual values are one number, such as no claim, the other rows are compared among themselves.
    among = actual != np.median(actual)
    among |= among.mean() > 0.5
    far = np.zeros(len(error), bool)
    if among.sum() >= FEWEST_TO_SEARCH:
        along = search.prediction.values[among] if search.prediction and search.prediction.values is not None else None
        far[among] = _far_out(error[among], search.even[among], along)
    if far.any() and search.found("spread") and (predicted := evidence.predicted).min() > 0:
        # Where errors grow with the prediction, the largest rows miss most without being unusual.
        relative = np.abs(error / predicted)
        peers = among & (predicted >= np.median(predicted[among]))
        far &= relative > CLIP * robust_scale(relative[peers])
    far, squares = far[evidence.scene.judged], evidence.test.weight * error[evidence.scene.judged] ** 2
    few = evidence.test.weight[far].sum() <= max(FEW, 1.5 / len(far)) * evidence.test.weight.sum() and not far.all()
    return far if few and squares[far].sum() >= MATERIAL_SHARE * squares.sum() else np.zeros(len(far), bool)


def find(evidence: Evidence) -> Finding | None:
    test, unit, far = evidence.test, evidence.unit, far_rows(evidence)
    if not far.any():
        return _lone_row(evidence)
    error, weight = evidence.error[evidence.scene.judged], test.weight
    mae, mse = (np.average(values[~far], weights=weight[~far]) for values in (np.abs(error), error**2))
    share = float(weight[far] @ error[far] ** 2 / (weight @ error**2))
    stands_for = test.rows[STANDS_FOR].to_numpy()[far]
    rows, about = round(stands_for.sum()), "" if stands_for.max() == 1 else "About "
    numbers, names = _names(evidence, np.flatnonzero(far)[np.argsort(-np.abs(error[far]))][:NAMED])
    named = f" ({'such as ' if rows > 3 else ''}{listing(names[:3])})" if names else ""
    makes, them = ("makes", "it") if rows == 1 else ("make", "them")
    text = (
        f"{about}{count(rows, 'row')}{named} {makes} up {percent(share)} of the squared error. "
        f"Without {them}, MAE falls from {unit.brief(evidence.value('mae'))} to {unit(mae)} "
        f"and RMSE from {unit.brief(evidence.value('rmse'))} to {unit(mse**0.5)}."
    )
    data = {"rows": numbers, "n": rows, "mae_without": float(mae), "rmse_without": float(mse**0.5)}
    step = "Look at these rows: mend them if they are wrong, and plan for such misses if they are real."
    return Finding("outliers", "warning", text, step, data, share)


def _far_out(error: Array, even: Array, prediction: Array | None) -> Array:
    """Mark the errors that even a tail as long as the exponential, fitted to the others, would not give."""
    if len(error) < SMALL_TABLE and prediction is not None:
        # In so few rows an outlier tilts the fit, which spreads its error over the others.
        others = np.argsort(np.abs(even))[:-1]
        line = np.c_[np.ones(len(error)), prediction]
        even = even - line @ np.linalg.lstsq(line[others], even[others])[0]
    size = np.abs(even)
    far: Array = size > CLIP * robust_scale(even)
    if not far.any() or not (error[~far].any() and size[~far].any()):
        return far if far.mean() <= FEW else np.zeros(len(far), bool)
    far &= np.abs(error) > 3 * np.sqrt(np.mean(error[~far] ** 2))
    # Skewed errors have a long tail on one side only, so each side is judged alone once there are rows enough.
    sides = [even > 0, even < 0] if len(error) >= BOTH_SIDES else [np.ones(len(far), bool)]
    return far if any(_beyond_tail(size[side], far[side]) for side in sides) else np.zeros(len(far), bool)


def _beyond_tail(size: Array, far: Array) -> bool:
    if not far.any():
        return False
    ordered, top = np.sort(size), max(1, len(size) * 3 // 100)
    if len(size) < FEWEST_TO_SEARCH:
        return True
    middle, tail = ordered[len(size) // 2 - 1], ordered[len(size) // 2 :]
    seen, exposure = len(tail) - top, (tail.clip(max=ordered[-top - 1]) - middle).sum()
    beyond = np.sort(size[far])[::-1][:500]
    expected = len(tail) * (1 + (beyond - middle).clip(0) / exposure) ** -seen
    # The Poisson chance of k or more is at most the chance of exactly k, over 1 − mean / (k + 1).
    k = np.arange(1, len(beyond) + 1)
    chance = k * np.log(expected) - expected - np.log(k).cumsum() - np.log1p(-expected / (k + 1))
    return bool(((expected < k) & (chance < np.log(ALPHA / 2))).any())


def _lone_row(evidence: Evidence) -> Finding | None:
    test, r2 = evidence.test, evidence.value("r2")
    actual, predicted, weight = test.actual, test.predicted(evidence.model), test.weight
    if not test.complete or r2 < 0.3 or len(actual) < 10:
        return None
    others = np.arange(len(actual)) != np.abs(predicted - np.median(predicted)).argmax()
    centred = actual[others] - np.average(actual[others], weights=weight[others])
    apart = np.abs(predicted[~others] - np.median(predicted))[0] > 10 * predicted[others].std()
    if not apart or not centred.any():
        return None
    without = float(1 - weight[others] @ (actual - predicted)[others] ** 2 / (weight[others] @ centred**2))
    if without > r2 / 3:
        return None
    numbers, names = _names(evidence, np.flatnonzero(~others))
    text = (
        f"One row{f' ({names[0]})' if names else ''}, far from all others, carries the score: "
        f"without it R² falls from {number(r2, 2)} to {number(round(without, 2), 2)}."
    )
    step = "Check that row, and gather cases between it and the others before trusting the fit."
    return Finding(
        "outliers", "warning", text, step, {"rows": numbers, "n": 1, "r2_without": without}, r2 - max(without, 0)
    )


def _names(evidence: Evidence, places: Array) -> tuple[list[int], list[str]]:
    rows, key = evidence.test.rows[places], evidence.roles.id
    numbers = rows[ROW].to_list() if evidence.tally.plan.numbered else []
    if key and not key.startswith(OWN):
        return numbers, [f"{key} {cell(value)}" for value in rows[key]]
    return numbers, [f"row {row}" for row in numbers]
