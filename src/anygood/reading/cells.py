"""What holds for a cell of any format, before its column has a type."""

import json
from enum import StrEnum

import polars as pl

from anygood.errors import InputError

MISSING = (
    r"(?i)^(|n\.?[/ ]?a\.?|n\.?[/ ]?d\.?|k\.?a\.?|-?nan|nat|null|none|nil|missing|undefined|<na>|<null>|\(null\)"
    r"|\(blank\)|\\n|[-–—.?]+|\[nan\]|(tensor|np\.float\d+)\(nan\))$"
)
SHEET_ERROR = r"^(#[\p{Lu}/0_ ¡¿.]+[!?]?|Err:\d+|#+)$"
# Enough of a cell to recognise it in a message.
_LONGEST_EXCERPT = 40
# Most columns of text show within so many cells that they hold no numbers.
_GLANCE = 8


class DecimalMark(StrEnum):
    POINT = "."
    COMMA = ","

    @property
    def other(self) -> "DecimalMark":
        """The mark that parts thousands where this one parts decimals."""
        return DecimalMark.COMMA if self is DecimalMark.POINT else DecimalMark.POINT


def is_missing(cells: pl.Series) -> pl.Series:
    return cells.str.contains(MISSING).fill_null(True)


def excerpt(cell: object) -> str:
    return repr(str(cell)[:_LONGEST_EXCERPT])


def plain(raw: pl.Series) -> pl.Series:
    """Reduce a column to numbers, booleans, dates, or trimmed text in which a blank is null."""
    kind = raw.dtype
    if isinstance(kind, pl.List | pl.Array):
        lists = raw.cast(pl.List(kind.inner))
        if kind.inner.is_numeric() and (lists.list.len() <= 1).all():
            return lists.list.first()
    if kind.is_numeric() or kind in (pl.Boolean, pl.Date, pl.Datetime):
        return raw
    if kind == pl.String and _are_bare_numbers(raw.head(_GLANCE)) and _are_bare_numbers(raw):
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


def _are_bare_numbers(cells: pl.Series) -> bool:
    """Such cells need no trimming, which takes longer than this test."""
    return cells.cast(pl.Float64, strict=False).null_count() == cells.null_count()


def as_text(value: object) -> str | None:
    if isinstance(value, dict | list):
        return json.dumps(value, default=str, ensure_ascii=False, skipkeys=True)
    return None if value is None or (isinstance(value, float) and value != value) else str(value)
