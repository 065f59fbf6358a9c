"""Rows that are dealt into numbered parts on disk, and read back one part at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO

import polars as pl

from anygood.roles import OWN

_PART = OWN + "part"
Piece = tuple[int, bytes]


def dealt(rows: pl.DataFrame, part: pl.Expr) -> Iterator[Piece]:
    parts = rows.with_columns(part.alias(_PART)).partition_by(_PART, as_dict=True, include_key=False)
    for (number,), own in parts.items():
        yield number, own.write_ipc(None).getvalue()


def put_together(pieces: Iterable[bytes]) -> pl.DataFrame:
    return pl.concat((pl.read_ipc(BytesIO(piece)) for piece in pieces), rechunk=True)


@dataclass
class PieceFile:
    """Holds the pieces in one temporary file."""

    file: IO[bytes]
    # The start and length of each part's pieces.
    places: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, pieces: Iterable[Piece]) -> None:
        for part, piece in pieces:
            self.places[part].append((self.file.tell(), self.file.write(piece)))

    def part(self, number: int) -> pl.DataFrame | None:
        """Give None for a part that got no rows. Nothing may be added after this."""
        return put_together(self._read(*place) for place in self.places[number]) if number in self.places else None

    def parts(self) -> Iterator[pl.DataFrame]:
        for _, places in sorted(self.places.items()):
            yield put_together(self._read(*place) for place in places)

    def _read(self, start: int, length: int) -> bytes:
        self.file.seek(start)
        return self.file.read(length)
