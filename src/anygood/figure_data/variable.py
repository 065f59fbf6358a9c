"""Weighted values that are sorted once, however many figures draw them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anygood.arrays import Array

# An axis always covers the values between these quantiles, and this share of their range to either side.
BULK = (0.003, 0.997)
BULK_MARGIN = 1 / 3
# Far values are left out only where they would stretch the axis by more than this factor.
MAX_STRETCH = 1.5


@dataclass(frozen=True)
class DrawnVariable:
    values: Array
    weight: Array
    # Finding the order takes about three times as long as sorting. Where it is needed anyway, it spares the sort.
    needs_order: bool = False

    def where(self, mask: Array) -> "DrawnVariable":
        return self if mask.all() else replace(self, values=self.values[mask], weight=self.weight[mask])

    @cached_property
    def order(self) -> Array:
        return np.argsort(self.values)

    @cached_property
    def ordered(self) -> Array:
        return self.values[self.order] if self.needs_order else np.sort(self.values)

    @cached_property
    def ordered_weight(self) -> Array:
        weight: Array = self.weight[self.order]
        return weight

    @cached_property
    def window(self) -> tuple[float, float]:
        """The range to draw: all of it, unless a few far values would squeeze the rest into a sliver."""
        least, most = float(self.ordered[0]), float(self.ordered[-1])
        low, high = map(self._at_rank, BULK)
        margin = (high - low) * BULK_MARGIN
        low, high = max(least, low - margin), min(most, high + margin)
        return (low, high) if 0 < MAX_STRETCH * (high - low) < most - least else (least, most)

    def _at_rank(self, share: float) -> float:
        place, fraction = divmod(share * (len(self.ordered) - 1), 1)
        neighbours = self.ordered[int(place) : int(place) + 2]
        return float(neighbours[0] + fraction * (neighbours[-1] - neighbours[0]))

    @cached_property
    def in_window(self) -> Array:
        low, high = self.window
        inside: Array = (self.values >= low) & (self.values <= high)
        return inside

    def furthest_from_zero(self, most: int) -> Array:
        """Give the rows with the largest absolute values, largest first, and the earlier row of a tie."""
        size = np.abs(self.values)
        ends = np.r_[self.ordered[:most], self.ordered[most:][-most:]]
        rows = np.flatnonzero(size >= np.sort(np.abs(ends))[-most:][0])
        largest: Array = rows[np.argsort(-size[rows], kind="stable")[:most]]
        return largest
