"""A first pass, for what the tally must know in advance: edges, means and the history of each series."""

import numpy as np
import polars as pl

from anygood.roles import OWN, ROW, SPLIT, Roles
from anygood.tally.bottom_k import BottomK, fingerprint, scramble
from anygood.tally.screen import TEST, TRAIN, Counts, screen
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
        self.history = {part: BottomK(HISTORY_CELLS, roles.when) for part in (TRAIN, PAST, TEST)}
        self.totals = {part: ActualTotals() for part in (TRAIN, TEST)}

    @property
    def columns(self) -> list[str]:
        roles = self.roles
        named = (roles.weight, roles.cost_over, roles.cost_under)
        wanted = [roles.actual, *roles.predicted.values(), *roles.when, *roles.group, *roles.by, *named]
        return [name for name in dict.fromkeys(wanted) if isinstance(name, str)]

    def add(self, batch: pl.DataFrame) -> None:
        parts = screen(batch, self.roles, Counts())
        for part, rows in parts.items():
            self.samples[part].offer(rows, scramble(rows[ROW].to_numpy()))
            self.totals[part] += ActualTotals.of(rows, self.roles)
        if not self.roles.time:
            return
        if sum(rows.height for rows in parts.values()) < batch.height:
            parts[PAST] = self._unjudged(batch, parts.get(TEST))
        for part, rows in parts.items():
            self._remember(part, rows.drop_nulls(self.roles.when))

    def _unjudged(self, batch: pl.DataFrame, judged: pl.DataFrame | None) -> pl.DataFrame:
        """An actual value is history even where the row has no prediction, or lies in the gap of a split."""
        others = batch.filter(
            pl.col(self.roles.actual).is_finite(),
            pl.col(self.roles.weight).is_between(0, np.inf, "none") if self.roles.weight else pl.lit(True),
            pl.col(SPLIT).ne_missing(TRAIN) if self.roles.split else pl.lit(True),
        )
        return others if judged is None else others.join(judged, on=ROW, how="anti")

    def _remember(self, part: str, rows: pl.DataFrame) -> None:
        actual = pl.col(self.roles.actual)
        weight = pl.col(self.roles.weight) if self.roles.weight else pl.lit(1.0)
        sums = {WEIGHT: weight, ACTUAL: weight * actual}
        if part == TEST:
            sums |= {ERROR + name: weight * (actual - pl.col(column)) for name, column in self.roles.predicted.items()}
        self.history[part].offer(rows.select(*self.roles.when, **sums), fingerprint(rows, self.roles.group))

    def merge(self, other: "FirstPass") -> None:
        for part, totals in other.totals.items():
            self.totals[part] += totals
        for mine, theirs in ((self.samples, other.samples), (self.history, other.history)):
            for part, kept in mine.items():
                kept.merge(theirs[part])
