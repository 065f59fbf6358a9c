"""Columns that came out of a model, and so are no features: other predictions, and errors."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from anygood.reading.names import words
from anygood.reading.roles import naming
from anygood.reading.roles.evidence import RoleEvidence
from anygood.roles import Roles


def without_by_products(roles: Roles, head: pl.DataFrame, numeric: Sequence[str], kept: Collection[str]) -> Roles:
    """Leave out the features whose names and numbers both say so. A `loss` or a `delta` may well be a measurement."""
    numbers, actual, names = RoleEvidence(head), roles.actual, head.columns
    if roles.predicted and naming.is_nixtla(names):
        others = [name for name in numeric if name != actual]
    else:
        others = [name for name in numeric if _says_prediction(name, roles) and numbers.is_sized_like(name, actual)]
    predictions = list(dict.fromkeys([*roles.predicted.values(), *others]))

    def is_by_product(name: str) -> bool:
        if name in others or naming.is_part_of_fit(name, names):
            return True
        says_error = naming.says_error(name, [actual, *roles.predicted.values()])
        return says_error and any(numbers.follows_error(name, actual, column) for column in predictions)

    return replace(roles, features=tuple(name for name in roles.features if name in kept or not is_by_product(name)))


def _says_prediction(name: str, roles: Roles) -> bool:
    """Beside `actual_load` and `forecast_load`, `forecast_wind` is an input."""
    if not naming.says_prediction(name):
        return False
    parts = set(words(name))
    target = set.intersection(*(set(naming.stem(column)) for column in (roles.actual, *roles.predicted.values())))
    return not (roles.predicted and target and not target & parts and parts & {"forecast", "forecasted"})
