"""The predictions were left in logarithms, or in thousands, so no score means anything."""

import math
from collections.abc import Iterator

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis import needs
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.formatting import number
from anygood.metrics.undo import LOGARITHMS, Undo
from anygood.result import Bar

# As they are, the predictions' total must be off by this factor. A model that is merely biased is nearer.
FAR_OFF = 1.5
# Once undone, it must be right to within this factor. A logarithm leaves it low, since it aims at the median.
NEAR_FOR_LOGARITHM = 2.0
NEAR_FOR_FACTOR = 1.25
# Standard errors by which undoing a logarithm must beat a plain factor.
SURE = 2.5
# From this factor to the mean, no sound model was merely too low.
NO_MERE_BIAS = 10
# Units differ by a hundred or more. A factor of ten is as likely to be a bad model.
LEAST_DIGITS = 2
# Where misses are this large, the 1 that log1p adds cannot be told, and the plain logarithm is the likelier.
ADDED_ONE_UNSEEN = 100
WORDS = {1e3: "in thousands", 1e6: "in millions", 1e2: "shares, where the actual values are in percent"}
# Above every other finding, since it voids them all.
RANK = 3.0


def find(evidence: Evidence) -> Sign | None:
    actual, predicted = evidence.test.actual, evidence.test.predicted(evidence.model)
    factor = np.abs(actual).mean() / np.abs(predicted).mean()
    # The logarithms of small values are negative, and may happen to be of the same size.
    other_sign = actual.min() >= 0 > predicted.mean()
    if not 0 < factor < np.inf or (1 / FAR_OFF < factor < FAR_OFF and not other_sign):
        return None
    misses = {undo: _miss(actual, undo(predicted)) for undo in _fitting(actual, predicted, factor, other_sign)}
    if not misses:
        return None
    undo = min(misses, key=misses.__getitem__)
    if undo == Undo("log1p") and misses[undo] > ADDED_ONE_UNSEEN:
        undo = Undo("log")
    what = "logarithms" if isinstance(undo.how, str) else WORDS.get(undo.how, "in another unit")
    return Sign(
        severity="serious",
        text=f"The predictions seem to be {what}: they average {number(predicted.mean())}, and the actual values "
        f"{number(actual.mean())}. Converted, they miss by {evidence.unit(_miss(actual, undo(predicted)))}, "
        f"and not by {evidence.unit(_miss(actual, predicted))}.",
        next_step=f"Judge it again with {undo.flag}",
        data={"undo": undo.how},
        bars=[
            Bar("The actual values", float(actual.mean()), f"average {number(actual.mean())}"),
            Bar("The predictions", float(predicted.mean()), f"average {number(predicted.mean())}", marked=True),
        ],
        share=1.0,
        rank=RANK,
        in_verdict=f"Do not trust these scores: the predictions seem to be {what}.",
        voids_everything=True,
    )


def _miss(actual: Array, predicted: Array) -> float:
    return float(np.abs(actual - predicted).mean())


def _fitting(actual: Array, predicted: Array, factor: float, other_sign: bool) -> Iterator[Undo]:
    """List the conversions after which the predictions add up about right."""
    if actual.min() >= 0:
        plain = max(factor, 1 / factor) >= NO_MERE_BIAS or other_sign
        yield from (undo for undo in map(Undo, LOGARITHMS) if _undoes(actual, predicted, undo(predicted), plain))
    digits = round(math.log10(factor))
    is_a_unit = abs(digits) >= LEAST_DIGITS and 1 / NEAR_FOR_FACTOR < factor / 10.0**digits < NEAR_FOR_FACTOR
    if is_a_unit and _miss(actual, 10.0**digits * predicted) < _miss(actual, np.full(len(actual), actual.mean())):
        yield Undo(10.0**digits)


def _undoes(actual: Array, predicted: Array, back: Array, plain: bool) -> bool:
    """Unless the scale is `plain` to see, predictions that are only too small must be ruled out by their shape."""
    # The total may be too low, but hardly too high.
    if not 1 / NEAR_FOR_FACTOR < actual.mean() / back.mean() < NEAR_FOR_LOGARITHM:
        return False
    as_logarithms, as_too_small = ((actual - each * actual.mean() / each.mean()) ** 2 for each in (back, predicted))
    saved = as_too_small - as_logarithms
    return plain or bool(saved.mean() > SURE * saved.std() / len(saved) ** 0.5)


RULE = Rule(
    "wrong_scale",
    find,
    kind="trust",
    title="Predictions on another scale",
    headline="its predictions are on another scale",
    needs=(needs.search, needs.central),
    bearing=Bearing.IN_DOUBT,
)
