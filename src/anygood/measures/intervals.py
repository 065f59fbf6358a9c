"""95% intervals that allow for related rows, by resampling whole stretches of time, whole groups, or both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from anygood.arrays import Array
from anygood.measures.bootstrap import CHANCE, Statistic, carry_over, half_widths, slopes
from anygood.measures.distributions import t_limit
from anygood.metrics.formula import Formula, trace
from anygood.metrics.metric import Scale
from anygood.metrics.sums import Sums
from anygood.result import Estimate
from anygood.tally.plan import ROW_BLOCKS, Plan

# With fewer blocks than this, their scatter says next to nothing.
FEWEST_BLOCKS = 5
# A few rows cannot show, nor a bootstrap resample, a tail that they happen to lack. So the side towards larger errors
# is longer by this over the number of rows.
UNSEEN_TAIL = 6
# Standard errors in half a 95% interval.
NORMAL_LIMIT = 1.96
# The variance of a share is rounding below this.
NO_VARIANCE = 1e-24


@dataclass(frozen=True)
class Transform:
    forward: Callable[[Any], Any]
    back: Callable[[Any], Any]
    # Below and above: 1 on the side where large misses that these rows lack would put the true value.
    long_side: tuple[int, int]


TRANSFORMS: dict[Scale, Transform] = {
    "plain": Transform(lambda x: x, lambda x: x, (0, 0)),
    "log": Transform(np.log, np.exp, (0, 1)),
    "log complement": Transform(lambda x: -np.log(1 - x), lambda x: 1 - np.exp(-x), (1, 0)),
}


@dataclass(frozen=True)
class Blocks:
    """The ways in which the rows that were counted can be resampled."""

    # The places in the plan's grid that hold rows.
    cells: Array
    # Each cell's stretch of time, and its group or lot. None where these are too few to resample.
    stretch: Array | None
    lot: Array | None
    rows: int
    # What the blocks are made of, in the user's words.
    kind: str

    @classmethod
    def of(cls, plan: Plan, n: Array) -> "Blocks":
        cells, roles = np.flatnonzero(n), plan.roles
        stretch, lot = (numbered(side) for side in np.divmod(cells, plan.shape[1]))
        kind = (
            "forecast dates" if roles.backtest else "periods" if roles.time else "groups" if roles.clusters else "rows"
        )
        return cls(cells=cells, stretch=stretch, lot=lot, rows=int(n.sum()), kind=kind)

    @property
    def ways(self) -> list[Array]:
        return [way for way in (self.stretch, self.lot) if way is not None]

    @property
    def reason(self) -> str | None:
        """Why there is no interval."""
        return None if self.ways else f"An interval needs at least {FEWEST_BLOCKS} {self.kind}."

    def estimate(self, formula: Formula, sums: Sums, scale: Scale, comparisons: int = 1) -> Estimate:
        """Give a formula's value and interval, widened so that this many such intervals hold together."""
        transform, traced = TRANSFORMS[scale], trace(formula)
        traced.require_slopes()

        def of_totals(totals: Array) -> Any:
            return formula(sums.holding(dict(zip(traced.terms, totals, strict=True))))

        cells = np.array([sums[term][self.cells] for term in traced.terms])
        with np.errstate(all="ignore"):
            value = float(of_totals(cells.sum(axis=1)))
            if not np.isfinite(value):
                return Estimate(None, reason="It is undefined for these rows.")
            if self.reason:
                return Estimate(value, reason=self.reason)
            if not np.isfinite(centre := transform.forward(value)):
                return Estimate(value, value, value)
            # Each term is brought to about 1, so that products of terms neither overflow nor vanish.
            size = np.abs(cells).sum(axis=1, keepdims=True)
            size[size == 0] = 1
            stretch = 1 + UNSEEN_TAIL / self.rows * np.array(transform.long_side)
            below, above = self._half_widths(
                lambda totals: transform.forward(of_totals(totals * size)), cells / size, stretch, comparisons
            )
            low, high = float(transform.back(centre - below)), float(transform.back(centre + above))
        if not np.isfinite([low, high]).all():
            return Estimate(value, reason="Too few rows decide it for an interval.")
        return Estimate(value, min(low, value), max(high, value))

    def _half_widths(self, statistic: Statistic, cells: Array, stretch: Array, comparisons: int) -> Array:
        gradient = slopes(statistic, cells.sum(axis=1, keepdims=True))[:, 0]
        widths = []
        for way in self.ways:
            blocks = np.array([np.bincount(way, term) for term in cells])
            floor = carry_over(gradient @ blocks) if way is self.stretch else 1.0
            widths.append(half_widths(statistic, blocks, floor, stretch, comparisons))
        if len(widths) == 2:
            # Both ways count each cell's own variance, so it is taken off once (Cameron, Gelbach and Miller, 2011).
            own = NORMAL_LIMIT * np.linalg.norm(gradient @ cells)
            widths.append(np.sqrt((widths[0] ** 2 + widths[1] ** 2 - own**2).clip(0)))
        widest: Array = np.max(widths, axis=0)
        return widest

    def share(self, part: Array, whole: Array, chance: float = CHANCE) -> Estimate:
        """Give a share with Wilson's interval, at the number of independent rows that the blocks are worth.

        This follows Korn and Graubard (1998), with Wilson's interval in place of Clopper and Pearson's.
        """
        value = min(1.0, float(part.sum() / whole.sum()))
        if self.reason:
            return Estimate(value, reason=self.reason)
        fewest = min(int(way.max()) + 1 for way in self.ways)
        variance = self._variance((part - value * whole)[self.cells] / whole.sum()) * fewest / (fewest - 1)
        worth = min(self.rows, value * (1 - value) / variance) if variance > NO_VARIANCE else self.rows
        low, high = wilson(value, max(worth, 1), t_limit(chance, fewest - 1))
        return Estimate(value, max(0.0, min(low, value)), min(1.0, max(high, value)))

    def _variance(self, influences: Array) -> float:
        """Give the variance of a sum of the cells' influences, combining the ways as `_half_widths` does."""
        variances = []
        for way in self.ways:
            blocks = np.bincount(way, influences)
            variances.append(blocks @ blocks * (carry_over(blocks) ** 2 if way is self.stretch else 1))
        if len(variances) == 2:
            variances.append(sum(variances) - influences @ influences)
        return float(max(variances))


def wilson(share: float, rows: float, limit: float) -> tuple[float, float]:
    """Give the shares from which this one lies `limit` standard errors away (Wilson, 1927)."""
    prior = limit**2 / rows
    middle, half_width = share + prior / 2, (prior * (share * (1 - share) + prior / 4)) ** 0.5
    return (middle - half_width) / (1 + prior), (middle + half_width) / (1 + prior)


def numbered(labels: Array) -> Array | None:
    """Number blocks from 0, merging those past ROW_BLOCKS, as more would only slow the bootstrap."""
    distinct, number = np.unique(labels, return_inverse=True)
    return number % ROW_BLOCKS if len(distinct) >= FEWEST_BLOCKS else None
