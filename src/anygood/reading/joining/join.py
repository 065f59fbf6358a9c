"""Puts the columns of a second table beside the first's rows, which stay as many and in their order.

Both are dealt into parts on disk by their keys, so that only one part of each is in memory.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import polars as pl

from anygood.errors import InputError
from anygood.formatting import cell, count, listing
from anygood.reading.formats.pieces import Piece, PieceFile, dealt
from anygood.reading.formats.temporary import kept_table
from anygood.reading.joining.keys import KeyedTables, which_keys
from anygood.reading.raw import RawTable, block_rows
from anygood.reading.tables.streamed import StreamedTable
from anygood.roles import OWN, ROW

PART_CELLS = 2**22
# Keys that were guessed must pair this share of the rows of one table or the other.
LEAST_PAIRED = 0.5
_FOUND = OWN + "found"


@dataclass(frozen=True)
class Taken:
    """The columns that each table brings, with their names in the joined one."""

    left: Mapping[str, str]
    right: Mapping[str, str]


def join_tables(tables: KeyedTables, taken: Taken, guessed: bool) -> RawTable:
    (left, left_rows), (right, right_rows) = _settled(tables.left), _settled(tables.right)
    tables = replace(tables, left=left, right=right)
    if tables.keys == [(ROW, ROW)] and left_rows != right_rows:
        raise InputError(
            f"--on row pairs by position, but {left.name} has {count(left_rows, 'row')} and {right.name} "
            f"{right_rows:,}. Pair them by a key."
        )
    parts = math.ceil((left_rows * left.head.width + right_rows * right.head.width) / PART_CELLS)
    unpaired: Counter[str] = Counter()
    ours, theirs, paired = PieceFile(), PieceFile(), PieceFile()
    for batch in left.batches():
        ours.add(_by_key(batch.select(*_renamed(taken.left), ROW, *tables.spelled(0)), tables, parts))
    for batch in right.batches():
        theirs.add(_by_key(_second(batch, tables, taken), tables, parts))
    step = block_rows(len(taken.left) + len(taken.right))
    for rows in _paired(ours, theirs, parts, tables, taken, unpaired):
        paired.add(dealt(rows, pl.col(ROW) // step))
    if unpaired["left"] == left_rows:
        raise InputError(_why_none(tables))
    if guessed and min(unpaired["left"] / left_rows, unpaired["right"] / right_rows) > 1 - LEAST_PAIRED:
        raise which_keys(left, right)
    raw = kept_table((rows.sort(ROW).drop(ROW) for rows in paired.parts()), left.name)
    notes = (_note(tables, left_rows, right_rows, unpaired), *left.notes, *right.notes)
    decimal = left.raw.decimal if left.raw.decimal == right.raw.decimal else None
    return replace(raw, notes=notes, paths=(*left.paths, *right.paths), decimal=decimal, dropped=left.dropped)


def _settled(table: StreamedTable) -> tuple[StreamedTable, int]:
    """Read a table through, until no late cell changes its types. Also count its rows."""
    heights: list[int] = []
    while True:
        heights.clear()
        done = table.scan(lambda batch: heights.append(batch.height))
        assert isinstance(done.table, StreamedTable)
        table = done.table
        if not done.retyped:
            return table, sum(heights)


def _by_key(rows: pl.DataFrame, tables: KeyedTables, parts: int) -> Iterator[Piece]:
    """Which part a key falls in changes no row of the result, so Polars' own hash will do."""
    return dealt(rows, pl.struct(tables.names).hash() % parts)


def _renamed(names: Mapping[str, str]) -> Iterator[pl.Expr]:
    return (pl.col(old).alias(new) for old, new in names.items())


def _second(batch: pl.DataFrame, tables: KeyedTables, taken: Taken) -> pl.DataFrame:
    return batch.select(*_renamed(taken.right), *tables.spelled(1), pl.lit(True).alias(_FOUND))


def _paired(
    ours: PieceFile, theirs: PieceFile, parts: int, tables: KeyedTables, taken: Taken, unpaired: Counter[str]
) -> Iterator[pl.DataFrame]:
    """A blank key pairs with nothing."""
    keys, none = tables.names, _second(tables.right.head, tables, taken).clear()
    for number in range(parts):
        left = ours.part(number) if number in ours.places else None
        right = theirs.part(number) if number in theirs.places else none
        if (filled := right.select(keys).drop_nulls()).n_unique() < filled.height:
            repeated = _told(tables, filled.filter(filled.is_duplicated()))
            raise InputError(
                f"{tables.right.name} has more than one row where {repeated}. "
                "Add a key to --on, or leave one row for each."
            )
        unpaired["right"] += right.height if left is None else right.join(left[keys], on=keys, how="anti").height
        if left is not None:
            rows = left.join(right, on=keys, how="left")
            unpaired["left"] += rows[_FOUND].null_count()
            yield rows.drop(*keys, _FOUND)


def _told(tables: KeyedTables, spelled: pl.DataFrame) -> str:
    return listing(f"{name} is {cell(value)}" for (_, name), value in zip(tables.keys, spelled.row(0), strict=True))


def _why_none(tables: KeyedTables) -> str:
    ours, theirs = (
        _told(tables, each.head.select(tables.spelled(side))) for side, each in enumerate((tables.left, tables.right))
    )
    return (
        f"No row of {tables.left.name} has a match in {tables.right.name}. In the first row of one, {ours}; "
        f"in the other's, {theirs}. Check --on."
    )


def _note(tables: KeyedTables, left_rows: int, right_rows: int, unpaired: Counter[str]) -> str:
    how = "row by row" if tables.keys == [(ROW, ROW)] else f"on {listing(name for name, _ in tables.keys)}"
    text = f"Joined with {tables.right.name} {how}."
    if not unpaired.total():
        return f"{text} Every row of both has its match."
    return (
        f"{text} Without a match: {unpaired['left']:,} of the {count(left_rows, 'row')} of {tables.left.name}, "
        f"and {unpaired['right']:,} of the {right_rows:,} of {tables.right.name}."
    )
