"""Is this regression model any good? Start with `check` for predictions, or `fit` for a table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Imported now, so that it sees every later fork.
from anygood import forks  # noqa: F401
from anygood.errors import InputError

if TYPE_CHECKING:
    from anygood.api.check import check
    from anygood.api.demo import demo
    from anygood.api.fit import fit
    from anygood.api.load import load
    from anygood.api.score import Score, score
    from anygood.api.scorer import scorer
    from anygood.report import Report

__all__ = ["InputError", "Report", "Score", "check", "demo", "fit", "load", "score", "scorer"]
__version__ = "0.2.0"
_HOMES = {"Report": "report", "Score": "api.score"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `score` and `anygood --help` do not wait for Polars.
    if name not in __all__:
        raise AttributeError(f"module 'anygood' has no attribute {name!r}")
    globals()[name] = getattr(import_module("anygood." + _HOMES.get(name, f"api.{name}")), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
