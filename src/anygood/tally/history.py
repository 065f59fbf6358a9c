"""What earlier actual values would have predicted, with lags that follow timestamps."""

from dataclasses import dataclass

import polars as pl

from anygood.errors import InputError
from anygood.formatting import count
from anygood.options import Options
from anygood.roles import OWN, Roles
from anygood.tally.bottom_k import KEY, fingerprint
from anygood.tally.clock import TICK, Clock
from anygood.tally.first_pass import ACTUAL, WEIGHT, FirstPass
from anygood.tally.screen import TEST, TRAIN

AHEAD, SCALE, KNOWN = OWN + "ahead", OWN + "scale", OWN + "known"


@dataclass(frozen=True)
class History:
    clock: Clock
    roles: Roles
    # One row for each judged series, time and cutoff: its sums, how far ahead it lies, and the naive forecasts.
    cells: pl.DataFrame
    # The name of each naive forecast, with its words. Its column is OWN + name.
    naive: dict[str, str]
    # By series: the mean change over one season of the training rows, which scales MASE.
    scales: pl.DataFrame | None
    # The most periods ahead that a prediction was made, where the input says.
    horizon: int | None
    # The share of judged cells that come before the last training time of their series.
    before_training: float | None
    complete: bool

    def look_up(self, rows: pl.DataFrame, part: str) -> pl.DataFrame:
        """Give each row's scale and naive forecasts, null where its past is not known."""
        on = self.roles.when
        found = rows.select(*on).with_columns(pl.Series(KEY, fingerprint(rows, self.roles.group)))
        if part == TEST:
            forecasts = self.cells.select(KEY, *on, *(OWN + name for name in self.naive))
            found = found.join(forecasts, on=[KEY, *on], how="left", maintain_order="left")
        return found if self.scales is None else found.join(self.scales, on=KEY, how="left", maintain_order="left")


def periods_ahead(clock: Clock, cutoff: str) -> pl.Expr:
    return ((clock.tick() - clock.tick(cutoff)) / clock.step).ceil().cast(pl.Int64).alias(AHEAD)


def recall(survey: FirstPass, options: Options) -> History:
    roles = survey.roles
    parts = {part: cells for part, kept in survey.history.items() if (cells := kept.rows()).height}
    if TEST not in parts:
        raise InputError(f"No judged row has a value in {', '.join(roles.when)}. Fill it in, or give --time none.")
    every = pl.concat(cells.select(KEY, *roles.time, WEIGHT, ACTUAL) for cells in parts.values())
    clock = Clock.of(every, roles.time, options.season)
    cells, actuals, step = parts[TEST].with_columns(clock.tick()), _actuals(every, clock), clock.step
    if roles.cutoff:
        if len(roles.time) > 1 or cells[roles.cutoff].dtype.is_numeric() != cells[roles.time[0]].dtype.is_numeric():
            raise InputError(f"{roles.cutoff!r} must be of the same kind as the one time column. Check --time.")
        ahead = periods_ahead(clock, roles.cutoff).clip(lower_bound=1)
        known = pl.min_horizontal(clock.tick(roles.cutoff), pl.col(TICK) - 1)
        if clock.dials[0].unit == "month":
            # A cutoff inside a month may come before that month's value.
            stamp = pl.col(roles.time[0])
            known -= ((pl.col(roles.cutoff).dt.day() < stamp.dt.day()) & ~_month_end(roles.cutoff)).cast(pl.Int64)
    else:
        ahead = pl.lit(options.horizon or 1, pl.Int64)
        known = pl.col(TICK) - (ahead - 1) * step - 1
    cells = cells.with_columns(ahead.alias(AHEAD), known.alias(KNOWN)).sort(KNOWN)
    last = actuals.sort(TICK).select(KEY, pl.col(TICK).alias(KNOWN), pl.col(ACTUAL).alias(OWN + "last"))
    cells = cells.join_asof(last, on=KNOWN, by=KEY, check_sortedness=False)
    horizon = int(cells[AHEAD].to_numpy().max()) if roles.cutoff else options.horizon
    naive = {"last": "the last value" + (f", {count(horizon or 1, 'period')} back" if (horizon or 0) > 1 else "")}
    if roles.cutoff:
        naive["last"] = "the last value before the cutoff"
    for length, words in clock.seasons:
        name = "season" if length == clock.seasons[-1][0] else "short season"
        back = (pl.col(AHEAD) + length - 1) // length * length * step
        earlier = actuals.select(KEY, pl.col(TICK).alias(KNOWN), pl.col(ACTUAL).alias(OWN + name))
        cells = cells.with_columns((pl.col(TICK) - back).alias(KNOWN)).join(earlier, on=[KEY, KNOWN], how="left")
        naive[name] = words + (", or the latest such value known" if (horizon or 0) > length else "")
    scales = before = None
    if TRAIN in parts:
        trained = _actuals(parts[TRAIN], clock)
        scales = _scales(trained, clock)
        ends = trained.group_by(KEY).agg(pl.col(TICK).max().alias(KNOWN))
        before = cells.select(KEY, TICK).join(ends, on=KEY).select((pl.col(TICK) < pl.col(KNOWN)).mean()).item()
    complete = all(kept.limit is None for kept in survey.history.values())
    return History(clock, roles, cells.sort(KEY, TICK, AHEAD), naive, scales, horizon, before, complete)


def _month_end(column: str) -> pl.Expr:
    return pl.col(column) == pl.col(column).dt.month_end()


def _actuals(cells: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    means = cells.group_by(KEY, clock.tick()).agg(pl.col(ACTUAL).sum() / pl.col(WEIGHT).sum())
    return means.drop_nulls().sort(KEY, TICK)


def _scales(trained: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    length = clock.seasons[0][0] if clock.seasons else 1
    if clock.regular:
        later = trained.select(KEY, pl.col(TICK) + length * clock.step, pl.col(ACTUAL).alias(SCALE))
        pairs = trained.join(later, on=[KEY, TICK], maintain_order="left")
    else:
        pairs = trained.with_columns(pl.col(ACTUAL).shift(length).over(KEY).alias(SCALE))
    return pairs.group_by(KEY).agg((pl.col(SCALE) - pl.col(ACTUAL)).abs().mean()).filter(pl.col(SCALE) > 0)
