"""Writes files whole or not at all, and never over an input."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.rendering.protected import ProtectedFiles, real_path

Place = str | os.PathLike[str]
TABLE_SUFFIXES = (".csv", ".parquet")
SUFFIXES = (".html", ".xlsx", ".md", ".json", *TABLE_SUFFIXES)


def check_outputs(paths: Iterable[Place], figures_dir: Place | None, inputs: ProtectedFiles) -> None:
    """Raise `InputError` for an output of an unknown kind, in a place that cannot be written, or that is an input."""
    for path in map(Path, paths):
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"Cannot tell what to write to {str(path)!r}. End it in {listing(SUFFIXES, last='or')}.")
        with _explained(path):
            _target(path, inputs)
    if figures_dir is not None:
        with _explained(figures_dir):
            folder = real_path(figures_dir)
            _check_folder(figures_dir, next(place for place in (folder, *folder.parents) if place.exists()))


def check_table(path: Place, inputs: ProtectedFiles) -> None:
    if Path(path).suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"Cannot write a table to {str(path)!r}. End it in {listing(TABLE_SUFFIXES, last='or')}.")
    check_outputs([path], None, inputs)


def make_folder(path: Place) -> Path:
    with _explained(path):
        real_path(path).mkdir(parents=True, exist_ok=True)
    return Path(path).expanduser()


@contextmanager
def replacing(path: Place, inputs: ProtectedFiles) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` once it is complete."""
    with _explained(path):
        target = _target(path, inputs)
        with _scratch_in(target.parent) as folder:
            draft = folder / "draft"
            if target.exists() and not target.stat().st_mode & stat.S_IROTH:
                # What replaces a private file is private while it is written too.
                folder.chmod(stat.S_IRWXU)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def _target(path: Place, inputs: ProtectedFiles) -> Path:
    target = real_path(path)
    if target.exists():
        if inputs.include(target):
            raise InputError(f"{str(path)!r} is an input, and writing it would destroy your data. Choose another name.")
        if not target.is_file() or not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {str(path)!r}: it is not a file that you may replace. Choose another name.")
    _check_folder(path, target.parent)
    return target


def _check_folder(path: Place, folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"Cannot write {str(path)!r}: {str(folder)!r} is not a folder. Choose one that exists.")
    with _scratch_in(folder):
        pass


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """Make an ordinary folder. On Windows, a file from one of `tempfile`'s stays private when it is moved."""
    (scratch := folder / f".anygood-{os.urandom(8).hex()}").mkdir()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _explained(path: Place) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror or error}. Choose another place.") from error
