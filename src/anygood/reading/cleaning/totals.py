"""Rows of a sheet that add up the rows above them.

A label such as Total only nominates a row. It is left out if its numbers match a sum or a mean more closely than
chance allows, and so do most rows with that label. Otherwise the label is a category, as Average is beside Good.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.reading.cleaning.filler import TAIL_ROWS
from anygood.reading.cleaning.matching import CONVINCING_COLUMNS, FLOAT_ROUNDING, Match, OrdinaryRows

_TOTAL = (
    r"(?i)\b((sub|grand ?)?-?total[es]?|totaal|totalt|sum|summe|somme|suma|gesamt\w*|ergebnis|razem|итого|всего)\b"
    r"|^(all|overall|average|avg|mean|mittelwert|moyenne)\W*$|合計|合计|总计|総計|합계"
)
# A label that has failed so many times, and never convinced, need not be tried further.
_MOST_TRIES = 20
# Below fewer rows, a row that dwarfs the others may just be a large case.
_FEWEST_DWARFED_ROWS = 5
# A blank is a missing label only if the rows just above it have one.
_LABEL_ROWS = 3


def says_total(label: str) -> bool:
    return re.search(_TOTAL, label) is not None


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
class _TotalsWalk:
    """One way down a block, on which every named row that matches is taken for a total."""

    totals: list[int]
    # For each label, its convincing rows less its others.
    lead: Counter[str]
    since_start: ColumnSums
    since_total: ColumnSums


@dataclass(frozen=True)
class TotalsSearch:
    """How far a pass has come in its search for totals."""

    since_start: ColumnSums | None = None
    since_total: ColumnSums | None = None
    # For each label, its convincing rows less its others, in the blocks so far.
    lead: Mapping[str, int] | None = None
    found_any: bool = False

    def named(self, raw: pl.DataFrame, scored: Sequence[str]) -> list[int]:
        """Find rows with a label such as Total.

        If the first block has no subtotal, a later one sums thousands of rows. So a block is then searched only at its
        end, unless the largest or the smallest of the `scored` numbers stands in such a row.
        """
        if pl.String not in raw.dtypes:
            return []
        labelled = pl.any_horizontal(pl.col(pl.String).str.contains(_TOTAL))
        everywhere = self.found_any or self.since_start is None or _extremes(raw, scored).select(labelled.any()).item()
        start = 0 if everywhere else max(0, raw.height - TAIL_ROWS)
        rows = raw.slice(start).select(labelled.arg_true()).to_series()
        # A label on most rows is a category.
        return (rows + start).to_list() if len(rows) <= max(TAIL_ROWS, raw.height / 2) else []

    def among(self, raw: pl.DataFrame, named: Sequence[int], numbers: pl.DataFrame) -> tuple[list[int], "TotalsSearch"]:
        """Give the totals among a block's named rows and its last row, and the search as it stands after the block."""
        if not numbers.width or not numbers.height:
            return [], self
        values = numbers.to_numpy().astype(np.float64, copy=False)
        labels = _labels(raw, named)
        lead: dict[str, int] = {}
        while True:
            walk = self._walk(raw, values, labels)
            lead |= walk.lead
            mistaken = {labels[row] for row in walk.totals if row in labels and lead[labels[row]] <= 0}
            if not mistaken:
                break
            # Rows that were wrongly left out spoil the sums below them, so the other labels get a new trial.
            category = min(sorted(mistaken), key=lead.__getitem__)
            labels = {row: label for row, label in labels.items() if label != category}
        return walk.totals, replace(
            self,
            since_start=walk.since_start,
            since_total=walk.since_total,
            lead=lead,
            found_any=self.found_any or bool(walk.totals),
        )

    def _walk(self, raw: pl.DataFrame, values: Array, labels: Mapping[int, str]) -> _TotalsWalk:
        nothing = ColumnSums.of(values[:0])
        since_start, since_total = self.since_start or nothing, self.since_total or nothing
        if len(since_start.sums) != values.shape[1]:
            since_start = since_total = nothing
        lead = Counter(self.lead)
        totals, start, last = [], 0, len(values) - 1
        ordinary = OrdinaryRows(values, besides=[*labels, last])
        for row in dict.fromkeys([*labels, last]):
            if row in labels and lead[labels[row]] <= -_MOST_TRIES:
                continue
            above = ColumnSums.of(values[start:row])
            since_start, since_total, start = since_start + above, since_total + above, row
            if row in labels:
                match = ordinary.match(values[row], _expected(values, row, since_start, since_total))
                lead[labels[row]] += 1 if match is Match.CONVINCING else -1
                is_total = match is not Match.NONE
            else:
                is_total = any(_is_unlabelled_total(raw, values, each, ordinary) for each in (since_start, since_total))
            if is_total:
                totals.append(row)
                since_total, start = nothing, row + 1
        rest = ColumnSums.of(values[start:])
        return _TotalsWalk(totals=totals, lead=lead, since_start=since_start + rest, since_total=since_total + rest)


def _extremes(raw: pl.DataFrame, scored: Sequence[str]) -> pl.DataFrame:
    """Give the rows with the largest and the smallest numbers, or all rows where those are still text."""
    numbers = [raw[name] for name in scored if raw[name].dtype.is_numeric() and raw[name].count()]
    return raw[[row or 0 for each in numbers for row in (each.arg_min(), each.arg_max())]] if numbers else raw


def _labels(raw: pl.DataFrame, named: Sequence[int]) -> dict[int, str]:
    """Give each named row's label. North Total and South Total share one, which differs from a bare Total."""
    if not named:
        return {}
    cells = raw[list(named)].select(pl.col(pl.String).str.strip_chars().str.to_lowercase())
    cell = pl.coalesce(pl.when(pl.col(name).str.contains(_TOTAL)).then(pl.col(name)) for name in cells.columns)
    word = cell.str.extract(_TOTAL, 0)
    labels = cells.select(pl.when(word == cell).then(word).otherwise(word + " of a part").fill_null("")).to_series()
    return dict(zip(named, labels, strict=True))


def _expected(values: Array, row: int, since_start: ColumnSums, since_total: ColumnSums) -> list[Array]:
    """List what a total in this row could hold."""
    if row == 0 and not since_start.counts.any():
        # A table's first row may sum the rows below it.
        return [ColumnSums.of(values[1:]).sums] if len(values) > 2 else []
    return [since_start.sums, since_total.sums, since_start.means]


def _is_unlabelled_total(raw: pl.DataFrame, values: Array, above: ColumnSums, ordinary: OrdinaryRows) -> bool:
    """Judge the last row on stronger evidence than a named one: exact in two columns, and unlike any other row."""
    last = values[-1]
    exact = np.isclose(last, above.sums, rtol=FLOAT_ROUNDING, atol=0) & (above.counts > 1) & (last != 0)
    if exact.sum() < CONVINCING_COLUMNS or ordinary.match(last, [above.sums]) is not Match.CONVINCING:
        return False
    labels = raw.tail(_LABEL_ROWS).select(pl.col(pl.String).str.strip_chars().replace("", None))
    if any(letter.isalpha() for column in labels for letter in column[-1] or ""):
        return False
    if any(column.null_count() == 1 and column[-1] is None for column in labels):
        return True
    largest = np.nan_to_num(np.abs(values[:-1, exact])).max(axis=0, initial=0)
    over_twice_the_largest = (np.abs(last[exact]) / 2 > largest).all()
    return bool(over_twice_the_largest and above.counts.max() >= _FEWEST_DWARFED_ROWS)
