"""The loss of a prediction that claims to be a quantile (Koenker and Bassett, 1978)."""

from dataclasses import dataclass, field

import numpy as np

from anygood.arrays import Array
from anygood.metrics.cost import Cost
from anygood.metrics.loss import Loss
from anygood.metrics.pairs import Pairs
from anygood.roles import Quantile


@dataclass(frozen=True)
class Pinball(Loss):
    name = "pinball"
    label = "Pinball loss"
    meaning = "the average miss, weighted so that the true quantile does best"
    unit = "target"
    optional = True

    level: float = 0.5

    def __call__(self, pairs: Pairs) -> Array:
        loss: Array = np.maximum(self.level * pairs.error, (self.level - 1) * pairs.error)
        return loss

    @property
    def quantile(self) -> float:
        return self.level

    def best_move(self, pairs: Pairs, weight: Array, lever: Array) -> float:
        return Cost(over=1 - self.level, under=self.level).best_move(pairs, weight, lever)


@dataclass(frozen=True)
class PinballOf:
    """A term: the pinball loss of one column."""

    quantile: Quantile

    def __call__(self, pairs: Pairs) -> Array:
        return Pinball(self.quantile.level)(pairs.predicting(pairs.column(self.quantile.column)))


@dataclass(frozen=True)
class AtOrBelow:
    """A term: 1 where the actual value is at most a column's."""

    column: str

    def __call__(self, pairs: Pairs) -> Array:
        return pairs.actual <= pairs.column(self.column)


@dataclass(frozen=True)
class MeanPinball(Loss):
    """The mean over one model's quantile columns. It is the same key for every model, so one metric reads them all."""

    name, label, meaning, unit, optional = Pinball.name, Pinball.label, Pinball.meaning, Pinball.unit, True

    quantiles: tuple[Quantile, ...] = field(default=(), compare=False)

    def __call__(self, pairs: Pairs) -> Array:
        if not self.quantiles:
            return np.full(len(pairs.actual), np.nan)
        mean: Array = np.mean([pairs.once(PinballOf(each)) for each in self.quantiles], axis=0)
        return mean
