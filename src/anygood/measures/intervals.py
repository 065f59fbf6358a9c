"""95% intervals for any function of sums, from a studentised bootstrap of blocks."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from anygood.arrays import Array
from anygood.measures.distributions import t_limit
from anygood.measures.metrics import Formula, Scale, terms_of
from anygood.result import Estimate
from anygood.tally.plan import ROW_BLOCKS, Plan
from anygood.tally.terms import Sums

RESAMPLES, FEWEST_BLOCKS, CHANCE, UNSEEN_TAIL = 999, 5, 0.05, 6
SCALES: dict[Scale, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "plain": (lambda x: x, lambda x: x),
    "log": (np.log, np.exp),
    "log complement": (lambda x: -np.log(1 - x), lambda x: 1 - np.exp(-x)),
}
# Below or above: the side on which a large miss that these rows happen to lack would put the true value.
LONG_SIDE: dict[Scale, tuple[int, int]] = {"plain": (0, 0), "log": (0, 1), "log complement": (1, 0)}


@lru_cache(maxsize=16)
def _draws(blocks: int) -> Array:
    """How often each resample holds each block. The first is the data itself. All models and scores share them."""
    picks = np.random.default_rng(0).integers(blocks, size=(RESAMPLES + 1, blocks))
    picks[0] = np.arange(blocks)
    picks += blocks * np.arange(RESAMPLES + 1)[:, None]
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)


class Blocks:
    """The ways in which the rows that were counted can be resampled: by time, by group or lot, or both."""

    def __init__(self, plan: Plan, n: Array) -> None:
        self.cells = np.flatnonzero(n)
        sides = [np.unique(side, return_inverse=True)[1] for side in np.divmod(self.cells, plan.shape[1])]
        self.counts = [int(side.max(initial=-1)) + 1 for side in sides]
        self.ways = [side % ROW_BLOCKS for side, k in zip(sides, self.counts, strict=True) if k >= FEWEST_BLOCKS]
        self.rows, self.timed = int(n.sum()), self.counts[0] >= FEWEST_BLOCKS
        roles = plan.roles
        self.kind = "cutoffs" if roles.cutoff else "periods" if roles.time else "groups" if roles.group else "rows"
        self.reason = None if self.ways else f"An interval needs at least {FEWEST_BLOCKS} {self.kind}."

    def estimate(self, formula: Formula, sums: Sums, scale: Scale, comparisons: int = 1) -> Estimate:
        """Give a formula's value and interval, widened so that this many such intervals hold together."""
        forward, back = SCALES[scale]
        names = terms_of(formula)
        cells = np.array([sums[name][self.cells] for name in names])
        with np.errstate(all="ignore"):
            value = float(formula(sums.holding(dict(zip(names, cells.sum(axis=1), strict=True)))))
            if not np.isfinite(value):
                return Estimate(None, reason="It is undefined for these rows.")
            if self.reason:
                return Estimate(value, reason=self.reason)
            if not np.isfinite(forward(value)):
                return Estimate(value, value, value)
            size = np.abs(cells).sum(axis=1)
            size[size == 0] = 1
            cells = cells / size[:, None]

            def statistic(totals: Array) -> Any:
                return forward(formula(sums.holding(dict(zip(names, totals * size[:, None], strict=True)))))

            ways = [np.array([np.bincount(way, term) for term in cells]) for way in self.ways]
            slopes = _slopes(statistic, cells.sum(axis=1)[:, None])[:, 0]
            # A few rows cannot show, nor a bootstrap resample, a tail that they happen to lack.
            stretch = 1 + UNSEEN_TAIL / self.rows * np.array(LONG_SIDE[scale])
            floors = [_carry_over(slopes @ ways[0]) if self.timed else 1.0, 1.0]
            reach = np.array([_reach(statistic, *way, stretch, comparisons) for way in zip(ways, floors, strict=False)])
            if len(ways) == 2:
                # Both ways count each cell's own variance, so take it off once.
                own = np.linalg.norm(slopes @ cells)
                reach = np.vstack([reach, np.sqrt(((reach**2).sum(axis=0) - (1.96 * own) ** 2).clip(0))])
            below, above = reach.max(axis=0)
            low, high = float(back(forward(value) - below)), float(back(forward(value) + above))
        if not np.isfinite([low, high]).all():
            return Estimate(value, reason="Too few rows decide it for an interval.")
        return Estimate(value, min(low, value), max(high, value))

    def share(self, part: Array, whole: Array) -> Estimate:
        """Give a share with Wilson's interval, at the number of independent rows that the blocks are worth."""
        value = min(1.0, float(part.sum() / whole.sum()))
        if self.reason:
            return Estimate(value, reason=self.reason)
        deviations = (part - value * whole)[self.cells] / whole.sum()
        sizes = [int(way.max()) + 1 for way in self.ways]
        variances = [(np.bincount(way, deviations) ** 2).sum() for way in self.ways]
        if self.timed:
            variances[0] *= _carry_over(np.bincount(self.ways[0], deviations)) ** 2
        variance = max(*variances, sum(variances) - (len(sizes) - 1) * (deviations**2).sum())
        variance *= min(sizes) / (min(sizes) - 1)
        rows = min(self.rows, value * (1 - value) / variance) if variance > 1e-24 else self.rows
        pull = t_limit(CHANCE, min(sizes) - 1) ** 2 / max(rows, 1)
        middle, half = value + pull / 2, np.sqrt(pull * (value * (1 - value) + pull / 4))
        low, high = (float((middle + side * half) / (1 + pull)) for side in (-1, 1))
        return Estimate(value, max(0.0, min(low, value)), min(1.0, max(high, value)))


def _carry_over(influences: Array) -> float:
    """The factor by which to widen an interval where neighbouring stretches of time are still alike."""
    centred = influences - influences.mean()
    alike = np.clip(centred[1:] @ centred[:-1] / (centred @ centred or 1), 0, 0.7)
    return float(np.sqrt((1 + alike) / (1 - alike)))


def _slopes(statistic: Callable[[Array], Any], totals: Array) -> Array:
    """Differentiate by each total. A step along the imaginary axis does so without rounding error."""
    steps = np.eye(len(totals))[:, :, None] * 1e-30j
    return np.array([statistic(totals + step).imag * 1e30 for step in steps])


def _reach(statistic: Callable[[Array], Any], blocks: Array, floor: float, stretch: Array, comparisons: int) -> Array:
    """How far the interval extends below and above the value: at least `floor` times as far as Student's would."""
    terms, count = blocks.shape
    draws, mean = _draws(count), blocks.mean(axis=1, keepdims=True)
    centred = blocks - mean
    moments = np.vstack([centred, (centred[:, None] * centred).reshape(-1, count)]) @ draws.T
    shift, products = moments[:terms], moments[terms:].reshape(terms, terms, -1)
    totals = count * mean + shift
    values, slopes = statistic(totals), _slopes(statistic, totals)
    variances = np.einsum("ir,ijr,jr->r", slopes, products, slopes) - (slopes * shift).sum(axis=0) ** 2 / count
    errors = np.sqrt(variances.clip(0) * count / (count - 1))
    t = ((values - values[0]) / errors)[1:]
    t = np.sort(t[np.isfinite(t) & (errors[1:] > 1e-6 * errors[0])])
    usual, tail = t_limit(CHANCE, count - 1), int(len(t) * CHANCE / 2)
    # The bootstrap corrects for skew, but with few blocks its short side is too short: never go inside Student's t.
    limits = np.maximum([t[-1 - tail], -t[tail]] if len(t) else [0, 0], floor * usual)
    # Far past Student's t, its long side rests on one or two blocks.
    limits = np.minimum(limits * stretch, 2.5 * usual)
    reach: Array = errors[0] * limits * t_limit(CHANCE / comparisons, count - 1) / usual
    return reach
