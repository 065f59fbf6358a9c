"""Numbers that stand for dates: a spreadsheet's days, 20240131, or a count from 1970."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from anygood.reading.types.evidence import DateCount


@dataclass(frozen=True)
class _Epoch:
    microseconds_per_unit: float
    # The count on 1 January 1970.
    zero: float = 0
    rounded_to_microseconds: float = 1


# The values that each count takes from the twentieth century to the twenty-second. No two ranges overlap.
_RANGES = {
    DateCount.SHEET_DAYS: (20_000, 80_000),
    DateCount.YEAR_MONTH: (1900_01, 2199_12),
    DateCount.YEAR_MONTH_DAY: (1900_01_01, 2199_12_31),
    DateCount.SECONDS: (1e8, 5e9),
    DateCount.MILLISECONDS: (1e11, 5e12),
    DateCount.MICROSECONDS: (1e14, 5e15),
    DateCount.NANOSECONDS: (1e17, 5e18),
}
_EPOCHS = {
    # A fraction of a day is rarely an exact second.
    DateCount.SHEET_DAYS: _Epoch(microseconds_per_unit=86_400e6, zero=25_569, rounded_to_microseconds=1e6),
    DateCount.SECONDS: _Epoch(microseconds_per_unit=1e6),
    DateCount.MILLISECONDS: _Epoch(microseconds_per_unit=1e3),
    DateCount.MICROSECONDS: _Epoch(microseconds_per_unit=1),
    DateCount.NANOSECONDS: _Epoch(microseconds_per_unit=1e-3),
}
# Once a column is known to count time, values so many times below its range are early dates too.
_EARLY_FACTOR = 10


def count_of(values: pl.Series, among: Sequence[DateCount]) -> DateCount | None:
    """Say how numbers stand for dates, if they all do."""
    values = values.cast(pl.Float64).fill_nan(None).drop_nulls()
    for count in among:
        if len(values) and values.is_between(*_RANGES[count]).all() and not read_counts(values, count).has_nulls():
            return count
    return None


def read_counts(values: pl.Series, count: DateCount) -> pl.Series:
    if count not in _EPOCHS:
        day = "01" if count is DateCount.YEAR_MONTH else ""
        digits = values.cast(pl.Int64, strict=False).cast(pl.String) + day
        return digits.str.to_datetime("%Y%m%d", time_unit="us", strict=False)
    least, most = _RANGES[count]
    epoch, value = _EPOCHS[count], pl.first().cast(pl.Float64)
    step = epoch.rounded_to_microseconds
    microseconds = ((value - epoch.zero) * epoch.microseconds_per_unit / step).round() * step
    moment = pl.when(value.is_between(least / _EARLY_FACTOR, most)).then(microseconds)
    return values.to_frame().select(moment.cast(pl.Int64).cast(pl.Datetime("us"))).to_series()
