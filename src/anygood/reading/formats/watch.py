"""Notices that a file has changed, since a large one is read again for each pass and for the row export."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from anygood.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class WatchedFile:
    path: Path
    name: str
    # What the file system said of the file when it was opened.
    stamp: tuple[int, ...] | None

    @classmethod
    def of(cls, path: Path, name: str) -> "WatchedFile":
        return cls(path=path, name=name, stamp=_stamp(path))

    def while_unchanged(self, pieces: Iterable[T]) -> Generator[T, None, None]:
        """Hand on each piece that is read from the file, but none that was read after a change."""
        self._check()
        try:
            for piece in pieces:
                self._check()
                yield piece
        except InputError:
            # A file that is being written looks damaged, and the change is the cause to name.
            self._check()
            raise
        self._check()

    def _check(self) -> None:
        if _stamp(self.path) != self.stamp:
            raise InputError(f"{self.name} has been changed or removed since it was first read. Judge it again.")


def _stamp(path: Path) -> tuple[int, ...] | None:
    """The time of the last change of status is there because a copy may keep the old time of writing."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
