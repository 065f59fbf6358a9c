"""A first pass, for what the tally must know in advance: edges, means and the history of each series."""

import numpy as np
import polars as pl

from anygood.roles import OWN, ROW, SERIES, SPLIT, Roles
from anygood.tally.bottom_k import KEY, BottomK
from anygood.tally.narrow import with_series
from anygood.tally.screen import TEST, TRAIN, Counts, screen
from anygood.tally.selections import Selections
from anygood.tally.series_sizes import SeriesSizes
from anygood.tally.totals import ActualTotals

# So many series and times are remembered of a part, which bounds the memory.
HISTORY_CELLS = 250_000
# The columns of the history. Each is a weighted sum, and a model's name follows ERROR.
WEIGHT = OWN + "weight"
ACTUAL = OWN + "actual"
ERROR = OWN + "error "
# The part for rows that are neither trained on nor judged, but have an actual value.
PAST = "past"


class FirstPass:
    """`history` sums the rows of each series and time. It keeps whole series, and of a long one its latest stretch."""

    def __init__(self, selections: Selections) -> None:
        self.selections = selections
        self.roles = roles = selections.roles
        self.history = {part: BottomK(HISTORY_CELLS, placing(roles, part)) for part in (TRAIN, PAST, TEST)}
        self.totals = {part: ActualTotals() for part in (TRAIN, TEST)}
        self.sizes = SeriesSizes(roles)

    def add(self, batch: pl.DataFrame) -> None:
        roles = self.roles
        for part, rows in parts_of(batch, roles).items():
            if part != PAST:
                self.selections.add(part, rows)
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
        self.selections.merge(other.selections)
        self.sizes.merge(other.sizes)
        for part, totals in other.totals.items():
            self.totals[part] += totals
        for part, kept in self.history.items():
            kept.merge(other.history[part])


def placing(roles: Roles, part: str) -> list[str]:
    """List the columns that place a row in its series. Only a judged row has a cutoff or a horizon."""
    return roles.when if part == TEST else list(roles.time)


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
