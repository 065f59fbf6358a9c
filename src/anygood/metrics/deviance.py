"""Deviances: the losses of counts, amounts and claims, whose variance grows as a power of their mean."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.metrics import terms
from anygood.metrics.loss import Loss, relative_emphasis
from anygood.metrics.pairs import Pairs
from anygood.metrics.sums import Sums

# A model that predicts 0 where something happened has no deviance. A rule that does so counts as predicting this.
FLOOR = 1e-12
# A remedy keeps at least this share of each prediction, since the loss has no bound near 0.
LEAST_KEPT = 0.1
# Fisher scoring all but converges in this many steps.
SCORING_STEPS = 8


def rules_out(pairs: Pairs) -> Array | None:
    """A term: 1 where a prediction says that the actual value cannot happen."""
    if pairs.predicted.min() > 0:
        return None
    impossible: Array = (pairs.predicted < 0) | ((pairs.predicted == 0) & (pairs.actual > 0))
    return impossible


def _mean(pairs: Pairs) -> Array:
    return pairs.predicted if pairs.predicted.min() > 0 else np.where(pairs.predicted <= 0, FLOOR, pairs.predicted)


def _ratio(pairs: Pairs) -> Array:
    ratio: Array = pairs.actual / pairs.once(_mean)
    return ratio


def _log_ratio(pairs: Pairs) -> Array:
    """It is 0 where the actual value is, as only that value ever multiplies it there."""
    ratio = pairs.once(_ratio)
    logarithm: Array = np.log(np.where(ratio == 0, 1.0, ratio) if pairs.has_zero else ratio)
    return logarithm


@dataclass(frozen=True)
class Tweedie(Loss):
    name = "tweedie"
    label = "Tweedie deviance"
    meaning = "the loss for amounts that are often zero, such as claims"
    unit = "deviance"
    checks = (terms.negative_actual, terms.zero_actual, rules_out)
    optional = True

    power: float = 1.5

    def __call__(self, pairs: Pairs) -> Array:
        if pairs.lowest < 0 or (self.power >= 2 and pairs.has_zero):
            return np.full(len(pairs.actual), np.nan)
        return 2 * self._half(pairs)

    def _half(self, pairs: Pairs) -> Array:
        power, ratio = self.power, pairs.once(_ratio)
        half: Array = (ratio ** (2 - power) - (2 - power) * ratio + 1 - power) / ((1 - power) * (2 - power))
        return np.asarray(half * pairs.once(_mean) ** (2 - power))

    def undefined(self, total: Sums) -> str | None:
        if total[terms.negative_actual]:
            return "Some actual values are negative."
        if self.power >= 2 and total[terms.zero_actual]:
            return "Some actual values are zero."
        return "Some predictions are negative, or are zero where the actual value is not." if total[rules_out] else None

    def emphasis(self, pairs: Pairs) -> Array:
        emphasis: Array = relative_emphasis(pairs) ** (self.power / 2)
        return emphasis

    def moved(self, pairs: Pairs, change: Array) -> Pairs:
        return pairs.predicting(np.maximum(pairs.predicted + change, LEAST_KEPT * pairs.predicted))

    def best_move(self, pairs: Pairs, weight: Array, lever: Array) -> float:
        """Repeat least squares, each time weighted by the variance that the moved predictions imply."""
        move = 0.0
        for _ in range(SCORING_STEPS):
            moved = self.moved(pairs, move * lever)
            leverage = weight * lever / _mean(moved) ** self.power
            if not np.isfinite(step := leverage @ moved.error / (leverage @ lever)):
                break
            move += float(step)
        return move


@dataclass(frozen=True)
class Poisson(Tweedie):
    name = "poisson"
    label = "Poisson deviance"
    meaning = "the loss for counts"

    power: float = 1.0

    def _half(self, pairs: Pairs) -> Array:
        half: Array = pairs.actual * pairs.once(_log_ratio) - pairs.actual + pairs.once(_mean)
        return half


@dataclass(frozen=True)
class Gamma(Tweedie):
    name = "gamma"
    label = "Gamma deviance"
    meaning = "the loss for positive amounts whose misses go by percent"

    power: float = 2.0

    def _half(self, pairs: Pairs) -> Array:
        half: Array = pairs.once(_ratio) - 1 - pairs.once(_log_ratio)
        return half
