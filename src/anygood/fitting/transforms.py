"""Features that are a function of a column, such as `log(x)`. A column's own name comes before that reading."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.formatting import count

# Each function, and the value that its argument must be above.
FUNCTIONS = {"log": (np.log, 0), "log1p": (np.log1p, -1)}
_CALL = re.compile(r"(log|log1p)\s*\((.+)\)")


def parsed(name: str) -> tuple[str, str] | None:
    call = _CALL.fullmatch(name)
    return (call[1], call[2].strip()) if call else None


def source_of(name: str, columns: Collection[str]) -> str:
    call = None if name in columns else parsed(name)
    return call[1] if call else name


def sources_of(names: Iterable[str], columns: Collection[str]) -> list[str]:
    return list(dict.fromkeys(source_of(name, columns) for name in names))


def feature(frame: pl.DataFrame, name: str) -> pl.Series:
    """Give a column, or work out a function of one."""
    if name in frame.columns or not (call := parsed(name)):
        return frame[name]
    (function, least), column = FUNCTIONS[call[0]], frame[call[1]]
    if column.count() and not column.dtype.is_numeric():
        raise InputError(f"{name} needs numbers, and {column.name!r} holds none. Leave it out.")
    values = column.cast(pl.Float64).to_numpy()
    if rows := int((values <= least).sum()):
        way_out = f"Use log1p({column.name})" if least == 0 and np.nanmin(values) == 0 else "Use the column itself"
        raise InputError(f"{name} needs values above {least}, which {count(rows, 'row')} lack. {way_out}.")
    return pl.Series(name, function(values), nan_to_null=True)
