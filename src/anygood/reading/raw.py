"""What every format is turned into: blocks of raw cells that know their place."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import TypeVar

import polars as pl

from anygood.errors import InputError
from anygood.reading.cells import DecimalMark

# Each column takes about a millisecond to type and search. A wider table is most likely on its side.
MOST_COLUMNS = 20_000
# A block is long enough to hide the cost of each call to Polars, and small enough to bound memory.
BLOCK_ROWS = 2**18
BLOCK_CELLS = 2**22
# So much of a library's error fits in a message of one line.
_LONGEST_GIST = 160

T = TypeVar("T")
# Says where a row of a block and a column meet, as in "line 12" or "cell B3".
Place = Callable[[int, str], str]


class ParseAs(Enum):
    """The type that a parser may give a column of plain numbers, which is faster than reading it as text."""

    INTEGER = auto()
    POINT_DECIMAL = auto()
    COMMA_DECIMAL = auto()


ParserHints = Mapping[str, ParseAs]


@dataclass(frozen=True)
class RawBlock:
    frame: pl.DataFrame
    place: Place
    # What the format has to say about these rows.
    notes: tuple[str, ...] = ()
    # The number that a spreadsheet shows beside the first of them. A cell with line breaks takes one line there.
    first_line: int | None = None


@dataclass(frozen=True)
class RawTable:
    name: str
    names: Sequence[str]
    # Starts from the first row on every call, and gives at least the columns asked for.
    blocks: Callable[[Sequence[str], ParserHints], Iterator[RawBlock]]
    paths: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    # The encodings of its text, other than UTF-8.
    encodings: tuple[str, ...] = ()
    # The decimal mark to assume where no cell settles it.
    decimal: DecimalMark | None = DecimalMark.POINT
    # Laid out for people, so that rows may be empty or repeat the header.
    sheet: bool = False
    # The columns have types of their own, so text was meant as text.
    typed: bool = False
    # Stored by column, so that unwanted columns are best left unread.
    columnar: bool = False
    # A spreadsheet's errors arrive as blanks.
    hides_errors: bool = False
    # How many rows were left out of the table that it was made from, by reason.
    dropped: Mapping[str, int] = field(default_factory=dict)

    def renamed(self, new: Mapping[str, str]) -> "RawTable":
        if not new:
            return self
        old = {ours: theirs for theirs, ours in new.items()}

        def rename(block: RawBlock) -> RawBlock:
            return replace(
                block,
                frame=block.frame.rename(dict(new), strict=False),
                place=lambda row, name: block.place(row, old.get(name, name)),
            )

        def blocks(names: Sequence[str], hints: ParserHints) -> Iterator[RawBlock]:
            own_hints = {old.get(name, name): hint for name, hint in hints.items()}
            return map(rename, self.blocks([old.get(name, name) for name in names], own_hints))

        return replace(self, names=[new.get(name, name) for name in self.names], blocks=blocks)


@dataclass(frozen=True)
class EmptyFile:
    """A file without rows, which is no fault in one part among several."""

    message: str


def ahead(items: Generator[T, None, None]) -> Generator[T, None, None]:
    """Make the next item on another thread while the caller works on this one."""
    with closing(items), ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def only(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Pick columns without a query, which takes long for a wide frame or many small ones."""
    return pl.DataFrame([frame.get_column(name) for name in names])


def block_rows(width: int) -> int:
    return min(BLOCK_ROWS, BLOCK_CELLS // max(width, 1))


def rows_from(start: int) -> Place:
    return lambda row, _: f"row {start + row:,} (counting from 0)"


def slices(
    frame: pl.DataFrame, place: Callable[[int], Place] = rows_from, first_line: int | None = None
) -> Iterator[RawBlock]:
    step = block_rows(frame.width)
    for start in range(0, max(frame.height, 1), step):
        yield RawBlock(frame.slice(start, step), place(start), first_line=first_line and first_line + start)


def check_width(width: int, name: str) -> None:
    if width > MOST_COLUMNS:
        raise InputError(
            f"There are {width:,} columns in {name}, and the limit is {MOST_COLUMNS:,}. Each case should be one row."
        )


def first_line(error: BaseException, most: int = _LONGEST_GIST) -> str:
    """Give the gist of a library's error."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:most].rstrip(".")
