"""Sums of the errors in each category or band of a column."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.metrics.sums import WEIGHT, Sums
from anygood.metrics.terms import error

BANDS = 3
# Whole numbers with this few values, such as hours or shop numbers, are categories unless bands are asked for.
FEW_VALUES = 24
# Fewer rows than this for each value are a small table of measurements, not categories.
ROWS_A_VALUE = 5
MOST_SEGMENTS = 1_000_000


@dataclass(frozen=True)
class SegmentSums:
    """A row for each segment: its `label`, its `low` and `high` values, its `scatter`, and a column for each term.

    `scatter` is the sum of squares about the segment's own mean error.
    """

    frame: pl.DataFrame
    column_of: dict[Hashable, str]

    def __add__(self, other: "SegmentSums") -> "SegmentSums":
        return _by_label(pl.concat([self.frame, other.frame]), self.column_of)

    def in_order(self) -> tuple[pl.DataFrame, Sums]:
        frame = self.frame.sort("label", nulls_last=True)
        return frame, Sums({term: frame[name].to_numpy() for term, name in self.column_of.items()})


@dataclass(frozen=True)
class Segmenter:
    """Splits rows by the value of an expression, or into bands that each end at an edge."""

    name: str
    value: pl.Expr
    edges: tuple[float, ...] | None = None

    @classmethod
    def of(cls, values: pl.Series, bands: int | None) -> "Segmenter":
        column = pl.col(values.name)
        known = values.to_physical().drop_nulls().to_numpy()
        known = known[np.isfinite(known)]
        distinct = np.unique(known)
        few = len(distinct) <= min(FEW_VALUES, len(known) / ROWS_A_VALUE) and (distinct == np.round(distinct)).all()
        if not len(known) or (few and bands is None):
            return cls(values.name, column)
        edges = np.unique(np.quantile(known, np.linspace(0, 1, (bands or BANDS) + 1)[1:-1]))
        if len(edges) and edges[-1] == distinct[-1] and len(distinct) > 1:
            # A pile of ties at the top would leave the last band empty.
            edges[-1] = distinct[-2]
        return cls(values.name, column, tuple(np.unique(edges)))

    def sums(self, rows: pl.DataFrame, by_row: dict[Hashable, Array]) -> SegmentSums:
        value = rows.select(self.value).to_series()
        value = label = value.fill_nan(None) if value.dtype.is_float() else value
        if self.edges is not None:
            band = pl.Series(np.searchsorted(self.edges, value.to_physical().to_numpy()))
            label = pl.select(pl.when(value.is_not_null()).then(band)).to_series()
        column_of = {term: f"term {place}" for place, term in enumerate(by_row)}
        columns = {column_of[term]: values for term, values in by_row.items()}
        frame = pl.DataFrame({"label": label, "low": value, "high": value, "scatter": 0.0, **columns})
        return _by_label(frame, column_of)


def _by_label(parts: pl.DataFrame, column_of: dict[Hashable, str]) -> SegmentSums:
    """Add up the parts of each segment. Scatter is that within the parts, plus that between their means."""
    errors, weight = pl.col(column_of[error]), pl.col(column_of[WEIGHT])
    between = weight * (errors / weight - errors.sum().over("label") / weight.sum().over("label")) ** 2
    parts = parts.with_columns(pl.col("scatter") + between)
    sums = parts.group_by("label").agg(pl.col("low").min(), pl.col("high").max(), pl.exclude("low", "high").sum())
    if sums.height > MOST_SEGMENTS:
        raise InputError(f"A --by column has over {MOST_SEGMENTS:,} values. Choose one that groups the rows.")
    return SegmentSums(sums, column_of)
