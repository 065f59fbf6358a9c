"""Writes scored rows to CSV or Parquet, one batch at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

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
    """Polars cannot add to a Parquet file, so the batches wait on disk and are then streamed into one."""
    with TemporaryDirectory(prefix=".anygood-", dir=path.parent) as folder:
        parts = []
        for index, batch in enumerate(batches):
            parts.append(Path(folder, str(index)))
            with parts[-1].open("wb") as file:
                file.write(batch.write_ipc(None, compression="lz4").getbuffer())
        try:
            pl.scan_ipc(parts, glob=False, hive_partitioning=False).sink_parquet(path)
        except pl.exceptions.ComputeError as error:
            if failed_write := re.search("IO error: (.*)", str(error)):
                raise OSError(failed_write[1]) from error
            raise


TABLE_WRITERS = {".csv": write_csv, ".parquet": write_parquet}
