"""Frames and queries that are already in Python."""

from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.reading.formats.columnar import column_names, columnar_table
from anygood.reading.formats.temporary import in_temporary_file
from anygood.reading.frames import NAME, frame_of
from anygood.reading.raw import RawTable, check_width, first_line, slices


def frame_table(data: Any) -> RawTable:
    if isinstance(data, pl.LazyFrame):
        return _query_table(data)
    frame = frame_of(data)
    frame = frame.rename(dict(zip(frame.columns, column_names(frame.schema), strict=True)))
    return RawTable(name=NAME, names=frame.columns, blocks=lambda names, _: slices(frame[list(names)]), typed=True)


def _query_table(query: pl.LazyFrame) -> RawTable:
    """Run a query once and keep its rows. A second run may give other rows, or the same in another order."""
    try:
        schema = query.collect_schema()
        check_width(len(schema), NAME)
        # No file can hold Python's objects.
        if not schema or pl.Object in schema.dtypes():
            return frame_table(query.collect())
        return in_temporary_file(partial(_saved, query))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"Cannot read {NAME}: {first_line(error)}.") from None
    except OSError as error:
        raise InputError(f"Cannot run the query and keep its rows in a temporary file: {first_line(error)}.") from None


def _saved(query: pl.LazyFrame, path: Path) -> RawTable:
    query.sink_ipc(path, compression="lz4")
    return columnar_table(pl.scan_ipc(path, glob=False, hive_partitioning=False), NAME)
