"""Which columns pair the rows of two tables, and when two of their cells are the same."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.reading.names import find_column, matches
from anygood.reading.roles.naming import is_saved_index
from anygood.reading.tables.streamed import StreamedTable
from anygood.reading.types.evidence import Want
from anygood.reading.vocabulary import says_role
from anygood.roles import OWN, ROW

BY_POSITION = "row"
# A key's column in the first table, and in the second.
Key = tuple[str, str]


@dataclass(frozen=True)
class KeyedTables:
    """Two tables, with their keys typed alike."""

    left: StreamedTable
    right: StreamedTable
    keys: Sequence[Key]

    @classmethod
    def of(cls, left: StreamedTable, right: StreamedTable, keys: Sequence[Key]) -> "KeyedTables":
        wants: tuple[dict[str, Want], dict[str, Want]] = {}, {}
        for ours, theirs in (key for key in keys if key != (ROW, ROW)):
            dated = left.inference.evidence[ours].holds_dates or right.inference.evidence[theirs].holds_dates
            wants[0][ours] = wants[1][theirs] = Want.TIME if dated else Want.KEY
        return cls(left.requiring(wants[0]), right.requiring(wants[1]), keys)

    @property
    def names(self) -> list[str]:
        return [f"{OWN}key {place}" for place in range(len(self.keys))]

    def spelled(self, side: int) -> list[pl.Expr]:
        """Give one table's keys in a form that does not depend on how they were written."""
        kinds = [(self.left.head.schema[ours], self.right.head.schema[theirs]) for ours, theirs in self.keys]
        return [
            _comparable(pl.col(key[side]), kind[side], kind[1 - side]).alias(name)
            for name, key, kind in zip(self.names, self.keys, kinds, strict=True)
        ]


def _comparable(cells: pl.Expr, own: pl.DataType, other: pl.DataType) -> pl.Expr:
    if own.is_temporal() and other.is_temporal():
        return cells.cast(pl.Datetime("us"))
    if own == other and own.is_numeric():
        return cells
    text = cells.cast(pl.String)
    # A number has lost any zeros that the other table may still have: 007 is 7, and 7.50 is 7.5.
    if own.is_numeric() or other.is_numeric():
        return text.str.replace(r"^0*(\d+(?:\.\d*[1-9])?)(?:\.0*)?$|^0*(\d+\.\d*[1-9])0+$", "${1}${2}")
    return text


def named_keys(on: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[Key]:
    """Each is a name that both tables have, or two names as in `week=week_start`."""
    parts = [part for item in on for part in ([item] if matches(item, ours) else item.split(","))]
    if parts == [BY_POSITION] and not (matches(BY_POSITION, ours) and matches(BY_POSITION, theirs)):
        return [(ROW, ROW)]
    pairs = (part.split("=", 1) if "=" in part and not matches(part, ours) else (part, part) for part in parts)
    return list(dict.fromkeys((find_column(first, ours), _in_second(second, theirs)) for first, second in pairs))


def _in_second(name: str, names: Sequence[str]) -> str:
    try:
        return find_column(name, names)
    except InputError as error:
        raise InputError(f"In the table of --join: {error} If a key has two names, write --on ours=theirs.") from None


def guessed_keys(left: StreamedTable, right: StreamedTable, scored: Collection[str]) -> list[Key]:
    """Take every label and date that both tables have, unless fewer of them would do and pair more rows."""
    shared = [(name, found[0]) for name in left.raw.names if len(found := matches(name, right.raw.names)) == 1]
    keys = [
        (ours, theirs)
        for ours, theirs in shared
        if not (says_role(ours) or ours in scored or theirs in scored or _only_counts(left.head[ours]))
        and not _has_fractions(left.head[ours])
        and not _has_fractions(right.head[theirs])
    ]
    if not keys:
        raise which_keys(left, right)
    tables = KeyedTables.of(left, right, keys)
    ours, theirs = tables.left.head.select(tables.spelled(0)), tables.right.head.select(tables.spelled(1))

    def paired(names: list[str]) -> int:
        return ours.join(theirs, on=names, how="semi").height

    fewer = ([name for name in tables.names if name != spare.name] for spare in ours if not spare.dtype.is_temporal())
    rivals = (names for names in fewer if names and not theirs.select(names).is_duplicated().any())
    if any(paired(each) > paired(tables.names) for each in rivals):
        raise which_keys(left, right)
    return keys


def which_keys(left: StreamedTable, right: StreamedTable) -> InputError:
    shared = [repr(name) for name in left.raw.names if matches(name, right.raw.names)]
    hint = f"both have {listing(shared)}" if shared else "they share no column's name"
    return InputError(f"Which columns pair the rows of {left.name} and {right.name}? Name them with --on: {hint}.")


def _has_fractions(column: pl.Series) -> bool:
    return column.dtype.is_float() and bool((column != column.round()).any())


def _only_counts(column: pl.Series) -> bool:
    """A saved index of 0, 1, 2 would pair by position, which the user must ask for."""
    unnamed = column.name == "index" or is_saved_index(column.name)
    return unnamed and column.dtype.is_integer() and bool((column.diff() == 1).all())
