"""The user's own loss: a rate for each unit too high, and another for each unit too low."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from anygood.arrays import Array
from anygood.metrics.loss import Loss, relative_emphasis
from anygood.metrics.pairs import Pairs

CostShape = Literal["linear", "quadratic", "percent"]
# Reweighting reaches an expectile exactly in a few rounds. This only bounds the loop.
MOST_ROUNDS = 50
# Keeps rounding in a running sum from stepping past a value that meets the quantile exactly.
ROUNDING = 1e-12
# Where one side costs nothing, the best prediction is infinite, and these stand for it.
OUTERMOST_QUANTILES = (0.01, 0.99)


@dataclass(frozen=True)
class Cost(Loss):
    name = "cost"
    label = "Cost"
    meaning = "what a row's miss costs on average"
    unit = "currency"

    shape: CostShape = "linear"
    # Each is a number, or the column that holds each row's rate.
    over: float | str = 1.0
    under: float | str = 1.0
    # Where an actual value is zero, percentages are of this mean size instead.
    percent_base: float | None = None

    @property
    def columns(self) -> list[str]:
        return [rate for rate in dict.fromkeys((self.over, self.under)) if isinstance(rate, str)]

    @property
    def power(self) -> int:
        return 2 if self.shape == "quadratic" else 1

    @property
    def quantile(self) -> float | None:
        if self.power == 2:
            return None
        if isinstance(self.over, str) or isinstance(self.under, str):
            return 0.5
        return float(np.clip(self.under / (self.over + self.under), *OUTERMOST_QUANTILES))

    def rates(self, pairs: Pairs) -> tuple[Array, Array]:
        """Give each row's cost for one unit too high, and for one too low."""
        per_unit: Array = np.ones(1)
        over, under = (pairs.column(rate) if isinstance(rate, str) else rate for rate in (self.over, self.under))
        # A percent of zero, or of next to zero, has no finite rate. `covers` marks such rows.
        with np.errstate(all="ignore"):
            if self.shape == "percent":
                per_unit = 100 / (pairs.size if self.percent_base is None else np.array([self.percent_base]))
            return over * per_unit, under * per_unit

    def __call__(self, pairs: Pairs) -> Array:
        over, under = self.rates(pairs)
        cost: Array = np.where(pairs.error < 0, over, under) * pairs.miss**self.power
        return cost

    def emphasis(self, pairs: Pairs) -> Array:
        in_percent = self.shape == "percent" and self.percent_base is None
        return relative_emphasis(pairs) if in_percent else super().emphasis(pairs)

    def covers(self, pairs: Pairs) -> Array:
        over, under = self.rates(pairs)
        return np.broadcast_to(np.isfinite(over + under), pairs.actual.shape)

    def best_move(self, pairs: Pairs, weight: Array, lever: Array) -> float:
        """Solve exactly: the best t is a weighted quantile, or an expectile, of those that make each row exact."""
        moves = lever != 0
        if not moves.any():
            return 0.0
        rates = self.rates(pairs)
        # Only the ratios among the rates matter, and on a scale of 1 their products cannot overflow.
        dearest = max(rate.max() for rate in rates) or 1.0
        weight = weight / weight.max() * np.abs(lever) ** self.power
        over, under = (weight * (rate / dearest) for rate in rates)
        exact = pairs.error[moves] / lever[moves]
        # What a row is charged when t falls short of its exact move, and when t passes it.
        if_short, if_past = np.where(lever > 0, under, over)[moves], np.where(lever > 0, over, under)[moves]
        return (_quantile if self.power == 1 else _expectile)(exact, if_short, if_past)


def _quantile(values: Array, if_short: Array, if_past: Array) -> float:
    """The cost's slope starts at −Σ if_short, and rises by both rates at each value. Find where it reaches zero."""
    order = np.argsort(values)
    risen = np.cumsum((if_short + if_past)[order])
    return float(values[order][np.searchsorted(risen, if_short.sum() * (1 - ROUNDING))])


def _expectile(values: Array, if_short: Array, if_past: Array) -> float:
    """Reweight by side until the mean stays put (Newey and Powell, 1987)."""
    best = float(np.mean(values))
    for _ in range(MOST_ROUNDS):
        weight = np.where(values > best, if_short, if_past)
        if not weight.any() or best == (mean := float(weight @ values / weight.sum())):
            break
        best = mean
    return best


@dataclass(frozen=True)
class CostTooHigh:
    """A term: the cost of the rows that are predicted too high."""

    cost: Cost

    def __call__(self, pairs: Pairs) -> Array:
        part: Array = self.cost(pairs) * (pairs.error < 0)
        return part
