"""Gathers the short blocks of many small files, since each block costs the same few milliseconds to clean and type."""

from bisect import bisect_right
from collections.abc import Generator, Iterable
from itertools import accumulate

import polars as pl

from anygood.reading.cleaning.filler import says_score
from anygood.reading.cleaning.matching import CONVINCING_COLUMNS
from anygood.reading.cleaning.totals import says_total
from anygood.reading.raw import RawBlock, block_rows

# A gathered block has about this share of the rows that a block may have.
_SHARE = 1 / 8


def gathered(blocks: Iterable[RawBlock]) -> Generator[RawBlock, None, None]:
    held: list[RawBlock] = []
    rows = 0
    for block in blocks:
        if held and block.frame.dtypes != held[0].frame.dtypes:
            yield _joined(held)
            held, rows = [], 0
        held.append(block)
        rows += block.frame.height
        if rows >= _SHARE * block_rows(block.frame.width) or not _may_go_on(block):
            yield _joined(held)
            held, rows = [], 0
    if held:
        yield _joined(held)


def _may_go_on(block: RawBlock) -> bool:
    """Totals and notes are sought at the end of a block, so whatever could be one stays at an end."""
    last = block.frame.tail(1).get_columns()
    if not all(cell.count() for cell in last):
        return False
    texts = (cell[0].strip() for cell in last if cell.dtype == pl.String)
    if any(not any(map(str.isalnum, text)) or says_total(text) or says_score(text) for text in texts):
        return False
    return sum(map(_ends_at_extreme, block.frame.get_columns())) < CONVINCING_COLUMNS


def _ends_at_extreme(column: pl.Series) -> bool:
    """A total with no label has the largest or the smallest number."""
    if not (column.dtype.is_numeric() or column.dtype == pl.String):
        return False
    numbers = column.cast(pl.Float64, strict=False) if column.dtype == pl.String else column
    return len(numbers) - 1 in (numbers.arg_min(), numbers.arg_max())


def _joined(blocks: list[RawBlock]) -> RawBlock:
    if len(blocks) == 1:
        return blocks[0]
    starts = list(accumulate((block.frame.height for block in blocks), initial=0))
    places = [block.place for block in blocks]

    def place(row: int, column: str) -> str:
        own = bisect_right(starts, row) - 1
        return places[own](row - starts[own], column)

    notes = tuple(dict.fromkeys(note for block in blocks for note in block.notes))
    return RawBlock(pl.concat((block.frame for block in blocks), rechunk=True), place, notes)
