"""Opens files and streams as what their first bytes say that they are."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import polars as pl

from anygood.errors import InputError
from anygood.reading.formats.delimited import delimited_table
from anygood.reading.formats.in_python import lazy_table
from anygood.reading.formats.parts import FilePart, joined
from anygood.reading.formats.paths import LONGEST_NAME, expand
from anygood.reading.formats.records import is_json, json_table
from anygood.reading.formats.text import UTF_8, blocks_of, check_encoding, encoding_of, is_utf_8
from anygood.reading.formats.workbook import Sheets, is_workbook, workbook_table
from anygood.reading.raw import EmptyFile, RawTable, first_line

_PACKED: dict[bytes, Callable[[Path], Any]] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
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
        paths = [path for item in given for path in expand(item)]
        if len(paths) > 1:
            table = _from_parts(paths, Path(given[0]).name or given[0], sheets, encoding)
        elif paths[0].is_file():
            table = _with_rows(_open(paths[0], paths[0].name, sheets, encoding))
        else:
            with paths[0].open("rb") as pipe:
                return _spooled(pipe, given[0], sheets, encoding)
    return replace(table, paths=tuple(paths))


def _with_rows(opened: RawTable | EmptyFile) -> RawTable:
    if isinstance(opened, EmptyFile):
        raise InputError(opened.message)
    return opened


def _from_parts(paths: Sequence[Path], name: str, sheets: Sheets, encoding: str | None) -> RawTable:
    root = Path(os.path.commonpath([path.absolute() for path in paths]))
    parts = []
    for path in paths:
        inner = path.absolute().relative_to(root)
        with _reading(str(inner)):
            opened = _open(path, str(inner), sheets, encoding)
        if isinstance(opened, RawTable):
            parts.append(FilePart.of(opened, inner))
    if not parts:
        raise InputError(f"There are no rows in {name}.")
    return joined(parts, name)


def _spooled(stream: IO[Any], name: str, sheets: Sheets, encoding: str | None) -> RawTable:
    """Keep a stream in a temporary file, since a table is read more than once."""
    folder = tempfile.mkdtemp(prefix="anygood-")
    try:
        path = Path(folder, "table")
        with _reading(name):
            with path.open("wb") as file:
                while chunk := stream.read(_COPY_BYTES):
                    if isinstance(chunk, str):
                        chunk, encoding = chunk.encode(), UTF_8
                    file.write(chunk)
            table = _with_rows(_open(path, name, sheets, encoding))
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(table.blocks, shutil.rmtree, folder, ignore_errors=True)
    return table


def _open(path: Path, name: str, sheets: Sheets, encoding: str | None) -> RawTable | EmptyFile:
    with path.open("rb") as file:
        magic = file.read(_MAGIC_BYTES)
    if is_workbook(path, magic):
        return workbook_table(path, name, sheets)
    if magic.startswith(b"PAR1"):
        return lazy_table(pl.scan_parquet(path, glob=False, hive_partitioning=False), name, sliced=True)
    if magic.startswith(b"ARROW1"):
        return lazy_table(pl.scan_ipc(path, glob=False, hive_partitioning=False), name, sliced=True)
    if magic.startswith(b"\xff\xff\xff\xff"):
        return lazy_table(pl.read_ipc_stream(path.read_bytes()).lazy(), name, sliced=True)
    if encoding is None:
        with _unpacked(path, magic) as stream:
            encoding = encoding_of(stream, name)
    return _open_text(path, name, magic, encoding)


def _open_text(path: Path, name: str, magic: bytes, encoding: str) -> RawTable | EmptyFile:
    def text() -> Generator[bytes, None, None]:
        with _reading(name), _unpacked(path, magic) as stream:
            yield from blocks_of(stream, encoding, name)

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
    opened = json_table(text, first, name) if is_json(first) else delimited_table(text, first, name)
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
        unpack = next((unpack for start, unpack in _PACKED.items() if magic.startswith(start)), None)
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
