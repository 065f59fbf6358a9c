"""What a metric consists of."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from anygood.metrics.formula import Formula, trace
from anygood.metrics.sums import Sums
from anygood.metrics.terms import Term

# The scale on which a score's interval is made: log(x), log(1 − x), or x itself.
Scale = Literal["log", "log complement", "plain"]
Dimension = Literal["target", "squared", "percent", "share", "ratio", "currency"]


@dataclass(frozen=True)
class Metric:
    """A score. One with no formula is not a function of sums, or needs something that this run lacks."""

    name: str
    label: str
    meaning: str
    unit: Dimension
    formula: Formula | None = None
    better: Literal["lower", "higher", "zero"] | None = "lower"
    # None for a score with no interval.
    scale: Scale | None = "log"
    # Says why the rows give it no value. `checks` are the terms that this reads and the formula does not.
    undefined: Callable[[Sums], str | None] = lambda total: None
    checks: tuple[Term, ...] = ()

    @property
    def in_sentence(self) -> str:
        """The label in the middle of a sentence: "cost", but "RMSE"."""
        return self.label.lower() if self.label[1:].islower() else self.label

    @cached_property
    def formula_terms(self) -> tuple[Hashable, ...]:
        return trace(self.formula).terms if self.formula else ()

    @property
    def terms(self) -> tuple[Hashable, ...]:
        """What a run must add up for it."""
        return (*self.formula_terms, *self.checks) if self.formula else ()

    def unavailable(self, reason: str) -> "Metric":
        return replace(self, formula=None, undefined=lambda total: reason)

    def value(self, total: Sums) -> tuple[float | None, str | None]:
        """Give its value, or the reason that it has none."""
        if reason := self.undefined(total):
            return None, reason
        assert self.formula is not None
        value = float(self.formula(total))
        if not math.isfinite(value):
            return None, "Some values are missing, or too large to compute with."
        return value, None
