"""Refuses to use Polars in a process that was forked after its threads started, where it would wait for ever."""

import os
import sys

# What Polars calls the threads that work on tables. Importing it starts none of these.
WORKERS = ("polars-0", "async-executor", "tokio")
THREADS = "/proc/self/task"
ADVICE = (
    "This process was forked from one that had used Polars, whose threads do not survive a fork, so anygood would "
    "hang. Start workers with spawn, as in multiprocessing.get_context('spawn').Pool()."
)

# The process in which those threads started. A fork inherits it.
_home: int | None = None


def claim_polars() -> None:
    """Call before any work on tables."""
    global _home
    if _home not in (None, os.getpid()):
        raise RuntimeError(ADVICE)
    _home = os.getpid()


def _before_fork() -> None:
    """Notice the user's own use of Polars too."""
    global _home
    if _home is None and "polars" in sys.modules and _has_workers():
        _home = os.getpid()


def _has_workers() -> bool:
    from contextlib import suppress
    from pathlib import Path

    # Only Linux lists its threads here, and a thread may end while they are read.
    for thread in Path(THREADS).glob("*"):
        with suppress(OSError):
            if (thread / "comm").read_text(errors="replace").startswith(WORKERS):
                return True
    return False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)
