"""A loss: what one row's miss counts for. Any loss can decide a run."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from anygood.arrays import Array
from anygood.metrics.metric import Dimension, Metric
from anygood.metrics.pairs import Pairs
from anygood.metrics.sums import WEIGHT, Sums
from anygood.metrics.terms import Term

# The numerical search for the best move stops at this share of the range that it started from.
MOVE_PRECISION = 1e-12
# A prediction under this share of the median one gets no further emphasis for being small.
NEAR_ZERO = 0.1


@dataclass(frozen=True)
class Loss(ABC):
    """A term whose mean is a score. A subclass is a frozen dataclass, and its fields are the loss's parameters."""

    name: ClassVar[str]
    label: ClassVar[str]
    meaning: ClassVar[str]
    unit: ClassVar[Dimension]
    checks: ClassVar[tuple[Term, ...]] = ()
    optional: ClassVar[bool] = False

    @abstractmethod
    def __call__(self, pairs: Pairs) -> Array:
        """Give each row's loss."""

    def from_mean(self, mean: Any) -> Any:
        """Turn the mean loss into the score, as RMSE takes a root."""
        return mean

    @property
    def quantile(self) -> float | None:
        """The quantile of the actual value that has the least loss. None where that is nearer the mean."""
        return None

    @property
    def counted(self) -> Term | str:
        """The key of the weight over which its mean is taken."""
        return WEIGHT

    @property
    def unscaled(self) -> "Loss":
        """What it comes to within one series."""
        return self

    def emphasis(self, pairs: Pairs) -> Array:
        """Give weights under which least squares heeds each row about as much as this loss does."""
        return np.ones(len(pairs.actual))

    def undefined(self, total: Sums) -> str | None:
        return None

    def covers(self, pairs: Pairs) -> Array:
        """Mark the rows that have a loss whatever is predicted."""
        return np.ones(len(pairs.actual), bool)

    @property
    def metric(self) -> Metric:
        return Metric(
            name=self.name,
            label=self.label,
            meaning=self.meaning,
            unit=self.unit,
            formula=lambda s: self.from_mean(s[self] / s[self.counted]),
            undefined=self.undefined,
            checks=self.checks,
            optional=self.optional,
        )

    def moved(self, pairs: Pairs, change: Array) -> Pairs:
        """Add a change to the predictions, as far as this loss allows."""
        return pairs.predicting(pairs.predicted + change)

    def best_move(self, pairs: Pairs, weight: Array, lever: Array) -> float:
        """Find the t for which the predictions plus t × lever have the least loss."""
        from scipy.optimize import minimize_scalar

        # Each row would be exact at some t, and the best for all lies among those.
        exact = pairs.error[lever != 0] / lever[lever != 0]
        if not len(exact):
            return 0.0
        found = minimize_scalar(
            lambda t: weight @ self(pairs.predicting(pairs.predicted + t * lever)),
            bounds=(exact.min(), exact.max()),
            options={"xatol": MOVE_PRECISION * np.ptp(exact)},
        )
        return float(found.x)


def relative_emphasis(pairs: Pairs) -> Array:
    """The `emphasis` of a loss that goes by the miss in percent."""
    size = np.abs(pairs.predicted) / (np.median(np.abs(pairs.predicted)) or 1.0)
    emphasis: Array = 1 / (size + NEAR_ZERO) ** 2
    return emphasis


@dataclass(frozen=True)
class OfGuess:
    """A term: the loss of predicting one number, or a column's values, in place of the model."""

    loss: Loss
    guess: float | str

    def __call__(self, pairs: Pairs) -> Array:
        if not isinstance(self.guess, str):
            return self.loss(pairs.predicting(self.guess))
        guesses = pairs.column(self.guess)
        return np.where(np.isfinite(guesses), self.loss(pairs.predicting(guesses)), 0.0)
