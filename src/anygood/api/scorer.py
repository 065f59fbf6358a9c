"""`anygood.scorer`: tune a model on the loss that it will be judged by."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.metrics.cost import Cost
from anygood.metrics.deciding import cost_of, named_loss
from anygood.metrics.loss import Loss
from anygood.metrics.pairs import Pairs
from anygood.metrics.pinball import Pinball
from anygood.metrics.scaled import MASE, RMSSE
from anygood.metrics.sums import WEIGHT, N, Sums
from anygood.metrics.terms import weighted
from anygood.options import metric_name, whole
from anygood.reading.roles.given import quantile_level
from anygood.roles import SCALE, SIZE, SQUARED_SCALE, Roles


@dataclass(frozen=True)
class Scorer:
    """Called as scikit-learn calls a scorer. Higher is better, so it gives the loss with a minus sign."""

    metric: str
    # Where the loss needs nothing from the scored rows.
    loss: Loss | None
    scales: tuple[tuple[str, float], ...] = ()

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        actual, predicted = (np.asarray(each, float).ravel() for each in (y, estimator.predict(X)))
        weight = np.ones(len(actual)) if sample_weight is None else np.asarray(sample_weight, float).ravel()
        if not len(actual) == len(predicted) == len(weight) > 0:
            raise InputError(
                f"There are {len(actual):,} actual values and {len(predicted):,} predictions of one target."
            )
        size = float(np.average(np.abs(actual), weights=weight))
        loss = self.loss or named_loss(self.metric, size)
        columns = {name: np.full(len(actual), value) for name, value in (*self.scales, (SIZE, size or np.nan))}
        if isinstance(loss, Cost):
            loss = replace(loss, percent_base=None if actual.all() else size or 1.0)
            columns |= {name: _rates(X, name) for name in loss.columns}
        with np.errstate(all="ignore"):
            value, reason = loss.metric.value(_total(loss, Pairs.of(actual, predicted, pl.DataFrame(columns)), weight))
        if value is None:
            raise InputError(f"{loss.metric.label} is undefined here. {reason}")
        return -value


def _total(loss: Loss, pairs: Pairs, weight: Array) -> Sums:
    terms = (term for term in loss.metric.terms if callable(term))
    sums = {term: 0.0 if (values := weighted(term, pairs, weight)) is None else values.sum() for term in terms}
    return Sums(dict([(N, len(weight)), (WEIGHT, weight.sum()), *sums.items()]))


def _rates(X: Any, name: str) -> Array:
    if name not in getattr(X, "columns", ()):
        raise InputError(f"The cost's rate {name!r} must be a column of the frame that is scored.")
    return np.asarray(X[name], float)


def scorer(
    metric: str | None = None,
    *,
    cost_over: float | str | None = None,
    cost_under: float | str | None = None,
    cost_shape: Literal["linear", "quadratic", "percent"] | None = None,
    quantile: float | None = None,
    train: Any = None,
    season: int = 1,
) -> Scorer:
    """Give a scorer for scikit-learn's `scoring=`. It is the negative of the metric, as scikit-learn's own are.

    Parameters
    ----------
    metric
        Any that `check(metric=...)` takes. By default it is the cost, the quantile's pinball loss, or RMSE.
    cost_over, cost_under, cost_shape
        As in `check`. A rate may name a column of the frame that is scored.
    quantile
        The level of the pinball loss.
    train, season
        For MASE and RMSSE: the earlier values of the one series, and the periods in its season.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> always_ten = DummyRegressor(strategy="constant", constant=10).fit([[0]], [10])
    >>> scorer(cost_over=1, cost_under=4)(always_ten, [[0], [0]], [8, 11])
    -3.0
    """
    if cost_shape not in (None, "linear", "quadratic", "percent"):
        raise InputError(f"cost_shape takes linear, quadratic or percent, not {cost_shape!r}.")
    cost, level = cost_of(Roles("", cost_over=cost_over, cost_under=cost_under), cost_shape), quantile_level(quantile)
    name = metric_name(metric) or (Cost.name if cost else Pinball.name if level else "rmse")
    if (name == Cost.name) != (cost is not None) or (name == Pinball.name) != (level is not None):
        raise InputError("A scorer has one loss. Give a metric, or the rates of a cost, or a quantile.")
    if name not in (MASE.name, RMSSE.name):
        return Scorer(name, cost or (Pinball(level) if level else None))
    past, lag = np.asarray([] if train is None else train, float).ravel(), whole(season, "season", 1) or 1
    if not (changes := np.abs(past[lag:] - past[:-lag])).any():
        raise InputError(f"{name} needs the series' earlier values, over more than a season: give train=.")
    return Scorer(name, None, ((SCALE, float(np.nanmean(changes))), (SQUARED_SCALE, float(np.nanmean(changes**2)))))
