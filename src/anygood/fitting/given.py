"""The rows as the user gave them. Reading trims names and text and changes types, which their model must not see."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl

from anygood.reading import MemoryTable, Table, read_frame
from anygood.reading.formats.in_python import frame_table
from anygood.reading.formats.paths import is_file
from anygood.reading.frames import frame_of, is_table
from anygood.reading.indexes import is_pandas
from anygood.reading.names import distinct
from anygood.reading.raw import RawTable
from anygood.reading.tables.streamed import StreamedTable
from anygood.roles import ROW


@dataclass(frozen=True)
class GivenRows:
    """The same rows twice: as they were read, and untouched."""

    typed: pl.DataFrame
    # A pandas or Polars frame whose columns are named as in `typed`. None for a file of text, which has no types.
    untouched: Any = None
    # The user's own name for each column.
    labels: dict[str, Any] = field(default_factory=dict)
    # The rows came as a plain array, so the order of the columns is all that the user said of them.
    is_array: bool = False
    # They came as an object, and not as a file.
    in_python: bool = False

    def label(self, name: str) -> Any:
        return self.labels.get(name, name)

    def columns(self, names: Sequence[str]) -> Any:
        """Give these columns in the user's own kind of frame. Any that reading added, such as an index, are as read."""
        if self.untouched is None:
            return self.typed[list(names)]
        own = [name for name in names if name in self.untouched.columns]
        added = [name for name in names if name not in own]
        if isinstance(self.untouched, pl.DataFrame):
            return pl.DataFrame([self.untouched[name] if name in own else self.typed[name] for name in names])
        return self.untouched[own].assign(**{name: self.typed[name].to_numpy() for name in added})[list(names)]

    def part(self, rows: Any, names: Sequence[str]) -> "GivenRows":
        untouched = None if self.untouched is None else take(self.columns(names), rows)
        return replace(self, typed=self.typed[list(names)][rows], untouched=untouched)


def given_rows(data: Any, table: Table, read: MemoryTable) -> GivenRows:
    """Pair `read`, which holds all of `table`, with the same rows of the user's `data`."""
    typed = read.frame
    # Once reading has dropped a row, the rows' numbers no longer point into the user's table.
    untouched = None if any(read.dropped.values()) else _untouched(data, table)
    if untouched is not None and len(untouched) > typed.height:
        # Several models' rows for one case have become one row, with the number of the first.
        untouched = take(untouched, typed[ROW].to_numpy())
    return _paired(data, typed, untouched)


def new_rows(data: Any, schema: pl.Schema) -> GivenRows:
    """Read rows to predict, with their columns typed as in `schema`."""
    if isinstance(data, pl.LazyFrame):
        frames = _raw_frames(frame_table(data))
        data = pl.concat(frames) if frames else pl.DataFrame(schema=data.collect_schema())
    typed = read_frame(data, like=schema)
    if is_file(data):
        return GivenRows(typed)
    return _paired(data, typed, _of_pandas(data) if is_pandas(data) else frame_of(data))


def _paired(data: Any, typed: pl.DataFrame, untouched: Any) -> GivenRows:
    is_array = isinstance(data, np.ndarray) and data.ndim == 2
    labels = typed.columns[: data.shape[1]] if is_array else _labels(data)
    return GivenRows(
        typed=typed,
        untouched=untouched if untouched is not None and _same_rows(untouched, typed) else None,
        labels=dict(zip(distinct(labels), labels, strict=True)),
        is_array=is_array,
        in_python=not is_file(data),
    )


def _same_rows(untouched: Any, typed: pl.DataFrame) -> bool:
    """A frame stays as it is, but a file may have changed between the two readings."""
    if not isinstance(untouched, pl.DataFrame):
        return len(untouched) == typed.height
    pairs = [(column, typed[column.name]) for column in untouched if column.name in typed]
    return untouched.height == typed.height and all(
        own.cast(pl.Float64).fill_nan(None).equals(read.cast(pl.Float64).fill_nan(None))
        for own, read in pairs
        if own.dtype.is_numeric() and read.dtype.is_numeric()
    )


def _labels(data: Any) -> list[Any]:
    if isinstance(data, pl.LazyFrame):
        return data.collect_schema().names()
    if isinstance(data, dict):
        return list(data)
    return list(getattr(data, "column_names" if hasattr(type(data), "column_names") else "columns", ()))


def _untouched(data: Any, table: Table) -> Any:
    if is_pandas(data) and data.ndim == 2:
        return _of_pandas(data)
    if isinstance(table, StreamedTable):
        return pl.concat(_raw_frames(table.raw), how="vertical_relaxed") if table.raw.typed else None
    # Long format was made wide, and its raw rows are gone. Those of a frame can be had again.
    return frame_of(data) if is_table(data) and not isinstance(data, pl.LazyFrame) else None


def _of_pandas(data: Any) -> Any:
    return data.set_axis(distinct(data.columns), axis="columns")


def _raw_frames(raw: RawTable) -> list[pl.DataFrame]:
    return [block.frame for block in raw.blocks(raw.names, {})]


def take(frame: Any, rows: Any) -> Any:
    return frame[rows] if isinstance(frame, pl.DataFrame) else frame.iloc[rows]


def named(frame: Any, labels: Sequence[Any]) -> Any:
    if isinstance(frame, pl.DataFrame):
        return frame.rename(dict(zip(frame.columns, map(str, labels), strict=True)))
    return frame.set_axis(list(labels), axis="columns")


def as_table(frame: Any) -> Any:
    """Give the kind of frame that most models were written for: pandas, unless the user does without it."""
    if not isinstance(frame, pl.DataFrame) or find_spec("pandas") is None:
        return frame
    import pandas as pd

    return pd.DataFrame({column.name: _as_pandas(column) for column in frame})


def _as_pandas(column: pl.Series) -> Any:
    """Convert by way of NumPy, since Polars would need pyarrow."""
    import pandas as pd

    kind = column.dtype
    values = (column.cast(pl.Float64) if kind.is_decimal() else column).to_numpy(writable=True)
    if isinstance(kind, pl.Enum):
        return pd.Categorical(values, categories=kind.categories.to_list())
    if isinstance(kind, pl.Datetime) and kind.time_zone:
        return pd.DatetimeIndex(values, tz="UTC").tz_convert(kind.time_zone)
    return pd.Categorical(values) if kind == pl.Categorical else values
