"""Sums of terms, and how two sets of them add."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from anygood.metrics.terms import centred_actual, centred_squared_actual, centred_squared_error, error

# The two sums that every tally has: of the rows, and of their weights.
N = "n"
WEIGHT = "weight"


@dataclass(frozen=True)
class Sums:
    """Each term's sum: a number, or an array with an entry for each block, segment or resample.

    Squares are taken about a centre. For values near 1e9 that differ by 1, Σy² − (Σy)²/n would lose every digit, and
    Σ(y − centre)² loses none.
    """

    terms: dict[Hashable, Any]
    centre: float = 0.0
    error_centre: float = 0.0

    def __getitem__(self, term: Hashable) -> Any:
        return self.terms[term]

    @property
    def n(self) -> Any:
        return self.terms[N]

    @property
    def weight(self) -> Any:
        return self.terms[WEIGHT]

    def holding(self, terms: dict[Hashable, Any]) -> "Sums":
        """Give other sums about the same centres."""
        return Sums(terms, self.centre, self.error_centre)

    def total(self) -> "Sums":
        return self.holding({term: values.sum() for term, values in self.terms.items()})

    def squares_about(self, value: float) -> Any:
        """Give Σ(y − value)², as Σ(y − centre + step)²."""
        step = self.centre - value
        return self[centred_squared_actual] + step * (2 * self[centred_actual] + step * self.weight)

    def __add__(self, other: "Sums") -> "Sums":
        # Each batch has its own centres. The lighter one's squares are first rewritten about those of the heavier.
        if np.sum(other.weight) > np.sum(self.weight):
            return other + self
        step = other.error_centre - self.error_centre
        centred_error = other[error] - other.error_centre * other.weight
        recentred = other.terms | {
            centred_actual: other[centred_actual] + (other.centre - self.centre) * other.weight,
            centred_squared_actual: other.squares_about(self.centre),
            centred_squared_error: other[centred_squared_error] + step * (2 * centred_error + step * other.weight),
        }
        return self.holding({term: values + recentred[term] for term, values in self.terms.items()})
