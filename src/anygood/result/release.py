"""How a model compares with an earlier time, and with what is in use."""

from dataclasses import dataclass
from typing import Any

from anygood.result.estimate import Estimate


@dataclass(frozen=True)
class Change:
    """A metric now and in the reference. `difference` is now over before, less 1."""

    metric: str
    before: float | None
    now: float | None
    difference: Estimate
    worse: bool
    text: str
    # Where it is worse than an earlier table: the share of that which is due to the mix of rows, the column whose mix
    # accounts for most, and the difference that is left between rows that are alike in that column.
    mix: float | None = None
    column: str | None = None
    like_for_like: Estimate | None = None


@dataclass(frozen=True)
class Setback:
    """A segment in which a candidate is surely worse than what is in use, so that its `gain` is negative."""

    label: str
    where: dict[str, Any]
    n: int
    gain: Estimate
