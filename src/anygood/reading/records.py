"""JSON and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.reading.frames import frame_of, frame_source
from anygood.reading.names import distinct
from anygood.reading.source import Block, NoRows, Place, Plain, Source

LARGEST_DOCUMENT = 2**30
# Comments, and the code fence that comes with a copy from a web page.
_ASIDES = re.compile(rb"(?m)^[ \t]*(//|#|```).*")


def is_json(first: bytes) -> bool:
    return re.match(rb'\s*(\{\s*["\'}]|\[\s*[{\]]|\[\s*\[\s*[-"\d])', _ASIDES.sub(b"", first[:4096])) is not None


def json_source(lines: Callable[[], Iterator[bytes]], first: bytes, name: str) -> Source:
    # In JSON Lines, the first line is a whole object and another follows.
    if re.match(rb"\s*\{[^\n]*\}[ \t]*\n\s*\{", _ASIDES.sub(b"", first)):
        return _lines_source(lines, first, name)
    text = bytearray()
    for block in lines():
        text += block
        if len(text) > LARGEST_DOCUMENT:
            raise InputError(f"{name} is a JSON document of over 1 GB. Save it as JSON Lines or Parquet.")
    return replace(frame_source(_table_in(_parse(_ASIDES.sub(b"", text), name, 1), name)), name=name, typed=False)


def _parse(text: bytes, name: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {line + error.lineno - 1:,} of {name}"
        raise InputError(f"The JSON on {where} is broken or cut short ({error.msg}). Save it again.") from None
    except (RecursionError, ValueError):
        raise InputError(f"The JSON in {name} is too deeply nested or too long a number to read.") from None


def _table_in(document: Any, name: str) -> Any:
    """Find the rows in any of the layouts that pandas and web services write."""
    if isinstance(document, list) and document:
        if all(isinstance(row, dict) for row in document):
            return document
        if all(isinstance(row, list) and len(row) == len(document[0]) for row in document):
            headed = all(isinstance(cell, str) for cell in document[0])
            names = distinct(document[0]) if headed else [f"column_{n + 1}" for n in range(len(document[0]))]
            return {column: [row[n] for row in document[headed:]] for n, column in enumerate(names)}
    if isinstance(document, dict) and document:
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            return _table_in([list(map(str, document["columns"])), *document["data"]], name)
        lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
        tables = [value for value in lists.values() if isinstance(value[0], dict)]
        if len(tables) > 1:
            raise InputError(f"{name} holds several lists of rows. Save the one to judge as a file of its own.")
        if tables or lists:
            return _table_in(tables[0], name) if tables else lists
        if all(isinstance(value, dict) for value in document.values()):
            if len(document) == 1:
                return _table_in(next(iter(document.values())), name)
            rows = list(dict.fromkeys(key for value in document.values() for key in value))
            # Rows are the ones keyed by numbers or dates.
            if all(key[:1].isdigit() for key in document) and not all(key[:1].isdigit() for key in rows):
                return list(document.values())
            return {column: [values.get(row) for row in rows] for column, values in document.items()}
        return [document]
    raise NoRows(f"There are no rows in {name}. It should hold a list of objects, one for each case.")


def _lines_source(lines: Callable[[], Iterator[bytes]], first: bytes, name: str) -> Source:
    known = _objects(first, name, 1).columns
    notes: list[str] = []

    def blocks(names: Sequence[str], _: Plain) -> Iterator[Block]:
        line = 1
        for block in lines():
            if block.strip():
                frame = _objects(block, name, line)
                for late in (column for column in frame.columns if column not in known):
                    if (
                        note := f"The key {late!r} is not in the first megabyte of {name}, and is not read."
                    ) not in notes:
                        notes.append(note)
                absent = (pl.lit(None).alias(column) for column in names if column not in frame)
                yield Block(frame.with_columns(absent)[list(names)], _line_of(block, line))
            line += block.count(b"\n")

    return Source(name, known, blocks, notes=notes)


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
