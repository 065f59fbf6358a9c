"""Rows that are dealt into numbered parts on disk, and read back one part at a time."""

import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import IO

import polars as pl

from anygood.errors import InputError
from anygood.reading.raw import first_line
from anygood.roles import OWN

_PART = OWN + "part"
# Fewer bytes than this stay in memory.
_SPOOLED_BYTES = 2**24

Piece = tuple[int, pl.DataFrame]


class NoRoomError(InputError):
    pass


def packed(number: int, rows: pl.DataFrame) -> Iterator[Piece]:
    """Leave out empty columns, such as the predictions of a long history. A piece without rows keeps their types."""
    if empty := [column.name for column in rows.iter_columns() if not column.count()]:
        yield number, rows.clear()
    yield number, rows.drop(empty[: rows.width - 1])


def dealt(rows: pl.DataFrame, part: pl.Expr) -> Iterator[Piece]:
    parts = rows.with_columns(part.alias(_PART)).partition_by(_PART, as_dict=True, include_key=False)
    for (number,), own in parts.items():
        yield from packed(number, own)


def put_together(pieces: Iterable[bytes]) -> pl.DataFrame:
    """Each piece is an Arrow stream."""
    return pl.concat(map(pl.read_ipc_stream, pieces), how="diagonal", rechunk=False)


class PieceFile:
    """Holds the pieces in one temporary file, which goes when this does. Add them all before reading any."""

    def __init__(self) -> None:
        self.size = 0
        # The start and length of each part's pieces.
        self.places: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._file, self._turn = SpooledTemporaryFile(_SPOOLED_BYTES), Lock()  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)

    def add(self, pieces: Iterable[Piece]) -> None:
        for part, piece in pieces:
            try:
                piece.write_ipc_stream(self._file)
                self._file.flush()
            except OSError as error:
                raise NoRoomError(f"Cannot write a temporary file: {first_line(error)}. Check TMPDIR.") from None
            start, self.size = self.size, self._file.tell()
            self.places[part].append((start, self.size - start))

    def part(self, number: int) -> pl.DataFrame:
        return put_together(self._read(*place) for place in self.places[number])

    def parts(self) -> Iterator[pl.DataFrame]:
        return map(self.part, sorted(self.places))

    def _read(self, start: int, length: int) -> bytes:
        with self._turn:
            self._file.seek(start)
            return self._file.read(length)


def _discard(file: IO[bytes]) -> None:
    """After a failed write, closing tries it again."""
    with suppress(OSError):
        file.close()
