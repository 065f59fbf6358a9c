"""The whole rows that are kept, and what the two sides of a split share. None of it needs a plan."""

import numpy as np
import polars as pl

from anygood.hashing import fingerprint, scramble
from anygood.roles import LAST_FOLD, OWN, ROW, Roles
from anygood.tally.bottom_k import BottomK
from anygood.tally.screen import TEST, TRAIN

# A part's sample has so many rows. In a table of over 60 features it has fewer, to bound the memory.
SAMPLE_ROWS = 100_000
SAMPLE_CELLS = 6_000_000
FEWEST_SAMPLED = 2_000
# Outliers are sought among this many of the worst rows.
WORST_ROWS = 200
# The columns of `twins` and `groups`: the side of the split, how many rows are alike on that side, and each model's
# squared errors there.
IN_TEST = OWN + "in test"
COUNT = OWN + "count"
SQUARED_ERROR = OWN + "squared error "


class Selections:
    def __init__(self, roles: Roles, worst: int = WORST_ROWS, twin_columns: tuple[str, ...] = ()) -> None:
        """`twin_columns` are those by which a test row is the same case as a training row."""
        self.roles, self.twin_columns = roles, twin_columns
        sampled = min(SAMPLE_ROWS, max(FEWEST_SAMPLED, SAMPLE_CELLS // max(1, len(roles.features))))
        self.samples = {part: BottomK(sampled) for part in (TRAIN, TEST)}
        self.worst = {model: BottomK(worst) for model in roles.predicted}
        # Chosen by hash, so that the copies of a case, and the rows of a group, are kept or dropped together.
        self.twins = BottomK(SAMPLE_ROWS, [IN_TEST])
        self.groups = BottomK(SAMPLE_ROWS, [IN_TEST])

    def add(self, part: str, rows: pl.DataFrame) -> None:
        """Add rows that have been screened."""
        roles = self.roles
        self.samples[part].offer(rows, scramble(rows[ROW].to_numpy()))
        if roles.split:
            self._add_overlap(rows, part == TEST)
        if part == TEST:
            for model, column in roles.predicted.items():
                self.worst[model].offer(rows, -np.abs(rows[roles.actual].to_numpy() - rows[column].to_numpy()))

    def _add_overlap(self, rows: pl.DataFrame, test: bool) -> None:
        roles, folded = self.roles, LAST_FOLD in rows.columns
        if folded and not test:
            return
        counts = pl.DataFrame({IN_TEST: rows[LAST_FOLD] if folded else test, COUNT: np.ones(rows.height, np.int64)})
        if roles.group and not roles.time:
            self.groups.offer(counts, fingerprint(rows, roles.group))
        if self.twin_columns:
            actual = pl.col(roles.actual)
            squared = {SQUARED_ERROR + model: (actual - pl.col(p)) ** 2 for model, p in roles.predicted.items()}
            self.twins.offer(
                counts.hstack(rows.select(**squared)), fingerprint(rows, [*self.twin_columns, roles.actual])
            )

    def merge(self, other: "Selections") -> None:
        for mine, theirs in zip(self._all(), other._all(), strict=True):
            mine.merge(theirs)

    def _all(self) -> list[BottomK]:
        return [*self.samples.values(), *self.worst.values(), self.twins, self.groups]
