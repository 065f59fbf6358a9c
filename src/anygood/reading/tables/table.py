"""A typed table: a value that can be read in batches any number of times."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from anygood.reading.raw import BLOCK_ROWS, slices
from anygood.reading.tables.checksum import Checksums
from anygood.reading.tables.lines import SheetLines
from anygood.reading.types.forms import Typing
from anygood.roles import ROW, SPLIT


@dataclass(frozen=True)
class TablePass:
    """How a pass over a table ended."""

    # The table with all that the pass met: its notes, the rows that it dropped, and any corrected types.
    table: "Table"
    # A late cell contradicted the types, so the pass stopped early and its batches are void. Read `table` afresh.
    retyped: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Table(ABC):
    name: str
    # The first rows. Every batch has their types.
    head: pl.DataFrame
    paths: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    # How many rows were left out, by reason.
    dropped: Mapping[str, int] = field(default_factory=dict)
    typing: Typing = field(default_factory=lambda: Typing({}))
    # Of the user's own frame or arrays, where the rows came from those.
    checksums: Checksums | None = None
    # Where the table is one text file or sheet.
    lines: SheetLines | None = None

    @abstractmethod
    def scan(self, take: Callable[[pl.DataFrame], None], columns: Sequence[str] | None = None) -> TablePass:
        """Hand the rows to `take` in order. Each batch has the columns asked for, ROW, and SPLIT if there is one."""

    @abstractmethod
    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """Give the rows again, once a full pass has confirmed their types."""

    def in_memory(self) -> "MemoryTable":
        table = self
        while True:
            batches: list[pl.DataFrame] = []
            done = table.scan(batches.append)
            table = done.table
            if not done.retyped:
                return table.holding(pl.concat(batches))

    def whole(self) -> pl.DataFrame:
        return self.in_memory().frame

    def holding(self, frame: pl.DataFrame) -> "MemoryTable":
        """Give a table of other rows, such as these with predictions, that keeps this one's name and notes."""
        frame, lines = (frame, self.lines) if ROW in frame else (numbered(frame, 0), None)
        return MemoryTable(
            name=self.name,
            frame=frame,
            head=frame.head(BLOCK_ROWS),
            paths=self.paths,
            notes=self.notes,
            dropped=self.dropped,
            checksums=self.checksums,
            lines=lines,
        )

    def _confirm_unchanged(self) -> None:
        if self.checksums:
            self.checksums.confirm()

    def _with_own(self, columns: Sequence[str] | None) -> list[str]:
        if columns is None:
            return self.head.columns
        return list(dict.fromkeys([*columns, *(own for own in (ROW, SPLIT) if own in self.head)]))


@dataclass(frozen=True, kw_only=True, eq=False)
class MemoryTable(Table):
    frame: pl.DataFrame

    def scan(self, take: Callable[[pl.DataFrame], None], columns: Sequence[str] | None = None) -> TablePass:
        for block in slices(self.frame[self._with_own(columns)]):
            take(block.frame)
        return TablePass(self)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        self._confirm_unchanged()
        for block in slices(self.frame[self._with_own(columns)]):
            yield block.frame


def table_of(frame: pl.DataFrame, name: str) -> MemoryTable:
    """Wrap a typed frame unchanged."""
    return MemoryTable(name=name, frame=frame, head=frame).holding(frame)


def numbered(frame: pl.DataFrame, start: int) -> pl.DataFrame:
    return frame.hstack([pl.int_range(start, start + frame.height, dtype=pl.Int64, eager=True).alias(ROW)])
