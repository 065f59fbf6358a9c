"""Every score, declared once. The views, gates, docs table and invariant tests find them here."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from anygood.arrays import Array
from anygood.formatting import percent
from anygood.tally.terms import Sums

Formula = Callable[[Sums], Any]
# The scale on which a score's interval is made: log(x), log(1 − x), or x itself.
Scale = Literal["log", "log complement", "plain"]


@dataclass(frozen=True)
class Metric:
    """A score. One with no formula is not a function of sums, and is taken from the sample or the worst rows."""

    name: str
    label: str
    meaning: str
    unit: Literal["target", "squared", "percent", "share", "ratio", "currency"]
    formula: Formula | None
    better: Literal["lower", "higher", "zero"] | None = "lower"
    scale: Scale | None = "log"
    undefined: Callable[[Sums], str | None] = lambda sums: None


def terms_of(formula: Formula) -> list[str]:
    """Find the terms that a formula reads, by watching it run."""
    seen: dict[str, Any] = defaultdict(lambda: np.float64(1))
    with np.errstate(all="ignore"):
        formula(Sums(seen))
    return list(seen)


def tss(s: Sums) -> Any:
    return s.centred_squared_actual - s.centred_actual * (s.centred_actual / s.weight)


def mean_actual(s: Sums) -> Any:
    return s.centre + s.centred_actual / s.weight


def rmse(s: Sums) -> Any:
    return np.sqrt(s.squared_error / s.weight)


def _explained_variance(s: Sums) -> Any:
    centred = s.error - s.error_centre * s.weight
    return 1 - (s.centred_squared_error - centred * (centred / s.weight)) / tss(s)


def _constant(s: Sums) -> str | None:
    return "Every actual value is the same, so there is no variation to explain." if tss(s) <= 0 else None


def _zero_actuals(s: Sums) -> str | None:
    if not s.zero_actual:
        return None
    if s.zero_actual >= s.weight:
        return "Every actual value is zero."
    others = percent(s.relative_miss / (s.weight - s.zero_actual))
    return f"{percent(s.zero_actual / s.weight)} of the actual values are zero. Over the other rows it is {others}."


def _negative(s: Sums) -> str | None:
    if s.negative_actual or s.negative_predicted:
        return f"Some {'actual values' if s.negative_actual else 'predictions'} are negative."
    return None


def _no_positive_mean(s: Sums) -> str | None:
    return None if mean_actual(s) > 1e-12 * s.size / s.weight else "The mean actual value is not above zero."


def _no_scale(s: Sums) -> str | None:
    if "scaled_weight" not in s.terms:
        return "It needs training rows, and --time or --season."
    return None if s.scaled_weight else "The training rows never change from one season to the next, or are too few."


# fmt: off
METRICS = {metric.name: metric for metric in (
    Metric("mae", "MAE", "the average miss", "target", lambda s: s.miss / s.weight),
    Metric("rmse", "RMSE", "the typical miss, with large ones counting more", "target", rmse),
    Metric("bias", "Bias", "the average of actual minus predicted", "target",
           lambda s: s.error / s.weight, "zero", "plain"),
    Metric("r2", "R²", "the share of the variation that the model explains", "ratio",
           lambda s: 1 - s.squared_error / tss(s), "higher", "log complement", _constant),
    Metric("mape", "MAPE", "the average miss as a share of its actual value", "percent",
           lambda s: 100 * s.relative_miss / s.weight, undefined=_zero_actuals),
    Metric("wape", "WAPE", "all misses as a share of all actual values", "percent",
           lambda s: 100 * s.miss / s.size, undefined=lambda s: None if s.size else "Every actual value is zero."),
    Metric("cost", "Cost", "what a row's miss costs on average", "currency", lambda s: s.cost / s.weight,
           undefined=lambda s: None if "cost" in s.terms else "No cost was given."),
    Metric("median_miss", "Median miss", "half of the misses are smaller", "target", None),
    Metric("largest_miss", "Largest miss", "the worst single row", "target", None, scale=None),
    Metric("share_within_mae", "Within MAE", "the share of rows that miss by the MAE or less", "share", None, None),
    Metric("rmse_percent_of_mean", "RMSE / mean", "RMSE as a share of the mean actual value", "percent",
           lambda s: 100 * rmse(s) / mean_actual(s), undefined=_no_positive_mean),
    Metric("rmse_over_mae", "RMSE / MAE", "1.25 for normal errors; more where a few misses are large", "ratio",
           lambda s: rmse(s) * s.weight / s.miss, None,
           undefined=lambda s: None if s.miss else "Every prediction is exact."),
    Metric("smape", "sMAPE", "the miss as a share of the mean of both values, 0 to 200%", "percent",
           lambda s: 200 * s.symmetric_miss / s.weight),
    Metric("rmsle", "RMSLE", "RMSE of log(1 + value), which weighs ratios", "ratio",
           lambda s: np.sqrt(s.squared_log_error / s.weight), undefined=_negative),
    Metric("mase", "MASE", "the miss over a naive forecast's miss in training", "ratio",
           lambda s: s.scaled_miss / s.scaled_weight, undefined=_no_scale),
    Metric("explained_variance", "Explained variance", "R² if the bias were removed", "ratio",
           _explained_variance, "higher", "log complement", _constant),
    Metric("mse", "MSE", "the average squared miss", "squared", lambda s: s.squared_error / s.weight),
    Metric("sse", "SSE", "the sum of the squared misses", "squared", lambda s: s.squared_error, scale=None),
    Metric("tss", "TSS", "the SSE of always predicting the mean", "squared", tss, None, None),
)}
# fmt: on


def value_of(metric: Metric, total: Sums) -> tuple[float | None, str | None]:
    """Give a metric's value, or the reason that it has none."""
    assert metric.formula is not None
    if reason := metric.undefined(total):
        return None, reason
    value = float(metric.formula(total))
    return (value, None) if np.isfinite(value) else (None, "Some values are missing, or too large to compute with.")


def quantile(values: Array, weight: Array, share: Array | float) -> Any:
    """Give quantiles with weights as repeats. A share that falls between two values gives their midpoint."""
    if weight.min() == weight.max():
        ordered, below = np.sort(values), np.arange(1, len(values) + 1) / len(values)
    else:
        order = np.argsort(values)
        ordered, below = values[order], np.cumsum(weight[order]) / weight.sum()
    sides = [np.searchsorted(below, share + nudge).clip(max=len(values) - 1) for nudge in (-1e-11, 1e-11)]
    return (ordered[sides[0]] + ordered[sides[1]]) / 2
