"""Roles that were given as values, and not as the names of columns."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from numbers import Real
from typing import Any

from anygood.options import Columns
from anygood.reading.indexes import is_pandas
from anygood.reading.names import distinct, matches

_MANY = ("predicted", "by", "time", "group", "lower", "upper")
# A list this short is taken for names even if none matches, so that a misspelling gets its suggestion.
_SHORT_LIST = 2
# A list of names has a match among so many, and a list of labels may be very long.
_NAMES_TRIED = 50


def named_values(columns: Columns, present: Sequence[str]) -> tuple[Columns, dict[str, Any]]:
    """Take out the roles that were given as values, and name each."""
    arrays: dict[str, Any] = {}
    names: dict[str, Any] = {}

    def add(values: Any, fallback: str, own_name: bool = True) -> str:
        if isinstance(values, str):
            return values
        own = getattr(values, "name", None) if own_name else None
        name = own if isinstance(own, str) and own.strip() and own not in (*present, *arrays) else fallback
        name = distinct([*present, *arrays, name])[-1]
        arrays[name] = values
        return name

    for role in (part.name for part in fields(Columns) if part.name != "level"):
        value = getattr(columns, role)
        if value is None or isinstance(value, str | Real) or are_names(value, present):
            continue
        label = role.removesuffix("_column")
        if role in _MANY and hasattr(value, "columns"):
            value = {name: value[name] for name in getattr(value, "column_names", value.columns)}
        if isinstance(value, Mapping) and role in _MANY:
            found = {str(key): add(values, str(key), own_name=False) for key, values in value.items()}
            names[role] = found if role == "predicted" else list(found.values())
        elif role in ("by", "time", "group") and isinstance(value, list | tuple) and any(map(_is_array, value)):
            names[role] = [add(values, label) for values in value]
        else:
            names[role] = add(value, label)
    return replace(columns, **names), arrays


def _is_array(value: Any) -> bool:
    return isinstance(value, list) or len(getattr(value, "shape", ())) == 1


def are_names(value: Any, present: Sequence[str]) -> bool:
    """Tell `by=["region", "shop"]` from a list of labels, one for each row."""
    listed = isinstance(value, list | tuple) or (type(value).__name__ == "Index" and not is_pandas(value))
    if not listed or not (present or len(value) == 0) or not all(isinstance(item, str) for item in value):
        return False
    if len(value) == 0:
        return bool(present)
    tried = (name for item in value[:_NAMES_TRIED] for name in (item, *item.split(",")))
    return len(set(value)) == len(value) and (len(value) <= _SHORT_LIST or any(matches(n, present) for n in tried))
