"""A sheet with one column for each period becomes one row for each series and period."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.reading.formats.in_python import frame_table
from anygood.reading.names import distinct, words
from anygood.reading.raw import RawTable
from anygood.reading.roles.assign import require
from anygood.reading.tables.streamed import StreamedTable
from anygood.reading.types.dates import MONTHS, examine_dates
from anygood.reading.types.evidence import Want
from anygood.reading.vocabulary import says_actual, says_predicted, says_role
from anygood.roles import OWN, ROW

PERIOD = "period"
FEWEST_PERIODS = 3
_NUMBERED = re.compile(r"(?i)(?:w|wk|week|kw|m|month|p|period|q|quarter)[-_. ]?(\d{1,3})|((?:19|20)\d\d)")
_SUMS = {"total", "totals", "sum", "ytd", "fy", "average", "avg", "gesamt", "summe"}
# A total that was worked out before its figures were rounded is within this share of theirs.
_ROUNDING = 0.02
_MEASURE, _VALUE = OWN + "measure", OWN + "value"


def period_columns(names: Sequence[str]) -> dict[str, str | int]:
    """Give the period that each such column stands for: a date as it is spelled, or a number."""
    undated = set(examine_dates(pl.Series(names, dtype=pl.String))[1])
    readings: list[dict[str, str | int]] = [
        {name: name for name in names if name not in undated},
        {name: MONTHS[name.lower()] for name in names if name.lower() in MONTHS},
        {name: int(found[1] or found[2]) for name in names if (found := _NUMBERED.fullmatch(name))},
    ]
    return next((each for each in readings if len(set(each.values())) == len(each) >= FEWEST_PERIODS), {})


def is_wide(names: Sequence[str]) -> bool:
    return not any(map(says_role, names)) and bool(period_columns(names))


def measure_column(table: StreamedTable) -> str | None:
    """Find a column that says of each row whether it holds actual values or predictions."""
    for column in (column for column in table.head if column.dtype == pl.String):
        labels = column.drop_nulls().unique().to_list()
        if any(map(says_actual, labels)) and any(map(says_predicted, labels)):
            return column.name
    return None


def _sums_periods(column: pl.Series, periods: pl.DataFrame) -> bool:
    """Total, or FY 2025, says so by its name. Total sales and avg price must show it in their cells."""
    name = [word for word in words(column.name) if not word.isdigit() and word != "grand"]
    if not column.dtype.is_numeric() or _SUMS.isdisjoint(name):
        return False
    if _SUMS.issuperset(name):
        return True
    figures, values = periods.to_numpy(), column.cast(pl.Float64).to_numpy()[:, None]
    so_far = np.nancumsum(figures, axis=1)
    expected = np.hstack([so_far, so_far / np.isfinite(figures).cumsum(axis=1).clip(1)])
    return bool(np.isclose(values, expected, rtol=_ROUNDING).mean(axis=0).max() > 0.5)


def lengthened(table: StreamedTable, value: str, period: str = PERIOD, measure: str | None = None) -> RawTable:
    """The figures are called `value`, or with a `measure` column each gets a column under its own label."""
    periods = period_columns(table.raw.names)
    read = require(table, dict.fromkeys(periods, Want.NUMBER)).in_memory()
    figures = read.frame[list(periods)]
    sums = [each.name for each in read.frame if _sums_periods(each, figures)]
    labels = [name for name in table.raw.names if name not in (*periods, *sums, measure)]
    period, value = distinct([*labels, period, value])[-2:]
    wide = read.frame.with_columns(pl.col(measure).alias(_MEASURE) if measure else pl.lit(value).alias(_MEASURE))
    rows = wide.unpivot(list(periods), index=[*labels, _MEASURE, ROW], variable_name=period, value_name=_VALUE)
    rows = rows.with_columns(pl.col(period).replace_strict(periods)).sort(ROW, maintain_order=True).drop(ROW)
    if measure and wide.select(*labels, _MEASURE).is_duplicated().any():
        raise InputError(f"Two rows of {table.name} have the same labels and {measure}. Give each series its own name.")
    if measure:
        rows = rows.drop_nulls(_MEASURE).pivot(_MEASURE, index=[*labels, period], values=_VALUE)
    else:
        rows = rows.drop(_MEASURE).rename({_VALUE: value})
    note = f"{table.name} has a column for each of {len(periods):,} periods, and was read as a row for each."
    note += f" Left out as their totals: {listing(sums)}." if sums else ""
    return replace(frame_table(rows), name=table.name, paths=table.paths, notes=(note, *read.notes))
