"""How often luck alone gives a pattern as strong, when errors are alike within groups and from period to period.

The test is the F test of a regression, with two allowances:

- Dependence. The statistic is divided by a design effect (Kish, 1965), in Moulton's (1986) form for a regressor that
  varies within clusters. Groups, periods, and each group's stretches of time add a part each, and periods also add
  the covariances between them.
- Unequal variance. The test is repeated with White's (1980) variance, and the larger p-value counts.

With neither groups nor time, and errors of one size, it is the ordinary F test.
"""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.measures.distributions import f_tail
from anygood.measures.intervals import FEWEST_BLOCKS

# The false-alarm rate that each search is allowed, before the floors on size.
ALPHA = 0.003
# Errors are clipped at this many robust deviations, which normal ones pass less than once in a million.
CLIP = 5
# Medians are taken from about this many rows, which places them within a few percent of a deviation.
MEDIAN_ROWS = 10_000
# The median size of normal errors, in deviations.
NORMAL_MEDIAN_SIZE = 0.6745
# Nine in ten normal errors are smaller than this, in deviations.
NORMAL_NINTH_DECILE_SIZE = 1.645
# Covariances at all lags cost the square of the periods, so neighbouring ones are merged down to this many.
MAX_PERIODS = 1_000
# A group's own wandering is seen in this many stretches of time, as many as the intervals use.
STRETCHES = 20
# With fewer degrees of freedom than this, no variance is worth testing against.
MIN_FREEDOM = 2
# At a correlation of 1 the errors would never forget, and nothing could be tested.
MAX_AUTOCORRELATION = 0.99
# White's variance gets this many times Satterthwaite's degrees of freedom, as the larger of two p-values is cautious.
WHITE_FREEDOM_FACTOR = 2


def quick_median(values: Array) -> float:
    return float(np.median(_thinned(values)))


def robust_scale(deviations: Array) -> float:
    """A deviation that ignores the largest tenth, and is not zero merely because most errors are."""
    sizes = np.sort(np.abs(_thinned(deviations)))
    by_median = sizes[len(sizes) // 2] / NORMAL_MEDIAN_SIZE
    by_decile = sizes[int(0.9 * (len(sizes) - 1))] / NORMAL_NINTH_DECILE_SIZE
    return float(max(by_median, by_decile) or np.abs(deviations).mean())


def clipped(errors: Array, telling: Array | None = None) -> Array:
    """Limit the errors to a few robust deviations, so that no handful of rows makes or hides a pattern.

    The deviation is that of the `telling` rows, if any are marked.
    """
    middle = quick_median(errors)
    half_width = CLIP * robust_scale((errors[telling] if telling is not None and telling.any() else errors) - middle)
    return errors.clip(middle - half_width, middle + half_width)


def _thinned(values: Array) -> Array:
    return values[:: len(values) // MEDIAN_ROWS + 1]


@dataclass(frozen=True)
class VariancePart:
    """A part of a contrast's variance, as a multiple of what independent rows would give."""

    size: float
    # The degrees of freedom of its estimate.
    freedom: float


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusterSums:
    """The rows, errors and contrast, added up within each cluster."""

    rows: Array
    errors: Array
    contrast: Array
    # The correlation of two errors in one cluster.
    correlation: float
    # The design effect less 1. For a mean over clusters of m rows it is Kish's (m − 1) × correlation.
    excess: float

    @classmethod
    def of(cls, codes: Array, contrast: Array, errors: Array) -> "ClusterSums":
        rows, error_sums, contrast_sums = (np.bincount(codes, values) for values in (None, errors, contrast))
        squares, pairs = errors @ errors, rows @ rows - len(errors)
        covariance = (error_sums @ error_sums - squares) / max(pairs, 1)
        correlation = max(0, covariance / (squares / len(errors)))
        excess = correlation * max(0, contrast_sums @ contrast_sums / (contrast @ contrast) - 1)
        return cls(rows=rows, errors=error_sums, contrast=contrast_sums, correlation=correlation, excess=excess)

    def part(self, excess: float, terms: int) -> VariancePart:
        """Fitting a pattern uses up clusters, and shrinks their sums. Allow for both."""
        freedom = max(len(self.rows) - terms - 1, 1)
        return VariancePart(size=excess * len(self.rows) / freedom, freedom=freedom)


@dataclass(frozen=True, eq=False, kw_only=True)
class Significance:
    """The test for one set of rows. Each clustering numbers the rows from 0, and is None if it has too few clusters."""

    # Adds to 1.
    weight: Array
    groups: Array | None = None
    # In order of time.
    periods: Array | None = None
    # Each group within each stretch of time, since a series may also wander on its own.
    stretches: Array | None = None

    @classmethod
    def for_rows(cls, weight: Array, groups: Array | None = None, times: Array | None = None) -> "Significance":
        """Take each row's weight, a key of its group, and its time."""
        group = None if groups is None else _numbered(groups)
        periods = stretches = None
        if times is not None and _enough(moment := _numbered(times)):
            count = moment.max() + 1
            periods = moment * min(count, MAX_PERIODS) // count
            if group is not None:
                stretches = _numbered(group * STRETCHES + moment * STRETCHES // count)
        if group is not None and not _enough(group):
            group = None
        return cls(weight=weight / weight.sum(), groups=group, periods=periods, stretches=stretches)

    def of(self, pattern: Array, before: Array, after: Array, terms: int, even: bool = False) -> float:
        """Give the p-value of a pattern fitted with this many terms, from the errors before and after it is taken out.

        `even` says that all errors would be of one size if there were no pattern.
        """
        contrast, rows = self.weight * pattern, len(pattern)
        squares, residual_freedom = contrast**2, rows - terms - 1
        if residual_freedom < MIN_FREEDOM or not squares.any():
            return 1.0
        if not after.any():
            return 0.0
        design_effect, freedom = self._design_effect(contrast, after, terms, residual_freedom)
        signal = (contrast @ before) ** 2 / terms / design_effect * residual_freedom / rows
        squared_errors = after**2
        pooled_chance = f_tail(signal / (squares.sum() * squared_errors.mean()), terms, freedom)
        if even or not (white_variance := squares @ squared_errors):
            return pooled_chance
        # Where errors vary in size, only those under the pattern tell its noise, and they are fewer.
        white_freedom = min(freedom, WHITE_FREEDOM_FACTOR * _satterthwaite_freedom(squares))
        return max(pooled_chance, f_tail(signal / white_variance, terms, white_freedom))

    def _design_effect(self, contrast: Array, errors: Array, terms: int, residual_freedom: int) -> tuple[float, float]:
        """By how much dependence multiplies the variance of a contrast, and the degrees of freedom of that estimate."""
        if not (clustered := self._clustered_parts(contrast, errors, terms)):
            return 1.0, residual_freedom
        parts = [VariancePart(size=1.0, freedom=residual_freedom), *clustered]
        total = sum(part.size for part in parts)
        # Satterthwaite would square each part's share. But the noise of a between-cluster variance applies to all of
        # it, and not only to the excess.
        freedom = 1 / sum(part.size / total / part.freedom for part in parts)
        return total, min(residual_freedom, freedom)

    def _clustered_parts(self, contrast: Array, errors: Array, terms: int) -> list[VariancePart]:
        parts = []
        within_groups = 0.0
        if self.groups is not None:
            groups = ClusterSums.of(self.groups, contrast, errors)
            within_groups = groups.correlation
            parts.append(groups.part(groups.excess, terms))
        if self.periods is not None:
            periods = ClusterSums.of(self.periods, contrast, errors)
            covariance, memory = _across_periods(periods, terms)
            if_independent = np.mean(errors**2) * (contrast @ contrast)
            part = periods.part(periods.excess + covariance / if_independent, terms)
            parts.append(VariancePart(size=part.size, freedom=max(part.freedom / memory, MIN_FREEDOM)))
        if self.stretches is not None:
            stretches = ClusterSums.of(self.stretches, contrast, errors)
            # What a whole group shares is already counted.
            own_share = max(0, 1 - within_groups / stretches.correlation) if stretches.correlation else 0
            parts.append(stretches.part(stretches.excess * own_share, terms))
        return parts


def _numbered(keys: Array) -> Array:
    return np.unique(keys, return_inverse=True)[1]


def _enough(codes: Array) -> bool:
    return bool(codes.max() + 1 >= FEWEST_BLOCKS)


def _satterthwaite_freedom(weights: Array) -> float:
    """The degrees of freedom of a sum of squared normal errors with these weights (Satterthwaite, 1946)."""
    # Scaled so that their squares do not underflow.
    weights = weights / weights.max()
    return float(weights.sum() ** 2 / (weights @ weights))


def _across_periods(periods: ClusterSums, terms: int) -> tuple[float, float]:
    """Give the covariance that different periods add to a contrast, and how many periods count as one."""
    autocovariance = _lagged_products(periods.errors) / _lagged_products(periods.rows.astype(float))
    if autocovariance[0] <= 0:
        return 0.0, 1.0
    correlation = _cautious_autocorrelation(autocovariance[1:] / autocovariance[0], terms)
    covariance = 2 * autocovariance[0] * (correlation @ _lagged_products(periods.contrast)[1:])
    return max(0.0, covariance), 1 + 2 * float(correlation.sum())


def _lagged_products(values: Array) -> Array:
    """For each lag from 0, the sum of the products of values that far apart."""
    return np.correlate(values, values, "full")[len(values) - 1 :]


def _cautious_autocorrelation(seen: Array, terms: int) -> Array:
    """Keep the lags before the first that is not positive, and assume at least the memory of an AR(1).

    A short series understates its first correlation r by about (1 + 3r) / n (Kendall, 1954). That is added back once
    for the mean, and once for each fitted term.
    """
    count = len(seen) + 1
    seen = np.where(np.cumprod(seen > 0), seen, 0).clip(max=1)
    first = min(MAX_AUTOCORRELATION, seen[0] + (terms + 1) * (1 + 3 * seen[0]) / count) if seen[0] else 0.0
    return np.asarray(np.maximum(seen, first ** np.arange(1, count)))
