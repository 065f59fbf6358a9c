"""The error by the columns that a finding's evidence names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from anygood.figure_data.averages import binned_average, each_value, local_average
from anygood.figure_data.interaction import MAX_CATEGORIES, interaction
from anygood.figure_data.rows import ModelRows
from anygood.figure_data.scatter import scatter
from anygood.figure_data.variable import DrawnVariable
from anygood.formatting import cell
from anygood.result.figures import ErrorsByCategory, ErrorsByNumber, InteractionErrors, SliceContrast


def weak_segment(rows: ModelRows) -> ErrorsByNumber | ErrorsByCategory | SliceContrast | None:
    """Show the slice `where` along its column, or else its score beside that of the other rows."""
    for finding in rows.findings_for("weak_segment"):
        evidence = finding.evidence
        where = evidence.get("where", [])
        if len(where) == 1 and (along := _along(rows, where[0]["column"], where[0])):
            return along
        if evidence.get("kind") == "bias" and {"bias", "bias_elsewhere"} <= evidence.keys():
            return SliceContrast("bias", evidence["bias"], evidence["bias_elsewhere"])
        if {"mae", "mae_elsewhere"} <= evidence.keys():
            return SliceContrast("mae", evidence["mae"], evidence["mae_elsewhere"])
    return None


def underfit(rows: ModelRows) -> ErrorsByNumber | ErrorsByCategory | InteractionErrors | None:
    """Show the error along the first of `columns`, or along the first two where their product leads `terms`."""
    for finding in rows.findings_for("underfit"):
        columns, terms = finding.evidence.get("columns", []), finding.evidence.get("terms", [])
        if len(pair := columns[:2]) == 2 and " × ".join(pair) in terms[:1]:
            return interaction(rows, pair)
        if columns:
            return _along(rows, columns[0], {})
    return None


def _along(rows: ModelRows, column: str, where: dict[str, Any]) -> ErrorsByNumber | ErrorsByCategory | None:
    table = rows.shared.test.rows
    if column not in table.columns or (values := table[column]).dtype.is_temporal():
        return None
    if not values.dtype.is_numeric() or (not where and values.n_unique() <= MAX_CATEGORIES):
        return _by_category(rows, column, where.get("values", []))
    known, x = rows.shared.numbers(column)
    # A slice of a number column that lists values is its blanks, which have no place on the axis.
    if "values" in where or not known.any():
        return None
    error = rows.error.where(known)
    low, high = _slice_ends(x, where) if where else (None, None)
    return ErrorsByNumber(
        column=column, rows=scatter(x, error, error), average=binned_average(x, error), slice_low=low, slice_high=high
    )


def _slice_ends(x: DrawnVariable, where: dict[str, Any]) -> tuple[float, float]:
    least, most = x.ordered[0], x.ordered[-1]
    low = least if where.get("low") is None else max(where["low"], least)
    high = most if where.get("high") is None else min(where["high"], most)
    # Half a step to each side, so that a slice of one value has a width.
    steps = np.diff(x.ordered)
    step = steps[steps > 0].min() if most > least else 1
    return float(low - step / 2), float(high + step / 2)


def _by_category(rows: ModelRows, column: str, wanted: Sequence[object]) -> ErrorsByCategory:
    categories = rows.shared.categories(column)
    shown, place = categories.pick(MAX_CATEGORIES, wanted)
    inside = np.isfinite(place)
    groups = each_value(DrawnVariable(place, rows.error.weight).where(inside))
    return ErrorsByCategory(
        column=column,
        labels=[cell(value) for value in shown],
        marked=[value in wanted for value in shown],
        average=local_average(groups, rows.error.where(inside)),
        categories=len(categories.values),
    )
