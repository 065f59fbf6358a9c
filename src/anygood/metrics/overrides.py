"""Terms that set a prediction against the one in use, on the rows where the two differ."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from anygood.arrays import Array
from anygood.metrics.loss import Loss, OfGuess
from anygood.metrics.pairs import Pairs
from anygood.metrics.terms import Count, Term, Where

# Two values that differ by under this share of their size were only saved with other digits.
SAME_VALUE = 1e-6
Direction = Literal[1, -1]
DIRECTIONS: tuple[Direction, Direction] = (1, -1)


@dataclass(frozen=True)
class Changed:
    """1 where the prediction lies above a column's value, or below it."""

    column: str
    direction: Direction

    def __call__(self, pairs: Pairs) -> Array:
        before = pairs.column(self.column)
        changed: Array = self.direction * (pairs.predicted - before) > SAME_VALUE * np.abs(before)
        return changed


@dataclass(frozen=True)
class Helped:
    loss: Loss
    column: str

    def __call__(self, pairs: Pairs) -> Array:
        helped: Array = pairs.once(self.loss) < pairs.once(OfGuess(self.loss, self.column))
        return helped


@dataclass(frozen=True)
class OverrideTerms:
    """The keys of the sums over the rows that were changed in one direction."""

    n: Term
    helped: Term
    weight: Term
    before: Term
    after: Term

    @classmethod
    def of(cls, loss: Loss, column: str, direction: Direction) -> "OverrideTerms":
        changed = Changed(column, direction)
        return cls(
            n=Count(changed),
            helped=Count(Where(changed, Helped(loss.unscaled, column))),
            weight=changed,
            before=Where(changed, OfGuess(loss, column)),
            after=Where(changed, loss),
        )
