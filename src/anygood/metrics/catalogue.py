"""Every score, declared once. The tally, the views, the gates and the shared tests find them here."""

from typing import Any

from anygood.metrics import terms
from anygood.metrics.cost import Cost
from anygood.metrics.deviance import Gamma, Poisson, Tweedie
from anygood.metrics.metric import Metric
from anygood.metrics.pinball import MeanPinball
from anygood.metrics.plain import ABSOLUTE, SQUARED, PercentError, SquaredLogError, SymmetricPercentError
from anygood.metrics.scaled import MASE, RMSSE, SERIES_WAPE
from anygood.metrics.sums import Sums

# A mean under this share of the mean size is zero but for rounding.
ZERO_MEAN = 1e-12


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


def _no_amounts(s: Sums) -> str | None:
    amounts = not s[terms.negative_actual] and s[terms.size] > max(0, s[terms.error])
    return None if amounts else "It needs amounts, whose predictions add up to more than zero."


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
    MASE.metric,
    RMSSE.metric,
    SERIES_WAPE.metric,
    MeanPinball().metric,
    Poisson().metric,
    Gamma().metric,
    Tweedie().metric,
    Metric(
        name="actual_to_expected",
        label="Actual / expected",
        meaning="the total of the actual values over that of the predictions",
        unit="ratio",
        formula=lambda s: s[terms.size] / (s[terms.size] - s[terms.error]),
        better=None,
        undefined=_no_amounts,
        checks=(terms.negative_actual,),
        optional=True,
    ),
    Metric(
        name="gini",
        label="Gini index",
        meaning="how well the predictions sort the amounts: 0 for not at all",
        unit="ratio",
        better="higher",
        scale="plain",
        optional=True,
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
