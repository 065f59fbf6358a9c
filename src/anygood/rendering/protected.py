"""The files that a report was made from, which no output may replace."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl


class FileStamp(NamedTuple):
    """Tells a file under any name. A deleted file's number is given out again, but not with the same time."""

    device: int
    number: int
    modified: int

    @classmethod
    def of(cls, status: os.stat_result) -> "FileStamp":
        return cls(status.st_dev, status.st_ino, status.st_mtime_ns)


@dataclass(frozen=True)
class ProtectedFiles:
    # Absolute, so that they outlast a change of folder. They protect a file that has since been saved anew.
    paths: tuple[Path, ...] = ()
    # These protect a file that was read as a stream, or has since been renamed.
    stamps: frozenset[FileStamp] = frozenset()

    @classmethod
    def behind(cls, sources: Iterable[Any]) -> "ProtectedFiles":
        """Find the files behind paths, `-`, open files and lazy Polars tables. Other sources have none."""
        paths, stamps = [], set()
        for file in (file for source in sources for file in _files_of(source)):
            # A stream may be closed or in memory, and a pattern is no file.
            with suppress(OSError, ValueError):
                if isinstance(file, Path):
                    paths.append(file)
                    stamps.add(FileStamp.of(file.stat()))
                else:
                    stamps.add(FileStamp.of(os.fstat(file.fileno())))
        return cls(tuple(paths), frozenset(stamps))

    def include(self, file: Path) -> bool:
        if FileStamp.of(file.stat()) in self.stamps:
            return True
        return any(os.path.exists(path) and file.samefile(path) for path in self.paths)  # noqa: PTH110 - never raises.


def real_path(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - Path raises for a name like "~draft.md".


def _files_of(source: Any) -> Iterator[Any]:
    """Yield paths and open files."""
    if isinstance(source, str) and source == "-":
        yield from _files_of(sys.stdin)
    elif isinstance(source, str) and "://" in source:
        # An address may hold a password, and only that of a database in a file names one.
        yield from map(real_path, re.findall(r"^\w+:///(.*)", source))
    elif isinstance(source, str | os.PathLike):
        yield real_path(source)
    elif isinstance(source, pl.LazyFrame):
        # Only its plan tells which files a query reads, as in "Csv SCAN [a.csv, b.csv]". A name may hold a comma.
        for listed in re.findall(r"SCAN \[(.*)\]", source.explain(optimized=False)):
            yield from map(real_path, (listed, *listed.split(", ")))
    elif hasattr(source, "read") and callable(getattr(source, "fileno", None)):
        yield source
