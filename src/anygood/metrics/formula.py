"""Finds what a formula over sums reads and does, by running it on a stand-in."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from anygood.metrics.sums import Sums

Formula = Callable[[Sums], Any]
# Intervals differentiate a formula by a complex step, which is right only for operations that are analytic. Through
# any other, such as `abs`, `maximum` or a comparison, the slope would come out wrong and nothing would fail.
ANALYTIC = {"add", "subtract", "multiply", "divide", "negative", "positive", "reciprocal", "power", "square", "sqrt"}
ANALYTIC |= {"exp", "expm1", "log", "log1p", "log2", "log10"}


@dataclass(frozen=True)
class Trace:
    terms: tuple[Hashable, ...]
    operations: frozenset[str]

    def require_slopes(self) -> None:
        if rough := sorted(self.operations - ANALYTIC):
            raise TypeError(
                f"An interval cannot be made for a formula that uses {', '.join(rough)} on its sums. "
                "Move that step into a per-row term, or declare the metric with scale=None."
            )


@dataclass(eq=False)
class _Recorder(NDArrayOperatorsMixin):
    """Stands for every sum and every result, and notes what is done to it."""

    operations: set[str]

    def __array_ufunc__(self, ufunc: np.ufunc, *_: Any, **__: Any) -> "_Recorder":
        self.operations.add(ufunc.__name__)
        return self

    def __array_function__(self, function: Callable[..., Any], *_: Any) -> "_Recorder":
        self.operations.add(function.__name__)
        return self

    def __bool__(self) -> bool:
        self.operations.add("a condition")
        return True


def trace(formula: Formula) -> Trace:
    recorder = _Recorder(set())
    read: dict[Hashable, Any] = defaultdict(lambda: recorder)
    formula(Sums(read))
    return Trace(tuple(read), frozenset(recorder.operations))
