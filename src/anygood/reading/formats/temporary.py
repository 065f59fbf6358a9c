"""A table that can be read only once is kept in a temporary file, for as long as anything can still read it."""

import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path

from anygood.reading.raw import RawTable


def in_temporary_file(write_and_open: Callable[[Path], RawTable]) -> RawTable:
    folder = tempfile.mkdtemp(prefix="anygood-")
    try:
        table = write_and_open(Path(folder, "table"))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(table.blocks, shutil.rmtree, folder, ignore_errors=True)
    return table
