"""Refuses values that cannot be computed with, as scores made from them would be wrong."""

from datetime import date

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.formatting import number
from anygood.roles import ROW, Roles

# Floating point runs from about 1e-308 to 1e308, and must hold sums of squares.
LARGEST = 1e150
# A model that has diverged still gets a report, without the squared scores, as long as its weighted misses add up.
LARGEST_PREDICTION = 1e300
# This leaves room to square a miss in the 14th digit.
SMALLEST = 1e-140
# The days, counted from 1970, that Python has a date for.
FIRST_DAY = (date.min - date(1970, 1, 1)).days
LAST_DAY = (date.max - date(1970, 1, 1)).days


def all_ordinary(values: Array) -> bool:
    """Tell quickly that no value is missing, infinite or huge."""
    return bool(values.min(initial=0) >= -LARGEST and values.max(initial=0) <= LARGEST)


def refuse_huge(batch: pl.DataFrame, roles: Roles, column: str, counted: Array) -> None:
    """One huge value among the counted rows is enough to overflow a sum."""
    values = batch[column].to_numpy()
    name, limit = repr(column), np.full(len(values), LARGEST)
    if model := next((model for model, own in roles.predicted.items() if own == column), None):
        name = f"The prediction of {model!r}"
        limit[:] = LARGEST_PREDICTION / (batch[roles.weight].to_numpy().clip(1) if roles.weight else 1)
    if (huge := (np.abs(values) > limit) & counted).any():
        place = int(huge.argmax())
        raise InputError(
            f"{name} is {number(values[place])} in row {batch[ROW][place]} (counting from 0), and only sizes up to "
            f"{number(limit[place])} can be computed with. Rescale the column, or blank the cell."
        )


def refuse_impossible_times(batch: pl.DataFrame, roles: Roles) -> None:
    """Every row is checked, since one that is left out of the scores is still history."""
    for column in roles.when:
        if batch[column].dtype.is_float() and not all_ordinary(batch[column].to_numpy()):
            refuse_huge(batch, roles, column, np.ones(batch.height, bool))
    for cells in batch.iter_columns():
        if cells.name in (*roles.when, *roles.by, *roles.group, roles.id) and cells.dtype in (pl.Date, pl.Datetime):
            outside = ~cells.cast(pl.Date).to_physical().is_between(FIRST_DAY, LAST_DAY)
            if outside.any():
                raise InputError(
                    f"{cells.name!r} lies outside the years 1 to 9999 in row {batch[ROW].filter(outside)[0]} "
                    "(counting from 0). Correct the date, or blank the cell."
                )


def refuse_tiny(rows: pl.DataFrame, roles: Roles) -> None:
    """A tiny value among ordinary ones does no harm. Where all are tiny, every square rounds to zero."""
    weight = _largest(rows, roles.weight) if roles.weight else 1.0
    if weight < SMALLEST:
        raise InputError(
            f"The weights in {roles.weight!r} are at most {number(weight)}, too small to compute with. Scale them up."
        )
    size = _largest(rows, roles.actual) or max(_largest(rows, column) for column in roles.predicted.values())
    if 0 < size < SMALLEST / min(weight, 1.0) ** 0.5:
        weighted = f", with weights of at most {number(weight)}" if weight < 1 else ""
        raise InputError(
            f"The values of {roles.actual!r} are at most {number(size)} in size{weighted}, too small to square. "
            "Scale them up, and the predictions with them."
        )


def _largest(rows: pl.DataFrame, column: str) -> float:
    """Give a column's largest size, passing over missing values."""
    return float(np.fmax.reduce(np.abs(rows[column].to_numpy()), initial=0.0))
