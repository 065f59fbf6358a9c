"""Paths, globs, folders and streams: which files are meant, and what each one is."""

import bz2
import glob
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
from difflib import get_close_matches
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.reading.delimited import delimited_source
from anygood.reading.frames import lazy_source
from anygood.reading.names import matches
from anygood.reading.records import is_json, json_source
from anygood.reading.source import Block, NoRows, Plain, Source, first_line
from anygood.reading.text import lines_of
from anygood.reading.workbook import Sheets, is_workbook, workbook_source

_PACKED: dict[bytes, Callable[[Path], Any]] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
_TABLES = r"(?i)\.(csv|tsv|tab|txt|parquet|pq|arrow|feather|ipc|jsonl?|ndjson|xls[xmb]?|ods)(\.(gz|bz2|xz))?$|^part-"
_BINARY = {".parquet": "Parquet", ".pq": "Parquet", ".feather": "Arrow", ".arrow": "Arrow", ".xlsx": "Excel"}


def is_file(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(item, os.PathLike) or _is_file_name(item) for item in data)
    return isinstance(data, str | os.PathLike) or (hasattr(data, "read") and not hasattr(data, "columns"))


def _is_file_name(item: Any) -> bool:
    return isinstance(item, str) and re.search(_TABLES, item) is not None


def file_source(data: Any, sheets: Sheets) -> Source:
    if hasattr(data, "read"):
        return _spooled(data, "the table", sheets)
    if data == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
        return _spooled(getattr(sys.stdin, "buffer", sys.stdin), "standard input", sheets)
    given = [os.fsdecode(item) for item in (data if isinstance(data, list | tuple) else [data])]
    with _reading(given[0]):
        paths = [path for item in given for path in _expand(item)]
        if len(paths) == 1 and not paths[0].is_file():
            with paths[0].open("rb") as pipe:
                return _spooled(pipe, given[0], sheets)
        if len(paths) == 1:
            return replace(_source(paths[0], paths[0].name, sheets), paths=tuple(paths))
    return _joined(paths, Path(given[0]).name or given[0], sheets)


def _expand(given: str) -> list[Path]:
    if "://" in given:
        raise InputError(f"{given} is an address, and only local files are read. Download it first.")
    if not given:
        raise InputError("The file's name is empty. Name a file, or use - for standard input.")
    path = Path(given).expanduser()
    if path.is_dir():
        inside = (file for file in path.rglob("*") if re.search(_TABLES, file.name))
        found = [file for file in inside if not any(part[0] in "._~" for part in file.relative_to(path).parts)]
        if not found:
            raise InputError(f"There are no tables in the folder {given}.")
    elif path.exists():
        return [path]
    else:
        found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        found = [file for file in found if file.name[0] not in "_~"]
    # Part 2 comes before part 10.
    files = sorted(filter(Path.is_file, found), key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), str(file)))
    if not files:
        nearby = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
        close = get_close_matches(path.name, nearby, n=1, cutoff=0.8)
        raise InputError(f"There is no file {given[:200]!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
    return files


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile, pl.exceptions.PolarsError) as e:
        raise InputError(f"{name} is damaged or cut short ({first_line(e)}). Save or copy it again.") from None
    except OSError as error:
        reason = error.strerror or f"it is damaged or cut short ({first_line(error)})"
        raise InputError(f"Cannot read {name[:200]}: {reason}.") from None


def _spooled(stream: IO[Any], name: str, sheets: Sheets) -> Source:
    """Keep a stream in a temporary file, since a table is read more than once."""
    folder = tempfile.mkdtemp(prefix="anygood-")
    try:
        path = Path(folder, "table")
        with _reading(name), path.open("wb") as file:
            while chunk := stream.read(2**20):
                file.write(chunk.encode() if isinstance(chunk, str) else chunk)
        with _reading(name):
            source = _source(path, name, sheets)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(source.blocks, shutil.rmtree, folder, ignore_errors=True)
    return source


@contextmanager
def _unpacked(path: Path, magic: bytes) -> Iterator[IO[bytes]]:
    if magic.startswith(b"PK\3\4"):
        with zipfile.ZipFile(path) as archive:
            files = [file for file in archive.infolist() if not file.is_dir() and "__MACOSX" not in file.filename]
            if len(files) != 1 or files[0].flag_bits & 1:
                raise InputError(f"{path.name} is an archive of several files, or has a password. Unpack it first.")
            with archive.open(files[0]) as member:
                yield member
    else:
        unpack = next((unpack for start, unpack in _PACKED.items() if magic.startswith(start)), None)
        with unpack(path) if unpack else path.open("rb") as stream:
            yield stream


def _source(path: Path, name: str, sheets: Sheets) -> Source:
    """Open a file as what its first bytes say that it is, whatever its name."""
    with path.open("rb") as file:
        magic = file.read(8)
    if is_workbook(path, magic):
        return workbook_source(path, name, sheets)
    if magic.startswith(b"PAR1"):
        return lazy_source(pl.scan_parquet(path, glob=False, hive_partitioning=False), name, sliced=True)
    if magic.startswith(b"ARROW1"):
        return lazy_source(pl.scan_ipc(path, glob=False, hive_partitioning=False), name, sliced=True)
    if magic.startswith(b"\xff\xff\xff\xff"):
        return lazy_source(pl.read_ipc_stream(path.read_bytes()).lazy(), name, sliced=True)

    def lines() -> Generator[bytes, None, None]:
        with _reading(name), _unpacked(path, magic) as stream:
            yield from lines_of(stream, name)

    with closing(lines()) as blocks:
        first = next(blocks, b"")
    if not first.decode().strip():
        raise NoRows(f"{name} is empty.")
    if first.startswith(b"version https://git-lfs"):
        raise InputError(f"{name} is a Git LFS pointer, not the table. Run git lfs pull.")
    if re.match(rb"(?i)\W*<(!doctype|html|\?xml|table)|%PDF", first[:100]):
        raise InputError(f"{name} is a web page or a document, not a table. Save the table as CSV or Excel.")
    if kind := _BINARY.get(path.suffix.lower()):
        raise InputError(f"{name} is not the {kind} file that its name says. If it is CSV, name it .csv.")
    return (json_source if is_json(first) else delimited_source)(lines, first, name)


def _joined(paths: Sequence[Path], name: str, sheets: Sheets) -> Source:
    """Read parts as one table. Folders named as in `region=north` add a column."""
    root = Path(os.path.commonpath([path.absolute() for path in paths]))
    parts: list[tuple[Source, dict[str, str | None]]] = []
    for path in paths:
        inner = path.absolute().relative_to(root)
        try:
            with _reading(str(inner)):
                part = _source(path, str(inner), sheets)
        except NoRows:
            continue
        pairs = [unquote(folder).split("=", 1) for folder in inner.parts[:-1] if "=" in folder]
        keys = {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}
        parts.append((part, {key: value for key, value in keys.items() if key not in part.names}))
    if not parts:
        raise NoRows(f"There are no rows in {name}.")
    first = parts[0][0]
    names = [*first.names, *parts[0][1]]
    for part, keys in parts:
        own = [*part.names, *keys]
        if odd := [n for n in names if len(matches(n, own)) != 1] + [n for n in own if not matches(n, names)]:
            raise InputError(
                f"{first.name} and {part.name} are not parts of one table: only one has {listing(map(repr, odd))}. "
                "Name one file, or a pattern such as 'part-*.csv'."
            )
    notes = [f"Read {len(parts):,} files as one table."]

    def blocks(columns: Sequence[str], plain: Plain) -> Iterator[Block]:
        for part, keys in parts:
            own = {matches(column, part.names)[0]: column for column in columns if column not in keys}
            types = {theirs: plain[ours] for theirs, ours in own.items() if ours in plain}
            for block in part.blocks(list(own) or part.names[:1], types):
                frame = block.frame.with_columns(pl.lit(value, pl.String).alias(key) for key, value in keys.items())
                yield _in_part(block, frame[[*own, *keys]].rename(own)[list(columns)], part.name)
            notes.extend(note for note in part.notes if note not in notes and len(notes) < 4)

    return replace(first, name=name, names=names, blocks=blocks, paths=tuple(paths), notes=notes)


def _in_part(block: Block, frame: pl.DataFrame, name: str) -> Block:
    return Block(frame, lambda row, column: f"{block.place(row, column)} of {name}")
