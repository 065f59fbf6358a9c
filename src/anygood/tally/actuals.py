"""Each series' actual values in order of time, and the way to look one up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.tally.bottom_k import KEY
from anygood.tally.clock import TICK, Clock
from anygood.tally.first_pass import ACTUAL, WEIGHT


@dataclass(frozen=True, eq=False)
class Actuals:
    # The distinct series and ticks, in order. They span a grid, with a line for each series.
    keys: Array
    ticks: Array
    # The cells of that grid that have a value, in order, with the mean of their rows and the weight of those.
    place: Array
    value: Array
    weight: Array

    @classmethod
    def of(cls, cells: pl.DataFrame, clock: Clock) -> "Actuals":
        cells = cells.select(KEY, clock.tick(), ACTUAL, WEIGHT).drop_nulls(TICK)
        keys, ticks = (cells[name].unique().sort().to_numpy() for name in (KEY, TICK))
        place = np.searchsorted(keys, cells[KEY].to_numpy()) * len(ticks) + np.searchsorted(
            ticks, cells[TICK].to_numpy()
        )
        # Rows mostly come in runs that are in order already, which a stable sort makes use of.
        order = np.argsort(place, kind="stable")
        place, starts = place[order], np.diff(place[order], prepend=-1) > 0
        total, weight = (np.bincount(starts.cumsum() - 1, cells[name].to_numpy()[order]) for name in (ACTUAL, WEIGHT))
        return cls(keys, ticks, place[starts], total / weight, weight)

    @cached_property
    def frame(self) -> pl.DataFrame:
        line, column = np.divmod(self.place, max(1, len(self.ticks)))
        return pl.DataFrame({KEY: self.keys[line], TICK: self.ticks[column], ACTUAL: self.value, WEIGHT: self.weight})

    def at(self, key: Array, tick: Array) -> Array:
        """Give the value of each series at each tick, or NaN."""
        if not len(self.place):
            return np.full(len(key), np.nan)
        place = np.searchsorted(self.keys, key) * len(self.ticks) + np.searchsorted(self.ticks, tick)
        nearest = np.searchsorted(self.place, place).clip(max=len(self.place) - 1)
        found = (self.frame[KEY].to_numpy()[nearest] == key) & (self.frame[TICK].to_numpy()[nearest] == tick)
        return np.where(found, self.value[nearest], np.nan)
