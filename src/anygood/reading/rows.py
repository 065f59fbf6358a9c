"""Rows that are no cases: empty ones, repeated headers, notes below the table, and totals."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from anygood.errors import InputError
from anygood.reading.forms import plain
from anygood.reading.numbers import is_missing
from anygood.reading.source import Place
from anygood.roles import ROW

_TOTAL = (
    r"(?i)\b((sub|grand)?-?total[es]?|totaal|totalt|sum|summe|somme|suma|gesamt\w*|ergebnis|razem|итого|всего)\b"
    r"|^(all|overall|average|avg|mean|mittelwert|moyenne)\W*$|合計|合计|总计|総計|합계"
)
_NOTE = r"^(```|[-=_*#]{3}|\x1a|\(\d+ rows?\b|\D.* \S|\d+ rows? )"
_SCORE = r"(?i)^(r?mse|mae|mad|[sw]?mape|wape|sse|bias|r ?(2|²|\^2|-?squared))\W*$"
_TAIL = 8
# Shown figures are rounded, so their sum is not quite the total shown.
_ROUNDING = 0.002


def without_filler(raw: pl.DataFrame, place: Place) -> pl.DataFrame:
    """Leave out empty rows, and headers repeated where files were joined."""
    names = [name for name in raw.columns if name != ROW]
    if any(raw[name].dtype != pl.String and not raw[name].has_nulls() for name in names):
        return raw
    cells = pl.DataFrame([plain(raw[name]) for name in names])
    filler = cells.select(pl.all_horizontal(pl.all().is_null())).to_series()
    if all(kind == pl.String for kind in cells.dtypes):
        header = [name.lower() for name in names]
        for row in cells[names[-1]].str.to_lowercase().is_in(header).arg_true():
            found = [(cell or name).lower() for cell, name in zip(cells.row(row), header, strict=True)]
            if found == header:
                filler[row] = True
            elif sorted(found) == sorted(header):
                raise InputError(
                    f"The header comes again at {place(raw[ROW][row], names[0])} with its columns in another order. "
                    "Give the joined files as a folder of parts instead."
                )
    return raw.filter(~filler) if filler.any() else raw


def notes_below(raw: pl.DataFrame) -> int:
    """Count the last rows that hold only a remark, such as "Source: sales ledger", or a score worked out by hand."""
    tail = raw.tail(_TAIL).drop(ROW)
    if tail.width < 2 or tail.dtypes[0] != pl.String:
        return 0
    first = plain(tail.to_series())
    remark, score = (first.str.contains(pattern).fill_null(False) for pattern in (_NOTE, _SCORE))
    if remark.any():
        for column in tail.get_columns()[1:]:
            remark &= plain(column).is_null()
    found = int((remark | score).reverse().cast(pl.Int8).cum_min().sum())
    return 0 if found == tail.height else found


def refuse_second_table(raw: pl.DataFrame, numbers: pl.DataFrame, place: Place) -> None:
    """Stop at an empty row that is followed by a row of words and then more numbers."""
    if not numbers.width or not all(column.has_nulls() and raw[column.name].dtype == pl.String for column in numbers):
        return
    heading = raw[ROW].diff() > 1
    for column in numbers:
        words = raw[column.name].str.contains(r"\p{L}") & ~is_missing(plain(raw[column.name]))
        heading &= column.is_null() & words & column.shift(-1).is_not_null()
    if heading.any():
        raise InputError(
            f"A second table starts at {place(raw[ROW].filter(heading)[0], '')}. Keep one to a file or sheet."
        )


@dataclass
class Totals:
    """Follows one pass over a table, and finds the rows that add up those above them."""

    # Without a label, only a sheet's last row can be a total.
    sheet: bool
    # Sum and count per column: since the first row, and since the last total.
    _sums: NDArray[np.float64] = field(default_factory=lambda: np.zeros((2, 2, 0)))
    _everywhere: bool = True
    _found: bool = False

    def named(self, raw: pl.DataFrame) -> list[int]:
        """Find rows with a label such as Total. After a first block without subtotals, only the ends are searched."""
        start = 0 if self._everywhere else max(0, raw.height - _TAIL)
        labels = pl.col(pl.String).str.contains(_TOTAL)
        if pl.String not in raw.dtypes:
            return []
        rows = raw.slice(start).select(pl.any_horizontal(labels).arg_true()).to_series()
        # A label on most rows is a category.
        return (rows + start).to_list() if len(rows) <= max(_TAIL, raw.height / 2) else []

    def among(self, raw: pl.DataFrame, named: Sequence[int], numbers: pl.DataFrame) -> list[int]:
        """Say which of the named rows are totals of the given number columns, and whether the last row is one."""
        if not numbers.width or not numbers.height:
            return []
        if self._sums.shape[2] != numbers.width:
            self._sums = np.zeros((2, 2, numbers.width))
        values = numbers.to_numpy().astype(np.float64, copy=False)
        totals, start, last = [], 0, len(values) - 1
        for row in dict.fromkeys([*named, last]):
            self._add(values[start:row])
            start = row
            (whole, rows), (part, _) = self._sums
            if row == last and row not in named[-1:]:
                found = self._bare(raw, values)
            elif row == 0 and not rows.any():
                found = _matches(values[0], _sum(values[1:])[0]) and last > 1
            else:
                mean = np.where(rows > 1, whole / np.maximum(rows, 1), np.nan)
                found = any(_matches(values[row], sums) for sums in (whole, part, mean))
            if found:
                totals.append(row)
                start += 1
                self._sums[1] = 0
        self._add(values[start:])
        self._found |= bool(totals)
        self._everywhere = self._found
        return totals

    def _add(self, values: NDArray[np.float64]) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            self._sums += _sum(values)

    def _bare(self, raw: pl.DataFrame, values: NDArray[np.float64]) -> bool:
        """Recognise a total with no label, on stronger evidence: exact in two columns, and unlike any other row."""
        (whole, rows), last = self._sums[0], values[-1]
        exact = np.isclose(last, whole, rtol=1e-9, atol=0) & (rows > 1) & (last != 0)
        if not self.sheet or exact.sum() < 2:
            return False
        cells = raw.tail(3).select(pl.col(pl.String).str.strip_chars().replace("", None))
        if any(map(str.isalpha, "".join(filter(None, cells.row(-1) if cells.width else ())))):
            return False
        unlabelled = any(column.null_count() == 1 and column[-1] is None for column in cells)
        largest = np.nan_to_num(np.abs(values[:-1, exact])).max(axis=0, initial=0)
        return unlabelled or bool((np.abs(last[exact]) / 2 > largest).all() and rows.max() > 4)


def _sum(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give each column's sum and count."""
    finite = np.isfinite(values)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array([values.sum(axis=0, where=finite), finite.sum(axis=0)])


def _matches(row: NDArray[np.float64], sums: NDArray[np.float64]) -> bool:
    filled = np.isfinite(row)
    close = np.isclose(row, sums, rtol=_ROUNDING, atol=0) & (row != 0) & filled
    return bool(2 * close.sum() > filled.sum() or close.sum() > 1)
