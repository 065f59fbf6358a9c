"""Rows that add up the rows above them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.reading.cleaning.filler import TAIL_ROWS

_TOTAL = (
    r"(?i)\b((sub|grand)?-?total[es]?|totaal|totalt|sum|summe|somme|suma|gesamt\w*|ergebnis|razem|итого|всего)\b"
    r"|^(all|overall|average|avg|mean|mittelwert|moyenne)\W*$|合計|合计|总计|総計|합계"
)
# Shown figures are rounded, so their sum is not quite the total shown.
_SHOWN_ROUNDING = 0.002
# A total without a label must be exact, but for the rounding of floats.
_FLOAT_ROUNDING = 1e-9
# One column can equal its sum by chance.
_CONVINCING_COLUMNS = 2
# Below fewer rows, a row that dwarfs the others may just be a large case.
_FEWEST_DWARFED_ROWS = 5
# A blank is a missing label only if the rows just above it have one.
_LABEL_ROWS = 3


@dataclass(frozen=True)
class ColumnSums:
    """The sum and the count of each column's finite values."""

    sums: Array
    counts: Array

    @classmethod
    def of(cls, values: Array) -> "ColumnSums":
        finite = np.isfinite(values)
        with np.errstate(over="ignore", invalid="ignore"):
            return cls(values.sum(axis=0, where=finite), finite.sum(axis=0))

    def __add__(self, other: "ColumnSums") -> "ColumnSums":
        with np.errstate(over="ignore", invalid="ignore"):
            return ColumnSums(self.sums + other.sums, self.counts + other.counts)

    @property
    def means(self) -> Array:
        """The mean of one row is that row, and shows nothing."""
        return np.where(self.counts > 1, self.sums / np.maximum(self.counts, 1), np.nan)


@dataclass(frozen=True)
class TotalsSearch:
    """How far a pass has come in its search for totals."""

    # Without a label, only a sheet's last row can be a total.
    sheet: bool
    since_start: ColumnSums | None = None
    since_total: ColumnSums | None = None
    found_any: bool = False

    def named(self, raw: pl.DataFrame) -> list[int]:
        """Find rows with a label such as Total. After a first block without subtotals, only the ends are searched."""
        if pl.String not in raw.dtypes:
            return []
        everywhere = self.found_any or self.since_start is None
        start = 0 if everywhere else max(0, raw.height - TAIL_ROWS)
        labelled = pl.any_horizontal(pl.col(pl.String).str.contains(_TOTAL))
        rows = raw.slice(start).select(labelled.arg_true()).to_series()
        # A label on most rows is a category.
        return (rows + start).to_list() if len(rows) <= max(TAIL_ROWS, raw.height / 2) else []

    def among(self, raw: pl.DataFrame, named: Sequence[int], numbers: pl.DataFrame) -> tuple[list[int], "TotalsSearch"]:
        """Give the totals among a block's named rows and its last row, and the search as it stands after the block."""
        if not numbers.width or not numbers.height:
            return [], self
        values = numbers.to_numpy().astype(np.float64, copy=False)
        nothing = ColumnSums.of(values[:0])
        since_start, since_total = self.since_start or nothing, self.since_total or nothing
        if len(since_start.sums) != numbers.width:
            since_start = since_total = nothing
        totals, start, last = [], 0, len(values) - 1
        for row in dict.fromkeys([*named, last]):
            above = ColumnSums.of(values[start:row])
            since_start, since_total, start = since_start + above, since_total + above, row
            if row == last and row not in named[-1:]:
                is_total = self.sheet and _is_unlabelled_total(raw, values, since_start)
            elif row == 0 and not since_start.counts.any():
                # A table's first row may sum the rows below it.
                is_total = last > 1 and _matches(values[0], ColumnSums.of(values[1:]).sums)
            else:
                expected = (since_start.sums, since_total.sums, since_start.means)
                is_total = any(_matches(values[row], each) for each in expected)
            if is_total:
                totals.append(row)
                since_total, start = nothing, row + 1
        rest = ColumnSums.of(values[start:])
        found_any = self.found_any or bool(totals)
        return totals, replace(
            self, since_start=since_start + rest, since_total=since_total + rest, found_any=found_any
        )


def _is_unlabelled_total(raw: pl.DataFrame, values: Array, above: ColumnSums) -> bool:
    """Judge the last row on stronger evidence than a named one: exact in two columns, and unlike any other row."""
    last = values[-1]
    exact = np.isclose(last, above.sums, rtol=_FLOAT_ROUNDING, atol=0) & (above.counts > 1) & (last != 0)
    if exact.sum() < _CONVINCING_COLUMNS:
        return False
    labels = raw.tail(_LABEL_ROWS).select(pl.col(pl.String).str.strip_chars().replace("", None))
    if any(letter.isalpha() for column in labels for letter in column[-1] or ""):
        return False
    if any(column.null_count() == 1 and column[-1] is None for column in labels):
        return True
    largest = np.nan_to_num(np.abs(values[:-1, exact])).max(axis=0, initial=0)
    over_twice_the_largest = (np.abs(last[exact]) / 2 > largest).all()
    return bool(over_twice_the_largest and above.counts.max() >= _FEWEST_DWARFED_ROWS)


def _matches(row: Array, expected: Array) -> bool:
    filled = np.isfinite(row)
    close = np.isclose(row, expected, rtol=_SHOWN_ROUNDING, atol=0) & (row != 0) & filled
    return bool(close.sum() > filled.sum() / 2 or close.sum() >= _CONVINCING_COLUMNS)
