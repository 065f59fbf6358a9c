"""What earlier actual values would have predicted, with lags that follow timestamps."""

from dataclasses import dataclass

import polars as pl

from anygood.errors import InputError
from anygood.options import Options
from anygood.roles import SCALE, Roles
from anygood.tally.bottom_k import KEY, fingerprint
from anygood.tally.clock import TICK, Clock, Counting, too_far_apart
from anygood.tally.first_pass import ACTUAL, WEIGHT, FirstPass
from anygood.tally.history_rules import AHEAD, KNOWN, naive_rules, phase, running_mean_rules, training_rules
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.simple_rules import SimpleRule

# Rows share their times once there are this many for each.
ROWS_A_TIME = 1.5


@dataclass(frozen=True)
class History:
    clock: Clock
    roles: Roles
    # One row for each judged series, time and cutoff: its sums, how far ahead it lies, and the naive rules' guesses.
    cells: pl.DataFrame
    rules: tuple[SimpleRule, ...]
    # Each series' SCALE.
    scales: pl.DataFrame | None
    # The most periods ahead that a prediction was made, where the input says.
    horizon: int | None
    # The share of judged cells that come before the last training time of their series.
    before_training: float | None
    # Several rows share each time and are not told apart as series, so no row has a last value of its own.
    pooled: bool
    complete: bool

    def beside(self, rows: pl.DataFrame, part: str) -> pl.DataFrame:
        """Add each row's scale and naive guesses, null where its past is not known."""
        on = self.roles.when
        found = rows.select(*on).with_columns(pl.Series(KEY, fingerprint(rows, self.roles.group)))
        if part == TEST:
            guesses = self.cells.select(KEY, *on, *(rule.guess for rule in self.rules))
            found = found.join(guesses, on=[KEY, *on], how="left", maintain_order="left")
        if self.scales is not None:
            found = found.join(self.scales, on=KEY, how="left", maintain_order="left")
        return rows.with_columns(found.drop(KEY, *on))


def periods_ahead(clock: Clock, cutoff: str) -> pl.Expr:
    return ((clock.tick() - clock.tick(cutoff)) / clock.step).ceil().cast(pl.Int64).alias(AHEAD)


def share_their_times(rows: pl.DataFrame, when: list[str]) -> bool:
    return rows.height > ROWS_A_TIME * rows.n_unique(when)


def history_of(first: FirstPass, options: Options) -> History:
    roles = first.roles
    parts = {part: cells for part, kept in first.history.items() if (cells := kept.rows()).height}
    if TEST not in parts:
        raise InputError(f"No judged row has a value in {', '.join(roles.when)}. Fill it in, or give --time none.")
    every = pl.concat(cells.select(KEY, *roles.time, WEIGHT, ACTUAL) for cells in parts.values())
    clock = Clock.of(every, roles.time, options.season)
    actuals = _actuals(every, clock)
    cells = parts[TEST].with_columns(clock.tick()).with_columns(phase(clock))
    cells = _with_lead(cells, clock, roles, options.horizon or 1)
    horizon = int(cells[AHEAD].to_numpy().max()) if roles.cutoff else options.horizon
    trained = _actuals(parts[TRAIN], clock) if TRAIN in parts else None
    pooled = not roles.group and share_their_times(first.samples[TEST].rows(), roles.when)

    cells, naive = (cells, []) if pooled else naive_rules(cells, actuals, clock, roles, horizon or 1)
    # In cross-validation, and in a backtest, the training rows run past some of the judged ones.
    if trained is None or roles.baseline or roles.cutoff:
        cells, averages = running_mean_rules(cells, actuals, clock, roles)
    else:
        cells, averages = training_rules(cells, trained, clock, roles, pooled)
    return History(
        clock=clock,
        roles=roles,
        cells=cells.sort(KEY, TICK, AHEAD),
        rules=(*naive, *averages),
        pooled=pooled,
        scales=None if trained is None else _scales(trained, clock),
        horizon=horizon,
        before_training=None if trained is None else _share_before(cells, trained),
        complete=all(kept.limit is None for kept in first.history.values()),
    )


def _with_lead(cells: pl.DataFrame, clock: Clock, roles: Roles, horizon: int) -> pl.DataFrame:
    """Add AHEAD and KNOWN."""
    if not roles.cutoff:
        known = pl.col(TICK) - (horizon - 1) * clock.step - 1
        return cells.with_columns(pl.lit(horizon, pl.Int64).alias(AHEAD), known.alias(KNOWN))
    if len(roles.time) > 1 or cells[roles.cutoff].dtype.is_numeric() != cells[roles.time[0]].dtype.is_numeric():
        raise InputError(f"{roles.cutoff!r} must be of the same kind as the one time column. Check --time.")
    if cells.select(clock.tick(roles.cutoff)).to_series().has_nulls():
        raise too_far_apart((roles.cutoff,))
    known = pl.min_horizontal(clock.tick(roles.cutoff), pl.col(TICK) - 1)
    if clock.columns[0].counting is Counting.MONTH:
        # A cutoff inside a month may come before that month's value.
        cutoff = pl.col(roles.cutoff)
        early = (cutoff.dt.day() < pl.col(roles.time[0]).dt.day()) & (cutoff != cutoff.dt.month_end())
        known -= early.cast(pl.Int64)
    return cells.with_columns(periods_ahead(clock, roles.cutoff).clip(lower_bound=1), known.alias(KNOWN))


def _actuals(cells: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    means = cells.group_by(KEY, clock.tick()).agg(pl.col(ACTUAL).sum() / pl.col(WEIGHT).sum(), pl.col(WEIGHT).sum())
    return means.drop_nulls().sort(KEY, TICK).with_columns(phase(clock))


def _scales(trained: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    """Give each series' mean change over one season (Hyndman and Koehler, 2006)."""
    length = clock.seasons[0][0] if clock.seasons else 1
    if clock.regular:
        later = trained.select(KEY, pl.col(TICK) + length * clock.step, pl.col(ACTUAL).alias(SCALE))
        pairs = trained.join(later, on=[KEY, TICK], maintain_order="left")
    else:
        pairs = trained.with_columns(pl.col(ACTUAL).shift(length).over(KEY).alias(SCALE))
    return pairs.group_by(KEY).agg((pl.col(SCALE) - pl.col(ACTUAL)).abs().mean()).filter(pl.col(SCALE) > 0)


def _share_before(cells: pl.DataFrame, trained: pl.DataFrame) -> float | None:
    ends = trained.group_by(KEY).agg(end=pl.col(TICK).max())
    share: float | None = (
        cells.select(KEY, TICK).join(ends, on=KEY).select((pl.col(TICK) < pl.col("end")).mean()).item()
    )
    return share
