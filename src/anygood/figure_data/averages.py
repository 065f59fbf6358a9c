"""The average error, and its band, in bins of another variable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anygood.arrays import Array
from anygood.figure_data.coordinates import rounded
from anygood.figure_data.variable import DrawnVariable
from anygood.measures.quantiles import sorted_quantile
from anygood.result.figures import LocalAverage

# The band holds the errors between these quantiles.
BAND = np.array([0.1, 0.9])
# With fewer rows in a bin, each end of the band would rest on one row.
MIN_BIN_ROWS = 20
# More bins than this add jitter to a line, and no detail.
MAX_BINS = 24
# Bins grow as this power of the rows, so that more rows make them both narrower and fuller.
BIN_GROWTH = 0.4


@dataclass(frozen=True)
class RowGroups:
    """Rows numbered by group from 0, with no group empty."""

    group: Array
    x: DrawnVariable

    @cached_property
    def _total_weight(self) -> Array:
        return np.bincount(self.group, self.x.weight)

    @cached_property
    def mean_x(self) -> Array:
        return self.mean(self.x.values)

    def mean(self, values: Array) -> Array:
        means: Array = np.bincount(self.group, self.x.weight * values) / self._total_weight
        return means


def each_value(x: DrawnVariable) -> RowGroups:
    return RowGroups(np.unique(x.values, return_inverse=True)[1], x)


def equal_bins(x: DrawnVariable) -> RowGroups | None:
    """Bin by equal numbers of rows, keeping ties together. Give nothing where the rows are too few for two bins."""
    rows = len(x.values)
    bins = int(min(rows / MIN_BIN_ROWS, rows**BIN_GROWTH, MAX_BINS))
    if bins < 2:
        return None
    starts = _bin_starts(x.ordered, bins)
    # For so few bins, comparing with each start is several times faster than a binary search for each row.
    group = np.zeros(rows, np.uint8)
    for start in starts[1:]:
        group += (x.values >= start).view(np.uint8)
    return RowGroups(group, x) if len(starts) > 1 else None


def _bin_starts(ordered: Array, bins: int) -> Array:
    """Give each bin's lowest value. A run of ties goes to the bin that holds its middle."""
    rows = len(ordered)
    if np.count_nonzero(ordered[1:] != ordered[:-1]) < MAX_BINS:
        values, ties = np.unique(ordered, return_counts=True)
        if ties.min() >= MIN_BIN_ROWS:
            return values
    cuts = np.arange(bins) * rows / bins
    at_cut = ordered[cuts.astype(np.intp)]
    first, after = ordered.searchsorted(at_cut, "left"), ordered.searchsorted(at_cut, "right")
    starts = np.where((first + after) / 2 >= cuts, first, after)
    lowest: Array = ordered[np.unique(starts[starts < rows])]
    return lowest


def local_average(groups: RowGroups, error: DrawnVariable) -> LocalAverage:
    # A stable sort by group leaves the errors of each group in order, and takes linear time on bytes.
    group = groups.group.astype(np.uint8, copy=False)[error.order]
    by_group = np.argsort(group, kind="stable")
    ordered, weight = error.ordered[by_group], error.ordered_weight[by_group]
    ends = group[by_group].searchsorted(np.arange(len(groups.mean_x), dtype=np.uint8), "right").tolist()
    parts = map(slice, [0, *ends], ends)
    low, high = np.array([sorted_quantile(ordered[part], weight[part], BAND) for part in parts]).T
    return LocalAverage(
        x=rounded(groups.mean_x), mean=rounded(groups.mean(error.values)), low=rounded(low), high=rounded(high)
    )


def binned_average(x: DrawnVariable, error: DrawnVariable) -> LocalAverage | None:
    """Leave out the rows that lie off the scale, since one of them would flatten the line."""
    inside = x.in_window & error.in_window
    bins = equal_bins(x.where(inside)) if inside.any() else None
    return local_average(bins, error.where(inside)) if bins else None
