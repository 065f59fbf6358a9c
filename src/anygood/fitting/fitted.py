"""A model that the user has already fitted. It only ever predicts."""

from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.fitting.cases import Floats
from anygood.fitting.description import with_equation
from anygood.fitting.estimators import as_table, check_regressor, is_flexible, linear_weights, predictions
from anygood.fitting.learners import Model, require_columns
from anygood.formatting import count, listing
from anygood.result import Fit
from anygood.roles import OWN, Roles

# No rows are at hand to tell how many digits the equation needs.
DIGITS = 6


def features_of(model: Any, frame: pl.DataFrame, roles: Roles) -> tuple[str, ...]:
    """Name the columns that a fitted model predicts from."""
    if isinstance(model, Model):
        require_columns(model.features, frame.columns)
        return model.features
    _check_fitted(model)
    if (names := _names(model)) is not None:
        # Reading trims the headers.
        known = tuple(name if name in frame.columns else name.strip() for name in names)
        require_columns(known, frame.columns)
        return known
    return _guess_features(getattr(model, "n_features_in_", None), frame, roles)


def _guess_features(expected: int | None, frame: pl.DataFrame, roles: Roles) -> tuple[str, ...]:
    """For a model that knows no names, take the first likely set of columns that is as large as it expects."""
    answers = (roles.actual, *roles.predicted.values())
    others = tuple(name for name in frame.columns if name not in answers and not name.startswith(OWN))
    given = (*roles.time, *roles.group, *roles.by)
    for guess in (roles.features, others, tuple(name for name in roles.features if name not in given)):
        if guess and expected in (None, len(guess)):
            return guess
    raise InputError(
        f"The model was fitted on {count(expected, 'unnamed column') if expected else 'unnamed columns'}, and the "
        f"table offers {listing(others) or 'none'}. Give just the model's columns, in its order, and the actual values."
    )


def predict_with(model: Any, frame: pl.DataFrame, roles: Roles, original: Any = None) -> Floats:
    """Predict a typed batch. `original` is the same rows as the user gave them, which the model then sees instead."""
    features = features_of(model, frame, roles)
    if isinstance(model, Model):
        return model.predict_typed(frame)
    if not frame.height:
        return np.empty(0)
    names = _names(model)
    inputs = _own_columns(original, names or features)
    if inputs is None:
        inputs = as_table(frame.select(features).rename(dict(zip(features, names or features, strict=True))))
    if names is None and hasattr(model, "n_features_in_"):
        inputs = np.asarray(inputs)
    if isinstance(inputs, pl.DataFrame):
        # Nothing shows which kind of frame a pipeline's own functions were written for.
        with suppress(InputError):
            return predictions(model, inputs, frame.height)
        inputs = as_table(inputs)
    return predictions(model, inputs, frame.height)


def describe_fitted(model: Any, features: tuple[str, ...]) -> Fit:
    if isinstance(model, Model):
        return model.fit
    description = f"{type(model).__name__} on {listing(features)}, as given"
    fit = Fit(features=list(features), description=description, flexible=is_flexible(model))
    weights = linear_weights(model)
    if weights is None or len(weights) != len(features) + 1:
        return fit
    return with_equation(fit, "predicted", ["intercept", *features], weights, DIGITS)


def _names(model: Any) -> tuple[str, ...] | None:
    names = getattr(model, "feature_names_in_", None)
    return None if names is None else tuple(map(str, names))


def _own_columns(original: Any, names: tuple[str, ...]) -> Any:
    """Take columns from the user's frame or array, untouched by reading. Give None for any other input."""
    if isinstance(original, np.ndarray):
        return original if original.shape[1:] == (len(names),) else None
    if isinstance(original, pl.LazyFrame):
        original = original.collect()
    elif isinstance(original, dict) or hasattr(original, "column_names"):
        original = pl.DataFrame(original, strict=False)
    if not hasattr(original, "columns"):
        return None
    label_of = {str(label).strip(): label for label in original.columns} | {str(own): own for own in original.columns}
    return original[[label_of[name] for name in names]] if all(name in label_of for name in names) else None


def _check_fitted(model: Any) -> None:
    if isinstance(model, str):
        raise InputError(f"check takes a fitted model, not the name {model!r}. To fit one, use anygood.fit.")
    check_regressor(model)
    # Other libraries, and users' own classes, need not follow scikit-learn's sign of being fitted.
    if type(model).__module__.startswith("sklearn."):
        from sklearn.exceptions import NotFittedError
        from sklearn.utils.validation import check_is_fitted

        try:
            check_is_fitted(model)
        except NotFittedError as error:
            raise InputError(f"{type(model).__name__} is not fitted. Fit it first, or use anygood.fit.") from error
