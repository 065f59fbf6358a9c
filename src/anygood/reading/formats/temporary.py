"""A table that can be read only once is kept in a temporary file, for as long as anything can still read it."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from anygood.errors import InputError
from anygood.reading.raw import ParserHints, RawBlock, RawTable, rows_from


def in_temporary_file(write_and_open: Callable[[Path], RawTable]) -> RawTable:
    folder = tempfile.mkdtemp(prefix="anygood-")
    try:
        table = write_and_open(Path(folder, "table"))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(table.blocks, shutil.rmtree, folder, ignore_errors=True)
    return table


def kept_table(frames: Iterable[pl.DataFrame], name: str) -> RawTable:
    """Keep frames of the same columns as one table. Where their types differ, each column takes one that holds all."""

    def write_and_open(folder: Path) -> RawTable:
        folder.mkdir()
        starts, shapes = [0], []
        for frame in (frame for frame in frames if frame.height):
            frame.write_ipc(folder / str(starts[-1]), compression="lz4")
            starts.append(starts[-1] + frame.height)
            shapes.append(frame.clear())
        if not shapes:
            raise InputError(f"There are no rows in {name}.")
        schema = pl.concat(shapes, how="vertical_relaxed").schema

        def blocks(names: Sequence[str], _: ParserHints) -> Iterator[RawBlock]:
            for start in starts[:-1]:
                scan = pl.scan_ipc(folder / str(start), glob=False, hive_partitioning=False)
                yield RawBlock(scan.select(pl.col(n).cast(schema[n]) for n in names).collect(), rows_from(start))

        return RawTable(name=name, names=schema.names(), blocks=blocks, typed=True, columnar=True)

    return in_temporary_file(write_and_open)
