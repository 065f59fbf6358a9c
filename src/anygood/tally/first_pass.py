"""A first pass, for what the tally must know in advance: edges, means and the history of each series."""

import numpy as np
import polars as pl

from anygood.roles import OWN, ROW, SERIES, SPLIT, Roles
from anygood.tally.bottom_k import KEY, BottomK, fingerprint, scramble
from anygood.tally.screen import TEST, TRAIN, Counts, screen
from anygood.tally.series_sizes import SeriesSizes
from anygood.tally.totals import ActualTotals

# These two bound the memory: the rows of a part's sample, and the series and times remembered of a part.
SAMPLE_ROWS = 100_000
HISTORY_CELLS = 250_000
# The columns of the history. Each is a weighted sum, and a model's name follows ERROR.
WEIGHT = OWN + "weight"
ACTUAL = OWN + "actual"
ERROR = OWN + "error "
# The part for rows that are neither trained on nor judged, but have an actual value.
PAST = "past"


class FirstPass:
    """`history` sums the rows of each series and time. It keeps whole series, and of a long one its latest stretch."""

    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self.samples = {part: BottomK(SAMPLE_ROWS) for part in (TRAIN, TEST)}
        self.history = {part: BottomK(HISTORY_CELLS, placing(roles, part)) for part in (TRAIN, PAST, TEST)}
        self.totals = {part: ActualTotals() for part in (TRAIN, TEST)}
        self.sizes = SeriesSizes(roles)

    def add(self, batch: pl.DataFrame) -> None:
        roles = self.roles
        for part, rows in parts_of(batch, roles).items():
            if part != PAST:
                self.samples[part].offer(rows, scramble(rows[ROW].to_numpy()))
                self.totals[part] += ActualTotals.of(rows, roles)
            if roles.time:
                self.sizes.add(rows, judged=part == TEST)
                self._remember(part, as_cells(rows, roles, part))

    def _remember(self, part: str, cells: pl.DataFrame) -> None:
        models = self.roles.predicted.items() if part == TEST else ()
        errors = {
            ERROR + name: pl.col(WEIGHT) * (pl.col(self.roles.actual) - pl.col(column)) for name, column in models
        }
        kept = cells.select(*placing(self.roles, part), WEIGHT, ACTUAL, **errors)
        self.history[part].offer(kept, cells[KEY].to_numpy())

    def merge(self, other: "FirstPass") -> None:
        self.sizes.merge(other.sizes)
        for part, totals in other.totals.items():
            self.totals[part] += totals
        for mine, theirs in ((self.samples, other.samples), (self.history, other.history)):
            for part, kept in mine.items():
                kept.merge(theirs[part])


def scored_columns(roles: Roles) -> list[str]:
    """List the columns that give a row's loss and its place in time."""
    named = (roles.weight, roles.cost_over, roles.cost_under, roles.current)
    wanted = [roles.actual, *roles.predicted.values(), *roles.quantile_columns, *roles.when, *named]
    return [name for name in dict.fromkeys(wanted) if isinstance(name, str)]


def needed_columns(roles: Roles) -> list[str]:
    """List what a pass reads if it searches no features."""
    return list(dict.fromkeys([*scored_columns(roles), *roles.group, *roles.by]))


def placing(roles: Roles, part: str) -> list[str]:
    """List the columns that place a row in its series. Only a judged row has a cutoff or a horizon."""
    return roles.when if part == TEST else list(roles.time)


def with_series(rows: pl.DataFrame, roles: Roles) -> pl.DataFrame:
    if not roles.time or SERIES in rows.columns:
        return rows
    return rows.with_columns(pl.Series(SERIES, fingerprint(rows, roles.group)))


def parts_of(batch: pl.DataFrame, roles: Roles) -> dict[str, pl.DataFrame]:
    """An actual value is history even where the row has no prediction, or lies in the gap of a split."""
    batch = with_series(batch, roles)
    parts = screen(batch, roles, Counts())
    if roles.time and sum(rows.height for rows in parts.values()) < batch.height:
        others = batch.filter(
            pl.col(roles.actual).is_finite(),
            pl.col(roles.weight).is_between(0, np.inf, "none") if roles.weight else pl.lit(True),
            pl.col(SPLIT).ne_missing(TRAIN) if roles.split else pl.lit(True),
        )
        parts[PAST] = others.join(parts[TEST].select(ROW), on=ROW, how="anti") if TEST in parts else others
    return parts


def as_cells(rows: pl.DataFrame, roles: Roles, part: str) -> pl.DataFrame:
    """Keep the rows that have a place in time, and add their KEY, WEIGHT and ACTUAL."""
    weight = pl.col(roles.weight) if roles.weight else pl.lit(1.0)
    sums = {KEY: pl.col(SERIES), WEIGHT: weight, ACTUAL: weight * pl.col(roles.actual)}
    return rows.drop_nulls(placing(roles, part)).with_columns(**sums)
