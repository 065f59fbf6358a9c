"""Rows that hold no case: empty ones, repeated headers, and notes or a second table below the first."""

import re

import polars as pl

from anygood.errors import InputError
from anygood.reading.cells import is_missing, plain
from anygood.reading.raw import Place
from anygood.roles import ROW

# Totals, scores and remarks below a table take no more rows than this.
TAIL_ROWS = 8
# So many rows above a note show what a case looks like.
_ROWS_ABOVE = 1_000
_NOTE = r"^(```|[-=_*#]{3}|\x1a|\(\d+ rows?\b|\D.* \S|\d+ rows? )"
_SCORE = r"(?i)^(r?mse|mae|mad|[sw]?mape|wape|sse|bias|r ?(2|²|\^2|-?squared))\W*$"


def says_score(label: str) -> bool:
    return re.search(_SCORE, label) is not None


def without_filler(raw: pl.DataFrame, place: Place) -> pl.DataFrame:
    """Leave out empty rows, and headers repeated where files were joined."""
    names = [name for name in raw.columns if name != ROW]
    if any(raw[name].dtype != pl.String and not raw[name].has_nulls() for name in names):
        return raw
    header, last = [name.lower() for name in names], plain(raw[names[-1]])
    if not last.has_nulls() and not last.cast(pl.String).str.to_lowercase().is_in(header).any():
        return raw
    cells = pl.DataFrame([plain(raw[name]) for name in names])
    filler = cells.select(pl.all_horizontal(pl.all().is_null())).to_series()
    if all(kind == pl.String for kind in cells.dtypes):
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
    tail = raw.tail(TAIL_ROWS).drop(ROW)
    if tail.width < 2 or tail.dtypes[0] != pl.String:
        return 0
    first = plain(tail.to_series())
    remark, score = (first.str.contains(pattern).fill_null(False) for pattern in (_NOTE, _SCORE))
    if remark.any():
        for column in tail.get_columns()[1:]:
            remark &= plain(column).is_null()
    found = int((remark | score).reverse().cast(pl.Int8).cum_min().sum())
    if found == tail.height:
        return 0
    while found and not _stands_apart(raw, raw.height - found):
        found -= 1
    return found


def ends_like_score(raw: pl.DataFrame) -> bool:
    """Say whether the last row has a label such as RMSE, which no other row has."""
    labels = raw.to_series()
    if labels.dtype != pl.String or not plain(labels.tail(1)).str.contains(_SCORE).any():
        return False
    return bool((labels == labels[-1]).sum() == 1)


def _stands_apart(raw: pl.DataFrame, row: int) -> bool:
    """Say whether the table shows that a row is not one of its cases. Mae may be a name, and Bias a category."""
    cells = pl.DataFrame([plain(column) for column in raw.head(row + 1).tail(_ROWS_ABOVE)])
    above, own = cells.head(-1), cells.tail(1)
    labels = above.to_series().drop_nulls()
    if own.item(0, 0) in labels:
        return False
    steps = cells[ROW].diff().drop_nulls()
    after_a_gap = steps[-1] > 1 and (len(steps) == 1 or (steps == 1).any())
    among_figures = len(labels) > 0 and labels.str.contains(r"^\W*\d").all()
    lacks_cells = any(own[name].has_nulls() and not above[name].has_nulls() for name in cells.columns)
    return bool(after_a_gap or among_figures or lacks_cells)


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
