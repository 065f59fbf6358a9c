"""Adds predictions to an input: by training models, or with the user's fitted ones."""

from dataclasses import replace
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.fitting import describe_fitted, features_of, fit_models, predict_with
from anygood.judging.training_loss import training_loss
from anygood.options import Options
from anygood.reading import Input, Table, table_of
from anygood.roles import OWN
from anygood.training import Training


def with_trained(given: Input, options: Options, how: dict[str, Any]) -> tuple[Input, Training]:
    made = fit_models(given.table.whole(), given.roles, loss=training_loss(given.roles, options), **how)
    return Input(table_of(made.frame, given.table.name), made.roles, None), made.training


def with_fitted(given: Input, model: Any, data: Any, train: Any) -> tuple[Input, Training]:
    """`data` and `train` are the user's own objects, which a pipeline may need to see untouched."""
    models = _named(model)
    if clash := models.keys() & given.roles.predicted.keys():
        raise InputError(f"{min(clash)!r} names both a model and a column of predictions. Rename one.")
    roles, columns = given.roles, {name: f"{OWN}fitted {name}" for name in models}
    features = {name: features_of(each, given.table.head, roles) for name, each in models.items()}

    def predicted(table: Table, original: Any) -> Table:
        frame = table.whole()
        able = [name for name in models if table is given.table or set(features[name]) <= set(frame.columns)]
        added = [pl.Series(columns[name], predict_with(models[name], frame, roles, original)) for name in able]
        return table_of(frame.with_columns(added), table.name)

    tables = predicted(given.table, data), predicted(given.train, train) if given.train else None
    fits = {name: describe_fitted(each, features[name]) for name, each in models.items()}
    judged = replace(roles, predicted=roles.predicted | columns)
    return Input(tables[0], judged, tables[1]), Training(fits=fits, models=models)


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
