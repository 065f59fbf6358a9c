"""How a column is written, and how cells written that way become typed values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

import polars as pl

from anygood.reading.cells import DecimalMark, plain
from anygood.reading.names import distinct
from anygood.reading.types.date_counts import read_counts
from anygood.reading.types.dates import read_dates, read_steps
from anygood.reading.types.evidence import DateCount, DateOrder
from anygood.reading.types.numbers import read_numbers
from anygood.reading.types.split import SplitColumn
from anygood.roles import SPLIT

# Checking a column's distinct labels beats cleaning its cells once it is this long, and has this few in its first rows.
_LONG_COLUMN = 10_000
_FEW_LABELS = 100
_FIRST_ROWS = 1_000


class FormKind(Enum):
    TEXT = auto()
    NUMBER = auto()
    WHOLE = auto()
    BOOLEAN = auto()
    DATE = auto()
    DATETIME = auto()
    # The name of a month or a weekday, or a time of day, which is read as a number.
    STEP = auto()


@dataclass(frozen=True)
class Form:
    kind: FormKind
    decimal: DecimalMark = DecimalMark.POINT
    order: DateOrder = DateOrder.DAY_FIRST
    # Times with a zone are put on UTC, so that no hour comes twice. Whole days keep their local date.
    utc: bool = False
    # How numbers stand for dates, if they do.
    count: DateCount | None = None

    def read(self, raw: pl.Series) -> pl.Series:
        """Type a column. A cell that does not fit the form becomes null."""
        if self.kind is FormKind.TEXT and _is_a_few_clean_labels(raw):
            return raw
        return self._read(plain(raw)).alias(raw.name)

    def _read(self, cells: pl.Series) -> pl.Series:
        match self.kind:
            case FormKind.TEXT:
                return _read_text(cells)
            case FormKind.STEP:
                return read_steps(cells.cast(pl.String))
            case FormKind.BOOLEAN:
                return _read_booleans(cells)
            case FormKind.WHOLE:
                return cells.cast(pl.Int64, strict=False)
            case FormKind.NUMBER:
                values = read_numbers(cells, self.decimal) if cells.dtype == pl.String else cells.cast(pl.Float64)
                return values.fill_nan(None) if math.isnan(values.sum()) else values
            case FormKind.DATE:
                return self._read_moments(cells).cast(pl.Date)
            case FormKind.DATETIME:
                return self._read_moments(cells).cast(pl.Datetime("us"))

    def _read_moments(self, cells: pl.Series) -> pl.Series:
        is_text = cells.dtype == pl.String
        if self.count and not cells.dtype.is_temporal():
            return read_counts(read_numbers(cells, self.decimal) if is_text else cells, self.count)
        if is_text:
            return read_dates(cells, self.order, self.utc)
        if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
            return (cells.dt.convert_time_zone("UTC") if self.utc else cells).dt.replace_time_zone(None)
        return cells


@dataclass(frozen=True)
class Typing:
    """Types any further raw batch of a table the way its first rows were. It can be pickled."""

    forms: Mapping[str, Form]
    split: SplitColumn | None = None

    def __call__(self, raw: pl.DataFrame) -> pl.DataFrame:
        named = (column.alias(name) for column, name in zip(raw, distinct(raw.columns), strict=True))
        typed = pl.DataFrame([self.forms[c.name].read(c) if c.name in self.forms else c for c in named])
        if self.split and self.split.column in typed:
            return typed.with_columns(self.split.read(typed[self.split.column]).alias(SPLIT))
        return typed


def _is_a_few_clean_labels(raw: pl.Series) -> bool:
    if raw.dtype != pl.String or len(raw) <= _LONG_COLUMN or raw.head(_FIRST_ROWS).n_unique() >= _FEW_LABELS:
        return False
    labels = raw.unique()
    return _read_text(plain(labels)).equals(labels)


def _read_text(cells: pl.Series) -> pl.Series:
    cells = cells.cast(pl.String)
    accented = cells.str.len_bytes().sum() != cells.str.len_chars().sum()
    return cells.str.normalize("NFC").str.strip_chars("\u200b\ufeff") if accented else cells


def _read_booleans(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells.cast(pl.Boolean)
    return cells.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
