"""How many threads a fit may use."""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any, cast

from threadpoolctl import threadpool_limits

from anygood.fitting.learners import Learner

# Past this many rows, one fit is large enough to gain from threads.
THREADED_ROWS = 500_000


def thread_limit(learners: Collection[Learner], rows: int) -> AbstractContextManager[Any]:
    """Keep many small fits on one thread. More gain little, and on a busy machine they wait for each other."""
    if rows > THREADED_ROWS or any(learner.kind == "estimator" for learner in learners):
        return nullcontext()
    if any(learner.costly for learner in learners):
        # A limit reaches only the libraries that are loaded.
        import_module("sklearn.ensemble")
    return cast(AbstractContextManager[Any], threadpool_limits(1))
