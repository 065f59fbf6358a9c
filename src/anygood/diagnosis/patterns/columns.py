"""Columns in the form that searches need: a few bins each, and standardised values."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.formatting import cell, listing, span
from anygood.tally.magnitudes import LARGEST

# Twelve equal bins hold halves, thirds and quarters as ranges.
BINS = 12
# Up to this many distinct numbers, such as the hours of a day, get a bin each.
MAX_DISTINCT_VALUES = 24
# A bin's code must fit in one byte.
MAX_LEVELS = 250
# Rarer levels are lumped together, so that a column of names has no levels at all.
MIN_LEVEL_ROWS = 3
# Only the commonest levels are crossed with another column, since the crossings multiply.
MAX_CROSSED_LEVELS = 12
# A number column with up to this many bins has so few ranges that all are crossed.
MAX_CROSSED_BINS = 5
# Any other is crossed by its halves and thirds.
CROSSED_QUANTILES = (0, 1 / 3, 1 / 2, 2 / 3, 1)
# Bin edges and scales are taken from about this many rows, which places an edge to about a percentile.
EDGE_ROWS = 4_000
# One value in this many, at each end, is drawn in before the scale is taken, so that no wild one sets it.
WINSORISED_ONE_IN = 200
# Standardised values stop at this many deviations, so that no row decides a curve.
MAX_DEVIATIONS = 6
# Within fewer calendar years, a month cannot be told from a change over time.
MIN_YEARS_FOR_MONTHS = 3


@dataclass(eq=False, kw_only=True)
class Column:
    """`codes` gives each row's bin. The last bin holds the blanks of a number column, or a category's rare values."""

    series: pl.Series
    codes: Array
    bins: int
    # Standardised and limited to a few deviations. None for a category.
    values: Array | None = None
    levels: tuple[Any, ...] = ()

    @property
    def name(self) -> str:
        return self.series.name

    @classmethod
    def of(cls, series: pl.Series) -> "Column | None":
        """Bin a column, unless it is constant or names each row."""
        if series.dtype.is_numeric() or series.dtype.is_temporal():
            return _number_column(series)
        return _category_column(series)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=self.bins)

    @cached_property
    def slices(self) -> Array:
        """The sets of bins that make a slice worth naming, one to a line: a level, a range, or the blanks."""
        return np.eye(self.bins)[:-1] if self.values is None else _ranges_and_blanks(self.bins)

    @cached_property
    def broad_slices(self) -> Array:
        """Fewer and larger ones, to cross with another column's."""
        if self.values is None or self.bins <= MAX_CROSSED_BINS:
            return self.slices[:MAX_CROSSED_LEVELS]
        rows_below = self.counts.cumsum() - self.counts
        wanted = rows_below[-1] * np.array(CROSSED_QUANTILES)
        nearest_cuts = np.abs(rows_below - wanted[:, None]).argmin(axis=1)
        return _ranges(self.bins, tuple(sorted(set(nearest_cuts.tolist()))))

    def describe(self, chosen: Array) -> tuple[str, dict[str, Any]]:
        """Name a slice, in words and as data."""
        if self.values is None:
            return self._describe_values([self.levels[code] for code in np.flatnonzero(chosen)])
        if chosen[-1]:
            return self._describe_values([None])
        inside = self.series.filter(chosen[self.codes] > 0)
        low, high = inside.min(), inside.max()
        return f"{self.name} is {span(low, high)}", {"column": self.name, "low": low, "high": high}

    def _describe_values(self, values: list[Any]) -> tuple[str, dict[str, Any]]:
        return f"{self.name} is {listing(map(cell, values), last='or')}", {"column": self.name, "values": values}


@lru_cache
def _ranges(bins: int, cuts: tuple[int, ...]) -> Array:
    """The bins from each cut up to each later one. The range of all numbers is left empty."""
    start, end = (np.array(cuts)[side][:, None] for side in np.triu_indices(len(cuts), 1))
    places = np.arange(bins)
    return np.asarray((start <= places) & (places < end) & (end - start < bins - 1), float)


@cache
def _ranges_and_blanks(bins: int) -> Array:
    return np.vstack([_ranges(bins, tuple(range(bins))), np.eye(bins)[-1]])


def as_floats(series: pl.Series) -> Array:
    """Give numbers, or the counts that dates are stored as."""
    return (series if series.dtype.is_numeric() else series.to_physical()).cast(pl.Float64).to_numpy()


def _category_column(series: pl.Series) -> Column | None:
    """Number the levels from the commonest. A blank that is common enough comes after them."""
    counts = series.value_counts(name=series.name + " count")
    counts = counts.sort(counts.columns[::-1], descending=[True, False]).head(MAX_LEVELS)
    levels = [level for level, rows in counts.iter_rows() if rows >= MIN_LEVEL_ROWS]
    if not levels or counts.height < 2:
        return None
    levels.sort(key=lambda level: level is None)
    names = pl.Series(levels, dtype=series.dtype).cast(pl.String).drop_nulls()
    codes = series.cast(pl.String).cast(pl.Enum(names), strict=False).to_physical().cast(pl.UInt8)
    codes = codes.fill_null(len(levels))
    if None in levels:
        codes = codes.set(series.is_null(), levels.index(None))
    return Column(series=series, codes=codes.to_numpy(), bins=len(levels) + 1, levels=tuple(levels))


def _number_column(series: pl.Series) -> Column | None:
    values = as_floats(series)
    known = np.isfinite(values)
    complete = bool(known.all())
    finite = values if complete else values[known]
    if not len(finite) or (complete and finite.min() == finite.max()):
        return None
    ordered = _ordered_sample(finite)
    edges = _upper_edges(ordered)
    # For so few edges, a comparison with each is faster than a binary search.
    codes = (values > edges[:-1, None]).view(np.uint8).sum(axis=0, dtype=np.uint8)
    standardised = _standardised(values, ordered)
    if not complete:
        codes[~known] = len(edges)
        standardised[~known] = 0
    return Column(series=series, codes=codes, bins=len(edges) + 1, values=standardised)


def _ordered_sample(values: Array) -> Array:
    if len(values) > EDGE_ROWS:
        values = np.r_[values[:: len(values) // EDGE_ROWS + 1], values.min(), values.max()]
    return np.sort(values)


def _upper_edges(ordered: Array) -> Array:
    distinct = _distinct(ordered)
    if len(distinct) <= MAX_DISTINCT_VALUES:
        return distinct
    return _distinct(ordered[np.arange(1, BINS + 1) * len(ordered) // BINS - 1])


def _distinct(ordered: Array) -> Array:
    return np.append(ordered[:-1][ordered[:-1] < ordered[1:]], ordered[-1])


def _standardised(values: Array, ordered: Array) -> Array:
    ordered = ordered.clip(-LARGEST, LARGEST)
    tail = len(ordered) // WINSORISED_ONE_IN
    low, high = ordered[tail], ordered[-1 - tail]
    core = ordered.clip(low, high) if low < high else ordered
    scores: Array = (values - core.mean()) / (core.std() or 1)
    return scores.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS).astype(np.float32)


def calendar(series: pl.Series) -> list[pl.Series]:
    """Give the parts of a date that repeat, by which errors often differ."""
    parts = [series.dt.strftime("%A").alias(f"weekday of {series.name}")]
    if series.dtype == pl.Datetime:
        parts.append(series.dt.hour().alias(f"hour of {series.name}"))
    if series.dt.year().n_unique() >= MIN_YEARS_FOR_MONTHS:
        parts.append(series.dt.strftime("%B").alias(f"month of {series.name}"))
    return parts


def design(columns: list[Column], max_levels: int) -> tuple[Array, list[Column]]:
    """Stack the number columns and the indicators of common levels. Each line comes with its column."""
    lines: list[Array] = []
    owners: list[Column] = []
    for column in columns:
        own = _indicators(column, max_levels) if column.values is None else [column.values]
        lines += own
        owners += [column] * len(own)
    return np.array(lines, np.float32), owners


def _indicators(column: Column, max_levels: int) -> list[Array]:
    """Standardise an indicator of each common level. The last filled bin gets none, as the others determine it."""
    lines = []
    for code in range(min(max_levels, int(np.count_nonzero(column.counts)) - 1)):
        share = column.counts[code] / len(column.codes)
        deviation = (share * (1 - share)) ** 0.5
        lines.append(((column.codes == code) - np.float32(share)) / np.float32(deviation))
    return lines
