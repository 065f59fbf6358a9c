"""Writes scored rows to CSV or Parquet, one batch at a time."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, takewhile
from pathlib import Path
from threading import Event

import polars as pl
from polars.io.plugins import register_io_source

# How a spreadsheet formula starts.
FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
# A signed number starts the same way, and is left alone.
NUMBER = r"^[+-][\d.,]+([eE][+-]?\d+)?%?$"


def write_csv(batches: Iterator[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for index, batch in enumerate(batches):
            if index == 0:
                # As a row of cells, since a guarded name may equal another column's.
                names = _guarded(pl.Series(batch.columns))
                names.to_frame().transpose().write_csv(file, include_header=False)
            pl.DataFrame([_guarded(column) for column in batch]).write_csv(file, include_header=False)


def _guarded(column: pl.Series) -> pl.Series:
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    text = pl.first().cast(pl.String)
    runs = text.str.contains(FORMULA) & ~text.str.contains(NUMBER)
    return column.to_frame().select(pl.when(runs).then("'" + text).otherwise(text).alias(column.name)).to_series()


def write_parquet(batches: Iterator[pl.DataFrame], path: Path) -> None:
    first, stopped = next(batches), Event()
    wanted = takewhile(lambda _: not stopped.is_set(), chain([first], batches))
    rows = register_io_source(lambda *_: wanted, schema=first.schema)
    # Python sees no signal while its main thread is inside Polars, so that thread only waits.
    with ThreadPoolExecutor(1) as writer:
        try:
            writer.submit(rows.sink_parquet, path).result()
        except pl.exceptions.ComputeError as error:
            if failed_write := re.search("IO error: (.*)", str(error)):
                raise OSError(failed_write[1]) from error
            raise
        finally:
            stopped.set()


TABLE_WRITERS = {".csv": write_csv, ".parquet": write_parquet}
