"""Feeds the rows of one or two tables to whatever adds them up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

import polars as pl

from anygood.progress import progress
from anygood.roles import ORDER, ROW, SPLIT, Roles
from anygood.tally.screen import TEST, TRAIN

Batches = Callable[[Sequence[str] | None], Iterator[pl.DataFrame]]


class Adds(Protocol):
    def add(self, batch: pl.DataFrame) -> None: ...

    def merge(self, other: Self) -> None: ...


A = TypeVar("A", bound=Adds)


class Reducer(Protocol):
    @property
    def schema(self) -> pl.Schema: ...

    @property
    def trained_columns(self) -> Sequence[str]: ...

    def reduce(self, empty: A, columns: Sequence[str] | None = None) -> A: ...


def aligned(batch: pl.DataFrame, schema: pl.Schema, roles: Roles, side: str) -> pl.DataFrame:
    """Give a batch of the judged or the training table the same columns. The judged table's own split stands."""
    absent = {name: pl.lit(1.0 if name == roles.weight else None) for name in schema if name not in batch.columns}
    split = pl.col(SPLIT).cast(pl.String) if side == TEST and SPLIT in batch.columns else pl.lit(side)
    columns = (pl.col(name).cast(dtype, strict=False) for name, dtype in schema.items() if name != SPLIT)
    return batch.with_columns(**absent).select(*columns, split.alias(SPLIT))


@dataclass(frozen=True)
class LocalReducer:
    roles: Roles
    schema: pl.Schema
    batches: Batches
    trained_columns: Sequence[str]
    train: Batches | None = None

    def reduce(self, empty: A, columns: Sequence[str] | None = None) -> A:
        done = 0
        with progress() as show:
            for batch in self._read(columns):
                if ORDER in self.roles.time:
                    batch = batch.with_columns(pl.int_range(done, done + batch.height).alias(ORDER))
                if batch.height:
                    empty.add(batch)
                done += batch.height
                show(f"{'Scoring' if columns is None else 'Surveying'}: {done:,} rows")
        return empty

    def _read(self, columns: Sequence[str] | None) -> Iterator[pl.DataFrame]:
        wanted = None if columns is None else [name for name in columns if name in self.schema]
        if self.train is None:
            yield from self.batches(wanted)
            return
        schema = pl.Schema({name: self.schema[name] for name in wanted or self.schema} | {ROW: pl.Int64()})
        for batch in self.train(wanted and [name for name in wanted if name in self.trained_columns]):
            yield aligned(batch, schema, self.roles, TRAIN)
        for batch in self.batches(wanted):
            yield aligned(batch, schema, self.roles, TEST)
