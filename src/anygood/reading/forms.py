"""How a column is written, and how cells written that way become typed values."""

import json
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import polars as pl

from anygood.errors import InputError
from anygood.reading.dates import read_counts, read_dates, read_steps
from anygood.reading.names import distinct
from anygood.reading.numbers import read_numbers
from anygood.reading.split import Split
from anygood.roles import SPLIT

Kind = Literal["text", "number", "whole", "boolean", "date", "datetime", "step"]


@dataclass(frozen=True)
class Form:
    kind: Kind
    decimal: str = "."
    order: str = "dmy"
    # Times with a zone are put on UTC, so that no hour comes twice. Whole days keep their local date.
    utc: bool = False
    # How numbers stand for dates, if they do.
    count: str | None = None

    def read(self, raw: pl.Series) -> pl.Series:
        """Type a column. A cell that does not fit the form becomes null."""
        # A long column of a few labels is nearly always clean, which its labels alone can show.
        if self.kind == "text" and raw.dtype == pl.String and len(raw) > 10_000 and raw.head(1000).n_unique() < 100:
            labels = raw.unique()
            if self._read(plain(labels)).equals(labels):
                return raw
        return self._read(plain(raw)).alias(raw.name)

    def _read(self, cells: pl.Series) -> pl.Series:
        text = cells.dtype == pl.String
        if self.kind == "text":
            cells = cells.cast(pl.String)
            accented = cells.str.len_bytes().sum() != cells.str.len_chars().sum()
            return cells.str.normalize("NFC").str.strip_chars("\u200b\ufeff") if accented else cells
        if self.kind == "step":
            return read_steps(cells.cast(pl.String))
        if self.kind == "boolean":
            if not text:
                return cells.cast(pl.Boolean)
            return cells.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
        if self.kind == "whole":
            return cells.cast(pl.Int64, strict=False)
        if self.kind == "number":
            values = read_numbers(cells, self.decimal) if text else cells.cast(pl.Float64)
            return values.fill_nan(None) if values.is_nan().any() else values
        if self.count and not cells.dtype.is_temporal():
            cells = read_counts(read_numbers(cells, self.decimal) if text else cells, self.count)
        elif text:
            cells = read_dates(cells, self.order, self.utc)
        elif isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
            cells = (cells.dt.convert_time_zone("UTC") if self.utc else cells).dt.replace_time_zone(None)
        return cells.cast(pl.Date if self.kind == "date" else pl.Datetime("us"))


@dataclass(frozen=True)
class Typing:
    """Types any further raw batch of a table the way its first rows were. It can be pickled."""

    forms: dict[str, Form]
    split: Split | None = None

    def __call__(self, raw: pl.DataFrame) -> pl.DataFrame:
        named = (column.alias(name) for column, name in zip(raw, distinct(raw.columns), strict=True))
        typed = pl.DataFrame([self.forms[c.name].read(c) if c.name in self.forms else c for c in named])
        if self.split and self.split.column in typed:
            return typed.with_columns(self.split.read(typed[self.split.column]).alias(SPLIT))
        return typed


def plain(raw: pl.Series) -> pl.Series:
    """Reduce a column to numbers, booleans, dates, or trimmed text in which a blank is null."""
    kind = raw.dtype
    if isinstance(kind, pl.List | pl.Array):
        lists = raw.cast(pl.List(kind.inner))
        if kind.inner.is_numeric() and (lists.list.len() <= 1).all():
            return lists.list.first()
    if kind.is_numeric() or kind in (pl.Boolean, pl.Date, pl.Datetime):
        return raw
    if kind == pl.Duration:
        return raw.dt.total_microseconds() / 1e6
    if kind.is_nested() or kind in (pl.Object, pl.Binary):
        raw = pl.Series(raw.name, [as_text(value) for value in raw.to_list()], pl.String)
    try:
        cells = raw.cast(pl.String).str.strip_chars()
    except pl.exceptions.PolarsError:
        raise InputError(f"Column {raw.name!r} has the type {kind}, which cannot be read. Leave it out.") from None
    blank = cells == ""
    return cells.set(blank, None) if blank.any() else cells


def lookalikes(typed: pl.DataFrame) -> Iterator[str]:
    """Point out labels that differ only in case, width or a full stop. Only the user knows whether they are one."""
    for name, kind in typed.schema.items():
        if kind == pl.String and len(labels := typed[name].head(10_000).drop_nulls().unique(maintain_order=True)) < 200:
            seen: dict[str, str] = {}
            for label in labels:
                other = seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
                if other != label and len(label) > 1:
                    yield f"Column {name!r} has both {other[:40]!r} and {label[:40]!r}, which are kept apart."
                    break


def as_text(value: object) -> str | None:
    if isinstance(value, dict | list):
        return json.dumps(value, default=str, ensure_ascii=False, skipkeys=True)
    return None if value is None or (isinstance(value, float) and value != value) else str(value)
