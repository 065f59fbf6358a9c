"""Whether a row holds the numbers that a total would, and whether an ordinary row could hold them by chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from math import erf, sqrt

import numpy as np

from anygood.arrays import Array

# Shown figures are rounded, so their sum is not quite the total shown.
SHOWN_ROUNDING = 0.002
FLOAT_ROUNDING = 1e-9
# One column can equal its sum by chance.
CONVINCING_COLUMNS = 2
# A match convinces if no more than this share of ordinary rows would make it. For a mean within SHOWN_ROUNDING, that
# takes a standard deviation of 8% of the mean.
_MOST_CHANCE = 0.02
# So many rows show what is ordinary.
_ORDINARY_ROWS = 1_000


class Match(Enum):
    NONE = auto()
    COULD_BE_CHANCE = auto()
    CONVINCING = auto()


@dataclass(frozen=True)
class OrdinaryRows:
    """A block's rows of numbers, besides those that may be totals."""

    values: Array
    besides: Sequence[int]

    def match(self, row: Array, expected: Sequence[Array]) -> Match:
        """Give the best match of a row with any of the expected ones."""
        best, filled = Match.NONE, np.isfinite(row)
        for total in expected:
            for rounding in (SHOWN_ROUNDING, FLOAT_ROUNDING):
                close = np.isclose(row, total, rtol=rounding, atol=0) & (row != 0) & filled
                if close.sum() <= filled.sum() / 2 and close.sum() < CONVINCING_COLUMNS:
                    break
                if self._chance(total, rounding, close) <= _MOST_CHANCE:
                    return Match.CONVINCING
                best = Match.COULD_BE_CHANCE
        return best

    @cached_property
    def _sample(self) -> Array:
        rows = np.setdiff1d(np.arange(min(len(self.values), _ORDINARY_ROWS + len(self.besides))), self.besides)
        return self.values[rows[:_ORDINARY_ROWS]]

    def _chance(self, total: Array, rounding: float, columns: Array) -> float:
        """Estimate the share of ordinary rows that lie this near the total in all these columns."""
        rows, total = self._sample[:, columns], total[columns]
        with np.errstate(all="ignore"):
            margin = rounding * np.abs(total)
            # A subtotal of one row has that row for a twin.
            twins = max(0, int((np.abs(rows - total) <= margin).all(axis=1).sum()) - 1)
            # Few rows may have no twin by luck, so their spread counts too. The columns move together, so their
            # chances do not multiply: the smallest is a bound.
            by_spread = min(map(_normal_share, rows.T, total - margin, total + margin))
        return max(twins / max(len(rows), 1), by_spread)


def _normal_share(values: Array, low: float, high: float) -> float:
    """Give the share between two bounds of a normal distribution like these values."""
    values = values[np.isfinite(values)]
    if not len(values):
        # With nothing to compare, the label and the match are all that there is.
        return 0.0
    mean, spread = values.mean(), values.std()
    if not spread > 0:
        return float(low <= mean <= high)
    return (erf((high - mean) / spread / sqrt(2)) - erf((low - mean) / spread / sqrt(2))) / 2
