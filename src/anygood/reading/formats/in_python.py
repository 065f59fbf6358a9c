"""Frames and queries that are already in Python."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.reading.frames import NAME, frame_of
from anygood.reading.names import distinct
from anygood.reading.raw import ParserHints, RawBlock, RawTable, block_rows, check_width, first_line, rows_from, slices


def frame_table(data: Any) -> RawTable:
    if isinstance(data, pl.LazyFrame):
        return lazy_table(data, NAME, sliced=False)
    frame = frame_of(data)
    return RawTable(name=NAME, names=frame.columns, blocks=lambda names, _: slices(frame[list(names)]), typed=True)


def lazy_table(lazy: pl.LazyFrame, name: str, sliced: bool) -> RawTable:
    """Stream a query. A file is read in slices, so that its pages do not pile up in memory."""
    try:
        names = distinct(lazy.collect_schema().names())
    except pl.exceptions.PolarsError as error:
        damaged = ", which is damaged or cut short" if sliced else ""
        raise InputError(f"Cannot read {name}{damaged}: {first_line(error)}.") from None
    check_width(len(names), name)
    positions = {column: position for position, column in enumerate(names)}

    def blocks(columns: Sequence[str], _: ParserHints) -> Iterator[RawBlock]:
        query = lazy.select(pl.nth(positions[column]).alias(column) for column in columns)
        step, start = block_rows(len(columns)), 0
        try:
            if sliced:
                starts = range(0, max(1, lazy.select(pl.len()).collect().item()), step)
                frames: Iterator[pl.DataFrame] = (query.slice(first, step).collect() for first in starts)
            else:
                frames = query.collect_batches(chunk_size=step)
            for frame in frames:
                yield RawBlock(frame, rows_from(start))
                start += frame.height
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(f"Cannot read {name}: {first_line(error)}.") from None

    return RawTable(name=name, names=names, blocks=blocks, typed=True, columnar=True)
