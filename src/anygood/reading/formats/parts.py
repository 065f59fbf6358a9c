"""Several files read as one table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from urllib.parse import unquote

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.reading.names import matches
from anygood.reading.raw import ParserHints, RawBlock, RawTable

# A thousand parts could each have something to say.
_MOST_NOTES = 3


@dataclass(frozen=True)
class FilePart:
    table: RawTable
    # The columns that its folders add, as `region=north` does, each with its one value.
    keys: Mapping[str, str | None]

    @classmethod
    def of(cls, table: RawTable, path: PurePath) -> "FilePart":
        return cls(table, {key: value for key, value in keys_of(path).items() if key not in table.names})

    @property
    def names(self) -> list[str]:
        return [*self.table.names, *self.keys]

    def blocks(self, columns: Sequence[str], hints: ParserHints) -> Iterator[RawBlock]:
        """Give the part's rows under the column names of the whole table."""
        renames = {matches(column, self.table.names)[0]: column for column in columns if column not in self.keys}
        own_hints = {own: hints[column] for own, column in renames.items() if column in hints}
        keys = [pl.lit(value, pl.String).alias(key) for key, value in self.keys.items()]
        for block in self.table.blocks(list(renames) or self.table.names[:1], own_hints):
            frame = block.frame
            if frame.columns != list(columns) or list(renames) != list(columns):
                frame = frame.with_columns(keys)[[*renames, *self.keys]].rename(renames)[list(columns)]
            yield RawBlock(frame, partial(self._place, block), notes=(*self.table.notes, *block.notes))

    def _place(self, block: RawBlock, row: int, column: str) -> str:
        return f"{block.place(row, column)} of {self.table.name}"


def keys_of(path: PurePath) -> dict[str, str | None]:
    pairs = [map(unquote, folder.split("=", 1)) for folder in path.parts[:-1] if "=" in folder]
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


def joined(parts: Sequence[FilePart], name: str) -> RawTable:
    first = parts[0]
    for part in parts:
        _check_same_columns(first, part)
    return replace(
        first.table,
        name=name,
        names=first.names,
        blocks=partial(_blocks, parts),
        notes=(f"Read {len(parts):,} files as one table.",) if len(parts) > 1 else (),
        encodings=tuple(dict.fromkeys(encoding for part in parts for encoding in part.table.encodings)),
    )


def _check_same_columns(first: FilePart, part: FilePart) -> None:
    names, own = first.names, part.names
    absent = [name for name in names if len(matches(name, own)) != 1]
    if odd := absent + [name for name in own if not matches(name, names)]:
        raise InputError(
            f"{first.table.name} and {part.table.name} are not parts of one table: "
            f"only one has {listing(map(repr, odd))}. Name one file, or a pattern such as 'part-*.csv'."
        )


def _blocks(parts: Sequence[FilePart], columns: Sequence[str], hints: ParserHints) -> Iterator[RawBlock]:
    notes: tuple[str, ...] = ()
    for part in parts:
        for block in part.blocks(columns, hints):
            notes = tuple(dict.fromkeys((*notes, *block.notes)))[:_MOST_NOTES]
            yield replace(block, notes=notes)
