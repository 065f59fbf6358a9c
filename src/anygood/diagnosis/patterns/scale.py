"""The natural size of each row's error, so that large shops and rare claims neither invent nor hide a pattern."""

from dataclasses import dataclass, replace

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.significance import clipped

# Errors follow the prediction if the roots of their sizes correlate with it by this many standard errors.
SURE_FAN = 4
# A scale is worth using if it differs this much between the middles of the low and the high third of the rows.
MATERIAL_RATIO = 1.4
THIRDS = (1 / 6, 5 / 6)
# A prediction counts as at least this share of the median one, as errors do not vanish with it.
SMALLEST_PREDICTION = 0.1
# Predictions that may be negative are limited to this many deviations.
FURTHEST_PREDICTION = 3
# The fit settles in a few steps. This only bounds the loop.
FIT_STEPS = 6
# The power of the prediction is taken from about this many rows.
FIT_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class ErrorScale:
    # Each row's expected size of error, with a mean square of 1.
    size: Array
    # The rows that show how far errors usually go.
    telling: Array

    @classmethod
    def of(cls, actual: Array, predicted: Array) -> "ErrorScale":
        telling, step = telling_rows(actual), len(actual) // FIT_ROWS + 1
        even = cls(np.ones(len(actual)), telling)
        along = _along(actual, predicted)
        error = (actual - predicted)[::step]
        power = _power(error - error.mean(), along[::step], telling[::step])
        low, high = np.quantile(along, THIRDS)
        if abs(power) * (high - low) < np.log(MATERIAL_RATIO):
            return even
        size = np.exp(power * along)
        return replace(even, size=size / np.sqrt(np.mean(size**2)))

    @property
    def is_even(self) -> bool:
        return bool(self.size.min() == self.size.max())

    def standardised(self, errors: Array) -> Array:
        """Put errors on one scale, and clip them there."""
        return clipped(errors / self.size, self.telling)


def telling_rows(actual: Array) -> Array:
    """Where most actual values are one number, such as no claim, the other rows are the signal and no outliers."""
    others: Array = actual != np.median(actual)
    return others if 0 < others.mean() <= 0.5 else np.ones(len(actual), bool)


def _along(actual: Array, predicted: Array) -> Array:
    """Give the centred logarithm of the prediction, or where values may be negative, the prediction in deviations."""
    if actual.min() >= 0 and (middle := np.median(predicted)) > 0:
        along = np.log(predicted.clip(SMALLEST_PREDICTION * middle))
        return np.asarray(along - along.mean())
    deviations = (predicted - predicted.mean()) / (predicted.std() or 1)
    return np.asarray(deviations.clip(-FURTHEST_PREDICTION, FURTHEST_PREDICTION))


def _power(error: Array, along: Array, telling: Array) -> float:
    """Fit size = exp(power × along) by scoring (Harvey, 1976), or give 0 if sizes do not surely follow `along`."""
    roots = np.sqrt(np.abs(clipped(error, telling)))
    if not (np.ptp(roots) and np.ptp(along)) or abs(np.corrcoef(roots, along)[0, 1]) * len(roots) ** 0.5 < SURE_FAN:
        return 0.0
    power, centred = 0.0, along - along.mean()
    for _ in range(FIT_STEPS):
        squares = clipped(error / np.exp(power * along), telling) ** 2
        power += float(centred @ squares / squares.mean() / (centred @ centred) / 2)
    return power
