"""Columns that name each row, and so say nothing about any other."""

import polars as pl

from anygood.reading.names import words
from anygood.reading.roles.naming import CALENDAR, is_saved_index, says_index, says_key

# A repeat among so many first rows spares counting the whole column.
_FIRST_ROWS = 1_000
# In fewer rows than these, all values may differ by chance: under a name such as id, as text, or as a bare counter.
_FEWEST_NAMED = 2
_FEWEST_TEXTS = 5
_FEWEST_COUNTED = 20
# No measurement rises by exactly one on this share of its rows.
_COUNTING_SHARE = 0.6
_COUNTER_NAMES = {"no", "nr", "n", "obs", "number", "case", "record", "s no", "order", "seq", "serial", "observation"}
# No measurement runs 1, 2, 3 for this long, unless it is the time or the one input of an example.
_FEWEST_UNNAMED = 100
_TIME_WORDS = CALENDAR | {f"{word}s" for word in CALENDAR} | {"t", "period", "step", "trend", "minute", "second"}
# What R, Spark and anygood call a first column that has no name.
_PLACEHOLDER_NAMES = {"X", "_c0", "V1", "column_1"}


def is_identifier(column: pl.Series) -> bool:
    if is_saved_index(column.name):
        return True
    if says_index(column.name):
        return _labels_rows(column.drop_nulls())
    named = says_key(column.name) and "index" not in words(column.name)
    if not named and column.dtype not in (pl.String, pl.Int64):
        return False
    if column.head(_FIRST_ROWS).drop_nulls().is_duplicated().any():
        return False
    values = column.drop_nulls()
    if len(values) < _FEWEST_NAMED or values.n_unique() < len(values):
        return False
    if named:
        return values.dtype != pl.Float64 or bool((values == values.round()).all())
    if values.dtype == pl.String:
        return len(values) >= _FEWEST_TEXTS
    return _is_counter(values)


def counts_rows(column: pl.Series) -> bool:
    """Whether a column runs 1, 2, 3 down a long table, under a name that does not say that it counts time."""
    if column.dtype != pl.Int64 or len(column) < _FEWEST_UNNAMED or _TIME_WORDS.intersection(words(column.name)):
        return False
    return column[0] in (0, 1) and not column.has_nulls() and bool((column.diff().drop_nulls() == 1).all())


def _labels_rows(values: pl.Series) -> bool:
    """Tell a frame's index from a measurement of that name, such as a price index, which has decimals or repeats."""
    if values.dtype.is_float() and not (values == values.round()).all():
        return False
    if values.dtype.is_temporal() or values.n_unique() == len(values):
        return True
    # The index of frames that were joined counts up, and starts again.
    return values.dtype.is_numeric() and (values.diff() == 1).sum() >= _COUNTING_SHARE * len(values)


def _is_counter(values: pl.Series) -> bool:
    """A count of years or days is a feature, so a counter must also go without a telling name."""
    placeholder = values.name in _PLACEHOLDER_NAMES and len(values) >= _FEWEST_COUNTED
    if not placeholder and " ".join(words(values.name)) not in _COUNTER_NAMES:
        return False
    return values[0] in (0, 1) and bool((values.diff().drop_nulls() == 1).all())
