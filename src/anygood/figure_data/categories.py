"""A column as categories."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array


@dataclass(frozen=True)
class RankedCategories:
    # The most common first. None stands for a blank.
    values: list[object]
    # Each row's place among the values.
    rank: Array
    numeric: bool

    @classmethod
    def of(cls, column: pl.Series) -> "RankedCategories":
        labels = (column.fill_nan(None) if column.dtype.is_float() else column).rename("label")
        counts = labels.value_counts().sort("count", "label", descending=[True, False]).with_row_index("rank")
        ranked = labels.to_frame().join(counts, on="label", how="left", nulls_equal=True, maintain_order="left")
        return cls(counts["label"].to_list(), ranked["rank"].to_numpy(), column.dtype.is_numeric())

    def pick(self, most: int, wanted: Sequence[object] = ()) -> tuple[list[object], Array]:
        """Pick the wanted categories, then the most common, and give each row's place among them or NaN."""
        ranks = sorted(range(len(self.values)), key=lambda rank: self.values[rank] not in wanted)[:most]
        if self.numeric:
            ranks = [ranks[place] for place in pl.Series([self.values[r] for r in ranks]).arg_sort(nulls_last=True)]
        places = np.full(len(self.values), np.nan)
        places[ranks] = np.arange(len(ranks))
        return [self.values[rank] for rank in ranks], places[self.rank]
