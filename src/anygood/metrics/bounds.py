"""Terms for whether an actual value lies within a tolerance, or within a model's own interval."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.metrics.pairs import Pairs
from anygood.metrics.terms import Count, Term, Where
from anygood.roles import Bounds


@dataclass(frozen=True)
class Tolerance:
    """A term: 1 where the miss is at most `size`, which may be a share of the actual value."""

    # As the user wrote it.
    given: float | str
    size: float
    relative: bool = False

    def __call__(self, pairs: Pairs) -> Array:
        limit = self.size * pairs.size if self.relative else self.size
        # A miss of exactly the limit, such as 1.1 − 1.0 against 0.1, must not fall outside through rounding.
        inside: Array = pairs.miss <= limit + 2 * np.finfo(float).eps * (pairs.size + limit)
        return inside


@dataclass(frozen=True)
class _OfBounds:
    bounds: Bounds

    def ends(self, pairs: Pairs) -> tuple[Array, Array]:
        return pairs.column(self.bounds.lower), pairs.column(self.bounds.upper)


class _BothEndsKnown(_OfBounds):
    def __call__(self, pairs: Pairs) -> Array:
        lower, upper = self.ends(pairs)
        known: Array = ~(np.isnan(lower) | np.isnan(upper))
        return known


class _Unbounded(_OfBounds):
    def __call__(self, pairs: Pairs) -> Array:
        lower, upper = self.ends(pairs)
        unbounded: Array = np.isinf(lower) | np.isinf(upper)
        return unbounded


class _Crossed(_OfBounds):
    def __call__(self, pairs: Pairs) -> Array:
        lower, upper = self.ends(pairs)
        return lower > upper


class _Width(_OfBounds):
    def __call__(self, pairs: Pairs) -> Array:
        width: Array = np.abs(np.subtract(*self.ends(pairs)))
        return width


class _DistanceOutside(_OfBounds):
    def __call__(self, pairs: Pairs) -> Array:
        ends = self.ends(pairs)
        distance: Array = np.abs(pairs.actual - pairs.actual.clip(np.minimum(*ends), np.maximum(*ends)))
        return distance


class _Held(_OfBounds):
    def __call__(self, pairs: Pairs) -> Array:
        held: Array = pairs.once(_DistanceOutside(self.bounds)) == 0
        return held


@dataclass(frozen=True)
class IntervalTerms:
    """The terms that score one interval, on the rows that have both its ends.

    An infinite end is an end, as in (−inf, 5). Crossed ends are swapped.
    """

    n: Term
    weight: Term
    held: Term
    width: Term
    outside: Term
    crossed: Term
    unbounded: Term

    @classmethod
    def of(cls, bounds: Bounds) -> "IntervalTerms":
        known = _BothEndsKnown(bounds)
        return cls(
            n=Count(known),
            weight=known,
            held=Where(known, _Held(bounds)),
            width=Where(known, _Width(bounds)),
            outside=Where(known, _DistanceOutside(bounds)),
            crossed=Count(_Crossed(bounds)),
            unbounded=Count(Where(known, _Unbounded(bounds))),
        )
