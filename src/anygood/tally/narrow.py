"""The few columns that a pass needs if it searches no features."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from anygood.hashing import fingerprint
from anygood.reading.formats.pieces import Piece, dealt
from anygood.roles import ROW, SERIES, SPLIT, Roles


@dataclass(frozen=True)
class Narrow:
    roles: Roles
    # What it keeps besides each row's number, its side of the split and its SERIES, which stands for the group.
    columns: tuple[str, ...]

    @classmethod
    def of(cls, roles: Roles, summed_by: Iterable[str] = ()) -> "Narrow":
        named = (roles.weight, roles.cost_over, roles.cost_under, roles.current, roles.baseline)
        clusters = () if roles.time and roles.group else roles.clusters
        wanted = [roles.actual, *roles.model_columns, *roles.when, *named, *roles.by, *clusters, *summed_by]
        return cls(roles, tuple(name for name in dict.fromkeys(wanted) if isinstance(name, str)))

    @property
    def read(self) -> list[str]:
        """The table's columns that these are made from."""
        return list(dict.fromkeys([*self.columns, *self.roles.group]))

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        batch = with_series(batch, self.roles)
        return batch.select(*self.columns, *(name for name in (ROW, SPLIT, SERIES) if name in batch.columns))

    def pieces(self, shards: int, batch: pl.DataFrame) -> Iterator[Piece]:
        """Deal the rows by their series, so that each shard can be read back with its series whole."""
        return dealt(self(batch), pl.col(SERIES) % shards)


def with_series(rows: pl.DataFrame, roles: Roles) -> pl.DataFrame:
    if not roles.time or SERIES in rows.columns:
        return rows
    return rows.with_columns(pl.Series(SERIES, fingerprint(rows, roles.group)))
