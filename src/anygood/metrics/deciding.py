"""Which loss decides a run, and why."""

import math
from dataclasses import dataclass
from typing import Any

from anygood.errors import InputError
from anygood.formatting import listing, number, percent
from anygood.metrics.catalogue import METRICS
from anygood.metrics.cost import Cost, CostShape
from anygood.metrics.deviance import Gamma, Poisson, Tweedie
from anygood.metrics.loss import Loss
from anygood.metrics.metric import Metric
from anygood.metrics.pinball import Pinball
from anygood.metrics.plain import ABSOLUTE, SQUARED, AbsoluteError, PercentError, SquaredLogError, SymmetricPercentError
from anygood.metrics.scaled import MASE, RMSSE, SERIES_WAPE
from anygood.roles import Roles

BECAUSE = {
    "mae": "every unit of error costs the same",
    "rmse": "the cost grows with the square of the miss",
    "mape": "the cost follows the miss in percent",
    "wape": "the cost follows the miss in percent and some actual values are zero, "
    "so each miss is priced as a share of the mean",
}


@dataclass(frozen=True)
class ShareOfMeanSize(AbsoluteError):
    """WAPE as a loss: each miss over the mean size of the judged rows."""

    name = "wape"

    mean_size: float

    def from_mean(self, mean: Any) -> Any:
        return 100 * mean / self.mean_size

    @property
    def metric(self) -> Metric:
        return METRICS[self.name]


_FIXED: tuple[Loss, ...] = (
    ABSOLUTE,
    SQUARED,
    PercentError(),
    SymmetricPercentError(),
    SquaredLogError(),
    MASE,
    RMSSE,
    SERIES_WAPE,
)
_FIXED += (Poisson(), Gamma(), Tweedie())
# What `--metric` takes. Tweedie's power may follow its name, as in tweedie:1.3.
LOSS_NAMES = (*(loss.name for loss in _FIXED), ShareOfMeanSize.name, Pinball.name, Cost.name)


def named_loss(name: str, mean_size: float) -> Loss:
    """The cost and the pinball loss have parameters from elsewhere, and are not made here."""
    if power := name.partition(":")[2]:
        return {1.0: Poisson(), 2.0: Gamma()}.get(float(power), Tweedie(float(power)))
    return next((loss for loss in _FIXED if loss.name == name), ShareOfMeanSize(mean_size or 1.0))


def cost_of(roles: Roles, shape: CostShape | None) -> Cost | None:
    over, under = roles.cost_over, roles.cost_under
    if over is None and under is None:
        return Cost(shape) if shape else None
    if over is None or under is None:
        raise InputError("A cost needs both --cost-over and --cost-under. Give the same rate twice if they match.")
    if any(not isinstance(rate, str) and not 0 <= rate < math.inf for rate in (over, under)) or over == under == 0:
        raise InputError("--cost-over and --cost-under take rates of zero or more, and not both zero.")
    return Cost(shape or "linear", over, under)


def deciding_loss(cost: Cost | None) -> Loss:
    """Give the usual loss that ranks predictions as the cost does, or else the cost itself."""
    if cost is None:
        return SQUARED
    if cost.over != cost.under or cost.columns:
        return cost
    if cost.percent_base:
        return ShareOfMeanSize(cost.percent_base)
    return {"linear": ABSOLUTE, "quadratic": SQUARED, "percent": PercentError()}[cost.shape]


def why_it_decides(loss: Loss, cost: Cost | None) -> str:
    if cost is None:
        return f"{loss.metric.label} decides, because no cost was given."
    if loss != cost:
        return f"{loss.metric.label} decides, because {BECAUSE[loss.name]}."
    if isinstance(cost.over, str) or isinstance(cost.under, str):
        return f"The cost itself decides, because its rates differ from row to row ({listing(cost.columns)})."
    dear, cheap = ("low", "high") if cost.under > cost.over else ("high", "low")
    least, most = sorted((cost.over, cost.under))
    text = f"The cost itself decides, because only too {dear} costs."
    if least:
        text = f"The cost itself decides, because too {dear} costs {number(most / least)} times as much as too {cheap}."
    if aim := {"linear": "quantile", "quadratic": "expectile"}.get(cost.shape):
        text += f" The cheapest prediction is the {percent(cost.under / (cost.under + cost.over))} {aim}."
    return text
