"""A table with one row for each quantile and case becomes one column for each quantile."""

from dataclasses import replace

import polars as pl

from anygood.errors import InputError
from anygood.reading.names import words
from anygood.reading.roles.long import widen
from anygood.reading.roles.quantiles import QuantileSet
from anygood.reading.tables.table import Table
from anygood.roles import OWN, Quantile, Roles

_NAMES = {"quantile", "quantiles", "quantile level", "q", "tau", "percentile", "output type id"}
# More distinct values than this are a measurement.
_MOST_LEVELS = 99
_LABEL = OWN + "model and level"


def level_column(head: pl.DataFrame, roles: Roles) -> str | None:
    """Find a column that gives each row's level, as a share."""
    named = (head[name] for name in roles.features if " ".join(words(name)) in _NAMES and name not in roles.by)
    shares = (
        each for each in named if each.dtype.is_float() and not each.has_nulls() and each.is_between(0, 1, "none").all()
    )
    return next((each.name for each in shares if each.n_unique() <= min(_MOST_LEVELS, len(each) / 2)), None)


def widen_quantiles(table: Table, roles: Roles, column: str, model_column: str | None) -> tuple[Table, Roles]:
    table = table.in_memory()
    levels = table.frame[column]
    if levels.dtype.is_numeric() and (levels >= 1).all():
        levels = levels / 100
    if not levels.dtype.is_numeric() or levels.has_nulls() or not levels.is_between(0, 1, "none").all():
        raise InputError(f"Column {column!r} must give each row's quantile, as in 0.9 or 90. Check --quantile.")
    model = pl.col(model_column).cast(pl.String) if model_column else pl.lit(next(iter(roles.predicted)))
    frame = table.frame.with_columns(levels).with_columns(pl.format("{} q{}", model, column).alias(_LABEL))
    named = frame.select(_LABEL, model.alias(OWN + "model"), column).unique(maintain_order=True).drop_nulls()
    wide, roles = widen(
        table.holding(frame.drop(column, *filter(None, [model_column]))), replace(roles, quantiles={}), _LABEL
    )
    sets = {
        str(owner): QuantileSet(
            str(owner),
            tuple(Quantile(level, roles.predicted[label]) for label, _, level in rows.sort(column).iter_rows()),
        )
        for (owner,), rows in named.partition_by(OWN + "model", as_dict=True).items()
    }
    predicted = {owner: each.middle.column for owner, each in sets.items()}
    quantiles = {owner: each.quantiles for owner, each in sets.items()}
    return wide, replace(roles, predicted=predicted, quantiles=quantiles, bounds={})
