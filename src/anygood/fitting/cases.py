"""Rows of a typed table as NumPy arrays, so that each of many fits costs no table work."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from anygood.errors import InputError
from anygood.fitting.given import GivenRows
from anygood.fitting.transforms import feature
from anygood.roles import Roles

Floats = NDArray[np.float64]
Index = NDArray[np.intp]
Mask = NDArray[np.bool_]

BLANK = "(blank)"
MICROSECONDS_A_DAY = 86_400e6
CALENDAR = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "hour": tuple(f"{hour:02}" for hour in range(24)),
}


@dataclass
class ColumnCache:
    """A table that converts each column once. It learns nothing, so training and test rows can share it."""

    frame: pl.DataFrame
    roles: Roles
    given: GivenRows
    _numbers: dict[str, Floats] = field(default_factory=dict)
    _levels: dict[tuple[str, str | None], tuple[NDArray[Any], dict[str, int]]] = field(default_factory=dict)

    @cached_property
    def _schema(self) -> pl.Schema:
        return self.frame.schema

    def kind(self, name: str) -> pl.DataType:
        return self._schema.get(name, pl.Float64())

    def numbers(self, name: str) -> Floats:
        """Give a column's values, with dates in days and NaN for whatever is not finite."""
        if name not in self._numbers:
            column = feature(self.frame, name)
            if column.dtype.is_temporal():
                values = column.dt.epoch("us").cast(pl.Float64).to_numpy() / MICROSECONDS_A_DAY
            elif column.dtype == pl.String and column.null_count() < len(column):
                raise InputError(f"{name!r} must hold numbers, but holds text such as {column.drop_nulls()[0]!r}.")
            else:
                values = column.cast(pl.Float64).to_numpy()
            infinite = np.isinf(values)
            self._numbers[name] = np.where(infinite, np.nan, values) if infinite.any() else values
        return self._numbers[name]

    def levels(self, name: str, part: str | None = None) -> tuple[NDArray[Any], dict[str, int]]:
        """Give each row's code, and each label's code in order, for a column or a calendar part of one."""
        if (name, part) not in self._levels:
            codes, labels = _calendar_codes(self.frame[name], part) if part else _label_codes(self.frame[name])
            self._levels[name, part] = codes.to_numpy(), {label: code for code, label in enumerate(labels)}
        return self._levels[name, part]

    @cached_property
    def periods(self) -> Index:
        """Each row's place in time, from 0, or -1 where it has none."""
        columns = self.frame.select(self.roles.time).fill_nan(None)
        undated = columns.select(pl.any_horizontal(pl.all().is_null())).to_series().to_numpy()
        return np.where(undated, -1, _ranks(columns))

    @cached_property
    def groups(self) -> Index:
        return _ranks(self.frame.select(self.roles.group))


@dataclass(frozen=True, eq=False)
class Cases:
    """Some rows of a source."""

    source: ColumnCache
    rows: Index
    # Whether the target is taken as its logarithm.
    logged: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Index | Mask | slice) -> "Cases":
        return replace(self, rows=self.rows[which])

    def numbers(self, name: str) -> Floats:
        return self.source.numbers(name)[self.rows]

    def given(self, names: Sequence[str]) -> GivenRows:
        return self.source.given.part(self.rows, names)

    @cached_property
    def actual(self) -> Floats:
        actual = self.numbers(self.source.roles.actual)
        return np.log(actual) if self.logged else actual

    @cached_property
    def weight(self) -> Floats:
        """The weights, scaled to average 1 so that their unit changes no penalty."""
        if self.source.roles.weight is None:
            return np.ones(len(self))
        weight = self.numbers(self.source.roles.weight)
        return weight / float(weight.mean())

    def mean(self, values: Floats) -> float:
        return float((self.weight * values).sum()) / len(self)

    def rmse(self, predicted: Floats | float) -> float:
        return float(np.sqrt(self.mean((self.actual - predicted) ** 2)))

    @cached_property
    def deviation(self) -> float:
        # Rounding leaves a constant column with a tiny variance, so compare its ends.
        return 0.0 if np.ptp(self.actual) == 0 else self.rmse(self.mean(self.actual))


def every_row(frame: pl.DataFrame, roles: Roles, given: GivenRows | None = None) -> Cases:
    return Cases(ColumnCache(frame, roles, given or GivenRows(frame)), np.arange(frame.height))


def joined(parts: list[Cases]) -> Cases:
    return Cases(parts[0].source, np.concatenate([part.rows for part in parts]))


def _calendar_codes(column: pl.Series, part: str) -> tuple[pl.Series, list[str]]:
    labels = [*CALENDAR[part], BLANK]
    # Hours count from 0, and weekdays and months from 1.
    first = 0 if part == "hour" else 1
    return (getattr(column.dt, part)() - first).fill_null(labels.index(BLANK)), labels


def _label_codes(column: pl.Series) -> tuple[pl.Series, list[str]]:
    text = column.cast(pl.String)
    if column.dtype.is_float():
        # A label such as 7 is the same label when a blank cell has made its column decimal.
        text = text.str.strip_suffix(".0")
    text = text.fill_null(BLANK)
    labels = sorted(text.unique().to_list(), key=lambda label: (label == BLANK, label))
    return text.cast(pl.Enum(labels)).to_physical(), labels


def _ranks(columns: pl.DataFrame) -> Index:
    key = pl.struct(pl.all()) if columns.width > 1 else pl.first()
    return columns.select(key.rank("dense").fill_null(0)).to_series().to_numpy().astype(np.intp)
