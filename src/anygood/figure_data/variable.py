"""Weighted values that are sorted once, however many figures draw them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anygood.arrays import Array

# An axis always covers all but this share of the values at each end, and a third of their range to either side.
FAR_SHARE = 0.003
BULK_MARGIN = 1 / 3
# Far values are left out only where they would stretch the axis by more than this factor.
MAX_STRETCH = 1.5
# From this many rows, two at each end may be far. In fewer, a far row is the main thing to see.
FEWEST_TO_CROP = 30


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
        if len(self.ordered) < FEWEST_TO_CROP:
            return least, most
        far = max(2, int(FAR_SHARE * len(self.ordered)))
        low, high = float(self.ordered[far]), float(self.ordered[-1 - far])
        margin = (high - low) * BULK_MARGIN
        low, high = max(least, low - margin), min(most, high + margin)
        return (low, high) if 0 < MAX_STRETCH * (high - low) < most - least else (least, most)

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
