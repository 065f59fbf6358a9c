"""The losses that need only a row's actual value and its prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from anygood.arrays import Array
from anygood.formatting import percent
from anygood.metrics import terms
from anygood.metrics.cost import Cost
from anygood.metrics.loss import Loss, relative_emphasis
from anygood.metrics.pairs import Pairs
from anygood.metrics.sums import Sums


@dataclass(frozen=True)
class AbsoluteError(Loss):
    name = "mae"
    label = "MAE"
    meaning = "the average miss"
    unit = "target"
    quantile = 0.5

    def __call__(self, pairs: Pairs) -> Array:
        return pairs.miss

    def best_move(self, pairs: Pairs, weight: Array, lever: Array) -> float:
        """Solve exactly, as for a cost that is the same in both directions."""
        return Cost().best_move(pairs, weight, lever)


@dataclass(frozen=True)
class SquaredError(Loss):
    name = "rmse"
    label = "RMSE"
    meaning = "the typical miss, with large ones counting more"
    unit = "target"

    def __call__(self, pairs: Pairs) -> Array:
        return pairs.error**2

    def from_mean(self, mean: Any) -> Any:
        return np.sqrt(mean)

    def best_move(self, pairs: Pairs, weight: Array, lever: Array) -> float:
        """Solve exactly, by least squares."""
        leverage = weight * lever
        return float(leverage @ pairs.error / (leverage @ lever)) if leverage.any() else 0.0


@dataclass(frozen=True)
class PercentError(Loss):
    name = "mape"
    label = "MAPE"
    meaning = "the average miss as a share of its actual value"
    unit = "percent"
    checks = (terms.zero_actual,)
    quantile = 0.5

    def __call__(self, pairs: Pairs) -> Array:
        return pairs.miss_over(pairs.size)

    def emphasis(self, pairs: Pairs) -> Array:
        return relative_emphasis(pairs)

    def from_mean(self, mean: Any) -> Any:
        return 100 * mean

    def undefined(self, total: Sums) -> str | None:
        if not (zeros := total[terms.zero_actual]):
            return None
        if zeros >= total.weight:
            return "Every actual value is zero."
        others = percent(total[self] / (total.weight - zeros))
        return f"{percent(zeros / total.weight)} of the actual values are zero. Over the other rows it is {others}."


@dataclass(frozen=True)
class SymmetricPercentError(Loss):
    name = "smape"
    label = "sMAPE"
    meaning = "the miss as a share of the mean of both values, 0 to 200%"
    unit = "percent"

    def __call__(self, pairs: Pairs) -> Array:
        return pairs.miss_over(pairs.size + np.abs(pairs.predicted))

    def emphasis(self, pairs: Pairs) -> Array:
        return relative_emphasis(pairs)

    def from_mean(self, mean: Any) -> Any:
        return 200 * mean


@dataclass(frozen=True)
class SquaredLogError(Loss):
    name = "rmsle"
    label = "RMSLE"
    meaning = "RMSE of log(1 + value), which weighs ratios"
    unit = "ratio"
    checks = (terms.negative_actual, terms.negative_predicted)

    def __call__(self, pairs: Pairs) -> Array:
        if pairs.lowest < 0:
            return np.full(len(pairs.error), np.nan)
        # A model with negative predictions has no score. A rule or a remedy that goes there counts as predicting 0.
        predicted = pairs.predicted.clip(0)
        # The difference of two logarithms, written so that a small error keeps its digits.
        squares: Array = np.log1p((pairs.actual - predicted) / (1 + predicted)) ** 2
        return squares

    def emphasis(self, pairs: Pairs) -> Array:
        return relative_emphasis(pairs)

    def from_mean(self, mean: Any) -> Any:
        return np.sqrt(mean)

    def undefined(self, total: Sums) -> str | None:
        if total[terms.negative_actual]:
            return "Some actual values are negative."
        return "Some predictions are negative." if total[terms.negative_predicted] else None


ABSOLUTE = AbsoluteError()
SQUARED = SquaredError()
