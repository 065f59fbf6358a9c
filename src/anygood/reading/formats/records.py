"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.reading.formats.in_python import frame_table
from anygood.reading.formats.text import TextBlocks
from anygood.reading.frames import frame_of
from anygood.reading.names import distinct
from anygood.reading.raw import EmptyFile, ParserHints, Place, RawBlock, RawTable

LARGEST_DOCUMENT = 2**30
# JSON opens within so many bytes, even below comments.
_OPENING_BYTES = 4096
# Comments, and the code fence that comes with a copy from a web page.
_ASIDES = re.compile(rb"(?m)^[ \t]*(//|#|```).*")


def is_json(first: bytes) -> bool:
    return (
        re.match(rb'\s*(\{\s*["\'}]|\[\s*[{\]]|\[\s*\[\s*[-"\d])', _ASIDES.sub(b"", first[:_OPENING_BYTES])) is not None
    )


def json_table(lines: TextBlocks, first: bytes, name: str) -> RawTable | EmptyFile:
    # In JSON Lines, the first line is a whole object and another follows.
    if re.match(rb"\s*\{[^\n]*\}[ \t]*\n\s*\{", _ASIDES.sub(b"", first)):
        return _lines_table(lines, first, name)
    text = bytearray()
    for block in lines():
        text += block
        if len(text) > LARGEST_DOCUMENT:
            raise InputError(f"{name} is a JSON document of over 1 GB. Save it as JSON Lines or Parquet.")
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
        return _table_in_list([list(map(str, document["columns"])), *document["data"]])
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
    # Rows are the ones keyed by numbers or dates.
    if all(key[:1].isdigit() for key in document) and not all(key[:1].isdigit() for key in inner_keys):
        return list(document.values())
    return {column: [values.get(row) for row in inner_keys] for column, values in document.items()}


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
