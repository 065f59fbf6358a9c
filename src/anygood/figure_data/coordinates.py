"""Turns columns into coordinates, and coordinates into numbers that are short to store."""

import math

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.result.figures import Points

MICROSECONDS_A_DAY = 86_400 * 10**6
# Sums and differences of larger numbers overflow, so no axis can hold them.
LARGEST_DRAWN = 1e300
# Digits kept of the range of the values. A step is then under a thirtieth of a point on the page.
VISIBLE_DIGITS = 4
# A float holds about this many digits, and has no power of ten beyond the exponent below.
FLOAT_DIGITS = 14
FLOAT_EXPONENT = 308


def as_numbers(values: pl.Series) -> Array:
    """Give numbers as they are, and dates as days since 1970 by their own clock. What is missing is NaN."""
    if values.dtype == pl.Date:
        values = values.dt.epoch("d")
    elif values.dtype == pl.Datetime:
        values = values.dt.replace_time_zone(None).dt.epoch("us") / MICROSECONDS_A_DAY
    return values.cast(pl.Float64).to_numpy()


def drawable(values: Array) -> Array:
    """Mark the values that have a place on an axis."""
    mask: Array = np.abs(values) < LARGEST_DRAWN
    return mask


def rounded(values: Array) -> list[float]:
    """Round to what can be seen. The digits follow the range, so neither a large offset nor a tiny unit blurs them."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if 0 < high - low < math.inf:
        decimals = VISIBLE_DIGITS - math.floor(math.log10(high - low))
        digits = decimals + math.log10(max(-low, high))
        if digits < FLOAT_DIGITS and decimals < FLOAT_EXPONENT:
            values = values.round(decimals)
    numbers: list[float] = values.tolist()
    return numbers


def points(x: Array, y: Array) -> Points:
    return Points(rounded(x), rounded(y))
