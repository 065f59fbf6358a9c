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
PROPER_NAMES = ("Poisson", "Tweedie", "Gini")
Dimension = Literal["target", "squared", "percent", "share", "ratio", "currency", "deviance"]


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
    # Whether it suits only some kinds of outcome, and so is left out of a report where it has no value.
    optional: bool = False

    @property
    def in_sentence(self) -> str:
        """The label in the middle of a sentence: "cost", but "RMSE"."""
        is_name = not self.label[1:].islower() or self.label.startswith(PROPER_NAMES)
        return self.label if is_name else self.label.lower()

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
