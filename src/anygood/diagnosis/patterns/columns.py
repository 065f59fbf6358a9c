"""Columns in the form that searches need: a few bins each, and standardised values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.formatting import cell, listing
from anygood.measures.scores import span

BINS, FEW_VALUES, MOST_LEVELS, PAIR_LEVELS = 12, 24, 250, 12
# Bin edges and scales are taken from about this many rows.
GLANCE = 4_000


@dataclass(eq=False)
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
            return cls._of_numbers(series)
        counts = series.value_counts(name=series.name + " count")
        counts = counts.sort(counts.columns[::-1], descending=[True, False]).head(MOST_LEVELS)
        levels = [level for level, n in counts.iter_rows() if n >= 3]
        if not levels or counts.height < 2:
            return None
        text, names = series.cast(pl.String), pl.Series(levels, dtype=series.dtype).cast(pl.String)
        codes = text.cast(pl.Enum(names.drop_nulls()), strict=False).to_physical().cast(pl.Int64)
        levels.sort(key=lambda level: level is None)
        codes = codes.fill_null(len(levels)) - (series.is_null() & (None in levels)).cast(pl.Int64)
        return cls(series, codes.cast(pl.UInt8).to_numpy(), len(levels) + 1, levels=tuple(levels))

    @classmethod
    def _of_numbers(cls, series: pl.Series) -> "Column | None":
        values = series.to_physical().cast(pl.Float64).to_numpy()
        known = np.isfinite(values)
        whole = bool(known.all())
        some = values if whole else values[known]
        if not len(some) or (some.min() == some.max() and whole):
            return None
        some = np.sort(np.r_[some[:: len(some) // GLANCE + 1], some.min(), some.max()] if len(some) > GLANCE else some)
        edges = np.unique(some)
        if len(edges) > FEW_VALUES:
            edges = np.unique(some[np.arange(1, BINS + 1) * len(some) // BINS - 1])
        small = np.zeros(len(values), np.uint8)
        for edge in edges[:-1]:
            small += values > edge
        low, high = some[len(some) // 200], some[-1 - len(some) // 200]
        core = some.clip(low, high) if low < high else some
        standard = ((values - core.mean()) / (core.std() or 1)).clip(-6, 6).astype(np.float32)
        if not whole:
            small[~known], standard[~known] = len(edges), 0
        return cls(series, small, len(edges) + 1, standard)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=self.bins)

    @cached_property
    def slices(self) -> Array:
        """The sets of bins that make a slice worth naming: one level, a range, or the blanks."""
        if self.values is None:
            return np.eye(self.bins)[:-1]
        return np.vstack([self._ranges(np.arange(self.bins)), np.eye(self.bins)[-1]])

    @cached_property
    def broad_slices(self) -> Array:
        """Fewer and larger ones, to cross with another column's."""
        if self.values is None or self.bins <= 5:
            return self.slices[:PAIR_LEVELS]
        below = np.r_[0, np.cumsum(self.counts[:-1])]
        cuts = np.abs(below - below[-1] * np.array([0, 1 / 3, 1 / 2, 2 / 3, 1])[:, None]).argmin(axis=1)
        return self._ranges(np.unique(cuts))

    def _ranges(self, cuts: Array) -> Array:
        start, end = (cuts[side][:, None] for side in np.triu_indices(len(cuts), 1))
        bins = np.arange(self.bins)
        return ((start <= bins) & (bins < end) & (end - start < self.bins - 1)).astype(float)

    def describe(self, chosen: Array) -> tuple[str, dict[str, Any]]:
        """Name a slice, in words and as data."""
        if self.values is None or chosen[-1]:
            values = [self.levels[code] for code in np.flatnonzero(chosen)] if self.values is None else [None]
            return f"{self.name} is {listing(map(cell, values), last='or')}", {"column": self.name, "values": values}
        inside = self.series.filter(chosen[self.codes] > 0)
        low, high = inside.min(), inside.max()
        return f"{self.name} is {span(low, high)}", {"column": self.name, "low": low, "high": high}


def calendar(series: pl.Series) -> list[pl.Series]:
    """Give the parts of a date that repeat, by which errors often differ."""
    parts = [series.dt.strftime("%A").alias(f"weekday of {series.name}")]
    if series.dtype == pl.Datetime:
        parts.append(series.dt.hour().alias(f"hour of {series.name}"))
    if series.dt.year().n_unique() > 2:
        parts.append(series.dt.strftime("%B").alias(f"month of {series.name}"))
    return parts


def design(columns: list[Column], most_levels: int) -> tuple[Array, list[Column]]:
    """Stack the number columns and the indicators of common levels. Each row comes with its column."""
    rows: list[tuple[Array, Column]] = []
    for column in columns:
        if column.values is not None:
            rows.append((column.values, column))
            continue
        for code in range(min(most_levels, int(np.count_nonzero(column.counts)) - 1)):
            share = column.counts[code] / len(column.codes)
            rows.append(
                (((column.codes == code) - np.float32(share)) / np.float32((share * (1 - share)) ** 0.5), column)
            )
    return np.array([values for values, _ in rows], np.float32), [column for _, column in rows]
