"""Several targets: says which predictions, and which other columns, belong to each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.options import is_model
from anygood.reading.frames import is_pair
from anygood.reading.indexes import is_pandas
from anygood.reading.names import distinct, words
from anygood.reading.roles import naming
from anygood.reading.roles.bounds import bound_columns
from anygood.reading.roles.given import several_columns
from anygood.reading.roles.values import are_names

# Each has a whole report.
MOST_TARGETS = 50
# These options hold something of the target, so each target needs its own.
OWN_OPTIONS = ("lower", "upper", "baseline")


@dataclass(frozen=True)
class OneTarget:
    name: str
    # The options that differ from target to target.
    options: dict[str, Any] = field(default_factory=dict)
    # The columns of the other targets and of their predictions, which are no features of this one.
    others: frozenset[str] = frozenset()


def may_be_several(actual: Any) -> bool:
    """Tell this without opening the table."""
    if isinstance(actual, str):
        return "," in actual
    if isinstance(actual, list | tuple) and len(actual) > 1 and isinstance(actual[0], str):
        return True
    return _side_by_side(actual) is not None


def targets_of(given: Mapping[str, Any], key: str, names: Sequence[str]) -> list[OneTarget]:
    """Give none if there is only one. `key` is the option that holds the actual values."""
    value = given[key]
    actuals: dict[str, Any] = _side_by_side(value) or {}
    if not actuals and (isinstance(value, str) or are_names(value, names)):
        actuals = {name: name for name in several_columns(value, names)}
    if len(actuals) < 2:
        return []
    if len(actuals) > MOST_TARGETS:
        raise InputError(f"There are {len(actuals):,} targets, and the limit is {MOST_TARGETS}. Judge fewer at a time.")
    targets = list(actuals)
    options = [{key: actual} for actual in actuals.values()]
    columns = [name for name in OWN_OPTIONS if given.get(name) is not None and not is_model(given[name])]
    paired = {name: _one_each(given[name], name, targets, names) for name in columns}
    if key == "actual" and (given["predicted"] is not None or given["model"] is None):
        paired["predicted"] = _predictions(given["predicted"], targets, names)
    if is_pair(given.get("train")):
        rows, trained = given["train"]
        paired["train"] = [(rows, each) for each in _one_each(trained, "train", targets, names)]
    elif (trained := _side_by_side(given.get("train"))) and not hasattr(given["train"], "columns"):
        paired["train"] = _one_each(trained, "train", targets, names)
    for name, values in paired.items():
        for own, each in zip(options, values, strict=True):
            own[name] = each
    made = [{name for name in _names_in(own) if name in names} for own in options]
    for name in (name for name in names if _is_made_by_a_model(name) and _owner(name, targets) is not None):
        made[targets.index(str(_owner(name, targets)))].add(name)
    everyones = {*targets}.union(*made)
    return [
        OneTarget(name, own, frozenset(everyones - mine))
        for name, own, mine in zip(targets, options, made, strict=True)
    ]


def _names_in(options: Mapping[str, Any]) -> list[str]:
    values = (each for value in options.values() for each in (value if isinstance(value, list) else [value]))
    return [each for each in values if isinstance(each, str)]


def _side_by_side(values: Any) -> dict[str, Any] | None:
    """Give the columns of a frame or array that has several, by name."""
    if isinstance(values, list | tuple) and values and isinstance(values[0], list | tuple | np.ndarray):
        if len({np.shape(row) for row in values}) > 1:
            return None
        values = np.asarray(values)
    shape: tuple[int, ...] = getattr(values, "shape", ())
    if len(shape) != 2 or shape[1] < 2:
        return None
    if is_pandas(values):
        labels = distinct(each if isinstance(each, str) else f"target {each}" for each in values.columns)
        return {name: values.iloc[:, place].rename(name) for place, name in enumerate(labels)}
    if isinstance(values, pl.DataFrame) or hasattr(values, "column_names"):
        return pl.DataFrame(values).to_dict()
    array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    return {f"target {place}": pl.Series(f"target {place}", each) for place, each in enumerate(array.T, 1)}


def _one_each(value: Any, option: str, targets: list[str], names: Sequence[str]) -> list[Any]:
    columns = value if isinstance(value, dict) else _side_by_side(value)
    if columns is None and (isinstance(value, str) or are_names(value, names)):
        columns = {name: name for name in several_columns(value, names)}
    if columns is None or len(columns) != len(targets):
        raise InputError(f"--{option} needs one column for each of the {len(targets)} targets, in their order.")
    by_owner = {_owner(name, targets): each for name, each in columns.items()}
    chosen = [by_owner[name] for name in targets] if by_owner.keys() == set(targets) else list(columns.values())
    # A column of values must not take the name of its target.
    return [each if isinstance(each, str) else each.rename(option) for each in chosen]


def _predictions(value: Any, targets: list[str], names: Sequence[str]) -> list[Any]:
    """Pair columns by their names where that settles all, and else by their order."""
    if isinstance(value, Mapping):
        models = {model: _one_each(values, "predicted", targets, names) for model, values in value.items()}
        return [{model: each[place] for model, each in models.items()} for place in range(len(targets))]
    if value is not None and not (isinstance(value, str) or are_names(value, names)):
        return _one_each(value, "predicted", targets, names)
    columns = several_columns(value, names) or [
        name for name in names if name not in targets and _is_point(name, names)
    ]
    own = [[name for name in columns if _owner(name, targets) == target] for target in targets]
    if all(own) and (value is None or sum(map(len, own)) == len(columns)):
        return own
    if value is not None and len(columns) == len(targets):
        return [[name] for name in columns]
    raise InputError(
        f"Which predictions belong to each of {listing(map(repr, targets))}? "
        "Give --predicted with one column for each, in that order."
    )


def _owner(column: str, targets: Sequence[str]) -> str | None:
    """Find the one target that a column is named after: `pred_net_sales` is of `net_sales`, and not of `sales`."""
    stems = {target: set(naming.stem(target)) - {"y"} for target in targets}
    named = sorted(
        (t for t, stem in stems.items() if stem and stem <= set(words(column))), key=lambda t: -len(stems[t])
    )
    is_clear = len(named) == 1 or (len(named) > 1 and stems[named[1]] < stems[named[0]])
    return named[0] if is_clear else None


def _is_made_by_a_model(name: str) -> bool:
    is_an_error = not naming.MODEL_ERROR.isdisjoint(words(name))
    return (
        naming.says_prediction(name)
        or naming.quantile_in(name) is not None
        or is_an_error
        or name in bound_columns([name])
    )


def _is_point(name: str, names: Sequence[str]) -> bool:
    is_aside = not (naming.SPREAD | naming.MODEL_ERROR).isdisjoint(words(name)) or name in bound_columns(names)
    return (naming.says_prediction(name) or naming.quantile_in(name) is not None) and not is_aside
