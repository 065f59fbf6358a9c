"""How the middle and the width of the errors change along the prediction."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.measures.quantiles import quantile

# The width is learned from bands of this many rows or more. Smaller ones serve only where the errors plainly fan out.
BAND_ROWS = 25
# The bands grow in number as this times the root of how many the rows could fill, so that they grow in size too.
BAND_GROWTH = 1.5
MOST_BANDS = 16
# Errors plainly fan out where their size follows the prediction by this many standard errors.
PLAIN_FAN = 2
# A band's width ignores how far out this share of its errors lie on each side.
TRIMMED = 0.05
# The variance of a band's median is about 2.5 widths² over its rows. A band keeps its own middle only well beyond that.
MIDDLE_NOISE = 6
# No band is narrower than this share of the average, so that a run of exact predictions divides nothing by zero.
NARROWEST_BAND = 0.01
# Outside the bands the width goes on in a line, but shrinks to no less than this share.
NARROWEST_OUTSIDE = 1 / 3


@dataclass(frozen=True)
class ErrorProfile:
    """The error's middle and width at some predictions."""

    knots: Array
    middles: Array
    widths: Array
    # Beyond the outer knots, the width goes on changing at this rate.
    slope: float = 0.0
    # The middle moves by this much of the width, besides `middles`. It does where skewed errors fan out.
    lean: float = 0.0

    def at(self, predicted: Array) -> tuple[Array, Array]:
        width = np.interp(predicted, self.knots, self.widths)
        beyond = predicted - predicted.clip(self.knots[0], self.knots[-1])
        width = np.maximum(width + self.slope * beyond, NARROWEST_OUTSIDE * width)
        return np.interp(predicted, self.knots, self.middles) + self.lean * width, width


FLAT = ErrorProfile(knots=np.zeros(1), middles=np.zeros(1), widths=np.ones(1))


def fans_out(predicted: Array, error: Array) -> bool:
    size = np.sqrt(np.abs(error - np.median(error)))
    if not (np.ptp(size) and np.ptp(predicted)):
        return False
    # On a scale of 1, the variance of the predictions neither overflows nor vanishes.
    return bool(abs(np.corrcoef(predicted / np.ptp(predicted), size)[0, 1]) * len(size) ** 0.5 > PLAIN_FAN)


def bands_of(predicted: Array, bands: int) -> list[Array]:
    """Give the places of the rows in each of about so many equal bands, from the lowest predictions up."""
    edges = np.unique(np.quantile(predicted, np.arange(1, bands) / bands))
    band = np.searchsorted(edges, predicted, "left" if edges[0] == predicted.min() else "right").astype(np.uint8)
    return [np.flatnonzero(band == index) for index in np.flatnonzero(np.bincount(band))]


def learn_profile(predicted: Array, error: Array, weight: Array) -> ErrorProfile:
    members = bands_of(predicted, int(np.clip(BAND_GROWTH * np.sqrt(len(error) / BAND_ROWS), 2, MOST_BANDS)))
    knots, middles, widths = np.array([_band(predicted[m], error[m], weight[m]) for m in members]).T
    sizes = np.array([len(inside) for inside in members])
    widths = np.maximum(widths, NARROWEST_BAND * (np.average(widths, weights=sizes) or np.abs(error).mean()))
    lean = _lean(middles, widths, sizes)
    middles = _shrunk(middles - lean * widths, MIDDLE_NOISE * widths**2 / sizes, sizes)
    apart = knots - knots.mean()
    slope = float(apart @ widths / (apart @ apart or 1))
    return ErrorProfile(knots=knots, middles=middles, widths=widths, slope=slope, lean=lean)


def _band(predicted: Array, error: Array, weight: Array) -> tuple[float, float, float]:
    """Give a band's mean prediction, and its errors' middle and width."""
    low, middle, high = quantile(error, weight, np.array([TRIMMED, 0.5, 1 - TRIMMED]))
    width = np.average(np.abs(error.clip(low, high) - middle), weights=weight)
    return np.average(predicted, weights=weight), middle, width


def _lean(middles: Array, widths: Array, sizes: Array) -> float:
    """Give the slope of the middles on the widths, by weighted least squares, as far as it is beyond its own noise."""
    middles, widths = middles / widths.max(), widths / widths.max()
    precision = sizes / (MIDDLE_NOISE * widths**2)
    apart = widths - np.average(widths, weights=precision)
    information = precision @ apart**2
    if not information:
        return 0.0
    slope = precision @ (apart * middles) / information
    return float(slope * (1 - 1 / max(slope**2 * information, 1)))


def _shrunk(middles: Array, noise: Array, sizes: Array) -> Array:
    """Let each middle leave the common one only as far as it differs by more than its own noise."""
    common = np.average(middles, weights=sizes)
    apart = middles - common
    shrunk: Array = common + apart * (1 - noise / np.maximum(apart**2, noise).clip(np.finfo(float).tiny))
    return shrunk
