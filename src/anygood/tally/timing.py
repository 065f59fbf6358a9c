"""When each prediction was made, and so which actual values it could have known."""

from dataclasses import dataclass, replace

import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.roles import OWN, Roles
from anygood.tally.clock import NEVER, TICK, Clock, Counting, too_far_apart

# How many periods ahead a prediction was made.
AHEAD = OWN + "ahead"
# The last tick whose actual value was known when a prediction was made.
KNOWN = OWN + "known"
# A larger number in a column of horizons is a date or a code.
MOST_AHEAD = 100_000


@dataclass(frozen=True, kw_only=True)
class Timing:
    clock: Clock
    roles: Roles
    # The most periods ahead that a prediction was made, where the input says.
    horizon: int | None
    # Several rows share each time and are not told apart as series, so no row has a last value of its own.
    pooled: bool
    # Whether there are training rows, or in a backtest any other rows before the judged ones.
    has_past: bool

    def checked_on(self, judged: pl.DataFrame) -> "Timing":
        """Refuse cutoffs or horizons that cannot be, and take the longest horizon from them."""
        roles = self.roles
        if cutoff := roles.cutoff:
            if len(roles.time) > 1 or judged[cutoff].dtype.is_numeric() != judged[roles.time[0]].dtype.is_numeric():
                raise InputError(f"{cutoff!r} must be of the same kind as the one time column. Check --time.")
            if judged.select(self.clock.tick(cutoff)).to_series().has_nulls():
                raise too_far_apart((cutoff,))
        if roles.lead and not judged[roles.lead].is_between(0, MOST_AHEAD).all():
            raise InputError(f"{roles.lead!r} must count periods ahead, from 0 to {MOST_AHEAD:,}. Check --horizon.")
        return replace(self, horizon=judged.select(self.ahead.max()).item()) if roles.backtest else self

    @property
    def since_cutoff(self) -> pl.Expr:
        """The periods from a row's cutoff to its time, rounded up."""
        periods = (self.clock.tick() - self.clock.tick(self.roles.cutoff)) / self.clock.step
        return periods.ceil().cast(pl.Int64).alias(AHEAD)

    @property
    def ahead(self) -> pl.Expr:
        """A forecast that was made in its own period knew the one before, as if it were made one period ahead."""
        if self.roles.cutoff:
            return self.since_cutoff.clip(lower_bound=1)
        if self.roles.lead:
            return pl.col(self.roles.lead).ceil().cast(pl.Int64, strict=False).clip(lower_bound=1).alias(AHEAD)
        return pl.lit(self.horizon or 1, pl.Int64).alias(AHEAD)

    @property
    def known(self) -> pl.Expr:
        clock, cutoff = self.clock, self.roles.cutoff
        if not cutoff:
            return (clock.tick() - (self.ahead - 1) * clock.step - 1).alias(KNOWN)
        known = pl.min_horizontal(clock.tick(cutoff), clock.tick() - 1)
        if clock.columns[0].counting is Counting.MONTH:
            # A cutoff inside a month may come before that month's value.
            made = pl.col(cutoff)
            early = (made.dt.day() < pl.col(self.roles.time[0]).dt.day()) & (made != made.dt.month_end())
            known -= early.cast(pl.Int64)
        return known.alias(KNOWN)

    def origins(self, rows: pl.DataFrame) -> Array:
        """Give the tick at which each prediction was made, or its own outside a backtest. A blank comes first."""
        origin = self.clock.tick(self.roles.cutoff)
        if self.roles.lead and not self.roles.cutoff:
            origin = (origin - self.ahead * self.clock.step).alias(TICK)
        return rows.select(origin.fill_null(NEVER)).to_series().to_numpy()
