"""Actual and predicted values side by side, with what several terms would each work out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from anygood.arrays import Array

if TYPE_CHECKING:
    import polars as pl

# A centre need only be typical, so it is the median of about this many values.
CENTRE_VALUES = 32
# The arrays that `Pairs.of` can be given to write into, so that a loop over chunks allocates none.
ROOMS = 5


def centre_of(values: Array, weight: Array | None = None) -> float:
    """Pick a typical value to subtract before squaring. It is one of the values, so a constant becomes exactly 0."""
    if weight is not None:
        # Most rows may count for next to nothing, but the heaviest is never far from the weighted mean.
        return float(values[weight.argmax()])
    some = np.sort(values[:: len(values) // CENTRE_VALUES + 1])
    return float(some[len(some) // 2])


@dataclass(frozen=True, eq=False)
class Pairs:
    actual: Array
    predicted: Array
    # Actual minus predicted, and its size.
    error: Array
    miss: Array
    # The actual value less a centre, and its size.
    centred: Array
    size: Array
    lowest: float
    has_zero: bool
    # The rows' other columns.
    rows: "pl.DataFrame | None" = None
    error_centre: float = 0.0
    spare: Array | None = None
    _remembered: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        actual: Array,
        predicted: Array,
        rows: "pl.DataFrame | None" = None,
        centre: float = 0.0,
        room: Sequence[Any] = (None,) * ROOMS,
    ) -> "Pairs":
        error = np.subtract(actual, predicted, out=room[0])
        lowest = float(actual.min(initial=np.inf))
        size = actual if lowest > 0 else np.abs(actual, out=room[1])
        return cls(
            actual=actual,
            predicted=predicted,
            error=error,
            miss=np.abs(error, out=room[2]),
            centred=np.subtract(actual, centre, out=room[3]),
            size=size,
            lowest=lowest,
            has_zero=bool(lowest <= 0 and size.min() == 0),
            rows=rows,
            spare=room[4],
        )

    def predicting(self, predicted: Array | float) -> "Pairs":
        """Give the same rows with other predictions."""
        error = self.actual - predicted
        predicted = np.broadcast_to(predicted, error.shape)
        return replace(self, predicted=predicted, error=error, miss=np.abs(error), _remembered={})

    def column(self, name: str) -> Array:
        assert self.rows is not None
        return self.rows[name].to_numpy()

    def once(self, term: Callable[["Pairs"], Any]) -> Any:
        """Give a term's values, working them out only the first time."""
        if term not in self._remembered:
            self._remembered[term] = term(self)
        return self._remembered[term]

    def miss_over(self, size: Array) -> Array:
        """Divide each miss by a size. Where that is zero, the result is too."""
        where = {"out": np.zeros_like(size), "where": size > 0} if self.has_zero else {"out": self.spare}
        ratio: Array = np.divide(self.miss, size, **where)
        return ratio
