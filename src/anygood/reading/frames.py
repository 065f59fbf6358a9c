"""Tables and arrays of any library become Polars frames and series."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.reading.cells import as_text
from anygood.reading.indexes import check_indexes, dated_level, flat_name, is_pandas, telling_levels
from anygood.reading.names import distinct
from anygood.reading.raw import check_width

NAME = "the table"


def is_table(data: Any) -> bool:
    """Tell a table from one column of values."""
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    return isinstance(data, Mapping | pl.LazyFrame) or any(hasattr(data, part) for part in ("columns", "schema"))


def is_pair(data: Any) -> bool:
    """Recognise `(X, y)`: a table or a two-dimensional array, and its actual values."""
    return isinstance(data, tuple) and len(data) == 2 and (is_table(data[0]) or len(_shape(data[0])) == 2)


def frame_of(data: Any) -> pl.DataFrame:
    """Turn a table of any library into an untyped frame with distinct names."""
    columns: list[tuple[Any, Any]]
    if isinstance(data, pl.DataFrame):
        columns = [(column.name, column) for column in data]
    elif is_pandas(data) and data.ndim == 2:
        check_width(data.shape[1], NAME)
        columns = [(flat_name(name), data.iloc[:, position]) for position, name in enumerate(data.columns)]
        columns += [(name, values) for name, values in telling_levels(data.index) if name not in data.columns]
    elif isinstance(data, Mapping):
        check_pairing(data)
        columns = list(data.items())
        if (dates := dated_level(data)) and dates[0] not in data:
            columns.append(dates)
    elif hasattr(data, "column_names") and hasattr(data, "columns"):
        columns = list(zip(data.column_names, data.columns, strict=True))
    elif isinstance(data, np.ndarray) and data.dtype.names:
        columns = [(name, data[name]) for name in data.dtype.names]
    elif isinstance(data, list | tuple) and is_table(data) and all(isinstance(row, Mapping) for row in data):
        columns = [(key, [row.get(key) for row in data]) for key in dict.fromkeys(key for row in data for key in row)]
    elif is_table(data) and hasattr(data, "__arrow_c_stream__"):
        return frame_of(pl.DataFrame(data))
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        columns = [(f"column_{position + 1}", values) for position, values in enumerate(data.T)]
    else:
        raise InputError(
            f"Cannot read this {type(data).__name__} as a table. Pass a path, a data frame or a dict of columns, "
            "or pass values by keyword, as in actual=y, predicted=p."
        )
    if not columns:
        raise InputError("There are no columns in the table.")
    check_width(len(columns), NAME)
    names = distinct(name for name, _ in columns)
    return pl.DataFrame([series_of(values, name) for name, (_, values) in zip(names, columns, strict=True)])


def check_pairing(columns: Mapping[Any, Any]) -> None:
    """Refuse columns whose values cannot be paired by position."""
    shapes = {name: _shape(values) for name, values in columns.items()}
    first = next(iter(shapes), None)
    for name, shape in shapes.items():
        if not shape:
            raise InputError(f"{name} must be a column's name or one value for each row, not {columns[name]!r:.40}.")
        if shape[0] != shapes[first][0] or any(size != 1 for size in shape[1:]):
            other = first if name != first else list(shapes)[-1]
            beside = f" and {other} has shape {shapes[other]}" if other != name else ""
            raise InputError(
                f"{name} has shape {shape}{beside}. Give one value for each row, for one target at a time."
            )
    check_indexes(columns)


def series_of(values: Any, name: str) -> pl.Series:
    if isinstance(values, pl.DataFrame):
        values = values.to_series()
    if isinstance(values, pl.Series):
        return values.alias(name)
    if is_pandas(values):
        return _from_pandas(values.iloc[:, 0] if values.ndim == 2 else values, name)
    if type(values).__module__.startswith("pyarrow"):
        return pl.Series(values).alias(name)
    if hasattr(values, "detach"):
        values = values.detach().cpu()
    if hasattr(values, "__array__"):
        series = _from_numpy(np.asarray(values).reshape(-1), name)
        return series.set(pl.Series(np.ma.getmaskarray(values).reshape(-1)), None) if np.ma.isMA(values) else series
    return _from_objects(list(values), name)


def _from_numpy(array: Array, name: str) -> pl.Series:
    """Convert an array, by way of the nearest type that Polars has."""
    if array.dtype.kind == "M" and np.datetime_data(array.dtype)[0] not in ("D", "ms", "us", "ns"):
        array = array.astype("datetime64[us]")
    if array.dtype.kind == "m":
        array = array / np.timedelta64(1, "s")
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        array = array.astype(np.float64)
    if array.dtype.kind in "biufM":
        return pl.Series(name, array.astype(array.dtype.newbyteorder("="), copy=False))
    return _from_objects(array.tolist(), name)


def _from_objects(values: list[Any], name: str) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, np.generic | np.ndarray) for kind in kinds):
        values = [value.tolist() if isinstance(value, np.generic | np.ndarray) else value for value in values]
        kinds = set(map(type, values)) - {type(None)}
    if kinds == {Decimal}:
        # No one decimal type need hold them all, or their NaN. Whole ones may be keys, and stay exact.
        whole = all(each.is_finite() and each == int(each) for each in values if each is not None)
        return _from_objects([None if each is None else (int if whole else float)(each) for each in values], name)
    try:
        if kinds == {int, float}:
            return pl.Series(name, values, pl.Float64)
        if len(kinds) == 1 and kinds.isdisjoint({dict, list, tuple}):
            series = pl.Series(name, values)
            if series.dtype != pl.Object:
                return series
    except (TypeError, ValueError, OverflowError, RuntimeError, pl.exceptions.PolarsError):
        pass
    cells = (list(value) if isinstance(value, tuple) else value for value in values)
    return pl.Series(name, [as_text(cell) for cell in cells], pl.String)


def _from_pandas(column: Any, name: str) -> pl.Series:
    """Convert by way of NumPy, since Polars would need pyarrow."""
    kind = column.dtype
    if kind.name == "category":
        labels = _from_pandas(kind.categories.to_series(), name)
        codes = pl.Series(column.cat.codes.to_numpy()).cast(pl.Int64).replace(-1, None)
        return (labels if labels.dtype.is_temporal() else labels.cast(pl.String).cast(pl.Categorical)).gather(codes)
    if kind.name.startswith("period"):
        return _from_pandas(column.dt.start_time, name)
    if getattr(kind, "tz", None) is not None:
        local = column.dt.tz_localize(None)
        whole_days = (local.dropna() == local.dropna().dt.normalize()).all()
        return _from_pandas(local if whole_days else column.dt.tz_convert(None), name)
    if isinstance(kind, np.dtype) and kind.kind != "O":
        return series_of(column.to_numpy(), name)
    if getattr(kind, "storage", None) == "pyarrow":
        return pl.Series(column.array.__arrow_array__()).alias(name)
    return _from_objects(column.to_numpy(dtype=object, na_value=None).tolist(), name)


def _shape(values: Any) -> tuple[int, ...]:
    if hasattr(values, "shape"):
        return tuple(values.shape)
    if isinstance(values, str | bytes | Mapping | set | frozenset) or not hasattr(values, "__len__"):
        return ()
    first = next(iter(values), None)
    nested = isinstance(first, list | tuple | np.ndarray) and np.ndim(first) > 0
    return (len(values), len(first)) if nested and first is not None else (len(values),)
