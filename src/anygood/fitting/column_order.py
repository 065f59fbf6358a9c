"""Tests whether a table has its columns in the order of a model that knows no names.

Only the errors can tell. In the right order the model beats the mean, and no swap of two columns helps it.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.fitting.cases import Floats

# The pairs grow as the square of the columns: these have 780.
MAX_COLUMNS = 40
# Enough rows to show a swap that matters, and few enough to predict for every pair.
MAX_ROWS = 400
# A swap counts if it removes this share of the squared error,
MIN_GAIN = 0.05
# by so many standard errors that chance is unlikely to give it to any of the pairs.
MIN_STANDARD_ERRORS = 4
# The swapped tables are predicted together, up to this many at a time.
SWAPS_A_CALL = 100


def order_doubt(predict: Callable[[pl.DataFrame], Floats], features: pl.DataFrame, actual: Floats) -> str | None:
    """Give the reason to doubt the order of `features`, or None if the errors bear it out."""
    if features.width > MAX_COLUMNS:
        return f"the order of more than {MAX_COLUMNS} columns cannot be tested"
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(actual)))[:MAX_ROWS]
    if not len(rows):
        return None
    features, actual = features[rows], actual[rows]
    squared = (actual - predict(features)) ** 2
    known = np.isfinite(squared)
    if not known.any():
        return "in the table's order it predicts no number"
    features, actual, squared = features.filter(known), actual[known], squared[known]
    gains = _gains_of_swaps(predict, features, actual, squared)
    if gains:
        first, second = max(gains, key=lambda pair: gains[pair])
        return f"it does clearly better with {first!r} and {second!r} swapped"
    if squared.mean() > actual.var():
        return "in the table's order it does worse than the mean"
    return None


def _gains_of_swaps(
    predict: Callable[[pl.DataFrame], Floats], features: pl.DataFrame, actual: Floats, squared: Floats
) -> dict[tuple[str, str], float]:
    """Find the pairs of numeric columns whose swap clearly lowers the squared error, and by how much."""
    numeric = [column.name for column in features if column.dtype.is_numeric() or column.dtype == pl.Boolean]
    pairs, gains = list(combinations(numeric, 2)), {}
    for start in range(0, len(pairs), SWAPS_A_CALL):
        some = pairs[start : start + SWAPS_A_CALL]
        swapped = pl.concat((_swapped(features, *pair) for pair in some), how="vertical_relaxed")
        for pair, predicted in zip(some, _predicted(predict, swapped).reshape(len(some), -1), strict=True):
            saved = squared - (actual - predicted) ** 2
            by_chance = MIN_STANDARD_ERRORS * saved.std() / np.sqrt(len(saved))
            if saved.mean() > max(MIN_GAIN * squared.mean(), by_chance):
                gains[pair] = float(saved.mean())
    return gains


def _predicted(predict: Callable[[pl.DataFrame], Floats], swapped: pl.DataFrame) -> Floats:
    try:
        return predict(swapped)
    except InputError:
        # A model may refuse values in the wrong place, such as an unknown code, which is no sign against the order.
        return np.full(swapped.height, np.nan)


def _swapped(features: pl.DataFrame, first: str, second: str) -> pl.DataFrame:
    return features.with_columns(features[first].alias(second), features[second].alias(first))
