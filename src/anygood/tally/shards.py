"""Deals rows into shards by their series, so that each shard can be read back with its series whole."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO

import polars as pl

from anygood.roles import OWN, ROW, SERIES, SPLIT, Roles
from anygood.tally.first_pass import with_series
from anygood.tally.screen import TEST, TRAIN

SHARD = OWN + "shard"


@dataclass(frozen=True)
class Sharding:
    roles: Roles
    # What a shard keeps besides each row's SERIES, number and side of the split.
    columns: tuple[str, ...]
    shards: int

    def pieces(self, batch: pl.DataFrame) -> Iterator[tuple[int, bytes]]:
        side = [pl.col(SPLIT).cast(pl.Enum([TRAIN, TEST]))] if self.roles.split else []
        shard = (pl.col(SERIES) % self.shards).alias(SHARD)
        batch = with_series(batch, self.roles).select(*self.columns, SERIES, ROW, *side, shard)
        for (number,), rows in batch.partition_by(SHARD, as_dict=True, include_key=False).items():
            yield number, rows.write_ipc(None).getvalue()


def put_together(pieces: Iterable[bytes]) -> pl.DataFrame:
    return pl.concat((pl.read_ipc(BytesIO(piece)) for piece in pieces), rechunk=True)


@dataclass
class ShardFile:
    """Holds the pieces in one temporary file."""

    sharding: Sharding
    file: IO[bytes]
    # The start and length of each shard's pieces.
    places: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, batch: pl.DataFrame) -> None:
        for shard, piece in self.sharding.pieces(batch):
            self.places[shard].append((self.file.tell(), self.file.write(piece)))

    def shards(self) -> Iterator[pl.DataFrame]:
        for places in self.places.values():
            yield put_together(self._read(start, length) for start, length in places)

    def _read(self, start: int, length: int) -> bytes:
        self.file.seek(start)
        return self.file.read(length)
