"""Each series' errors in order of time."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.measures.sample import Sample
from anygood.roles import SERIES
from anygood.tally.bottom_k import KEY
from anygood.tally.clock import TICK, Clock
from anygood.tally.first_pass import ACTUAL, ERROR, WEIGHT
from anygood.tally.history import History

# Predictions plainly follow the last value from this partial correlation, if it is this many standard errors.
FOLLOWING = 0.4
SURELY = 4
# What is left of a value after a regression is rounding below this share of its variance.
ROUNDING = 1e-10
# Errors that wander like a random walk are taken to have this correlation.
MOST_CORRELATION = 0.9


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
        keys = sample.rows[SERIES]
        sums = pl.DataFrame({KEY: keys, TICK: sample.ticks, WEIGHT: sample.weight, "error": sample.weight * error})
        return self._of_sums(self.clock, sums)

    @classmethod
    def _of_sums(cls, clock: Clock, sums: pl.DataFrame) -> "ErrorSeries":
        return cls(clock, sums.group_by(KEY, TICK).agg(pl.col("error").sum() / pl.col(WEIGHT).sum()).sort(KEY, TICK))

    @property
    def error(self) -> Array:
        return self.cells["error"].to_numpy()

    @property
    def dependence(self) -> float:
        """How many of a series' errors are worth one independent error, if each follows the one before it."""
        centred = pl.col("error") - pl.col("error").mean()
        correlation = (centred * centred.shift()).sum() / (centred**2).sum()
        # Taking out the mean of a short series lowers its correlation by about this (Marriott and Pope, 1954).
        unbiased = correlation + (1 + 4 * correlation) / pl.len()
        each = self.cells.group_by(KEY).agg(unbiased).filter(pl.col("error").is_finite())["error"].to_numpy()
        usual = float(np.clip(each.mean(), 0, MOST_CORRELATION)) if len(each) else 0.0
        return (1 + usual) / (1 - usual)

    def earlier_error(self, sample: Sample, lag: int) -> Array:
        """Give each row its series' error so many periods before, or 0."""
        if self.clock.regular:
            earlier = self.cells.select(KEY, pl.col(TICK) + lag * self.clock.step, "error")
        else:
            earlier = self.cells.select(KEY, TICK, pl.col("error").shift(lag).over(KEY))
        rows = pl.DataFrame({KEY: sample.rows[SERIES], TICK: sample.ticks})
        return rows.join(earlier, on=[KEY, TICK], how="left", maintain_order="left")["error"].fill_null(0).to_numpy()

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


def follows_last_value(history: History, model: str) -> bool:
    """Whether each prediction reacts to the actual value just before it, and so must have known it.

    Both also follow whatever drives the series. So the two earlier predictions, and the actual values on either side
    of that last one, are first taken out of both.
    """
    actual = pl.col(ACTUAL) / pl.col(WEIGHT)
    predicted = actual - pl.col(ERROR + model) / pl.col(WEIGHT)
    lagged = [(predicted, 0), (actual, 1), (predicted, 1), (predicted, 2), (actual, 0), (actual, 2)]
    in_one_series = pl.col(KEY) == pl.col(KEY).shift(2)
    columns = (value.shift(lag).filter(in_one_series).alias(str(place)) for place, (value, lag) in enumerate(lagged))
    values = history.cells.select(columns).to_numpy()
    if len(values) <= SURELY**2 or not np.isfinite(values).all():
        return False
    values = values - values.mean(axis=0)
    pair, others = values[:, :2], values[:, 2:]
    left = pair - others @ np.linalg.lstsq(others, pair)[0]
    if (left.var(axis=0) <= ROUNDING * pair.var(axis=0)).any():
        return False
    return bool(np.corrcoef(left.T)[0, 1] >= max(FOLLOWING, SURELY / len(values) ** 0.5))
