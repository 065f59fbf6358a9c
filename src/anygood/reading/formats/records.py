"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.reading.formats.in_python import frame_table
from anygood.reading.formats.text import LineLimit, TextBlocks
from anygood.reading.frames import frame_of
from anygood.reading.names import INDEX, distinct
from anygood.reading.raw import EmptyFile, ParserHints, Place, RawBlock, RawTable
from anygood.reading.vocabulary import says_role

# Parsed, a document takes up to twenty times its size in memory.
LARGEST_DOCUMENT = 80 * 2**20
_WAY_OUT = "Save it as JSON Lines or Parquet."
JSON_LINE = LineLimit(characters=LARGEST_DOCUMENT, way_out=_WAY_OUT)
# pandas writes dates as milliseconds from 1970. Smaller numbers, within four months of that day, count rows, and
# larger ones lie past the year 2286.
_MILLISECONDS = range(10**10, 10**13)
# Comments, and the code fence that comes with a copy from a web page.
_ASIDES = re.compile(rb"(?m)^[ \t]*(//|#|```).*")


def is_json(opening: bytes) -> bool:
    return re.match(rb'\s*(\{\s*["\'}]|\[\s*[{\]]|\[\s*\[\s*[-"\d])', _ASIDES.sub(b"", opening)) is not None


def json_table(lines: TextBlocks, first: bytes, name: str) -> RawTable | EmptyFile:
    # In JSON Lines, the first line is a whole object and another follows.
    if re.match(rb"\s*\{[^\n]*\}[ \t]*\n\s*\{", _ASIDES.sub(b"", first)):
        return _lines_table(lines, first, name)
    text = bytearray()
    for block in lines():
        text += block
        if len(text) > LARGEST_DOCUMENT:
            raise InputError(f"{name} is a JSON document of over {LARGEST_DOCUMENT >> 20} MB. {_WAY_OUT}")
    rows = _table_in(_parse(_ASIDES.sub(b"", text), name, 1), name)
    if rows is None:
        return EmptyFile(f"There are no rows in {name}. It should hold a list of objects, one for each case.")
    return replace(frame_table(rows), name=name, typed=False)


def _parse(text: bytes, name: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {line + error.lineno - 1:,} of {name}"
        raise InputError(f"The JSON on {where} is broken or cut short ({error.msg}). Save it again.") from None
    except (RecursionError, ValueError):
        raise InputError(f"The JSON in {name} is too deeply nested or too long a number to read.") from None


def _table_in(document: Any, name: str) -> Any:
    """Find the rows in any of the layouts that pandas and web services write. None if there are none."""
    if isinstance(document, list) and document:
        return _table_in_list(document)
    if isinstance(document, dict) and document:
        return _table_in_object(document, name)
    return None


def _table_in_list(rows: list[Any]) -> Any:
    if all(isinstance(row, dict) for row in rows):
        return rows
    if not all(isinstance(row, list) and len(row) == len(rows[0]) for row in rows):
        return None
    if all(isinstance(cell, str) for cell in rows[0]):
        names, rows = distinct(rows[0]), rows[1:]
    else:
        names = [f"column_{position + 1}" for position in range(len(rows[0]))]
    return {column: [row[position] for row in rows] for position, column in enumerate(names)}


def _table_in_object(document: dict[str, Any], name: str) -> Any:
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        columns = _table_in_list([list(map(str, document["columns"])), *document["data"]])
        index = document.get("index")
        has_index = columns and isinstance(index, list) and len(index) == len(document["data"])
        return _with_index(columns, document["index"]) if has_index else columns
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    tables = [value for value in lists.values() if isinstance(value[0], dict)]
    if len(tables) > 1:
        raise InputError(f"{name} holds several lists of rows. Save the one to judge as a file of its own.")
    if lists:
        return _table_in_list(tables[0]) if tables else lists
    if not all(isinstance(value, dict) for value in document.values()):
        return [document]
    if len(document) == 1:
        return _table_in(next(iter(document.values())), name)
    inner_keys = list(dict.fromkeys(key for value in document.values() for key in value))
    if _are_rows(list(document), inner_keys):
        columns = {column: [row.get(column) for row in document.values()] for column in inner_keys}
        return _with_index(columns, list(document))
    columns = {column: [values.get(row) for row in inner_keys] for column, values in document.items()}
    return _with_index(columns, inner_keys)


def _are_rows(outer_keys: Sequence[str], inner_keys: Sequence[str]) -> bool:
    """Say whether the outer keys name rows. Rows go by numbers or dates, and columns by names such as `actual`."""
    outer_numbered, inner_numbered = (all(re.match(r"-?\d", key) for key in keys) for keys in (outer_keys, inner_keys))
    if outer_numbered or inner_numbered:
        return not inner_numbered
    return not any(map(says_role, outer_keys)) and any(map(says_role, inner_keys))


def _with_index(columns: dict[str, list[Any]], labels: Sequence[Any]) -> dict[str, list[Any]]:
    """Add an index of dates or labels as a column, as for a pandas frame. One of plain numbers says nothing."""
    if INDEX in columns:
        return columns
    present = [str(label) for label in labels if label not in (None, "null")]
    if not all(re.fullmatch(r"-?\d+(\.\d+)?", label) for label in present):
        return columns | {INDEX: [None if label == "null" else label for label in labels]}
    if not _are_milliseconds(present):
        return columns
    epoch = datetime(1970, 1, 1)
    dates = [None if label in (None, "null") else epoch + timedelta(milliseconds=int(label)) for label in labels]
    return columns | {INDEX: dates}


def _are_milliseconds(numbers: Sequence[str]) -> bool:
    """Whole seconds tell dates from long codes, such as those of products."""
    whole_seconds = all(re.fullmatch(r"0|-?\d{1,15}000", number) for number in numbers)
    return whole_seconds and max((abs(int(number)) for number in numbers), default=0) in _MILLISECONDS


def _lines_table(lines: TextBlocks, first: bytes, name: str) -> RawTable:
    known = _objects(first, name, 1).columns

    def blocks(names: Sequence[str], _: ParserHints) -> Iterator[RawBlock]:
        line = 1
        for block in lines():
            if block.strip():
                frame = _objects(block, name, line)
                late = [key for key in frame.columns if key not in known]
                notes = (f"The key {key!r} is not in the first megabyte of {name}, and is not read." for key in late)
                absent = (pl.lit(None).alias(column) for column in names if column not in frame)
                yield RawBlock(frame.with_columns(absent)[list(names)], _line_of(block, line), notes=tuple(notes))
            line += block.count(b"\n")

    return RawTable(name=name, names=known, blocks=blocks)


def _line_of(block: bytes, first: int) -> Place:
    def place(row: int, _: str) -> str:
        filled = [line for line, text in enumerate(_ASIDES.sub(b"", block).split(b"\n"), first) if text.strip()]
        return f"line {filled[row]:,}"

    return place


def _objects(block: bytes, name: str, line: int) -> pl.DataFrame:
    try:
        frame = frame_of(pl.read_ndjson(block, infer_schema_length=None))
    except pl.exceptions.PolarsError:
        # Python writes NaN, which is not JSON, and its parser names the line of anything worse.
        block = _ASIDES.sub(b"", block)
        rows = [_parse(text, name, number) for number, text in enumerate(block.split(b"\n"), line) if text.strip()]
        if not all(isinstance(row, dict) for row in rows):
            raise InputError(f'Each line of {name} should be one object, as in {{"actual": 1}}.') from None
        frame = frame_of(rows)
    return frame
