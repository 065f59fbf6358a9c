"""What every format is turned into: blocks of raw cells that know their place."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import polars as pl

from anygood.errors import InputError

MOST_COLUMNS = 20_000
BLOCK_ROWS, BLOCK_CELLS = 2**18, 2**22

T = TypeVar("T")
Place = Callable[[int, str], str]
# The columns whose text is plain enough for the parser to type, each with its decimal mark, or none if it is whole.
Plain = Mapping[str, str]


class NoRows(InputError):
    """An empty table, which is no fault in one part among several."""


@dataclass(frozen=True)
class Block:
    frame: pl.DataFrame
    # Says where a row of the frame and a column meet, as in "line 12" or "cell B3".
    place: Place


@dataclass(frozen=True)
class Source:
    name: str
    names: Sequence[str]
    # Starts from the first row on every call, and gives at least the columns asked for.
    blocks: Callable[[Sequence[str], Plain], Iterator[Block]]
    paths: tuple[Path, ...] = ()
    notes: list[str] = field(default_factory=list)
    # The decimal mark to assume where no cell settles it.
    decimal: str | None = "."
    # Laid out for people, so that rows may be empty or repeat the header.
    sheet: bool = False
    # The columns have types of their own, so text was meant as text.
    typed: bool = False
    # Stored by column, so that unwanted columns are best left unread.
    columnar: bool = False
    # A spreadsheet's errors arrive as blanks.
    hides_errors: bool = False


def ahead(items: Generator[T, None, None]) -> Generator[T, None, None]:
    """Make the next item on another thread while the caller works on this one."""
    with closing(items), ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def block_rows(width: int) -> int:
    return min(BLOCK_ROWS, BLOCK_CELLS // max(width, 1))


def rows_from(start: int) -> Place:
    return lambda row, _: f"row {start + row:,} (counting from 0)"


def slices(frame: pl.DataFrame, place: Callable[[int], Place] = rows_from) -> Iterator[Block]:
    step = block_rows(frame.width)
    for start in range(0, max(frame.height, 1), step):
        yield Block(frame.slice(start, step), place(start))


def check_width(width: int, name: str) -> None:
    if width > MOST_COLUMNS:
        raise InputError(
            f"There are {width:,} columns in {name}, and the limit is {MOST_COLUMNS:,}. Each case should be one row."
        )


def first_line(error: BaseException) -> str:
    """Give the gist of a library's error."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:160].rstrip(".")
