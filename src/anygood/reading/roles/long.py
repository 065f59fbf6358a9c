"""Long format, with one row per model and case, becomes one column per model."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from anygood.errors import InputError
from anygood.formatting import cell, listing
from anygood.reading.names import distinct
from anygood.reading.tables.table import Table
from anygood.roles import OWN, ROW, SPLIT, Bounds, Roles

MOST_MODELS = 200
# A column still describes the case if pairing on it makes up to so many times the cases, as where models lack a few.
_SLACK = 1.05
_CASE = OWN + "case"
_TURN = OWN + "turn"


def check_models(found: int) -> None:
    if found > MOST_MODELS:
        raise InputError(f"There are {found:,} models, and the limit is {MOST_MODELS}. Compare fewer at a time.")


def widen(table: Table, roles: Roles, model_column: str) -> tuple[Table, Roles]:
    if len(roles.predicted) != 1:
        raise InputError("With --model-column, one column holds the predictions. Name it with --predicted.")
    [(own, predicted)] = roles.predicted.items()
    table = table.in_memory()
    frame = table.frame.with_columns(pl.col(model_column).cast(pl.String))
    if frame[model_column].has_nulls():
        raise InputError(f"Column {model_column!r} names no model on some rows. Fill it in, or remove those rows.")
    models = frame[model_column].unique(maintain_order=True).to_list()
    check_models(len(models))
    bounds = roles.bounds.get(own, ())
    values = roles.model_columns
    others = [name for name in frame.columns if name not in (*values, model_column, ROW)]
    frame = _with_cases(frame, roles, model_column, others)
    shared = _shared_columns(frame, roles, others)
    wide = frame.group_by(_CASE, maintain_order=True).agg(pl.col(*shared, ROW).drop_nulls().first())
    labels = [f"{model} {name}" if name != predicted else model for model in models for name in values]
    free = iter(distinct([*wide.columns, *labels])[wide.width :])
    columns, intervals, quantiles = {}, {}, {}
    for (model,), rows in frame.partition_by(model_column, as_dict=True).items():
        names = {name: next(free) for name in values}
        wide = wide.join(rows[[_CASE, *values]].rename(names), on=_CASE, how="left", maintain_order="left")
        columns[model] = names[predicted]
        if own in roles.quantiles:
            quantiles[model] = tuple(replace(each, column=names[each.column]) for each in roles.quantiles[own])
        if given := [pair for pair in bounds if rows[pair.lower].count()]:
            intervals[model] = tuple(Bounds(names[pair.lower], names[pair.upper], pair.level) for pair in given)
    features = tuple(name for name in roles.features if name in shared)
    return table.holding(wide.drop(_CASE)), replace(
        roles, predicted=columns, bounds=intervals, features=features, quantiles=quantiles
    )


def _shared_columns(frame: pl.DataFrame, roles: Roles, others: Sequence[str]) -> list[str]:
    """Find the columns on which the models agree for every case. Those with a role must be among them."""
    varies = frame.group_by(_CASE).agg(pl.col(others).drop_nulls().n_unique() > 1).select(pl.col(others).any())
    needed = {
        roles.actual,
        roles.weight,
        roles.cost_over,
        roles.cost_under,
        roles.current,
        *roles.by,
        *roles.group,
        *roles.time,
        SPLIT,
    }
    if differ := [name for name in others if name in needed and varies[name].item()]:
        what = "The split" if differ[0] == SPLIT else f"Column {differ[0]!r}"
        raise InputError(f"{what} differs between models for the same case. Name each case's column with --id.")
    return [name for name in others if not varies[name].item()]


def _with_cases(frame: pl.DataFrame, roles: Roles, model: str, others: Sequence[str]) -> pl.DataFrame:
    """Number the cases, so that the rows of one case share a number."""
    when = [*roles.group, *roles.when]
    keys = [[roles.id], [roles.id, *when]] if roles.id else []
    if roles.time:
        keys.append(when)
    for key in keys:
        if not frame[list(dict.fromkeys([model, *key]))].is_duplicated().any():
            return frame.with_columns(pl.col(ROW).min().over(list(dict.fromkeys(key))).alias(_CASE))
    # A column of the model's own, such as its error, would break cases apart. One that describes the case does not.
    most = _SLACK * _cases(frame, model, [roles.actual])
    sure = {roles.actual, roles.id, roles.weight, SPLIT, *when, *roles.by}
    key = [name for name in others if name in sure or _cases(frame, model, [roles.actual, name]) <= most]
    if frame[[model, *key]].is_duplicated().any():
        # Rows that look alike can be paired by position only if every model lists the same cases in the same order.
        first, *rest = (rows[key] for rows in frame.partition_by(model))
        if not all(first.equals(rows) for rows in rest):
            twin = frame.filter(frame[[model, *key]].is_duplicated()).row(0, named=True)
            alike = listing(f"{name} {cell(twin[name])}" for name in key if name != SPLIT)
            raise InputError(
                f"Cannot pair the models' rows: {twin[model]!r} has several with {alike}. "
                "Name the column that tells the cases apart with --id."
            )
        frame, key = frame.with_columns(pl.int_range(pl.len()).over(model).alias(_TURN)), [_TURN]
    return frame.with_columns(pl.col(ROW).min().over(key).alias(_CASE))


def _cases(frame: pl.DataFrame, model: str, key: Sequence[str]) -> int:
    """Count the cases that there would be if rows were paired on these columns."""
    rows = frame.group_by(model, *key).len(_TURN)
    return int(rows.group_by(key).agg(pl.col(_TURN).max())[_TURN].sum())
