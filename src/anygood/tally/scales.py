"""What MASE and RMSSE divide by: a series' mean change over one season (Hyndman and Koehler, 2006)."""

import polars as pl

from anygood.roles import SCALE, SQUARED_SCALE
from anygood.tally.actuals import Actuals
from anygood.tally.bottom_k import KEY
from anygood.tally.clock import TICK, Clock
from anygood.tally.first_pass import ACTUAL
from anygood.tally.timing import KNOWN


def training_scales(trained: Actuals, clock: Clock) -> pl.DataFrame:
    """Give one row for each series."""
    return _changes(trained, clock).group_by(KEY).agg(pl.col(SCALE, SQUARED_SCALE).mean()).with_columns(_unless_zero())


def scales_at_cutoffs(judged: pl.DataFrame, actuals: Actuals, clock: Clock) -> pl.DataFrame:
    """Give one row for each series and cutoff, from the values that were known by then."""
    sizes = pl.col(SCALE, SQUARED_SCALE)
    so_far = _changes(actuals, clock).select(
        KEY, pl.col(TICK).alias(KNOWN), (sizes.cum_sum() / sizes.cum_count()).over(KEY)
    )
    cutoffs = judged.select(KEY, KNOWN).unique().sort(KNOWN)
    return cutoffs.join_asof(so_far, on=KNOWN, by=KEY, check_sortedness=False).with_columns(_unless_zero())


def _changes(actuals: Actuals, clock: Clock) -> pl.DataFrame:
    length, cells = clock.seasons[0][0] if clock.seasons else 1, actuals.frame
    earlier: pl.Expr | pl.Series = pl.col(ACTUAL).shift(length).over(KEY)
    if clock.regular:
        earlier = pl.Series(actuals.earlier(length * clock.step), nan_to_null=True)
    pairs = cells.with_columns(earlier=earlier).drop_nulls("earlier")
    change = (pl.col(ACTUAL) - pl.col("earlier")).abs()
    return pairs.select(KEY, TICK, change.alias(SCALE), (change**2).alias(SQUARED_SCALE))


def _unless_zero() -> list[pl.Expr]:
    """A series that never changed has no scale."""
    return [pl.when(pl.col(name) > 0).then(name) for name in (SCALE, SQUARED_SCALE)]
