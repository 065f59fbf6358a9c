"""Losses that put every series on its own scale, so that a large one counts no more than a small one."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from anygood.arrays import Array
from anygood.metrics.loss import Loss
from anygood.metrics.pairs import Pairs
from anygood.metrics.plain import ABSOLUTE, SQUARED
from anygood.metrics.sums import Sums
from anygood.metrics.terms import Count, HasValue, Term
from anygood.roles import SCALE, SIZE, SQUARED_SCALE

NO_CHANGE = "The training rows never change from one season to the next, or are too few."


@dataclass(frozen=True)
class ScaledLoss(Loss):
    """A plain loss, divided by a column. A row without a scale is not counted."""

    plain: ClassVar[Loss]
    column: ClassVar[str]
    without_scale: ClassVar[str] = NO_CHANGE

    def __call__(self, pairs: Pairs) -> Array:
        return np.where(self.covers(pairs), self.plain(pairs) / pairs.column(self.column), 0.0)

    def from_mean(self, mean: Any) -> Any:
        return self.plain.from_mean(mean)

    @property
    def quantile(self) -> float | None:
        return self.plain.quantile

    @property
    def counted(self) -> Term:
        return HasValue(self.column)

    @property
    def unscaled(self) -> Loss:
        return self.plain

    def undefined(self, total: Sums) -> str | None:
        return None if total[self.counted] else self.without_scale

    def covers(self, pairs: Pairs) -> Array:
        known: Array = pairs.once(self.counted)
        return known

    def emphasis(self, pairs: Pairs) -> Array:
        known = self.covers(pairs)
        if not known.any():
            return super().emphasis(pairs)
        scale = self.plain.from_mean(pairs.column(self.column))
        return np.where(known, (np.median(scale[known]) / scale) ** 2, 1.0)

    def best_move(self, pairs: Pairs, weight: Array, lever: Array) -> float:
        scaled = np.where(self.covers(pairs), weight / pairs.column(self.column), 0.0)
        return self.plain.best_move(pairs, scaled, lever) if scaled.any() else 0.0


@dataclass(frozen=True)
class ScaledMiss(ScaledLoss):
    name = "mase"
    label = "MASE"
    meaning = "the miss over a naive forecast's miss in training"
    unit = "ratio"
    plain, column = ABSOLUTE, SCALE
    checks = (Count(HasValue(SCALE)),)


@dataclass(frozen=True)
class ScaledSquaredError(ScaledLoss):
    name = "rmsse"
    label = "RMSSE"
    meaning = "like MASE, with large misses counting more"
    unit = "ratio"
    plain, column = SQUARED, SQUARED_SCALE
    checks = (Count(HasValue(SQUARED_SCALE)),)


@dataclass(frozen=True)
class ShareOfSeriesSize(ScaledLoss):
    name = "series_wape"
    label = "Series WAPE"
    meaning = "the miss as a share of its own series' mean size"
    unit = "percent"
    plain, column = ABSOLUTE, SIZE
    checks = (Count(HasValue(SIZE)),)
    without_scale = "Every actual value is zero."

    def from_mean(self, mean: Any) -> Any:
        return 100 * mean


MASE = ScaledMiss()
RMSSE = ScaledSquaredError()
SERIES_WAPE = ShareOfSeriesSize()
