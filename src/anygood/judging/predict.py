"""Adds predictions to an input: by training models, or with the user's fitted ones."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.fitting import describe_fitted, features_of, fit_models, predict_with
from anygood.judging.training_loss import training_loss
from anygood.options import Options
from anygood.reading import Input, MemoryTable
from anygood.roles import OWN
from anygood.training import Training


def with_trained(given: Input, options: Options, how: dict[str, Any]) -> tuple[Input, Training]:
    table = given.table.in_memory()
    made = fit_models(table.frame, given.roles, loss=training_loss(given.roles, options), **how)
    return Input(table.holding(made.frame), made.roles), made.training


def with_fitted(given: Input, model: Any, data: Any, train: Any) -> tuple[Input, Training]:
    """`data` and `train` are the user's own objects, which a pipeline may need to see untouched."""
    models = _named(model)
    if clash := models.keys() & given.roles.predicted.keys():
        raise InputError(f"{min(clash)!r} names both a model and a column of predictions. Rename one.")
    roles, columns = given.roles, {name: f"{OWN}fitted {name}" for name in models}
    table = given.table.in_memory()
    features = {name: features_of(each, table.head, roles) for name, each in models.items()}

    def with_predictions(rows: MemoryTable, original: Any, names: Iterable[str]) -> MemoryTable:
        added = [pl.Series(columns[name], predict_with(models[name], rows.frame, roles, original)) for name in names]
        return rows.holding(rows.frame.with_columns(added))

    judged, trained = with_predictions(table, data, models), None
    if given.train is not None:
        able = [name for name in models if set(features[name]) <= set(given.train.head.columns)]
        trained = with_predictions(given.train.in_memory(), train, able)
    fits = {name: describe_fitted(each, features[name]) for name, each in models.items()}
    predictions = Input(table=judged, roles=replace(roles, predicted=roles.predicted | columns), train=trained)
    return predictions, Training(fits=fits, models=models)


def _named(model: Any) -> dict[str, Any]:
    if isinstance(model, dict):
        named = {str(name): each for name, each in model.items()}
    else:
        models = list(model) if isinstance(model, list | tuple) else [model]
        kinds = [type(each).__name__ for each in models]
        named = {
            kind if kinds.count(kind) == 1 else f"{kind} {place}": each
            for place, (kind, each) in enumerate(zip(kinds, models, strict=True), 1)
        }
    if not named:
        raise InputError("model= holds no model. Give a fitted one, or leave it out.")
    return named
