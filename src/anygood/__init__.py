"""Is this regression model any good? Start with `check` for predictions, or `fit` for a table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from anygood.errors import InputError

if TYPE_CHECKING:
    from anygood.api import check, demo, fit
    from anygood.fast import Score, score
    from anygood.report import Report

__all__ = ["InputError", "Report", "Score", "check", "demo", "fit", "score"]
_HOMES = {"Report": "report", "Score": "fast", "score": "fast"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `score` and `anygood --help` do not wait for Polars.
    if name not in __all__:
        raise AttributeError(f"module 'anygood' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"anygood.{_HOMES.get(name, 'api')}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
