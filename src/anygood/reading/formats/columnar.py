"""Parquet and Arrow files."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.reading.formats.watch import WatchedFile
from anygood.reading.names import INDEX, distinct
from anygood.reading.raw import RawBlock, RawTable, block_rows, check_width, first_line, rows_from

# pandas saves a period as a count from 1970. For each frequency, the first day of period 0 and the unit of the count.
_PERIODS = {
    "Y-DEC": (date(1970, 1, 1), "y"),
    "Q-DEC": (date(1970, 1, 1), "q"),
    "M": (date(1970, 1, 1), "mo"),
    "W-SUN": (date(1969, 12, 22), "w"),
    "D": (date(1970, 1, 1), "d"),
}


def columnar_table(scan: pl.LazyFrame, name: str, file: WatchedFile | None = None) -> RawTable:
    """Read a file in slices, so that its pages do not pile up in memory."""
    try:
        schema = scan.collect_schema()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"Cannot read {name}, which is damaged or cut short: {first_line(error)}.") from None
    except pl.exceptions.PanicException as error:
        # Polars 1.35 knows no extension types, such as pandas' periods.
        raise InputError(f"Cannot read {name}: {first_line(error)}. Upgrade Polars, or save plain types.") from None
    check_width(len(schema), name)
    names, dtypes = column_names(schema), schema.dtypes()
    positions = {column: position for position, column in enumerate(names)}

    def blocks(columns: Sequence[str]) -> Iterator[RawBlock]:
        query = scan.select(_column(positions[column], dtypes[positions[column]]).alias(column) for column in columns)
        step = block_rows(len(columns))
        try:
            for start in range(0, max(1, scan.select(pl.len()).collect().item()), step):
                yield RawBlock(query.slice(start, step).collect(), rows_from(start))
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(f"Cannot read {name}: {first_line(error)}.") from None

    return RawTable(
        name=name,
        names=names,
        blocks=lambda columns, _: file.while_unchanged(blocks(columns)) if file else blocks(columns),
        typed=True,
        columnar=True,
    )


def _column(position: int, dtype: Any) -> pl.Expr:
    """Select a column, with pandas' periods as their first days."""
    column = pl.nth(position)
    if hasattr(dtype, "ext_name") and dtype.ext_name() == "pandas.period":
        frequency = json.loads(dtype.ext_metadata() or "{}").get("freq")
        if frequency in _PERIODS:
            start, unit = _PERIODS[frequency]
            return pl.lit(start).dt.offset_by(column.ext.storage().cast(pl.String) + unit)
    return column


def column_names(schema: Mapping[str, pl.DataType]) -> list[str]:
    """Name the columns. An index of dates or labels that pandas saved gets the name that it has in a frame."""

    def is_index(name: str) -> bool:
        return re.fullmatch(r"__index_level_\d+__", name) is not None and not schema[name].is_numeric()

    return distinct(INDEX if is_index(name) and INDEX not in schema else name for name in schema)
