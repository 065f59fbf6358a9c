"""A merged cell is saved as a value and blanks, though it stands for the value in each row that it covers."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from anygood.reading.formats.sheets.outline import MergedCell


def source_rows(cells: pl.DataFrame, merged: Iterable[MergedCell]) -> dict[str, pl.Series]:
    """For each column with a merged cell, give the row from which each row takes its value.

    The columns of `cells` are named by their numbers. A row with nothing of its own stays empty: it only makes the row
    above it taller, and is no second case.
    """
    tall = [cell for cell in merged if cell.last_row > cell.first_row and str(cell.column) in cells]
    if not tall:
        return {}
    rows = np.arange(cells.height)
    has_own_value = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    sources = {}
    for column in {cell.column for cell in tall}:
        last_covered = np.full(cells.height, -1)
        for cell in tall:
            if cell.column == column and 0 <= cell.first_row < cells.height:
                last_covered[cell.first_row] = cell.last_row
        # Going by the nearest value above also mends the spans that pandas overstates in .ods files.
        above = np.maximum.accumulate(np.where(cells[str(column)].is_not_null().to_numpy(), rows, 0))
        sources[str(column)] = pl.Series(np.where(has_own_value & (rows <= last_covered[above]), above, rows))
    return sources
