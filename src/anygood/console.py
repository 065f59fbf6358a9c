"""The command's standard streams and signals. Whatever happens to them, its exit status keeps its meaning."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

from anygood.errors import InputError

# Windows has no SIGHUP.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
# A shell reports a signal as this plus its number.
SIGNALLED = 128


@contextmanager
def printing() -> Iterator[None]:
    """Send what is printed inside at once, and explain a failure."""
    if sys.stdout is None or sys.stdout.closed:
        raise InputError("Standard output is closed. To discard it, send it to /dev/null.")
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        pass
    except OSError as error:
        raise InputError(f"Cannot write to standard output: {error.strerror or error}. Send it elsewhere.") from error


def complain(message: str, details: str = "") -> None:
    """Write one line on standard error, after any details. If that fails, the exit status is left to speak."""
    line = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in message)
    if sys.stderr is not None:
        with suppress(OSError, ValueError):
            print(f"{details}anygood: {line}", file=sys.stderr, flush=True)


@contextmanager
def tidy_exit() -> Iterator[None]:
    """Let a signal to stop unwind the program, which removes its drafts and its copy of standard input."""
    for number in STOP_SIGNALS:
        # Under nohup, SIGHUP stays ignored.
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    try:
        yield
    finally:
        _ignore_stop_signals()
        _discard_unwritten()


def _stop(number: int, _: FrameType | None) -> NoReturn:
    _ignore_stop_signals()
    raise SystemExit(SIGNALLED + number)


def _ignore_stop_signals() -> None:
    """Signals often come in pairs, and the second must not cut the tidying short."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _discard_unwritten() -> None:
    """Python would try a failed stream again as it exits, and then change the status to 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
