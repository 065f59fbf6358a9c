"""How often luck alone gives a pattern as strong, when errors are alike within groups and from period to period."""

import numpy as np

from anygood.arrays import Array
from anygood.measures.distributions import f_tail
from anygood.measures.intervals import FEWEST_BLOCKS
from anygood.measures.sample import Sample
from anygood.tally.bottom_k import fingerprint

# The false-alarm rate that each search is allowed, before the floors on size.
ALPHA = 0.003
MOST_PERIODS, STRETCHES, CLIP = 1_000, 20, 5


def robust_scale(deviations: Array) -> float:
    """A deviation that ignores the largest tenth, and is not zero merely because most errors are."""
    sizes = np.sort(np.abs(deviations[:: len(deviations) // 10_000 + 1]))
    return float(
        max(sizes[len(sizes) // 2] / 0.6745, sizes[int(0.9 * (len(sizes) - 1))] / 1.645) or np.abs(deviations).mean()
    )


def clipped(errors: Array) -> Array:
    """Limit the errors to a few robust deviations, so that no handful of rows makes or hides a pattern."""
    middle = np.median(errors[:: len(errors) // 10_000 + 1])
    reach = CLIP * robust_scale(errors - middle)
    return errors.clip(middle - reach, middle + reach)


class Significance:
    def __init__(self, sample: Sample) -> None:
        self.weight = sample.weight / sample.weight.sum()
        self.groups: Array | None = None
        self.periods: Array | None = None
        self.clusters: list[Array] = []
        if group := sample.plan.roles.group:
            codes = np.unique(fingerprint(sample.rows, group), return_inverse=True)[1]
            if codes.max() + 1 >= FEWEST_BLOCKS:
                self.groups = codes
                self.clusters.append(codes)
        if sample.origins is not None:
            periods = np.unique(sample.origins, return_inverse=True)[1]
            count = periods.max() + 1
            if count >= FEWEST_BLOCKS:
                self.periods = periods * min(count, MOST_PERIODS) // count
                self.clusters.append(self.periods)
                if group:
                    # Each series may also wander on its own.
                    cells = codes * STRETCHES + periods * STRETCHES // count
                    self.clusters.append(np.unique(cells, return_inverse=True)[1])

    def of(self, pattern: Array, before: Array, after: Array, terms: int, even: bool = False) -> float:
        """Test a pattern fitted with this many terms, given the errors before and after it was taken out.

        `even` says that all errors would be of one size if there were no pattern.
        """
        contrast, rows = self.weight * pattern, len(pattern)
        squares, spare = contrast**2, rows - terms - 1
        if spare < 2 or not squares.any():
            return 1.0
        if not after.any():
            return 0.0
        inflation, freedom = self._inflation(contrast, after, terms, spare)
        signal = (contrast @ before) ** 2 / terms / inflation * spare / rows
        chance = f_tail(signal / (squares.sum() * np.mean(after**2)), terms, freedom)
        if even or not (noise := squares @ after**2):
            return chance
        # Where errors vary in size, only those under the pattern tell its noise, and they are fewer.
        squares /= squares.max()
        return max(chance, f_tail(signal / noise, terms, min(freedom, 2 * squares.sum() ** 2 / (squares @ squares))))

    def _inflation(self, contrast: Array, errors: Array, terms: int, spare: int) -> tuple[float, float]:
        """By how much dependence multiplies the variance of a contrast, and the degrees of freedom of that estimate."""
        parts = [(1.0, float(spare))]
        total, variance = contrast @ contrast, np.mean(errors**2)
        shared = 0.0
        for codes in self.clusters:
            sizes, sums, pulls = (np.bincount(codes, values) for values in (None, errors, contrast))
            pairs, count = sizes @ sizes - len(errors), len(sizes)
            alike = max(0, (sums @ sums - errors @ errors) / max(pairs, 1) / variance)
            extra, freedom = alike * max(0, pulls @ pulls / total - 1), max(count - terms - 1, 1.0)
            if codes is self.periods:
                lagged, memory = _across_periods(sizes, sums, pulls, terms)
                extra, freedom = extra + lagged / variance / total, max(freedom / memory, 2.0)
            elif codes is self.groups:
                shared = alike
            elif alike:
                extra *= max(0, 1 - shared / alike)
            parts.append((extra * count / max(count - terms - 1, 1), freedom))
        inflation = sum(extra for extra, _ in parts)
        if len(parts) == 1:
            return 1.0, spare
        # The noise of a between-cluster variance applies to all of it, not only to the excess.
        return inflation, min(spare, 1 / sum(extra / inflation / freedom for extra, freedom in parts))


def _across_periods(sizes: Array, sums: Array, pulls: Array, terms: int) -> tuple[float, float]:
    """Give the covariance that different periods add to a contrast, and how many periods count as one."""
    count = len(sizes)
    pairs, products, overlap = (np.correlate(v, v, "full")[count - 1 :] for v in (sizes.astype(float), sums, pulls))
    covariance = products / pairs
    if covariance[0] <= 0:
        return 0.0, 1.0
    seen = covariance[1:] / covariance[0]
    seen = np.where(np.cumprod(seen > 0), seen, 0).clip(max=1)
    # A short series, less a fitted pattern, understates its memory. So assume at least a corrected AR(1).
    first = min(0.99, seen[0] + (terms + 1) * (1 + 3 * seen[0]) / count) if seen[0] else 0.0
    correlation = np.maximum(seen, first ** np.arange(1, count))
    return max(0.0, 2 * covariance[0] * (correlation @ overlap[1:])), 1 + 2 * float(correlation.sum())
