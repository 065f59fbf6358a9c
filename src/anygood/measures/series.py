"""Each series' errors in order of time."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.measures.sample import Sample
from anygood.tally.bottom_k import KEY, fingerprint
from anygood.tally.clock import TICK, Clock
from anygood.tally.first_pass import ERROR, WEIGHT
from anygood.tally.history import History


@dataclass(frozen=True)
class LaggedPairs:
    """Values, each beside the one of its series some periods before. Periods and series are numbered from 0."""

    now: Array
    before: Array
    period: Array
    series: Array


@dataclass(frozen=True)
class ErrorSeries:
    """The mean error of each series at each time."""

    clock: Clock
    cells: pl.DataFrame

    @classmethod
    def of_model(cls, history: History, model: str) -> "ErrorSeries":
        return cls._of_sums(history.clock, history.cells.select(KEY, TICK, WEIGHT, error=ERROR + model))

    def with_errors(self, sample: Sample, error: Array) -> "ErrorSeries":
        """Put other errors of the sample's rows on the same clock."""
        keys = fingerprint(sample.rows, sample.roles.group)
        sums = pl.DataFrame({KEY: keys, TICK: sample.ticks, WEIGHT: sample.weight, "error": sample.weight * error})
        return self._of_sums(self.clock, sums)

    @classmethod
    def _of_sums(cls, clock: Clock, sums: pl.DataFrame) -> "ErrorSeries":
        return cls(clock, sums.group_by(KEY, TICK).agg(pl.col("error").sum() / pl.col(WEIGHT).sum()).sort(KEY, TICK))

    @property
    def error(self) -> Array:
        return self.cells["error"].to_numpy()

    def lagged(self, values: Array, lag: int) -> LaggedPairs:
        """Pair a value for each cell with an earlier one, each less its series' mean."""
        now, step = pl.col("now"), self.clock.step
        cells = self.cells.with_columns(now=values).with_columns(now - now.mean().over(KEY))
        if not self.clock.regular:
            cells, step = cells.with_columns(pl.int_range(pl.len()).over(KEY).alias(TICK)), 1
        earlier = cells.select(KEY, pl.col(TICK) + lag * step, before=now)
        pairs = cells.join(earlier, on=[KEY, TICK], maintain_order="left")
        return LaggedPairs(
            now=pairs["now"].to_numpy(),
            before=pairs["before"].to_numpy(),
            period=np.unique(pairs[TICK].to_numpy(), return_inverse=True)[1],
            series=pairs[KEY].rle_id().to_numpy(),
        )
