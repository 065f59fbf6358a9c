"""Spares the command the imports that a library makes only to offer what anygood does not use."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Set by the command. In a user's own process a library must load whole, since the user may want it too.
own_process = False


@contextmanager
def without(*optional: str) -> Iterator[None]:
    """Let imports inside find these packages absent, unless they are loaded already."""
    hidden = [name for name in optional if own_process and name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
