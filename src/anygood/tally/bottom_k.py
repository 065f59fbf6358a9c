"""Bounded selections of rows that come out the same under any batching."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.roles import OWN, ROW

KEY = OWN + "key"
# Offered rows pile up to this multiple of the size, or this many parts, before they are cut back: sorting less often.
SLACK = 1.5
MOST_PARTS = 64
# Past this many pieces, a frame is slower to read than to copy.
MOST_CHUNKS = 32


class BottomK:
    """Keeps the `size` rows with the smallest keys.

    Given `cells`, rows that agree in the key and those columns are summed into one, and among equal keys the largest
    cells stay. Otherwise the earliest rows do.
    """

    def __init__(self, size: int, cells: Sequence[str] = ()) -> None:
        self.size, self.cells = size, cells
        self.parts: list[pl.DataFrame] = []
        self.limit: float | None = None

    def offer(self, rows: pl.DataFrame, keys: Array) -> None:
        if self.limit is None and len(keys) > self.size and not self.cells:
            self.limit = np.partition(keys, self.size - 1)[self.size - 1]
        if self.limit is not None and not (chosen := keys <= self.limit).all():
            if not chosen.any():
                return
            rows, keys = rows[np.flatnonzero(chosen)], keys[chosen]
        if len(keys):
            self.parts.append(_with_own_text(rows).hstack([pl.Series(KEY, keys)]))
        if sum(part.height for part in self.parts) > SLACK * self.size or len(self.parts) > MOST_PARTS:
            self.rows()

    def merge(self, other: "BottomK") -> None:
        self.parts += other.parts
        self.limit = min((limit for limit in (self.limit, other.limit) if limit is not None), default=None)
        self.rows()

    def rows(self) -> pl.DataFrame:
        """Give the rows kept so far, in no set order. `limit` is None afterwards only if none were let go."""
        if not self.parts:
            return pl.DataFrame()
        rows = pl.concat(self.parts)
        if self.cells:
            rows = rows.group_by(KEY, *self.cells, maintain_order=True).sum().select(rows.columns)
        if rows.height > self.size:
            keys = rows[KEY].to_numpy()
            self.limit = np.partition(keys, self.size - 1)[self.size - 1]
            rows = rows[np.flatnonzero(keys <= self.limit)]
        if rows.height > self.size:
            ties = self.cells or [ROW]
            largest_first = [False, *(bool(self.cells) for _ in ties)]
            rows = rows.bottom_k(self.size, by=[KEY, *ties], reverse=largest_first)
        rows = _with_own_text(rows) if len(self.parts) > 1 else rows
        self.parts = [rows if rows.n_chunks() <= MOST_CHUNKS else rows.rechunk()]
        return self.parts[0]


def _with_own_text(rows: pl.DataFrame) -> pl.DataFrame:
    """Kept text would otherwise point into its whole batch's text, and hold that in memory."""
    return pl.DataFrame([column + "" if column.dtype == pl.String else column for column in rows.get_columns()])
