"""Deals rows into shards by their series, so that each shard can be read back with its series whole."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from anygood.reading.formats.pieces import Piece, dealt
from anygood.roles import ROW, SERIES, SPLIT, Roles
from anygood.tally.first_pass import with_series
from anygood.tally.screen import TEST, TRAIN


@dataclass(frozen=True)
class Sharding:
    roles: Roles
    # What a shard keeps besides each row's SERIES, number and side of the split.
    columns: tuple[str, ...]
    shards: int

    def pieces(self, batch: pl.DataFrame) -> Iterator[Piece]:
        side = [pl.col(SPLIT).cast(pl.Enum([TRAIN, TEST]))] if self.roles.split else []
        rows = with_series(batch, self.roles).select(*self.columns, SERIES, ROW, *side)
        return dealt(rows, pl.col(SERIES) % self.shards)
