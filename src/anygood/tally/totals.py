"""Sums of the actual values alone, which need no prediction."""

from dataclasses import astuple, dataclass

import numpy as np
import polars as pl

from anygood.roles import Roles
from anygood.tally.screen import weights


@dataclass(frozen=True)
class ActualTotals:
    weight: float = 0.0
    # Weighted sums of the values and of their sizes.
    actual: float = 0.0
    size: float = 0.0
    zeros: int = 0
    negatives: int = 0

    @classmethod
    def of(cls, rows: pl.DataFrame, roles: Roles) -> "ActualTotals":
        actual, weight = rows[roles.actual].to_numpy(), weights(rows, roles)
        weighted = weight * actual
        return cls(
            weight=weight.sum(),
            actual=weighted.sum(),
            size=np.abs(weighted).sum(),
            zeros=int(np.count_nonzero(actual == 0)),
            negatives=int(np.count_nonzero(actual < 0)),
        )

    @property
    def mean(self) -> float:
        return self.actual / self.weight

    @property
    def percent_base(self) -> float | None:
        """What percentages are taken of, where a zero rules out each row's own value."""
        return (self.size / self.weight or 1.0) if self.zeros else None

    def __add__(self, other: "ActualTotals") -> "ActualTotals":
        return ActualTotals(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))
