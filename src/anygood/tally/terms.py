"""The per-row quantities whose sums give every score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from anygood.arrays import Array


def centre_of(values: Array) -> float:
    """Pick a typical value to subtract before squaring. It is one of the values, so a constant becomes exactly 0."""
    some = np.sort(values[:: len(values) // 32 + 1])
    return float(some[len(some) // 2])


class Pairs:
    """Actual and predicted values, with what several terms share. `room` is five spare rows to write those into."""

    def __init__(self, actual: Array, predicted: Array, centre: float, room: Sequence[Any] = (None,) * 5) -> None:
        self.actual, self.predicted, self.error_centre = actual, predicted, 0.0
        self.error = np.subtract(actual, predicted, out=room[0])
        self.miss = np.abs(self.error, out=room[1])
        self.centred = np.subtract(actual, centre, out=room[2])
        self.lowest = actual.min()
        self.size = actual if self.lowest > 0 else np.abs(actual, out=room[3])
        self.has_zero = self.lowest <= 0 and self.size.min() == 0
        self._room = room[4]

    def miss_over(self, size: Array) -> Array:
        """Divide each miss by a size. Where that is zero, the result is too."""
        where = {"out": np.zeros_like(size), "where": size > 0} if self.has_zero else {"out": self._room}
        ratio: Array = np.divide(self.miss, size, **where)
        return ratio

    @cached_property
    def predicts_negative(self) -> bool:
        return bool(self.predicted.min() < 0)


def _twice(values: Array) -> tuple[Array, Array]:
    return values, values


# A term is the product of its factors, so that a sum of squares needs no array of squares. None stands for all zeros.
TERMS: dict[str, Callable[[Pairs], tuple[Array, ...] | None]] = {
    "error": lambda p: (p.error,),
    "miss": lambda p: (p.miss,),
    "squared_error": lambda p: _twice(p.error),
    "centred_squared_error": lambda p: _twice(p.error - p.error_centre),
    "centred_actual": lambda p: (p.centred,),
    "centred_squared_actual": lambda p: _twice(p.centred),
    "size": lambda p: (p.size,),
    "relative_miss": lambda p: (p.miss_over(p.size),),
    "symmetric_miss": lambda p: (p.miss_over(p.size + np.abs(p.predicted)),),
    "squared_log_error": lambda p: (
        None if p.lowest < 0 or p.predicts_negative else _twice(np.log1p(p.error / (1 + p.predicted)))
    ),
    "zero_actual": lambda p: (p.size == 0,) if p.has_zero else None,
    "negative_actual": lambda p: (p.actual < 0,) if p.lowest < 0 else None,
    "negative_predicted": lambda p: (p.predicted < 0,) if p.predicts_negative else None,
}


@dataclass
class Sums:
    """Weighted sums of terms, read as attributes: numbers, or arrays with one entry for each block or resample."""

    terms: dict[str, Any]
    centre: float = 0.0
    error_centre: float = 0.0

    def __getattr__(self, term: str) -> Any:
        if term.startswith("_") or term == "terms":
            raise AttributeError(term)
        return self[term]

    def __getitem__(self, term: str) -> Any:
        return self.terms[term]

    def holding(self, terms: dict[str, Any]) -> "Sums":
        return Sums(terms, self.centre, self.error_centre)

    def total(self) -> "Sums":
        return self.holding({name: np.sum(values) for name, values in self.terms.items()})

    def squares_about(self, value: float) -> Any:
        """The sum of (actual − value)²."""
        step = self.centre - value
        return self.centred_squared_actual + step * (2 * self.centred_actual + step * self.weight)

    def __add__(self, other: "Sums") -> "Sums":
        step = other.error_centre - self.error_centre
        centred_error = other.error - other.error_centre * other.weight
        moved = other.terms | {
            "centred_actual": other.centred_actual + (other.centre - self.centre) * other.weight,
            "centred_squared_actual": other.squares_about(self.centre),
            "centred_squared_error": other.centred_squared_error + step * (2 * centred_error + step * other.weight),
        }
        return self.holding({name: values + moved[name] for name, values in self.terms.items()})
