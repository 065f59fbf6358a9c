"""Terms: the per-row quantities whose weighted sums give every score.

A term is a function of `Pairs`, or a frozen dataclass that is called like one if it has parameters. It is also the key
of its own sum, so equal terms are added up once. It may give None where all its values are zero.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.metrics.pairs import Pairs

Term = Callable[[Pairs], Array | None]


def error(pairs: Pairs) -> Array:
    return pairs.error


def centred_squared_error(pairs: Pairs) -> Array:
    return (pairs.error - pairs.error_centre) ** 2


def centred_actual(pairs: Pairs) -> Array:
    return pairs.centred


def centred_squared_actual(pairs: Pairs) -> Array:
    return pairs.centred**2


def size(pairs: Pairs) -> Array:
    return pairs.size


def zero_actual(pairs: Pairs) -> Array | None:
    return pairs.size == 0 if pairs.has_zero else None


def negative_actual(pairs: Pairs) -> Array | None:
    return pairs.actual < 0 if pairs.lowest < 0 else None


def negative_predicted(pairs: Pairs) -> Array | None:
    return pairs.predicted < 0 if pairs.predicted.min() < 0 else None


@dataclass(frozen=True)
class HasValue:
    """1 where a column holds a finite number."""

    column: str

    def __call__(self, pairs: Pairs) -> Array:
        known: Array = np.isfinite(pairs.column(self.column))
        return known


@dataclass(frozen=True)
class Where:
    """A term on the rows where a condition holds, and 0 on the others."""

    condition: Term
    term: Term

    def __call__(self, pairs: Pairs) -> Array | None:
        holds, values = pairs.once(self.condition), pairs.once(self.term)
        return None if holds is None or values is None else np.where(holds, values, 0.0)


@dataclass(frozen=True)
class Count:
    """A term that is summed without the weights."""

    term: Term

    def __call__(self, pairs: Pairs) -> Array | None:
        values: Array | None = pairs.once(self.term)
        return values


def weighted(term: Term, pairs: Pairs, weight: Array | None) -> Array | None:
    """Give what each row adds to a term's sum."""
    values: Array | None = pairs.once(term)
    return values if values is None or weight is None or isinstance(term, Count) else values * weight
