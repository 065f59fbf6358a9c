"""The error along the columns of each term that the finding `underfit` names."""

import numpy as np

from anygood.figure_data.averages import binned_average, each_value, local_average
from anygood.figure_data.interaction import MAX_CATEGORIES, interaction
from anygood.figure_data.rows import ModelRows
from anygood.figure_data.scatter import scatter
from anygood.figure_data.variable import DrawnVariable
from anygood.formatting import cell
from anygood.result.figures import ErrorsByCategory, ErrorsByNumber, InteractionErrors

TermErrors = ErrorsByNumber | ErrorsByCategory | InteractionErrors


def terms(rows: ModelRows) -> dict[str, TermErrors]:
    named = {
        term: names for each in rows.findings_for("underfit") for term, names in each.evidence["columns_of"].items()
    }
    drawn = {term: _of_term(rows, term, columns) for term, columns in named.items()}
    return {term: errors for term, errors in drawn.items() if errors}


def _of_term(rows: ModelRows, term: str, columns: list[str]) -> TermErrors | None:
    """A mix of columns is drawn along the first."""
    if any(rows.shared.column(name).dtype.is_temporal() for name in columns):
        return None
    if len(columns) == 2 and term == " × ".join(columns):
        return interaction(rows, columns)
    values = rows.shared.column(columns[0])
    if not values.dtype.is_numeric() or values.n_unique() <= MAX_CATEGORIES:
        return _by_category(rows, values.name)
    known, x = rows.shared.numbers(values.name)
    if not known.any():
        return None
    error = rows.error.where(known)
    return ErrorsByNumber(column=values.name, rows=scatter(x, error, error), average=binned_average(x, error))


def _by_category(rows: ModelRows, column: str) -> ErrorsByCategory:
    """Of many categories, show those whose own error accounts for most."""
    categories, error = rows.shared.categories(column), rows.error
    total, weight = (np.bincount(categories.rank, each) for each in (error.weight * error.values, error.weight))
    accounts_for = weight * (total / weight - total.sum() / weight.sum()) ** 2
    leading = [categories.values[rank] for rank in np.argsort(-accounts_for, kind="stable")[:MAX_CATEGORIES]]
    shown, place = categories.pick(MAX_CATEGORIES, leading)
    inside = np.isfinite(place)
    return ErrorsByCategory(
        column=column,
        labels=[cell(value) for value in shown],
        average=local_average(each_value(DrawnVariable(place, error.weight).where(inside)), error.where(inside)),
        categories=len(categories.values),
    )
