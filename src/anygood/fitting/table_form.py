"""Which estimators need the table as it is, rather than encoded, and what that table is."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from anygood.fitting.column_types import Holds, holds
from anygood.fitting.given import GivenRows, as_table, named
from anygood.fitting.wrappers import first_steps, is_a, is_from, steps_of

# Steps that pick or encode columns themselves.
TABLE_STEPS = ("ColumnTransformer", "FunctionTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder")
# How scikit-learn, LightGBM and CatBoost are told which columns are categories.
CATEGORY_SETTINGS = ("categorical_features", "categorical_feature", "cat_features")


def needs_table(estimator: Any, rows: GivenRows, features: Sequence[str]) -> bool:
    if any(_picks_columns(step) or _names_categories(step) for step in steps_of(estimator)):
        return True
    if not all(map(_reads_categories, first_steps(estimator))):
        return False
    # Such an estimator cannot take text or dates, so a table with those is still encoded for it.
    columns = rows.columns(features)
    return {holds(columns[name]) for name in features} - {Holds.NUMBERS} == {Holds.CATEGORIES}


def _picks_columns(step: Any) -> bool:
    foreign = not type(step).__module__.startswith("sklearn.")
    return is_a(step, *TABLE_STEPS) or (foreign and hasattr(step, "transform"))


def _names_categories(step: Any) -> bool:
    settings = step.get_params(deep=False) if hasattr(step, "get_params") else {}
    values = (settings.get(name) for name in CATEGORY_SETTINGS)
    return any(value is not None and str(value) not in ("from_dtype", "auto") for value in values)


def _reads_categories(step: Any) -> bool:
    """Tell an estimator that finds the categories by the columns' types."""
    from_dtype = str(getattr(step, "categorical_features", None)) == "from_dtype"
    return from_dtype or is_from(step, "lightgbm") or bool(getattr(step, "enable_categorical", False))


def training_table(estimator: Any, rows: GivenRows, features: Sequence[str]) -> Any:
    """Give the features under the user's names and with the user's types."""
    columns = rows.columns(features)
    if isinstance(columns, pl.DataFrame) and _selects_only_categories(estimator):
        # Only pandas has the type that the selector asks for. From any other source, it would pass over the labels.
        columns = columns.cast({pl.String: pl.Categorical})
    table = named(as_table(columns), [rows.label(name) for name in features])
    return table if isinstance(table, pl.DataFrame) else table.reset_index(drop=True)


def _selects_only_categories(estimator: Any) -> bool:
    pickers = [columns for step in steps_of(estimator) for *_, columns in getattr(step, "transformers", ())]
    included = " ".join(str(getattr(picker, "dtype_include", "")) for picker in pickers).lower()
    return "categor" in included and "object" not in included and "str" not in included
