"""A few rows make up much of the error, or one row makes the whole score."""

from dataclasses import replace

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis import needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.evidence import FEWEST_TO_SEARCH, Evidence
from anygood.diagnosis.patterns.candidates import Aspect, PatternKind
from anygood.diagnosis.patterns.significance import ALPHA, CLIP, robust_scale
from anygood.diagnosis.rule import Rule, Sign
from anygood.formatting import count, listing, number, percent, supported
from anygood.result import Bar

# Outliers hold at least this share of the squared error, in at most this share of the rows. One row is always few.
MATERIAL_SHARE = 0.2
FEW = 0.06
ONE_ROW = 1.5
# They must also lie this many RMSEs of the other rows away, in the errors as they are.
RAW_DISTANCE = 3
# In fewer rows an outlier tilts the fit, which spreads its error over the others.
SMALL_TABLE = 30
# Skewed errors have a long tail on one side only, so from this many rows each side is judged alone.
BOTH_SIDES = 100
# The tail is fitted without looking past this percentage of the largest errors, which may be the outliers.
CENSORED_PERCENT = 3
MOST_TESTED = 500
# How many rows the evidence lists, the figure draws, and the sentence names.
LISTED = 20
DRAWN = 5
NAMED = 3
# A lone row lies this many of the other predictions' deviations away. It carries an R² of at least FAIR_R2 if only
# this share of that is left without it.
LONE_DISTANCE = 10
FAIR_R2 = 0.3
LEFT_WITHOUT = 1 / 3
FEWEST_FOR_LONE_ROW = 10


def find(evidence: Evidence) -> Sign | None:
    test, unit, far = evidence.test, evidence.unit, far_rows(evidence)
    if not far.any():
        return _lone_row(evidence)
    error, weight = evidence.error[evidence.space.judged], test.weight
    mae, mse = (np.average(values[~far], weights=weight[~far]) for values in (np.abs(error), error**2))
    share = float(weight[far] @ error[far] ** 2 / (weight @ error**2))
    rows = test.count(far)
    largest = np.flatnonzero(far)[np.argsort(-np.abs(error[far]))][:LISTED]
    numbers, names = test.names(largest)
    labels = names[:DRAWN] or [f"no. {place + 1}" for place in range(min(DRAWN, len(largest)))]
    bars = [
        Bar(name, abs(each), evidence.direction(each), True)
        for name, each in zip(labels, error[largest].tolist(), strict=False)
    ]
    subject = count(rows, "row") if test.stands_for[far].max() == 1 else f"About {count(rows, 'row')}"
    if names:
        subject += f" ({'such as ' if rows > NAMED else ''}{listing(names[:NAMED])})"
    makes, them = ("makes", "it") if rows == 1 else ("make", "them")
    sign = Sign(
        severity="info",
        text=f"{subject} {makes} up {percent(share)} of the squared error. "
        f"Without {them}, MAE falls from {unit.brief(evidence.value('mae'))} to {unit(mae)} "
        f"and RMSE from {unit.brief(evidence.value('rmse'))} to {unit(mse**0.5)}.",
        next_step="Look at the worst rows: mend them if they are wrong, and plan for such misses if they are real.",
        data={"rows": numbers, "n": rows, "mae_without": float(mae), "rmse_without": float(mse**0.5)},
        share=share,
        gist=f"Now and then it is far off, by up to about {unit(supported(abs(error[largest[0]])))}.",
        bars=[*bars, evidence.missing("The average of the other rows", mae, marked=False)],
    )
    return _as_wild_predictions(evidence, sign, far) or sign


def _as_wild_predictions(evidence: Evidence, sign: Sign, far: Array) -> Sign | None:
    """A heavy tail is what to expect. Predictions far beyond any actual value are a flaw."""
    known, predicted = (evidence.train or evidence.test).actual, evidence.test.predicted(evidence.model)[far]
    low, high = known.min(), known.max()
    if low <= predicted.min() and predicted.max() <= high:
        return None
    action = f"Keeping the predictions between {number(low)} and {number(high)}, as the actual values are,"
    remedy = remedies.replacing(evidence.trial, action, evidence.trial.pairs.predicted.clip(low, high))
    if not remedies.is_material(remedy.gain):
        return None
    text = f"{sign.text} The predictions there are wild."
    return replace(sign, kind="flaw", text=text, headline="a few predictions are wild", gist=None).with_remedy(remedy)


def far_rows(evidence: Evidence) -> Array:
    """Mark the judged rows that are few, far out, and hold much of the error."""
    error, search = evidence.error, evidence.search
    # Where most actual values are one number, such as no claim, the other rows are compared among themselves.
    among = evidence.scale.telling
    far = np.zeros(len(error), bool)
    if among.sum() >= FEWEST_TO_SEARCH:
        along = search.prediction.values[among] if search.prediction and search.prediction.values is not None else None
        far[among] = _far_out(error[among], search.even[among], along)
    if far.any() and search.found(PatternKind.PREDICTION, Aspect.SIZE) and (predicted := evidence.predicted).min() > 0:
        # Where errors grow with the prediction, the largest rows miss most without being unusual.
        relative = np.abs(error / predicted)
        peers = among & (predicted >= np.median(predicted[among]))
        far &= relative > CLIP * robust_scale(relative[peers])
    far, weight = far[evidence.space.judged], evidence.test.weight
    squares = weight * error[evidence.space.judged] ** 2
    few = weight[far].sum() <= max(FEW, ONE_ROW / len(far)) * weight.sum() and not far.all()
    return far if few and squares[far].sum() >= MATERIAL_SHARE * squares.sum() else np.zeros(len(far), bool)


def _far_out(error: Array, even: Array, prediction: Array | None) -> Array:
    """Mark the errors that even a tail as long as the exponential, fitted to the others, would not give."""
    if len(error) < SMALL_TABLE and prediction is not None:
        others = np.argsort(np.abs(even))[:-1]
        line = np.c_[np.ones(len(error)), prediction]
        even = even - line @ np.linalg.lstsq(line[others], even[others])[0]
    size, none = np.abs(even), np.zeros(len(even), bool)
    far: Array = size > CLIP * robust_scale(even)
    if not far.any() or not (error[~far].any() and size[~far].any()):
        return far if far.mean() <= FEW else none
    far &= np.abs(error) > RAW_DISTANCE * np.sqrt(np.mean(error[~far] ** 2))
    sides = [even > 0, even < 0] if len(error) >= BOTH_SIDES else [~none]
    return far if any(_beyond_tail(size[side], far[side]) for side in sides) else none


def _beyond_tail(size: Array, far: Array) -> bool:
    """Test whether, for some k, the k largest sizes lie further out than an exponential upper half would put them."""
    if not far.any():
        return False
    if len(size) < FEWEST_TO_SEARCH:
        return True
    ordered, censored = np.sort(size), max(1, len(size) * CENSORED_PERCENT // 100)
    middle, tail = ordered[len(size) // 2 - 1], ordered[len(size) // 2 :]
    seen, exposure = len(tail) - censored, (tail.clip(max=ordered[-censored - 1]) - middle).sum()
    beyond = np.sort(size[far])[::-1][:MOST_TESTED]
    # With its rate estimated, an exponential predicts new values by Lomax's distribution.
    expected = len(tail) * (1 + (beyond - middle).clip(0) / exposure) ** -seen
    # The Poisson chance of k or more is at most the chance of exactly k, over 1 − mean / (k + 1).
    k = np.arange(1, len(beyond) + 1)
    log_chance = k * np.log(expected) - expected - np.log(k).cumsum() - np.log1p(-expected / (k + 1))
    return bool(((expected < k) & (log_chance < np.log(ALPHA / 2))).any())


def _lone_row(evidence: Evidence) -> Sign | None:
    test, r2 = evidence.test, evidence.value("r2")
    actual, predicted, weight = test.actual, test.predicted(evidence.model), test.weight
    if not test.complete or r2 < FAIR_R2 or len(actual) < FEWEST_FOR_LONE_ROW:
        return None
    distance = np.abs(predicted - np.median(predicted))
    others = np.arange(len(actual)) != distance.argmax()
    centred = actual[others] - np.average(actual[others], weights=weight[others])
    if distance.max() <= LONE_DISTANCE * predicted[others].std() or not centred.any():
        return None
    without = float(1 - weight[others] @ (actual - predicted)[others] ** 2 / (weight[others] @ centred**2))
    if without > LEFT_WITHOUT * r2:
        return None
    numbers, names = test.names(np.flatnonzero(~others))
    subject = f"One row ({names[0]})" if names else "One row"
    return Sign(
        kind="trust",
        text=f"{subject}, far from all others, carries the score: "
        f"without it R² falls from {number(r2, 2)} to {number(round(without, 2), 2)}.",
        next_step="Check the row that is far from the others, and gather cases in between.",
        data={"rows": numbers, "n": 1, "r2_without": without},
        share=r2 - max(without, 0),
        headline="one row carries its score",
        figure="predicted_vs_actual",
        bars=[
            Bar(f"With {names[0] if names else 'that row'}", r2, f"R² {number(r2, 2)}", marked=True),
            Bar("Without it", without, f"R² {number(round(without, 2), 2)}"),
        ],
    )


RULE = Rule(
    "outliers",
    find,
    kind="trait",
    title="A few very large misses",
    headline="a few rows weigh heavily on its score",
    needs=(needs.search,),
    sampled=True,
)
