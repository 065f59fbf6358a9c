"""A status line for long work, on standard error and on a terminal only."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.0


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Give a function that shows what is being done. The line is erased at the end."""
    start, shown = time.monotonic(), False

    def show(text: str) -> None:
        nonlocal shown
        if sys.stderr is not None and sys.stderr.isatty() and time.monotonic() - start > QUIET_SECONDS:
            shown = True
            line = "".join(filter(str.isprintable, text))[: shutil.get_terminal_size().columns - 1]
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
