"""Every score, declared once. The tally, the views, the gates and the shared tests find them here."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from anygood.arrays import Array
from anygood.formatting import percent
from anygood.metrics import terms
from anygood.metrics.cost import Cost
from anygood.metrics.loss import Loss
from anygood.metrics.metric import Metric
from anygood.metrics.pairs import Pairs
from anygood.metrics.sums import Sums
from anygood.roles import SCALE

# A mean under this share of the mean size is zero but for rounding.
ZERO_MEAN = 1e-12


@dataclass(frozen=True)
class AbsoluteError(Loss):
    name = "mae"
    label = "MAE"
    meaning = "the average miss"
    unit = "target"
    quantile = 0.5

    def __call__(self, pairs: Pairs) -> Array:
        return pairs.miss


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
        if pairs.lowest < 0 or pairs.predicted.min() < 0:
            return np.full(len(pairs.error), np.nan)
        # The difference of two logarithms, written so that a small error keeps its digits.
        squares: Array = np.log1p(pairs.error / (1 + pairs.predicted)) ** 2
        return squares

    def from_mean(self, mean: Any) -> Any:
        return np.sqrt(mean)

    def undefined(self, total: Sums) -> str | None:
        if total[terms.negative_actual]:
            return "Some actual values are negative."
        return "Some predictions are negative." if total[terms.negative_predicted] else None


ABSOLUTE = AbsoluteError()
SQUARED = SquaredError()
HAS_SCALE = terms.HasValue(SCALE)


def scaled_miss(pairs: Pairs) -> Array:
    return np.where(pairs.once(HAS_SCALE), pairs.miss / pairs.column(SCALE), 0.0)


def tss(s: Sums) -> Any:
    return s[terms.centred_squared_actual] - s[terms.centred_actual] * (s[terms.centred_actual] / s.weight)


def mean_actual(s: Sums) -> Any:
    return s.centre + s[terms.centred_actual] / s.weight


def _rmse(s: Sums) -> Any:
    return SQUARED.from_mean(s[SQUARED] / s.weight)


def _explained_variance(s: Sums) -> Any:
    centred = s[terms.error] - s.error_centre * s.weight
    return 1 - (s[terms.centred_squared_error] - centred * (centred / s.weight)) / tss(s)


def _constant(s: Sums) -> str | None:
    return "Every actual value is the same, so there is no variation to explain." if tss(s) <= 0 else None


def _no_positive_mean(s: Sums) -> str | None:
    positive = mean_actual(s) > ZERO_MEAN * s[terms.size] / s.weight
    return None if positive else "The mean actual value is not above zero."


def _no_scale(s: Sums) -> str | None:
    return None if s[HAS_SCALE] else "The training rows never change from one season to the next, or are too few."


_DECLARED = (
    ABSOLUTE.metric,
    SQUARED.metric,
    Metric(
        name="bias",
        label="Bias",
        meaning="the average of actual minus predicted",
        unit="target",
        formula=lambda s: s[terms.error] / s.weight,
        better="zero",
        scale="plain",
    ),
    Metric(
        name="r2",
        label="R²",
        meaning="the share of the variation that the model explains",
        unit="ratio",
        formula=lambda s: 1 - s[SQUARED] / tss(s),
        better="higher",
        scale="log complement",
        undefined=_constant,
    ),
    PercentError().metric,
    Metric(
        name="wape",
        label="WAPE",
        meaning="all misses as a share of all actual values",
        unit="percent",
        formula=lambda s: 100 * s[ABSOLUTE] / s[terms.size],
        undefined=lambda s: None if s[terms.size] else "Every actual value is zero.",
    ),
    # A loss whose parameters come from the user has a value only in a run that gives them.
    Cost().metric.unavailable("No cost was given."),
    Metric(name="median_miss", label="Median miss", meaning="half of the misses are smaller", unit="target"),
    Metric(name="largest_miss", label="Largest miss", meaning="the worst single row", unit="target", scale=None),
    Metric(
        name="share_within_mae",
        label="Within MAE",
        meaning="the share of rows that miss by the MAE or less",
        unit="share",
        better=None,
    ),
    Metric(
        name="rmse_percent_of_mean",
        label="RMSE / mean",
        meaning="RMSE as a share of the mean actual value",
        unit="percent",
        formula=lambda s: 100 * _rmse(s) / mean_actual(s),
        undefined=_no_positive_mean,
        checks=(terms.size,),
    ),
    Metric(
        name="rmse_over_mae",
        label="RMSE / MAE",
        meaning="1.25 for normal errors; more where a few misses are large",
        unit="ratio",
        formula=lambda s: _rmse(s) * s.weight / s[ABSOLUTE],
        better=None,
        undefined=lambda s: None if s[ABSOLUTE] else "Every prediction is exact.",
    ),
    SymmetricPercentError().metric,
    SquaredLogError().metric,
    Metric(
        name="mase",
        label="MASE",
        meaning="the miss over a naive forecast's miss in training",
        unit="ratio",
        formula=lambda s: s[scaled_miss] / s[HAS_SCALE],
        undefined=_no_scale,
        checks=(terms.Count(HAS_SCALE),),
    ),
    Metric(
        name="explained_variance",
        label="Explained variance",
        meaning="R² if the bias were removed",
        unit="ratio",
        formula=_explained_variance,
        better="higher",
        scale="log complement",
        undefined=_constant,
    ),
    Metric(
        name="mse",
        label="MSE",
        meaning="the average squared miss",
        unit="squared",
        formula=lambda s: s[SQUARED] / s.weight,
    ),
    Metric(
        name="sse",
        label="SSE",
        meaning="the sum of the squared misses",
        unit="squared",
        formula=lambda s: s[SQUARED],
        scale=None,
    ),
    Metric(
        name="tss",
        label="TSS",
        meaning="the SSE of always predicting the mean",
        unit="squared",
        formula=tss,
        better=None,
        scale=None,
    ),
)
METRICS = {metric.name: metric for metric in _DECLARED}
