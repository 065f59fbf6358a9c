"""Feeds the rows of one or two tables to whatever adds them up."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

import polars as pl

from anygood.progress import progress
from anygood.reading import Table
from anygood.reading.formats.pieces import NoRoomError, PieceFile, packed
from anygood.reading.types.split import SIDES
from anygood.roles import ORDER, ROW, SPLIT, Roles
from anygood.tally.narrow import Narrow, with_series
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.selections import Selections

# The narrow columns are put aside up to this size. Of a larger table they are read again.
MOST_ASIDE_BYTES = 2**31
# So many batches are added up at once. It is the same on every machine, so that sums are rounded alike.
THREADS = 2


class Adds(Protocol):
    def add(self, batch: pl.DataFrame) -> None: ...

    def merge(self, other: Self) -> None: ...


class Selects(Adds, Protocol):
    selections: Selections


A = TypeVar("A", bound=Adds)
S = TypeVar("S", bound=Selects)


class Reducer(Protocol):
    @property
    def schema(self) -> pl.Schema: ...

    @property
    def trained_columns(self) -> Sequence[str]: ...

    def survey(self, empty: S, narrow: Narrow, last: bool) -> S:
        """Make the pass that selects whole rows. All else, in it and in any later pass, needs the narrow columns."""

    def reduce(self, empty: A, narrow: Narrow, shards: int = 0) -> A:
        """Make a later pass. With `shards`, each batch holds all the rows of its series."""


def aligned(batch: pl.DataFrame, schema: pl.Schema, roles: Roles, side: str) -> pl.DataFrame:
    """Give a batch of the judged or the training table the same columns. The judged table's own split stands."""
    absent = {name: pl.lit(1.0 if name == roles.weight else None) for name in schema if name not in batch.columns}
    split = pl.col(SPLIT) if side == TEST and SPLIT in batch.columns else pl.lit(side)
    columns = (pl.col(name).cast(dtype, strict=False) for name, dtype in schema.items() if name != SPLIT)
    return batch.with_columns(**absent).select(*columns, split.cast(SIDES).alias(SPLIT))


@dataclass
class LocalReducer:
    """Makes passes over the tables in this process, and holds each table as its latest pass returned it."""

    roles: Roles
    table: Table
    train: Table | None = None
    # A pass corrected a table's types. From then on nothing is added: start again with the tables held here.
    retyped: bool = False
    # The narrow columns of the latest survey, which spare the later passes the parsing.
    aside: PieceFile | None = None
    # Runs on another thread during a survey, which leaves the interpreter idle while Polars parses.
    meanwhile: Callable[[], object] = lambda: None

    @property
    def schema(self) -> pl.Schema:
        return self.table.head.schema

    @property
    def trained_columns(self) -> Sequence[str]:
        return (self.train or self.table).head.columns

    def survey(self, empty: S, narrow: Narrow, last: bool) -> S:
        filled, self.aside = deepcopy(empty), None if last else PieceFile()

        def add(batch: pl.DataFrame) -> None:
            batch = with_series(batch, narrow.roles)
            filled.add(batch)
            self.aside = self.aside and _with_batch(self.aside, narrow(batch))

        with ThreadPoolExecutor(1) as thread:
            thread.submit(self.meanwhile)
            self._read(add, None)
        return empty if self.retyped else filled

    def reduce(self, empty: A, narrow: Narrow, shards: int = 0) -> A:
        if self.retyped:
            return empty
        if shards:
            dealt = PieceFile()
            self._again(lambda batch: dealt.add(narrow.pieces(shards, batch)), narrow)
            return _in_threads(empty, dealt, "Following the series")
        if self.aside:
            return _in_threads(empty, self.aside, "Scoring")
        filled = deepcopy(empty)
        self._again(filled.add, narrow)
        return filled

    def _again(self, take: Callable[[pl.DataFrame], None], narrow: Narrow) -> None:
        if self.aside:
            for batch in self.aside.parts():
                take(batch)
        else:
            self._read(take, narrow.read)

    def _read(self, take: Callable[[pl.DataFrame], None], columns: Sequence[str] | None) -> None:
        rows = 0
        with progress() as show:

            def add(batch: pl.DataFrame) -> None:
                nonlocal rows
                if ORDER in self.roles.time:
                    batch = batch.with_columns(pl.int_range(rows, rows + batch.height).alias(ORDER))
                if batch.height:
                    take(batch)
                rows += batch.height
                show(f"Reading: {rows:,} rows")

            if not self.retyped:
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


def _with_batch(aside: PieceFile, batch: pl.DataFrame) -> PieceFile | None:
    """Give None once there is no room, since the table can still be read again."""
    try:
        aside.add(packed(aside.size, batch))
    except NoRoomError:
        return None
    return aside if aside.size <= MOST_ASIDE_BYTES else None


def _in_threads(empty: A, rows: PieceFile, doing: str) -> A:
    """Let each thread add every so-manyth part to sums of its own."""
    parts = sorted(rows.places)
    first, *others = sums = [deepcopy(empty) for _ in range(min(THREADS, max(1, len(parts))))]
    with ThreadPoolExecutor(THREADS) as threads, progress() as show:
        for start in range(0, len(parts), THREADS):
            show(f"{doing}: part {start + 1} of {len(parts)}")
            list(threads.map(lambda own, part: own.add(rows.part(part)), sums, parts[start : start + THREADS]))
    for other in others:
        first.merge(other)
    return first
