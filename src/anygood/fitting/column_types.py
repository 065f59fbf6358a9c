"""Gives the columns of new rows the pandas types that a model was fitted on."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.fitting.given import GivenRows, as_table, named


class Holds(Enum):
    NUMBERS = auto()
    TIMES = auto()
    CATEGORIES = auto()
    TEXT = auto()


def holds(column: Any) -> Holds:
    """Say what a pandas or Polars column holds."""
    kind = column.dtype
    if isinstance(column, pl.Series):
        categorical, dated = kind in (pl.Categorical, pl.Enum), kind.is_temporal()
        numeric = kind.is_numeric() or kind == pl.Boolean
    else:
        categorical, dated, numeric = kind.name == "category", kind.kind in "Mm", kind.kind in "biuf"
    if categorical:
        return Holds.CATEGORIES
    if dated:
        return Holds.TIMES
    return Holds.NUMBERS if numeric else Holds.TEXT


def as_categories(column: Any, known: Sequence[Any], ordered: bool = False) -> Any:
    """Give a column the categories of training, with their codes. Labels that training never saw follow them."""
    import pandas as pd

    known = list(known)
    found = column.astype("category")
    # A file has lost the spaces around a label, and whether it was a number.
    by_spelling, exact = {_spelling(label): label for label in known}, {label: label for label in known}
    labels = [exact.get(label, by_spelling.get(_spelling(label), label)) for label in found.cat.categories]
    code_of = {label: code for code, label in enumerate(dict.fromkeys([*known, *labels]))}
    # A blank has the code -1, which picks the last entry.
    codes = pd.Index([*(code_of[label] for label in labels), -1]).take(found.cat.codes)
    return pd.Series(pd.Categorical.from_codes(codes, list(code_of), ordered=ordered), index=column.index)


def _spelling(label: Any) -> str:
    text = str(label).strip().removesuffix(".0")
    return text.lower() if text in ("True", "False") else text


def table_like(template: Any, rows: GivenRows, features: Sequence[str]) -> Any:
    """Give the features the names and types of `template`, which is the training table without its rows."""
    given = as_table(rows.columns(features))
    if isinstance(given, pl.DataFrame):
        return named(given, template.columns)
    given, read = given.reset_index(drop=True), as_table(rows.typed[list(features)])
    for name, label in zip(features, template.columns, strict=True):
        given[name] = _column_like(template[label], given[name], read[name])
    return named(given, template.columns)


def _column_like(trained: Any, given: Any, read: Any) -> Any:
    wanted = holds(trained)
    if wanted is Holds.CATEGORIES:
        return as_categories(given, trained.dtype.categories, trained.dtype.ordered)
    if wanted is Holds.TEXT:
        return given if holds(given) is Holds.TEXT else read.astype(trained.dtype)
    column = given if holds(given) is wanted else read
    zone = getattr(trained.dtype, "tz", None)
    if zone is None:
        return column
    if getattr(column.dtype, "tz", None) is None:
        raise InputError(
            f"{given.name!r} held times in {zone} when the model was fitted. Give a frame with zoned times."
        )
    return column.dt.tz_convert(zone)
