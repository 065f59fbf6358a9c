"""Outlines the sheets of .xlsx and .xlsb files. The size that a sheet states is often wrong, so its cells are read."""

import re
import struct
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

import polars as pl

from anygood.reading.formats.sheets.outline import MergedCell, SheetOutline, column_of

_PIECE_BYTES = 2**22
# The opening tag of a cell that is not empty.
_FILLED_CELL = r"""<(?:\w+:)?c\s(?:[^>]*\s)?r=["'][A-Z]{1,3}\d{1,9}["'](?:[^>]*[^>/])?>"""
_ADDRESS = r"""\sr=["'](?<letters>[A-Z]+)(?<row>\d+)"""
_MERGED = re.compile(r"""mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]+(\d+)""")

# The kinds of record in an .xlsb file, as [MS-XLSB] numbers them.
_ROW_RECORD = 0
_FILLED_CELL_RECORDS = range(2, 12)
_SHEET_RECORD = 156
_MERGED_RECORD = 176
# A sheet's record starts with its visibility and its number.
_SHEET_NAMES_START = 8


def excel_outlines(archive: ZipFile) -> dict[str, SheetOutline]:
    """Outline each sheet by name. A chart has no cells."""
    members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    binary = "xl/workbook.bin" in members
    book = "workbook.bin" if binary else "workbook.xml"
    links = ElementTree.fromstring(archive.read(members[f"xl/_rels/{book}.rels"]))
    targets = {link.get("Id"): link.attrib["Target"] for link in links if link.attrib["Type"].endswith("/worksheet")}
    outlines = {}
    for name, link in (_binary_sheets if binary else _xml_sheets)(archive.read(members[f"xl/{book}"])):
        outlines[name] = SheetOutline(height=0, width=0, is_chart=True)
        if link in targets:
            with archive.open(members["xl/" + targets[link].lower().lstrip("/").removeprefix("xl/")]) as sheet:
                outlines[name] = _binary_outline(sheet.read()) if binary else _xml_outline(sheet)
    return outlines


def _xml_sheets(book: bytes) -> Iterator[tuple[str, str]]:
    """Give each sheet's name, and the id of the link to its file."""
    for sheet in ElementTree.fromstring(book).iterfind("{*}sheets/{*}sheet"):
        yield sheet.attrib["name"], next((link for key, link in sheet.items() if key.endswith("}id")), "")


def _xml_outline(sheet: IO[bytes]) -> SheetOutline:
    """Search the text for addresses, which is several times faster than parsing it."""
    height = width = 0
    merged = []
    for text in _whole_tags(sheet):
        tags = pl.Series([text]).str.extract_all(_FILLED_CELL).explode().drop_nulls()
        if len(tags):
            cells = tags.str.extract_groups(_ADDRESS).struct.unnest()
            height = max(height, cells.select(pl.col("row").cast(pl.Int64).max()).item())
            width = max(width, 1 + max(map(column_of, cells["letters"].unique())))
        for letters, first, last in _MERGED.findall(text):
            merged.append(MergedCell(column=column_of(letters), first_row=int(first) - 1, last_row=int(last) - 1))
    return SheetOutline(height=height, width=width, merged=tuple(merged))


def _whole_tags(sheet: IO[bytes]) -> Iterator[str]:
    """Give the text in pieces that do not end within a tag."""
    rest = b""
    while piece := sheet.read(_PIECE_BYTES):
        whole, end, rest = (rest + piece).rpartition(b">")
        yield (whole + end).decode(errors="replace")


def _binary_sheets(book: bytes) -> Iterator[tuple[str, str]]:
    for kind, start in _records(book):
        if kind == _SHEET_RECORD:
            link, name_start = _wide_string(book, start + _SHEET_NAMES_START)
            yield _wide_string(book, name_start)[0], link


def _binary_outline(sheet: bytes) -> SheetOutline:
    height = width = row = 0
    merged = []
    for kind, start in _records(sheet):
        if kind == _ROW_RECORD:
            (row,) = struct.unpack_from("<I", sheet, start)
        elif kind in _FILLED_CELL_RECORDS:
            (column,) = struct.unpack_from("<I", sheet, start)
            height, width = max(height, row + 1), max(width, column + 1)
        elif kind == _MERGED_RECORD:
            first_row, last_row, column = struct.unpack_from("<III", sheet, start)
            merged.append(MergedCell(column=column, first_row=first_row, last_row=last_row))
    return SheetOutline(height=height, width=width, merged=tuple(merged))


def _records(data: bytes) -> Iterator[tuple[int, int]]:
    """Give each record's kind, and where its content starts."""
    at = 0
    while at < len(data):
        kind, at = _varint(data, at)
        size, at = _varint(data, at)
        yield kind, at
        at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Read a number of seven bits to a byte, in which the eighth says that more follow. Give it and its end."""
    if data[at] < 0x80:
        return data[at], at + 1
    higher, end = _varint(data, at + 1)
    return (data[at] & 0x7F) | (higher << 7), end


def _wide_string(data: bytes, at: int) -> tuple[str, int]:
    """Read UTF-16 text that follows its length, which is -1 for none. Give it and its end."""
    (length,) = struct.unpack_from("<i", data, at)
    start = at + struct.calcsize("<i")
    end = start + 2 * max(length, 0)
    return data[start:end].decode("utf-16-le"), end
