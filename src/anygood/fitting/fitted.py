"""A model that the user has already fitted. It only ever predicts."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.fitting.cases import Floats
from anygood.fitting.column_order import order_doubt
from anygood.fitting.description import with_equation
from anygood.fitting.estimators import blamed_on, is_flexible, linear_weights, predictions
from anygood.fitting.given import GivenRows, as_table, named
from anygood.fitting.learners import Model, require_columns
from anygood.fitting.regressors import check_regressor
from anygood.fitting.signatures import Signature, signature_of
from anygood.fitting.wrappers import is_from
from anygood.formatting import count, listing
from anygood.result import Fit
from anygood.roles import OWN, Roles

# No rows are at hand to tell how many digits the equation needs.
DIGITS = 6
# The note on a model without names lists this many columns, and counts the others.
MAX_NOTED_COLUMNS = 12
# So many rows show whether a model heeds the order of its columns.
PROBE_ROWS = 50


@dataclass(frozen=True, kw_only=True)
class MatchedModel:
    """A fitted model, with the columns of the table that it takes."""

    model: Any
    signature: Signature
    # In the model's order.
    features: tuple[str, ...]
    # The model has no names for its columns, so their order is the table's.
    order_assumed: bool = False
    # For a model of several targets: the place of this one, and their number.
    output: tuple[int, int] | None = None

    def predict(self, rows: GivenRows) -> Floats:
        if isinstance(self.model, Model):
            return self.model.predict_given(rows)
        columns = named(rows.columns(self.features), [rows.label(name) for name in self.features])
        if isinstance(columns, pl.DataFrame) and rows.in_python:
            # Nothing shows which kind of frame a pipeline's own functions were written for.
            with suppress(InputError):
                return self.predict_columns(columns)
        return self.predict_columns(as_table(columns))

    def predict_columns(self, columns: Any) -> Floats:
        with blamed_on(self.model, "could not take these columns"):
            inputs = self.signature.inputs(columns)
        return predictions(self.model, inputs, len(columns), self.output)

    def describe(self) -> Fit:
        if isinstance(self.model, Model):
            return self.model.fit
        description = f"{type(self.model).__name__} on {listing(self.features)}, as given"
        fit = Fit(features=list(self.features), description=description, flexible=is_flexible(self.model))
        weights = linear_weights(self.model)
        if weights is None or len(weights) != len(self.features) + 1:
            return fit
        return with_equation(fit, "predicted", ["intercept", *self.features], weights, DIGITS)

    @property
    def order_note(self) -> str:
        order = listing(self.features, MAX_NOTED_COLUMNS)
        return f"{type(self.model).__name__} has no names for its columns, and was given them in this order: {order}."


def match_columns(model: Any, rows: GivenRows, roles: Roles, output: tuple[int, int] | None = None) -> MatchedModel:
    """Find the columns that a fitted model predicts from."""
    columns = [name for name in rows.typed.columns if not name.startswith(OWN)]
    if isinstance(model, Model):
        if output:
            raise InputError("This model predicts one target. Judge the targets one at a time.")
        require_columns(model.features, columns)
        return MatchedModel(model=model, signature=Signature(), features=model.features)
    _check_fitted(model)
    with blamed_on(model, "could not name its columns"):
        signature = signature_of(model, columns)
    if rows.is_array and (features := _of_array(signature, rows)):
        return MatchedModel(model=model, signature=signature.taking(len(features)), features=features, output=output)
    if signature.names is not None:
        return MatchedModel(
            model=model, signature=signature, features=_by_name(signature, rows, columns), output=output
        )
    features = _guess_features(signature, columns, roles)
    matched = MatchedModel(model=model, signature=signature.taking(len(features)), features=features, output=output)
    return _with_order_tested(matched, rows, roles) if _heeds_order(matched, rows) else matched


def _of_array(signature: Signature, rows: GivenRows) -> tuple[str, ...]:
    """An array that is as wide as the model is in the model's order, as it would be for its own `predict`."""
    return tuple(rows.labels) if len(rows.labels) in signature.widths else ()


def _by_name(signature: Signature, rows: GivenRows, columns: list[str]) -> tuple[str, ...]:
    labels = {name: str(rows.label(name)) for name in columns}
    found = {name: signature.could_mean(name, labels) for name in signature.names or ()}
    require_columns(tuple(name for name, meant in found.items() if not meant), [])
    for name, meant in found.items():
        if len(meant) > 1:
            raise InputError(f"The model's {name!r} could be {listing(map(repr, meant), last='or')}. Leave one out.")
    return tuple(meant[0] for meant in found.values())


def _guess_features(signature: Signature, columns: list[str], roles: Roles) -> tuple[str, ...]:
    """For a model that knows no names, take the first likely set of columns that is as large as it expects."""
    answers = (roles.actual, *roles.predicted.values())
    others = tuple(name for name in columns if name not in answers)
    given = (*roles.time, *roles.group, *roles.by)
    guesses = (roles.features, others, tuple(name for name in roles.features if name not in given))
    for width in signature.widths or [None]:
        for guess in guesses:
            if guess and width in (None, len(guess)):
                return guess
    expected = count(signature.width, "unnamed column") if signature.width else "unnamed columns"
    raise InputError(
        f"The model was fitted on {expected}, and the table offers {listing(others) or 'none'}. "
        "Give just the model's columns, in its order, and the actual values."
    )


def _heeds_order(matched: MatchedModel, rows: GivenRows) -> bool:
    """An object that says nothing of its columns gets a frame, and may well pick them by name."""
    if len(matched.features) == 1:
        return False
    if matched.signature.width is not None:
        return True
    head = rows.part(np.arange(min(PROBE_ROWS, rows.typed.height)), matched.features)
    with suppress(InputError):
        forwards, backwards = matched.predict(head), replace(matched, features=matched.features[::-1]).predict(head)
        return not np.allclose(forwards, backwards, rtol=1e-9, atol=0, equal_nan=True)
    return False


def _with_order_tested(matched: MatchedModel, rows: GivenRows, roles: Roles) -> MatchedModel:
    def predict(features: pl.DataFrame) -> Floats:
        return matched.predict(replace(rows, typed=features, untouched=None))

    actual = rows.typed[roles.actual].to_numpy()
    with np.errstate(over="ignore", invalid="ignore"):
        doubt = order_doubt(predict, rows.typed[list(matched.features)], actual)
    if doubt:
        raise InputError(
            f"{type(matched.model).__name__} has no names for its columns, and {doubt}. Fit it on a frame, or give "
            "its columns as an array in its own order: check(X, actual=y, model=model)."
        )
    return replace(matched, order_assumed=True)


def _check_fitted(model: Any) -> None:
    if isinstance(model, str):
        raise InputError(f"check takes a fitted model, not the name {model!r}. To fit one, use anygood.fit.")
    check_regressor(model)
    if not _is_fitted(model):
        raise InputError(f"{type(model).__name__} is not fitted. Fit it first, or use anygood.fit.")


def _is_fitted(model: Any) -> bool:
    if is_from(model, "statsmodels"):
        return hasattr(model, "params")
    if is_from(model, "catboost"):
        return bool(model.is_fitted())
    # Other libraries, and users' own classes, need not follow scikit-learn's sign of being fitted.
    if not (type(model).__module__.startswith("sklearn.") or hasattr(model, "__sklearn_is_fitted__")):
        return True
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    with suppress(NotFittedError):
        check_is_fitted(model)
        return True
    return False
