"""Feeds the rows of one or two tables to whatever adds them up."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Protocol, Self, TypeVar

import polars as pl

from anygood.progress import progress
from anygood.reading import Table
from anygood.reading.formats.pieces import PieceFile
from anygood.roles import ORDER, ROW, SPLIT, Roles
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.shards import Sharding


class Adds(Protocol):
    def add(self, batch: pl.DataFrame) -> None: ...

    def merge(self, other: Self) -> None: ...


A = TypeVar("A", bound=Adds)


class Reducer(Protocol):
    @property
    def schema(self) -> pl.Schema: ...

    @property
    def trained_columns(self) -> Sequence[str]: ...

    def reduce(self, empty: A, columns: Sequence[str] | None = None, sharding: Sharding | None = None) -> A:
        """With `sharding`, each batch holds all the rows of its series."""


def aligned(batch: pl.DataFrame, schema: pl.Schema, roles: Roles, side: str) -> pl.DataFrame:
    """Give a batch of the judged or the training table the same columns. The judged table's own split stands."""
    absent = {name: pl.lit(1.0 if name == roles.weight else None) for name in schema if name not in batch.columns}
    split = pl.col(SPLIT).cast(pl.String) if side == TEST and SPLIT in batch.columns else pl.lit(side)
    columns = (pl.col(name).cast(dtype, strict=False) for name, dtype in schema.items() if name != SPLIT)
    return batch.with_columns(**absent).select(*columns, split.alias(SPLIT))


@dataclass
class LocalReducer:
    """Makes passes over the tables in this process, and holds each table as its latest pass returned it."""

    roles: Roles
    table: Table
    train: Table | None = None
    # A pass corrected a table's types. From then on `reduce` adds nothing: start again with the tables held here.
    retyped: bool = False

    @property
    def schema(self) -> pl.Schema:
        return self.table.head.schema

    @property
    def trained_columns(self) -> Sequence[str]:
        return (self.train or self.table).head.columns

    def reduce(self, empty: A, columns: Sequence[str] | None = None, sharding: Sharding | None = None) -> A:
        if self.retyped:
            return empty
        filled = deepcopy(empty)
        if sharding is None:
            self._feed(filled.add, columns)
        else:
            with TemporaryFile() as file, progress() as show:
                dealt = PieceFile(file)
                self._feed(lambda batch: dealt.add(sharding.pieces(batch)), columns)
                for place, shard in enumerate(dealt.parts(), 1):
                    show(f"Following the series: part {place} of {sharding.shards}")
                    filled.add(shard)
        return empty if self.retyped else filled

    def _feed(self, take: Callable[[pl.DataFrame], None], columns: Sequence[str] | None) -> None:
        rows = 0
        with progress() as show:

            def add(batch: pl.DataFrame) -> None:
                nonlocal rows
                if ORDER in self.roles.time:
                    batch = batch.with_columns(pl.int_range(rows, rows + batch.height).alias(ORDER))
                if batch.height:
                    take(batch)
                rows += batch.height
                show(f"{'Scoring' if columns is None else 'Surveying'}: {rows:,} rows")

            self._scan(add, columns)

    def _scan(self, add: Callable[[pl.DataFrame], None], columns: Sequence[str] | None) -> None:
        own = self.schema
        wanted = None if columns is None else [name for name in columns if name in own]
        if self.train is None:
            done = self.table.scan(add, wanted)
            self.table, self.retyped = done.table, done.retyped
            return
        schema = pl.Schema({name: own[name] for name in wanted or own} | {ROW: pl.Int64()})
        trained = wanted and [name for name in wanted if name in self.trained_columns]
        done = self.train.scan(lambda batch: add(aligned(batch, schema, self.roles, TRAIN)), trained)
        self.train, self.retyped = done.table, done.retyped
        if not self.retyped:
            done = self.table.scan(lambda batch: add(aligned(batch, schema, self.roles, TEST)), wanted)
            self.table, self.retyped = done.table, done.retyped
