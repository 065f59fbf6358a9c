"""What MASE and RMSSE divide by: a series' mean change over one season (Hyndman and Koehler, 2006)."""

import polars as pl

from anygood.roles import SCALE, SQUARED_SCALE
from anygood.tally.bottom_k import KEY
from anygood.tally.clock import TICK, Clock
from anygood.tally.first_pass import ACTUAL
from anygood.tally.timing import KNOWN


def training_scales(trained: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    """Give one row for each series. Like `actuals` below, `trained` is in order of series and time."""
    return _changes(trained, clock).group_by(KEY).agg(pl.col(SCALE, SQUARED_SCALE).mean()).with_columns(_unless_zero())


def scales_at_cutoffs(judged: pl.DataFrame, actuals: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    """Give one row for each series and cutoff, from the values that were known by then."""
    sizes = pl.col(SCALE, SQUARED_SCALE)
    so_far = _changes(actuals, clock).select(
        KEY, pl.col(TICK).alias(KNOWN), (sizes.cum_sum() / sizes.cum_count()).over(KEY)
    )
    cutoffs = judged.select(KEY, KNOWN).unique().sort(KNOWN)
    return cutoffs.join_asof(so_far, on=KNOWN, by=KEY, check_sortedness=False).with_columns(_unless_zero())


def _changes(actuals: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    length = clock.seasons[0][0] if clock.seasons else 1
    if clock.regular:
        later = actuals.select(KEY, pl.col(TICK) + length * clock.step, earlier=ACTUAL)
        pairs = actuals.join(later, on=[KEY, TICK], maintain_order="left")
    else:
        pairs = actuals.with_columns(earlier=pl.col(ACTUAL).shift(length).over(KEY)).drop_nulls("earlier")
    change = (pl.col(ACTUAL) - pl.col("earlier")).abs()
    return pairs.select(KEY, TICK, change.alias(SCALE), (change**2).alias(SQUARED_SCALE))


def _unless_zero() -> list[pl.Expr]:
    """A series that never changed has no scale."""
    return [pl.when(pl.col(name) > 0).then(name) for name in (SCALE, SQUARED_SCALE)]
