"""The error along one column, on each side of a split of another."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.figure_data.averages import RowGroups, each_value, equal_bins
from anygood.figure_data.coordinates import as_numbers, drawable, points
from anygood.figure_data.rows import ModelRows
from anygood.figure_data.variable import DrawnVariable
from anygood.formatting import cell
from anygood.result.figures import InteractionErrors, InteractionSide, Relation

# More categories than this make a figure too tall to take in.
MAX_CATEGORIES = 10
# The category to split off is sought among this many of the most common, since a rare one gives no line.
MAX_CANDIDATES = 24
# Up to this many rows show a pattern better as dots than as averages.
FEW_ROWS = 200


@dataclass(frozen=True)
class _SideRows:
    mask: Array
    relation: Relation
    value: object


def interaction(rows: ModelRows, pair: list[str]) -> InteractionErrors | None:
    along, other = map(rows.shared.column, pair)
    if along.n_unique() < other.n_unique() and (other.dtype.is_numeric() or not along.dtype.is_numeric()):
        along, other = other, along
    numeric = along.dtype.is_numeric()
    shown, x = ([], as_numbers(along)) if numeric else rows.shared.categories(along.name).pick(MAX_CATEGORIES)
    sides = _split_numbers(other) if other.dtype.is_numeric() else _split_categories(rows, other)
    masks = [side.mask & drawable(x) for side in sides]
    if not all(mask.any() for mask in masks):
        return None
    group_by = equal_bins if numeric else each_value
    groups = [group_by(DrawnVariable(x[mask], rows.error.weight[mask])) for mask in masks]
    if numeric and (len(x) <= FEW_ROWS or not all(groups)):
        groups = [None, None]
    first, second = (
        _side(side, x[mask], rows.error.values[mask], grouped)
        for side, mask, grouped in zip(sides, masks, groups, strict=True)
    )
    labels = [cell(value) for value in shown]
    return InteractionErrors(
        pair=pair, along=along.name, split_by=other.name, labels=labels, first=first, second=second
    )


def _side(side: _SideRows, x: Array, error: Array, groups: RowGroups | None) -> InteractionSide:
    every = len(x) // FEW_ROWS + 1
    drawn = points(groups.mean_x, groups.mean(error)) if groups else points(x[::every], error[::every])
    return InteractionSide(relation=side.relation, value=cell(side.value), points=drawn, averaged=groups is not None)


def _split_numbers(column: pl.Series) -> list[_SideRows]:
    """Split at the value that comes closest to halving the rows."""
    numbers = as_numbers(column)
    distinct, ties = np.unique(np.nan_to_num(numbers, nan=np.inf), return_counts=True)
    edge = float(distinct[np.argmin(np.abs(ties.cumsum() - np.isfinite(numbers).sum() / 2))])
    return [_SideRows(numbers <= edge, "≤", edge), _SideRows(numbers > edge, ">", edge)]


def _split_categories(rows: ModelRows, column: pl.Series) -> list[_SideRows]:
    """Split off the category that adds most to the squared error."""
    categories = rows.shared.categories(column.name)
    squared, weight = rows.error.values**2, rows.error.weight
    excess = np.bincount(categories.rank, weight * (squared - np.average(squared, weights=weight)))
    worst = int(np.argmax(excess[:MAX_CANDIDATES]))
    inside = _SideRows(categories.rank == worst, "is", categories.values[worst])
    if len(categories.values) == 2:
        return [inside, _SideRows(~inside.mask, "is", categories.values[1 - worst])]
    return [inside, _SideRows(~inside.mask, "not", inside.value)]
