"""The number that a spreadsheet shows beside each row of a table."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array

# A file with more gaps between its rows goes without, which bounds the memory.
MOST_GAPS = 1_000_000


@dataclass(frozen=True, eq=False)
class SheetLines:
    """Titles, blank lines and totals take lines of their own, so the distance from row to line grows at each."""

    # The rows, from 0, at which the distance changes, and the distance from there on.
    starts: Array
    distances: Array

    @classmethod
    def none_yet(cls) -> "SheetLines":
        return cls(np.empty(0, np.int64), np.empty(0, np.int64))

    def followed_by(self, first_row: int, lines: Array) -> "SheetLines | None":
        """Add the next rows, which stand on these lines."""
        if len(lines) and lines[-1] - lines[0] == len(lines) - 1:
            lines = lines[:1]
        distances = lines - np.arange(first_row, first_row + len(lines))
        changes = np.flatnonzero(np.diff(distances, prepend=-1))
        if len(self.starts) + len(changes) > MOST_GAPS:
            return None
        return SheetLines(np.r_[self.starts, first_row + changes], np.r_[self.distances, distances[changes]])

    def of(self, row: int) -> int:
        return row + int(self.distances[np.searchsorted(self.starts, row, "right") - 1])
