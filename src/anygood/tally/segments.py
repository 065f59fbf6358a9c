"""Sums of the errors in each category or band of a column."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError

BANDS = 3
# Whole numbers with this few values, such as hours or shop numbers, are categories unless bands are asked for.
FEW_VALUES = 24
MOST_SEGMENTS = 1_000_000
SEGMENT_TERMS = ("n", "weight", "error", "miss", "squared_error", "size", "relative_miss", "zero_actual", "cost")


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
        few = len(distinct) <= min(FEW_VALUES, len(known) / 5) and (distinct == np.round(distinct)).all()
        if not len(known) or (few and bands is None):
            return cls(values.name, column)
        edges = np.unique(np.quantile(known, np.linspace(0, 1, (bands or BANDS) + 1)[1:-1]))
        if len(edges) and edges[-1] == distinct[-1] and len(distinct) > 1:
            edges[-1] = distinct[-2]
        return cls(values.name, column, tuple(np.unique(edges)))

    def sums(self, rows: pl.DataFrame, terms: dict[str, Array]) -> pl.DataFrame:
        value = rows.select(self.value).to_series()
        value = label = value.fill_nan(None) if value.dtype.is_float() else value
        if self.edges is not None:
            band = pl.Series(np.searchsorted(self.edges, value.to_physical().to_numpy()))
            label = pl.select(pl.when(value.is_not_null()).then(band)).to_series()
        frame = pl.DataFrame({"label": label, "low": value, "high": value, "scatter": 0.0, **terms})
        return add_up([frame])


def add_up(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Sum by label. `scatter` is the sum of squares about the label's own mean error."""
    error, weight = pl.col("error"), pl.col("weight")
    between = weight * (error / weight - error.sum().over("label") / weight.sum().over("label")) ** 2
    rows = pl.concat(parts).with_columns(pl.col("scatter") + between)
    sums = rows.group_by("label").agg(pl.col("low").min(), pl.col("high").max(), pl.exclude("low", "high").sum())
    if sums.height > MOST_SEGMENTS:
        raise InputError(f"A --by column has over {MOST_SEGMENTS:,} values. Choose one that groups the rows.")
    return sums
