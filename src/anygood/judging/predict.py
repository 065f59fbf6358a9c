"""Adds predictions to an input: by training models, or with the user's fitted ones."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.fitting import GivenRows, ModelProbe, fit_models, given_rows, match_columns, running_date
from anygood.fitting.functions import as_model, name_of
from anygood.judging.training_loss import training_loss
from anygood.options import Options
from anygood.reading import Input, MemoryTable, find_column
from anygood.reading.frames import check_pairing, is_pair, series_of
from anygood.reading.names import distinct
from anygood.reading.roles.given import quantile_level
from anygood.reading.roles.quantiles import all_at_level
from anygood.roles import OWN, ROW, Roles
from anygood.training import Probe, Training


def with_trained(given: Input, options: Options, how: dict[str, Any], data: Any) -> tuple[Input, Training]:
    """`data` is the user's own object, which their estimator may need to see untouched."""
    table = given.table.in_memory()
    has_estimator = any(hasattr(each, "predict") for each in _listed(how.get("model")))
    rows = given_rows(data, given.table, table) if has_estimator or options.baseline_model is not None else None
    if rows:
        table, roles = _with_baseline(table, rows, given.roles, options)
        given = replace(given, roles=roles)
    table, given, how = _with_fold_column(table, given, how)
    found_time = running_date(table.frame, given.roles) if _split_is_open(given.roles, options, how) else None
    roles = replace(given.roles, time=(found_time,)) if found_time else given.roles
    made = fit_models(
        table.frame,
        roles,
        loss_for=partial(training_loss, roles, options),
        seek_identifiers=options.columns.group is None,
        given=rows,
        **how,
    )
    return Input(table.holding(made.frame), made.roles), replace(made.training, found_time=found_time)


def _split_is_open(roles: Roles, options: Options, how: dict[str, Any]) -> bool:
    """Whether the user has left it to the data to say if time matters."""
    if roles.time or roles.split or options.columns.time is not None:
        return False
    return how.get("split") in (None, "time") and how.get("test_size") != 0 and not hasattr(how.get("cv"), "split")


def with_fitted(given: Input, model: Any, data: Any, train: Any, options: Options) -> tuple[Input, Training]:
    """`data` and `train` are the user's own objects, which a model sees untouched."""
    models = {} if model is None else _named(model)
    if clash := models.keys() & given.roles.predicted.keys():
        raise InputError(f"{min(clash)!r} names both a model and a column of predictions. Rename one.")
    roles, columns = given.roles, {name: f"{OWN}fitted {name}" for name in models}
    table = given.table.in_memory()
    rows = given_rows(data, given.table, table)
    matched = {name: match_columns(each, rows, roles, options.output) for name, each in models.items()}

    def with_predictions(table: MemoryTable, rows: GivenRows) -> MemoryTable:
        able = {name: each for name, each in matched.items() if set(each.features) <= set(table.frame.columns)}
        added = [pl.Series(columns[name], each.predict(rows)) for name, each in able.items()]
        return table.holding(table.frame.with_columns(added))

    judged, trained = with_predictions(table, rows), None
    if given.train is not None:
        trained = given.train.in_memory()
        trained = with_predictions(trained, given_rows(train[0] if is_pair(train) else train, given.train, trained))
    judged, roles = _with_baseline(judged, rows, roles, options)
    roles, level = replace(roles, predicted=roles.predicted | columns), quantile_level(options.columns.quantile)
    predictions = Input(table=judged, roles=all_at_level(roles, level) if level else roles, train=trained)
    fits = {name: each.describe() for name, each in matched.items()}
    probes: dict[str, list[Probe]] = {
        name: [ModelProbe(given=rows, features=each.features, predict=each.predict)] for name, each in matched.items()
    }
    notes = list(dict.fromkeys(each.order_note for each in matched.values() if each.order_assumed))
    return predictions, Training(fits=fits, models=models, notes=notes, probes=probes)


def _with_baseline(table: MemoryTable, rows: GivenRows, roles: Roles, options: Options) -> tuple[MemoryTable, Roles]:
    """Add the predictions of the model that is in use, if it was given as a model."""
    if options.baseline_model is None:
        return table, roles
    predicted = match_columns(as_model(options.baseline_model), rows, roles, options.output).predict(rows)
    name = distinct([*table.frame.columns, "baseline"])[-1]
    return table.holding(table.frame.with_columns(pl.Series(name, predicted))), replace(roles, current=name)


def _with_fold_column(
    table: MemoryTable, given: Input, how: dict[str, Any]
) -> tuple[MemoryTable, Input, dict[str, Any]]:
    """Where `cv` gives each row's fold, have it name a column of the table, which is no feature."""
    cv = how.get("cv")
    if not hasattr(cv, "__len__"):
        return table, given, how
    if isinstance(cv, str):
        name = find_column(cv, [name for name in table.frame.columns if not name.startswith(OWN)])
    else:
        check_pairing({"cv": cv, "the table": table.frame[ROW]})
        name = distinct([*table.frame.columns, "fold"])[-1]
        table = table.holding(table.frame.with_columns(series_of(cv, name)))
    roles = replace(given.roles, features=tuple(each for each in given.roles.features if each != name))
    return table, replace(given, roles=roles), how | {"cv": name}


def _listed(model: Any) -> list[Any]:
    if isinstance(model, Mapping):
        return list(model.values())
    return list(model) if isinstance(model, list | tuple) else [model]


def _named(model: Any) -> dict[str, Any]:
    if isinstance(model, Mapping):
        named = {str(name): as_model(each) for name, each in model.items()}
    else:
        models = list(map(as_model, _listed(model)))
        kinds = [name_of(each) for each in models]
        named = {
            kind if kinds.count(kind) == 1 else f"{kind} {place}": each
            for place, (kind, each) in enumerate(zip(kinds, models, strict=True), 1)
        }
    if not named:
        raise InputError("model= holds no model. Give a fitted one, or leave it out.")
    return named
