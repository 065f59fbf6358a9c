"""What earlier actual values would have predicted, with lags that follow timestamps."""

from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.options import Options
from anygood.roles import SERIES, Roles
from anygood.tally.actuals import Actuals
from anygood.tally.bottom_k import KEY
from anygood.tally.clock import TICK, Clock
from anygood.tally.first_pass import ACTUAL, PAST, WEIGHT, FirstPass
from anygood.tally.history_rules import naive_rules, phase, running_mean_rules, training_rules
from anygood.tally.scales import scales_at_cutoffs, training_scales
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.simple_rules import SimpleRule
from anygood.tally.timing import AHEAD, KNOWN, Timing

# Rows share their times once there are this many for each.
ROWS_A_TIME = 1.5


@dataclass(frozen=True, kw_only=True)
class History:
    timing: Timing
    # One row for each judged series, time and cutoff: its sums, how far ahead it lies, and the naive rules' guesses.
    cells: pl.DataFrame
    rules: tuple[SimpleRule, ...]
    # The scales of each series, and in a backtest of each of its cutoffs.
    scales: pl.DataFrame | None
    # Of the judged cells whose series has training rows: how many there are, and how many come before its last one.
    with_training: int = 0
    before_training: int = 0
    # Whether `cells` hold every series, and whether the scales and the rules' scores do.
    complete: bool = True
    exact: bool = True

    @property
    def clock(self) -> Clock:
        return self.timing.clock

    @property
    def overlaps(self) -> float:
        """How often a period of a series was forecast, on average."""
        return self.cells.height / self.cells.n_unique([KEY, TICK])

    def with_scales(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add each row's scales, null where its past is not known. The rows have their SERIES."""
        if self.scales is None:
            return rows
        place = rows.select(pl.col(SERIES).alias(KEY), *([self.timing.known] if self.timing.roles.backtest else []))
        found = place.join(self.scales, on=place.columns, how="left", maintain_order="left")
        return rows.with_columns(found.drop(place.columns))

    def with_guesses(self, rows: pl.DataFrame) -> pl.DataFrame:
        place = rows.select(pl.col(SERIES).alias(KEY), *self.timing.roles.when)
        guesses = self.cells.select(*place.columns, *(rule.guess for rule in self.rules))
        found = place.join(guesses, on=place.columns, how="left", maintain_order="left")
        return rows.with_columns(found.drop(place.columns))

    def after_first_cutoff(self, rows: pl.DataFrame) -> Array:
        """Mark the rows that the first forecast of their series could not have known. It takes a backtest."""
        placed = rows.select(pl.col(SERIES).alias(KEY), self.clock.tick())
        placed = placed.join(self._first_cutoffs, on=KEY, how="left", maintain_order="left")
        later = pl.col(TICK) > pl.col(KNOWN).fill_null(self._first_cutoffs[KNOWN].min())
        return placed.select(later.fill_null(False)).to_series().to_numpy()

    @cached_property
    def _first_cutoffs(self) -> pl.DataFrame:
        assert self.scales is not None
        return self.scales.group_by(KEY).agg(pl.col(KNOWN).min())


def share_their_times(rows: pl.DataFrame, when: list[str]) -> bool:
    return rows.height > ROWS_A_TIME * rows.n_unique(when)


def history_of(first: FirstPass, options: Options) -> History:
    """Tell the time from what the first pass remembers, which in a large table is some whole series."""
    roles = first.roles
    parts = {part: cells for part, kept in first.history.items() if (cells := kept.rows()).height}
    if TEST not in parts:
        raise InputError(f"No judged row has a value in {', '.join(roles.when)}. Fill it in, or give --time none.")
    every = pl.concat(cells.select(KEY, *roles.time) for cells in parts.values())
    timing = Timing(
        clock=Clock.of(every, roles.time, options.season, leads=_leads(parts[TEST], roles)),
        roles=roles,
        horizon=options.horizon,
        pooled=not roles.group and share_their_times(first.selections.samples[TEST].rows(), roles.when),
        has_past=TRAIN in parts or (roles.backtest and PAST in parts),
    )
    history = history_from(timing.checked_on(parts[TEST]), parts)
    complete = all(kept.limit is None for kept in first.history.values())
    return replace(history, cells=history.cells.sort(KEY, TICK, AHEAD), complete=complete, exact=complete)


def history_from(timing: Timing, parts: dict[str, pl.DataFrame]) -> History:
    """Each part holds cells with their KEY, WEIGHT and ACTUAL. The judged ones keep any other columns."""
    roles, clock = timing.roles, timing.clock
    every = pl.concat(cells.select(KEY, *roles.time, WEIGHT, ACTUAL) for cells in parts.values())
    actuals = Actuals.of(every, clock)
    cells = parts[TEST].with_columns(clock.tick(), timing.ahead, timing.known).with_columns(phase(clock))
    cells = cells.sort(KEY, KNOWN)
    cells, naive = (cells, []) if timing.pooled else naive_rules(cells, actuals, timing)
    if roles.backtest:
        # A period may be in the history and in several forecasts, and counts once.
        cells, averages = running_mean_rules(cells, actuals.frame.with_columns(pl.lit(1.0).alias(WEIGHT)), timing)
        scales = scales_at_cutoffs(cells, actuals, clock) if timing.has_past else None
        return History(timing=timing, cells=cells, rules=(*naive, *averages), scales=scales)
    trained = Actuals.of(parts.get(TRAIN, every.clear()), clock)
    # In cross-validation the training rows run past some of the judged ones.
    if not timing.has_past or roles.baseline:
        cells, averages = running_mean_rules(cells, actuals.frame, timing)
    else:
        cells, averages = training_rules(cells, trained.frame, timing)
    ends = cells.select(KEY, TICK).join(trained.frame.group_by(KEY).agg(end=pl.col(TICK).max()), on=KEY)
    return History(
        timing=timing,
        cells=cells,
        rules=(*naive, *averages),
        scales=training_scales(trained, clock) if timing.has_past else None,
        with_training=ends.height,
        before_training=int((ends[TICK] < ends["end"]).sum()),
    )


def _leads(judged: pl.DataFrame, roles: Roles) -> pl.DataFrame | None:
    """Give the distinct pairs of time and cutoff, where the two are of one kind."""
    time, cutoff = roles.time[0], roles.cutoff
    if not cutoff or len(roles.time) > 1 or judged[cutoff].dtype.is_numeric() != judged[time].dtype.is_numeric():
        return None
    return judged.select(time, cutoff).unique()
