"""Opens files and streams as what their first bytes say that they are."""

import bz2
import gzip
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import polars as pl

from anygood.errors import InputError
from anygood.reading.formats.columnar import columnar_table
from anygood.reading.formats.delimited import CSV_LINE, CsvStart, delimited_table
from anygood.reading.formats.parts import FilePart, joined, keys_of
from anygood.reading.formats.paths import LONGEST_NAME, FoundFiles, find_files
from anygood.reading.formats.records import JSON_LINE, is_json, json_table
from anygood.reading.formats.temporary import in_temporary_file
from anygood.reading.formats.text import UTF_8, blocks_of, check_encoding, encoding_of, is_utf_8, opening_of
from anygood.reading.formats.watch import WatchedFile
from anygood.reading.formats.workbook import Sheets, is_workbook, workbook_table
from anygood.reading.raw import EmptyFile, RawTable, first_line

_PACKED: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    # The level, and then the mark of a block or of the end.
    rb"BZh[1-9](1AY&|\x17rE8)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_BINARY = {".parquet": "Parquet", ".pq": "Parquet", ".feather": "Arrow", ".arrow": "Arrow", ".xlsx": "Excel"}
_DOCUMENT = rb"(?i)\W{0,100}<(!doctype|html|\?xml|table)|%PDF"
# Every format shows itself within so many bytes.
_MAGIC_BYTES = 8
_COPY_BYTES = 2**20
_ZIP_PASSWORD_FLAG = 1


def file_table(data: Any, sheets: Sheets, encoding: str | None) -> RawTable:
    if encoding is not None:
        check_encoding(encoding)
    if hasattr(data, "read"):
        return _spooled(data, "the table", sheets, encoding)
    if data == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
        return _spooled(getattr(sys.stdin, "buffer", sys.stdin), "standard input", sheets, encoding)
    given = [os.fsdecode(item) for item in (data if isinstance(data, list | tuple) else [data])]
    with _reading(given[0]):
        found = find_files(given)
        paths = found.files
        if len(paths) > 1 or keys_of(paths[0].relative_to(found.root)):
            table = _from_parts(found, Path(given[0]).name or given[0], sheets, encoding)
        elif paths[0].is_file():
            table = _with_rows(_open(paths[0], paths[0].name, sheets, encoding, {}))
        else:
            with paths[0].open("rb") as pipe:
                return _spooled(pipe, given[0], sheets, encoding)
    return replace(table, paths=tuple(paths))


def _with_rows(opened: RawTable | EmptyFile) -> RawTable:
    if isinstance(opened, EmptyFile):
        raise InputError(opened.message)
    return opened


def _from_parts(found: FoundFiles, name: str, sheets: Sheets, encoding: str | None) -> RawTable:
    parts = []
    known: dict[bytes, CsvStart] = {}
    for path in found.files:
        inner = path.relative_to(found.root)
        with _reading(str(inner)):
            opened = _open(path, str(inner), sheets, encoding, known)
        if isinstance(opened, RawTable):
            parts.append(FilePart.of(opened, inner))
    if not parts:
        raise InputError(f"There are no rows in {name}.")
    return joined(parts, name)


def _spooled(stream: IO[Any], name: str, sheets: Sheets, encoding: str | None) -> RawTable:
    """Keep a stream in a temporary file, since a table is read more than once."""

    def copy_and_open(path: Path) -> RawTable:
        decoded = False
        with path.open("wb") as file:
            while chunk := stream.read(_COPY_BYTES):
                decoded = isinstance(chunk, str)
                file.write(chunk.encode() if decoded else chunk)
        return _with_rows(_open(path, name, sheets, UTF_8 if decoded else encoding, {}))

    with _reading(name):
        return in_temporary_file(copy_and_open)


def _open(
    path: Path, name: str, sheets: Sheets, encoding: str | None, known: dict[bytes, CsvStart]
) -> RawTable | EmptyFile:
    file = WatchedFile.of(path, name)
    with path.open("rb") as stream:
        magic = stream.read(_MAGIC_BYTES)
    if is_workbook(path, magic):
        return workbook_table(path, name, sheets)
    if magic.startswith(b"PAR1"):
        return columnar_table(pl.scan_parquet(path, glob=False, hive_partitioning=False), name, file)
    if magic.startswith(b"ARROW1"):
        return columnar_table(pl.scan_ipc(path, glob=False, hive_partitioning=False), name, file)
    if magic.startswith(b"\xff\xff\xff\xff"):
        return columnar_table(pl.read_ipc_stream(path.read_bytes()).lazy(), name)
    if encoding is None:
        with _unpacked(path, magic) as unpacked:
            encoding = encoding_of(unpacked, name)
    return _open_text(file, magic, encoding, known)


def _open_text(file: WatchedFile, magic: bytes, encoding: str, known: dict[bytes, CsvStart]) -> RawTable | EmptyFile:
    path, name = file.path, file.name
    with _unpacked(path, magic) as stream:
        holds_json = is_json(opening_of(stream, encoding))

    def read() -> Generator[bytes, None, None]:
        with _reading(name), _unpacked(path, magic) as stream:
            yield from blocks_of(stream, encoding, name, JSON_LINE if holds_json else CSV_LINE)

    def text() -> Generator[bytes, None, None]:
        with closing(read()) as blocks:
            yield from file.while_unchanged(blocks)

    with closing(text()) as blocks:
        first = next(blocks, b"")
    if not first.decode().strip():
        return EmptyFile(f"{name} is empty.")
    if first.startswith(b"version https://git-lfs"):
        raise InputError(f"{name} is a Git LFS pointer, not the table. Run git lfs pull.")
    if re.match(_DOCUMENT, first):
        raise InputError(f"{name} is a web page or a document, not a table. Save the table as CSV or Excel.")
    if kind := _BINARY.get(path.suffix.lower()):
        raise InputError(f"{name} is not the {kind} file that its name says. If it is CSV, name it .csv.")
    opened = json_table(text, first, name) if holds_json else delimited_table(text, first, name, known)
    if isinstance(opened, EmptyFile) or is_utf_8(encoding):
        return opened
    return replace(opened, encodings=(encoding,))


@contextmanager
def _unpacked(path: Path, magic: bytes) -> Iterator[IO[bytes]]:
    if magic.startswith(b"PK\3\4"):
        with zipfile.ZipFile(path) as archive:
            files = [file for file in archive.infolist() if not file.is_dir() and "__MACOSX" not in file.filename]
            if len(files) != 1 or files[0].flag_bits & _ZIP_PASSWORD_FLAG:
                raise InputError(f"{path.name} is an archive of several files, or has a password. Unpack it first.")
            with archive.open(files[0]) as member:
                yield member
    else:
        unpack = next((unpack for start, unpack in _PACKED.items() if re.match(start, magic)), None)
        with unpack(path) if unpack else path.open("rb") as stream:
            yield stream


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile, pl.exceptions.PolarsError) as e:
        raise InputError(f"{name} is damaged or cut short ({first_line(e)}). Save or copy it again.") from None
    except OSError as error:
        reason = error.strerror or f"it is damaged or cut short ({first_line(error)})"
        raise InputError(f"Cannot read {name[:LONGEST_NAME]}: {reason}.") from None
