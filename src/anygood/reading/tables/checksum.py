"""Notices when the user's arrays are changed in place.

A frame shares its numbers with the arrays that it was made from. A copy would double the memory of a large table, so
a checksum is taken instead, and compared before the rows are given out again.
"""

import zlib
from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.reading.raw import RawTable

# NumPy has no such numbers, so no array can share them.
_NEVER_SHARED = (pl.Decimal, pl.Int128, pl.UInt128)


@dataclass(frozen=True)
class Checksums:
    raw: RawTable
    by_column: dict[str, int]

    @classmethod
    def of(cls, raw: RawTable) -> "Checksums":
        by_column: dict[str, int] = {}
        for block in raw.blocks(raw.names, {}):
            for column in block.frame:
                if (numbers := _shared_numbers(column)) is not None:
                    cells = np.ascontiguousarray(numbers.to_numpy())
                    by_column[column.name] = zlib.crc32(cells.data, by_column.get(column.name, 0))
        return cls(raw, by_column)

    def confirm(self) -> None:
        now = Checksums.of(self.raw).by_column
        if changed := [name for name, checksum in self.by_column.items() if now[name] != checksum]:
            raise InputError(
                f"The values of {changed[0]!r} were changed in place after they were judged. "
                "Judge them again, or pass a copy."
            )


def _shared_numbers(column: pl.Series) -> pl.Series | None:
    """Give the part of a column that may lie in the user's memory. Text and booleans are always converted."""
    kind = column.dtype
    if isinstance(kind, pl.List | pl.Array) and kind.inner.is_numeric():
        return _shared_numbers(column.explode())
    if kind.is_temporal() or (kind.is_numeric() and kind not in _NEVER_SHARED):
        return column.to_physical()
    return None
