"""Records the options that made a report, and none of the data that they may carry."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from anygood.errors import without_passwords
from anygood.options import Columns, Options
from anygood.reading.names import matches

TABLES = ("data", "train", "join", "reference")
COLUMNS = {"target", *(part.name for part in fields(Columns))}
VALUES = "(values)"


def recorded(options: Options, columns: Sequence[str]) -> dict[str, Any]:
    """`columns` are the table's, by which a list of names is told from a list of labels."""
    given = {name: value for name, value in options.given.items() if value is not None and not _is_empty(value)}
    return {name: _recorded(name, value, columns) for name, value in given.items()}


def _is_empty(value: Any) -> bool:
    return isinstance(value, list | tuple) and not value


def _recorded(name: str, value: Any, columns: Sequence[str]) -> Any:
    if name in TABLES and isinstance(value, str) and "://" in value:
        return "(database)"
    if name == "query":
        return without_passwords(value)
    if name == "cv" and hasattr(value, "__len__") and not isinstance(value, str):
        return VALUES
    if name in TABLES:
        # A folder's path often holds the user's name.
        return Path(value).name if isinstance(value, str | os.PathLike) else VALUES
    if name in COLUMNS and not isinstance(value, str | Real):
        names = isinstance(value, list | tuple) and all(_names_columns(item, columns) for item in value)
        return list(value) if names else VALUES
    return _plain(value)


def _names_columns(item: Any, columns: Sequence[str]) -> bool:
    if not isinstance(item, str):
        return False
    return item == "none" or bool(matches(item, columns)) or all(matches(part, columns) for part in item.split(","))


def _plain(value: Any) -> Any:
    """Keep text and numbers, and name any other object by its class."""
    if isinstance(value, str | bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple) or hasattr(value, "tolist"):
        return [_plain(item) for item in value]
    return type(value).__name__
