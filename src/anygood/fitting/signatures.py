"""What a fitted model says of the columns that it takes. Each library keeps this in its own place."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from anygood.errors import InputError
from anygood.fitting.column_types import Holds, as_categories, holds
from anygood.fitting.given import as_table, named
from anygood.fitting.wrappers import first_steps, is_a, is_from
from anygood.formatting import count
from anygood.reading.names import tidy


@dataclass(frozen=True, kw_only=True)
class Signature:
    """The columns of a model that follows scikit-learn, or says nothing of them."""

    names: tuple[str, ...] | None = None
    width: int | None = None

    @property
    def widths(self) -> tuple[int, ...]:
        """How many columns a table may give it."""
        width = len(self.names) if self.names else self.width
        return () if width is None else (width,)

    def taking(self, width: int) -> "Signature":
        return self

    def could_mean(self, name: str, labels: Mapping[str, str]) -> list[str]:
        """Find the columns that one of the model's names could stand for. `labels` has the user's name for each."""
        exact = [column for column, label in labels.items() if label == name]
        return exact or [column for column in labels if column == tidy(name)]

    def inputs(self, frame: Any) -> Any:
        """Turn the model's columns, in its order, into what its `predict` takes."""
        if self.names is not None:
            return named(frame, self.names)
        return frame if self.width is None else np.asarray(frame)


@dataclass(frozen=True, kw_only=True)
class LightGBMSignature(Signature):
    """LightGBM goes by position, and writes the spaces in a name as underscores."""

    booster: Any

    def could_mean(self, name: str, labels: Mapping[str, str]) -> list[str]:
        exact = [column for column, label in labels.items() if label.replace(" ", "_") == name]
        # A file's header has lost its outer and doubled spaces.
        return exact or [column for column in labels if tidy(column.replace("_", " ")) == tidy(name.replace("_", " "))]

    def inputs(self, frame: Any) -> Any:
        table, categories = as_table(frame), self.booster.pandas_categorical
        if not categories:
            return table if self.names else np.asarray(table)
        table = table.copy()
        for name, known in zip(self._categorical(table, len(categories)), categories, strict=True):
            table[name] = as_categories(table[name], known)
        return table

    def _categorical(self, table: Any, expected: int) -> list[Any]:
        """LightGBM keeps the labels of its pandas categories, but not which columns had them."""
        labelled = [place for place, name in enumerate(table) if holds(table[name]) is not Holds.NUMBERS]
        settings = self.booster.params
        declared = settings.get("categorical_column") or settings.get("categorical_feature") or ()
        # A booster that version 4.6 loaded has no settings, but lists the codes of each category that it could use.
        infos = self.booster.dump_model(num_iteration=1)["feature_infos"]
        coded = (place for place, name in enumerate(self.booster.feature_name()) if infos.get(name, {}).get("values"))
        for places in (labelled, sorted({*labelled, *coded, *(place for place in declared if isinstance(place, int))})):
            if len(places) == expected:
                return list(table.columns[places])
        raise InputError(
            f"The model was fitted on {count(expected, 'column')} of categories, and these rows do not show which. "
            "Give a pandas frame with the types that it was fitted on."
        )


@dataclass(frozen=True, kw_only=True)
class XGBoostSignature(Signature):
    booster: Any
    # A bare booster takes only its library's own matrix.
    bare: bool

    def inputs(self, frame: Any) -> Any:
        table = as_table(frame)
        if "c" in (self.booster.feature_types or ()) and hasattr(self.booster, "get_categories"):
            table = table.copy()
            stored = self.booster.get_categories(export_to_arrow=True).to_arrow() or ()
            for name, (_, known) in zip(table.columns, stored, strict=False):
                if known is not None:
                    table[name] = as_categories(table[name], known.to_pylist())
        inputs = super().inputs(table)
        return import_module("xgboost").DMatrix(inputs, enable_categorical=True) if self.bare else inputs


@dataclass(frozen=True, kw_only=True)
class CatBoostSignature(Signature):
    def inputs(self, frame: Any) -> Any:
        # An array of floats could not hold its categories.
        table = as_table(frame)
        return named(table, self.names or range(table.shape[1]))


@dataclass(frozen=True, kw_only=True)
class FormulaSignature(Signature):
    def inputs(self, frame: Any) -> Any:
        # statsmodels puts back the rows with a blank by their index, which must not repeat.
        return super().inputs(as_table(frame)).reset_index(drop=True)


@dataclass(frozen=True, kw_only=True)
class DesignSignature(Signature):
    """statsmodels without a formula goes by position, and takes its constant as a column."""

    # Where a column of ones is to be put. `names` and `width` leave it out.
    constant: int | None

    @property
    def widths(self) -> tuple[int, ...]:
        without = self.width or 0
        return (without,) if self.constant is None else (without, without + 1)

    def taking(self, width: int) -> Signature:
        """With one column more, the table brings its own constant."""
        return self if width == self.width else replace(self, constant=None)

    def inputs(self, frame: Any) -> Any:
        design = as_table(frame).to_numpy(dtype=np.float64, na_value=np.nan)
        return design if self.constant is None else np.insert(design, self.constant, 1.0, axis=1)


def signature_of(model: Any, columns: Sequence[str]) -> Signature:
    """`columns` are those on offer."""
    if is_from(model, "statsmodels"):
        return _of_statsmodels(model.model, columns)
    first = first_steps(model)[0]
    if is_from(first, "lightgbm"):
        booster = getattr(first, "booster_", first)
        names = _unless_numbered(booster.feature_name(), "Column_", columns)
        return LightGBMSignature(names=names, width=booster.num_feature(), booster=booster)
    if is_from(first, "xgboost"):
        bare = is_a(first, "Booster")
        booster = first if bare else first.get_booster()
        names = tuple(booster.feature_names) if booster.feature_names else None
        return XGBoostSignature(names=names, width=booster.num_features(), booster=booster, bare=bare)
    if is_from(first, "catboost"):
        names = _unless_numbered(first.feature_names_, "", columns)
        return CatBoostSignature(names=names, width=len(first.feature_names_))
    known, width = (_stated(name, model, first) for name in ("feature_names_in_", "n_features_in_"))
    return Signature(names=None if known is None else tuple(map(str, known)), width=width)


def _stated(attribute: str, *models: Any) -> Any:
    return next((value for model in models if (value := getattr(model, attribute, None)) is not None), None)


def _unless_numbered(names: Sequence[str], prefix: str, columns: Sequence[str]) -> tuple[str, ...] | None:
    """Give None for the names that a library makes up for the columns of an array."""
    made_up = list(names) == [f"{prefix}{place}" for place in range(len(names))]
    return None if made_up and not set(names) <= set(columns) else tuple(names)


def _of_statsmodels(model: Any, columns: Sequence[str]) -> Signature:
    if is_a(model, "TimeSeriesModel") or _stated("offset", model) is not None or _stated("exposure", model) is not None:
        raise InputError(
            f"This {type(model).__name__} needs more than a row's columns to predict: dates, an offset or an exposure. "
            "Call its predict yourself, and give the result as predicted=."
        )
    if getattr(model, "formula", None) is not None:
        return FormulaSignature(names=_formula_columns(model.data, columns))
    if model.exog_names is None:
        raise InputError("remove_data took the columns' names from this fit. Call its predict, and give predicted=.")
    design = model.data.orig_exog
    # Parameters such as a dispersion follow the columns' names.
    names = [str(name) for name in model.exog_names][: None if model.exog is None else model.exog.shape[1]]
    made_up = not hasattr(design, "iloc") and all(re.fullmatch(r"x\d+|const", name) for name in names)
    constant = _place_of_ones(model, names)
    if constant is not None:
        del names[constant]
    return DesignSignature(names=None if made_up else tuple(names), width=len(names), constant=constant)


def _place_of_ones(model: Any, names: Sequence[str]) -> int | None:
    """Find the intercept. A column that merely did not vary in training may vary in new rows."""
    for place, name in enumerate(names):
        is_ones = model.exog is None or (model.exog[:, place] == 1).all()
        if is_ones and name.lower() in ("const", "constant", "intercept"):
            return place
    return None


def _formula_columns(data: Any, columns: Sequence[str]) -> tuple[str, ...]:
    """Name the columns that a formula reads. Its other words are functions, or the user's own variables."""
    spec = _stated("model_spec", data) or data.design_info
    codes = [getattr(factor, "code", None) or factor.expr for term in spec.terms for factor in term.factors]
    trained_on = columns if data.frame is None else list(data.frame)
    words = (word for code in codes for word in ([code] if code in trained_on else _words(code)))
    return tuple(word for word in dict.fromkeys(words) if word in trained_on)


def _words(code: str) -> list[str]:
    """List the variables in a term, with the awkward names that are quoted as Q("lot area") or `lot area`."""
    words = []
    for node in ast.walk(ast.parse(re.sub("`(.*?)`", lambda quoted: f"Q({quoted[1]!r})", code))):
        match node:
            case ast.Name(id=word) | ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=str(word))]):
                words.append(word)
    return words
