"""What a miss costs, and the metric that follows from it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.roles import Roles

METRIC_OF_SHAPE = {"linear": "mae", "quadratic": "rmse", "percent": "mape"}


@dataclass(frozen=True)
class Pricing:
    """Rates for a prediction that is too high or too low. With no cost given, a miss counts by its square."""

    shape: str = "quadratic"
    over: float | str = 1.0
    under: float | str = 1.0
    given: bool = False
    # Where an actual value is zero, percentages are of the mean size instead.
    percent_base: float | None = None

    @classmethod
    def of(cls, roles: Roles, shape: str | None) -> "Pricing":
        over, under = roles.cost_over, roles.cost_under
        if over is None and under is None:
            return cls(shape, given=True) if shape else cls()
        if over is None or under is None:
            raise InputError("A cost needs both --cost-over and --cost-under. Give the same rate twice if they match.")
        if any(not isinstance(rate, str) and not 0 <= rate < np.inf for rate in (over, under)) or over == under == 0:
            raise InputError("--cost-over and --cost-under take rates of zero or more, and not both zero.")
        return cls(shape or "linear", over, under, given=True)

    @property
    def columns(self) -> list[str]:
        return [rate for rate in dict.fromkeys((self.over, self.under)) if isinstance(rate, str)]

    @property
    def metric(self) -> str:
        if self.over != self.under or self.columns:
            return "cost"
        return "wape" if self.percent_base else METRIC_OF_SHAPE[self.shape]

    @property
    def power(self) -> int:
        return 2 if self.shape == "quadratic" else 1

    def rates(self, rows: pl.DataFrame, actual: Array) -> tuple[Array, Array]:
        """Give each row's cost for one unit too high, and for one too low."""
        per_unit: Array = np.ones(1)
        if self.shape == "percent":
            with np.errstate(divide="ignore"):
                per_unit = 100 / (np.abs(actual) if self.percent_base is None else np.array([self.percent_base]))
        over, under = (rows[rate].to_numpy() if isinstance(rate, str) else rate for rate in (self.over, self.under))
        return over * per_unit, under * per_unit

    def cost(self, rows: pl.DataFrame, actual: Array, predicted: Array | float) -> Array:
        error = actual - predicted
        over, under = self.rates(rows, actual)
        cost: Array = np.where(error < 0, over, under) * np.abs(error) ** self.power
        return cost

    def in_metric(self, mean_cost: float) -> float:
        """Express a mean cost in the deciding metric."""
        return mean_cost if self.metric == "cost" else float((mean_cost / float(self.over)) ** (1 / self.power))

    def cheapest(self, rows: pl.DataFrame, actual: Array, weight: Array, error: Array, lever: Array) -> float:
        """Find the t for which the errors `error − t × lever` cost least: a weighted quantile, or an expectile."""
        moves = lever != 0
        if not moves.any():
            return 0.0
        over, under = (weight * rate * np.abs(lever) ** self.power for rate in self.rates(rows, actual))
        above, below = np.where(lever > 0, under, over)[moves], np.where(lever > 0, over, under)[moves]
        exact = error[moves] / lever[moves]
        if self.power == 1:
            order = np.argsort(exact)
            return float(exact[order][np.searchsorted(np.cumsum((above + below)[order]), above.sum() * (1 - 1e-12))])
        best = float(np.mean(exact))
        for _ in range(50):
            pull = np.where(exact > best, above, below)
            last, best = best, float(pull @ exact / pull.sum()) if pull.any() else best
            if best == last or self.over == self.under:
                break
        return best
