"""The worst slice: a level or range of one column, or of two crossed.

A slice with a share m of the weight, whose weighted centred errors add to t, explains t² / (m (1 − m)) of their
variance. That is the between-groups variance of inside against outside.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.candidates import Candidate, PatternForm, PatternKind
from anygood.diagnosis.patterns.columns import Column

# A slice with most of the weight is the rule, and no exception to it.
MAX_SLICE_MASS = 0.65
# Levels, ranges and pairs, each in direction and in size, share one ALPHA.
SLICE_SCANS = 6
# Ranges, and pairs, overlap so much that this many count as one try.
OVERLAP = 2
# Each pair costs three passes over the rows, so only the most promising columns are crossed.
PAIRED_COLUMNS = 5
# Where no column explains this share of the variance alone, a slice of two is too faint to matter.
MIN_SHARE_TO_PAIR = 0.001


@dataclass(frozen=True, eq=False)
class Slice:
    gain: float
    columns: list[Column]
    chosen: list[Array]

    def candidate(self, tries: float) -> Candidate:
        within = [(bins > 0)[column.codes] for column, bins in zip(self.columns, self.chosen, strict=True)]
        inside = np.all(within, axis=0)
        return Candidate(
            kind=PatternKind.SLICE,
            form=PatternForm.STEP,
            basis=[inside],
            gain=self.gain,
            searches=SLICE_SCANS * tries,
            columns=self.columns,
            inside=inside,
            chosen=self.chosen,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class SliceScan:
    weighted_error: Array
    weight: Array
    # The mean that centring took from the errors. None when their sizes are compared.
    mean_error: float | None
    # For each column's bins, the sums of `weighted_error` and of `weight`.
    sums: dict[Column, Array]
    masses: dict[Column, Array]
    min_rows: int

    def candidates(self, pairable: list[Column]) -> Iterator[Candidate]:
        """Give the worst level, the worst range, and the worst slice of two `pairable` columns."""
        if categories := [column for column in self.sums if column.values is None]:
            yield self._worst_single(categories).candidate(self._count_slices(categories))
        if numbers := [column for column in self.sums if column.values is not None]:
            yield self._worst_single(numbers).candidate(self._count_slices(numbers) / OVERLAP)
        if pair := self._worst_pair(pairable):
            yield pair.candidate(self._count_pairs() / OVERLAP)

    @cached_property
    def _worst_of(self) -> dict[Column, Slice]:
        """Columns of one kind and number of bins have the same slices, so they are scanned together."""
        alike, worst = defaultdict(list), {}
        for column in self.sums:
            alike[column.values is None, column.bins].append(column)
        for columns in alike.values():
            slices = columns[0].slices
            by_bin = np.array([(self.sums[each], self.masses[each], each.counts) for each in columns])
            gains = self._gains(*by_bin.swapaxes(0, 1) @ slices.T)
            for column, gain, place in zip(columns, gains.max(axis=1).tolist(), gains.argmax(axis=1), strict=True):
                worst[column] = Slice(gain, [column], [slices[place]])
        return worst

    def _worst_single(self, columns: list[Column]) -> Slice:
        return max((self._worst_of[column] for column in columns), key=lambda each: each.gain)

    def _worst_pair(self, pairable: list[Column]) -> Slice | None:
        leading = sorted(pairable, key=lambda column: -self._worst_of[column].gain)[:PAIRED_COLUMNS]
        if len(leading) < 2:
            return None
        variance = self.weighted_error @ (self.weighted_error / self.weight)
        if self._worst_of[leading[0]].gain < MIN_SHARE_TO_PAIR * variance:
            return None
        in_order = [column for column in pairable if column in leading]
        crossed = (self._worst_crossing(first, second) for first, second in combinations(in_order, 2))
        return max(filter(None, crossed), key=lambda each: each.gain, default=None)

    def _worst_crossing(self, first: Column, second: Column) -> Slice | None:
        cell = first.codes.astype(np.intp) * second.bins + second.codes

        def add_up(values: Array | None) -> Array:
            cells = np.bincount(cell, values, first.bins * second.bins).reshape(first.bins, -1)
            return np.asarray(first.broad_slices @ cells @ second.broad_slices.T)

        gains = self._gains(total=add_up(self.weighted_error), mass=add_up(self.weight), rows=add_up(None))
        if not gains.size:
            return None
        i, j = np.unravel_index(gains.argmax(), gains.shape)
        return Slice(float(gains[i, j]), [first, second], [first.broad_slices[i], second.broad_slices[j]])

    def _gains(self, total: Array, mass: Array, rows: Array) -> Array:
        """The variance that each slice explains, or 0 if it is too small, too large, or better than the other rows."""
        enough_rows = (rows >= self.min_rows) & (rows <= len(self.weight) - self.min_rows)
        allowed = enough_rows & (mass > 0) & (mass < MAX_SLICE_MASS)
        # Any value that can be divided by will do for those that are not allowed.
        mass = np.where(allowed, mass, 0.5)
        if self.mean_error is None:
            worse = total > 0
        else:
            mean_inside = self.mean_error + total / mass
            mean_outside = self.mean_error - total / (1 - mass)
            worse = np.abs(mean_inside) >= np.abs(mean_outside)
        return np.where(allowed & worse, total**2 / (mass * (1 - mass)), 0)

    def _count_slices(self, columns: list[Column]) -> int:
        return sum(len(column.slices) for column in columns)

    def _count_pairs(self) -> float:
        """Count the crossings of all columns, since the errors themselves chose which to cross."""
        counts = np.array([len(column.broad_slices) for column in self.sums])
        return float(counts.sum() ** 2 - counts @ counts) / 2
