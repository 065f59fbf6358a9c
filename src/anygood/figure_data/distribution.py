"""How the errors are distributed: the sizes of the misses, and the quantiles against a bell curve's."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from anygood.arrays import Array
from anygood.figure_data.coordinates import points, rounded
from anygood.figure_data.variable import DrawnVariable
from anygood.measures.quantiles import sorted_quantile
from anygood.result.figures import MissHistogram, NormalQuantiles

# Fewer rows than this show no shape.
MIN_ROWS = 10
# The histogram ends this far beyond a high quantile, or beyond the mark that it must hold, so that a far miss
# cannot squeeze it into one bar.
HIGH_QUANTILE = 0.99
BEYOND_QUANTILE = 1.5
BEYOND_MARK = 1.2
# Bars follow the square-root rule, between what shows a shape and what fits the figure.
BARS_PER_ROOT = 1.2
MIN_BARS = 5
MAX_BARS = 40
# More quantiles than this merge into a line.
MAX_QUANTILES = 200
# The title compares the middle of the two distributions: a wide one once each tail outside it holds three rows.
NARROW_MIDDLE = 0.8
WIDE_MIDDLE = 0.98
MIN_ROWS_FOR_WIDE = 300
# Errors whose range is under this share of their size are all the same.
ROUNDING_NOISE = 1e-9


def miss_histogram(error: DrawnVariable, mark: float) -> MissHistogram | None:
    """Give a histogram of the sizes of the misses that extends beyond `mark`."""
    if len(error.values) < MIN_ROWS:
        return None
    miss, weight = _ordered_misses(error)
    high = sorted_quantile(miss, weight, np.array([HIGH_QUANTILE]))[0]
    end = min(miss[-1], max(BEYOND_QUANTILE * high, BEYOND_MARK * mark))
    bars = int(min(max(BARS_PER_ROOT * len(miss) ** 0.5, MIN_BARS), MAX_BARS))
    edges = np.linspace(0, end, bars + 1)
    # The last bar includes its right edge.
    *inside, beyond = np.split(weight, [*miss.searchsorted(edges[1:-1]), miss.searchsorted(end, "right")])
    total = weight.sum()
    shares = np.array([bar.sum() for bar in inside]) / total
    return MissHistogram(edges=rounded(edges), shares=rounded(shares), beyond=float(beyond.sum() / total))


def _ordered_misses(error: DrawnVariable) -> tuple[Array, Array]:
    # The sizes of sorted errors fall and then rise, and a stable sort merges such runs in linear time.
    miss = np.abs(error.ordered)
    order = np.argsort(miss, kind="stable")
    return miss[order], error.ordered_weight[order]


def normal_quantiles(error: DrawnVariable) -> NormalQuantiles | None:
    rows, least, most = len(error.values), error.ordered[0], error.ordered[-1]
    if rows < MIN_ROWS or most - least <= ROUNDING_NOISE * max(-least, most):
        return None
    middle = WIDE_MIDDLE if rows >= MIN_ROWS_FOR_WIDE else NARROW_MIDDLE
    shares, standard = _plotting_positions(rows, middle)
    total = error.weight.sum()
    mean = (error.weight * error.values).sum() / total
    deviation = np.sqrt((error.weight * (error.values - mean) ** 2).sum() / total)
    normal, seen = mean + deviation * standard, sorted_quantile(error.ordered, error.ordered_weight, shares)
    return NormalQuantiles(
        points=points(normal[2:], seen[2:]),
        middle=middle,
        low=float(seen[0]),
        high=float(seen[1]),
        normal_low=float(normal[0]),
        normal_high=float(normal[1]),
    )


@lru_cache(maxsize=1)
def _plotting_positions(rows: int, middle: float) -> tuple[Array, Array]:
    """Give shares and their standard normal quantiles: for the two ends of `middle`, and then for the rows drawn."""
    normal, ranks = NormalDist(), np.arange(rows)
    if rows > MAX_QUANTILES:
        # Even steps of the normal quantile keep every row of the tails, where the figure is read.
        steps = np.linspace(-1, 1, MAX_QUANTILES) * normal.inv_cdf((rows - 0.5) / rows)
        ranks = np.unique([int(normal.cdf(step) * rows) for step in steps.tolist()])
    shares = np.r_[(1 - middle) / 2, (1 + middle) / 2, (ranks + 0.5) / rows]
    return shares, np.array([normal.inv_cdf(share) for share in shares.tolist()])
