"""Each series' actual values in order of time, and the way to look one up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.tally.bottom_k import KEY
from anygood.tally.clock import TICK, Clock
from anygood.tally.first_pass import ACTUAL, WEIGHT


def run_starts(*columns: Array) -> Array:
    """Give the first place of each run of rows that are equal in these columns."""
    starts = np.ones(len(columns[0]), bool)
    starts[1:] = np.logical_or.reduce([values[1:] != values[:-1] for values in columns])
    return np.flatnonzero(starts)


@dataclass(frozen=True, eq=False)
class Actuals:
    # The distinct series and ticks, in order. They span a grid, with a line for each series.
    keys: Array
    ticks: Array
    # The cells of that grid that have a value, in order, with the mean of their rows and the weight of those.
    line: Array
    column: Array
    value: Array
    weight: Array

    @classmethod
    def of(cls, cells: pl.DataFrame, clock: Clock) -> "Actuals":
        """Rows mostly come in runs of one series that are in order already, which each step makes use of."""
        cells = cells.select(KEY, clock.tick(), ACTUAL, WEIGHT).drop_nulls(TICK)
        key, tick, total, weight = (each.to_numpy() for each in cells)
        runs, ticks = run_starts(key), cells[TICK].unique().sort().to_numpy()
        keys, line = np.unique(key[runs], return_inverse=True)
        line, column = np.repeat(line, np.diff(runs, append=len(key))), np.searchsorted(ticks, tick)
        place = line * len(ticks) + column
        order = np.argsort(place, kind="stable")
        total, weight = total[order], weight[order]
        if len(starts := run_starts(place[order])) < len(order):
            total, weight, order = np.add.reduceat(total, starts), np.add.reduceat(weight, starts), order[starts]
        return cls(keys, ticks, line[order], column[order], total / weight, weight)

    @cached_property
    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(
            {KEY: self.keys[self.line], TICK: self.ticks[self.column], ACTUAL: self.value, WEIGHT: self.weight}
        )

    def at(self, key: Array, tick: Array) -> Array:
        """Give the value of each series at each tick, or NaN."""
        return self._in_cells(_place_among(self.keys, key), _place_among(self.ticks, tick))

    def earlier(self, ticks: int) -> Array:
        """Give each cell the value of its series so many ticks before, or NaN."""
        return self._in_cells(self.line, _place_among(self.ticks, self.ticks - ticks)[self.column])

    def _in_cells(self, line: Array, column: Array) -> Array:
        if not len(self.value):
            return np.full(len(line), np.nan)
        found = _place_among(self.line * len(self.ticks) + self.column, line * len(self.ticks) + column)
        return np.where((found >= 0) & (line >= 0) & (column >= 0), self.value[found], np.nan)


def _place_among(ordered: Array, values: Array) -> Array:
    """Give the place of each value, or −1 if it is not there."""
    if not len(ordered):
        return np.full(len(values), -1)
    nearest = np.searchsorted(ordered[:-1], values)
    return np.where(ordered[nearest] == values, nearest, -1)
