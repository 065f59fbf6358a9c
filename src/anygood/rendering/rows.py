"""Writes scored rows to CSV or Parquet, one batch at a time."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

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
    first = next(batches)
    register_io_source(lambda *_: chain([first], batches), schema=first.schema).sink_parquet(path)
