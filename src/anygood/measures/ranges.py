"""Where the actual value is likely to fall around a prediction.

These are split-conformal ranges with a local width (Lei and others, 2018). One half of the rows shows how the error's
middle and width change along the prediction. The other half shows how many widths hold 8 rows in 10.
"""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.measures.quantiles import quantile
from anygood.measures.sample import Sample
from anygood.result import Margin, Range

LEVEL = 0.8
TAIL = (1 - LEVEL) / 2
# With fewer rows, under two lie beyond each end.
FEWEST_ROWS = 20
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
# The middles of the low, middle and high thirds of the predictions.
TYPICAL = np.array([1, 3, 5]) / 6
# Ranges that differ by less than this factor are told as one.
WIDENS = 1.4


@dataclass(frozen=True)
class ErrorProfile:
    """The error's middle and width at some predictions, and how often the actual value is zero there."""

    knots: Array
    middles: Array
    widths: Array
    zeros: Array
    # Beyond the outer knots, the width goes on changing at this rate.
    slope: float = 0.0

    def at(self, predicted: Array) -> tuple[Array, Array]:
        width = np.interp(predicted, self.knots, self.widths)
        beyond = predicted - predicted.clip(self.knots[0], self.knots[-1])
        width = np.maximum(width + self.slope * beyond, NARROWEST_OUTSIDE * width)
        return np.interp(predicted, self.knots, self.middles), width


@dataclass(frozen=True)
class ConformalRange:
    profile: ErrorProfile
    # Each end's distance from the middle, in widths.
    ends: tuple[float, float]
    never_negative: bool
    whole_numbers: bool

    def around(self, predicted: Array) -> tuple[Array, Array]:
        middle, width = self.profile.at(predicted)
        low, high = (predicted + middle + end * width for end in self.ends)
        if self.never_negative:
            # A range that starts just above a pile of zeros would lose them all.
            piled = np.interp(predicted, self.profile.knots, self.profile.zeros) > TAIL
            low, high = np.where(piled, 0 * predicted, low.clip(0)), high.clip(0)
        # Adding zero turns −0 into 0.
        return (low.round() + 0.0, high.round() + 0.0) if self.whole_numbers else (low, high)


def learn_range(sample: Sample, model: str) -> ConformalRange:
    actual, predicted, weight = sample.actual, sample.predicted(model), sample.weight
    error, learn = actual - predicted, sample.lot
    half = min(learn.sum(), (~learn).sum())
    worth_learning = half >= 2 * BAND_ROWS or (half >= FEWEST_ROWS and _fans_out(predicted, error))
    if worth_learning and np.ptp(predicted[learn]) and error[learn].any():
        profile, calibrate = _profile(predicted[learn], error[learn], weight[learn]), ~learn
    else:
        zeros = np.array([np.average(actual == 0, weights=weight)])
        profile = ErrorProfile(knots=np.zeros(1), middles=np.zeros(1), widths=np.ones(1), zeros=zeros)
        calibrate = np.ones(len(error), bool)
    middle, width = profile.at(predicted)
    return ConformalRange(
        profile=profile,
        ends=_conformal_ends(((error - middle) / width)[calibrate], weight[calibrate]),
        never_negative=sample.never_negative,
        whole_numbers=bool((actual == actual.round()).all()),
    )


def _conformal_ends(scores: Array, weight: Array) -> tuple[float, float]:
    rows = weight.sum() ** 2 / (weight @ weight)
    # A new row is one more among the calibration rows, which moves the quantiles outwards.
    rank = np.floor(round(TAIL * (rows + 1), 9))
    low, high = quantile(scores, weight, np.array([rank - 0.5, rows - rank + 0.5]) / rows)
    return float(low), float(high)


def _fans_out(predicted: Array, error: Array) -> bool:
    size = np.sqrt(np.abs(error - np.median(error)))
    if not (np.ptp(size) and np.ptp(predicted)):
        return False
    # On a scale of 1, the variance of the predictions neither overflows nor vanishes.
    return bool(abs(np.corrcoef(predicted / np.ptp(predicted), size)[0, 1]) * len(size) ** 0.5 > PLAIN_FAN)


def _profile(predicted: Array, error: Array, weight: Array) -> ErrorProfile:
    bands = int(np.clip(BAND_GROWTH * np.sqrt(len(error) / BAND_ROWS), 2, MOST_BANDS))
    edges = np.unique(np.quantile(predicted, np.arange(1, bands) / bands))
    band = np.searchsorted(edges, predicted, "left" if edges[0] == predicted.min() else "right")
    members = [band == index for index in np.flatnonzero(np.bincount(band))]
    knots, middles, widths, zeros = np.array([_band(predicted[m], error[m], weight[m]) for m in members]).T
    sizes = np.array([inside.sum() for inside in members])
    middles = _shrunk(middles, MIDDLE_NOISE * widths**2 / sizes, sizes)
    widths = np.maximum(widths, NARROWEST_BAND * (np.average(widths, weights=sizes) or np.abs(error).mean()))
    apart = knots - knots.mean()
    slope = float(apart @ widths / (apart @ apart or 1))
    return ErrorProfile(knots=knots, middles=middles, widths=widths, zeros=zeros, slope=slope)


def _band(predicted: Array, error: Array, weight: Array) -> tuple[float, float, float, float]:
    """Give a band's mean prediction, its errors' middle and width, and its share of zeros."""
    low, middle, high = quantile(error, weight, np.array([TRIMMED, 0.5, 1 - TRIMMED]))
    width = np.average(np.abs(error.clip(low, high) - middle), weights=weight)
    return np.average(predicted, weights=weight), middle, width, np.average(error == -predicted, weights=weight)


def _shrunk(middles: Array, noise: Array, sizes: Array) -> Array:
    """Let each middle leave the common one only as far as it differs by more than its own noise."""
    common = np.average(middles, weights=sizes)
    apart = middles - common
    shrunk: Array = common + apart * (1 - noise / np.maximum(apart**2, noise).clip(np.finfo(float).tiny))
    return shrunk


def ranges_at(learned: ConformalRange, at: Array, seen: Array, mape: float | None) -> list[Range]:
    lows, highs = learned.around(at)
    return [
        Range(
            at=predicted,
            low=low,
            high=high,
            level=LEVEL,
            mape_in_units=_in_units(mape, predicted),
            extrapolated=not seen.min() <= predicted <= seen.max(),
        )
        for predicted, low, high in zip(at.tolist(), lows.tolist(), highs.tolist(), strict=True)
    ]


def _in_units(mape: float | None, predicted: float) -> float | None:
    if mape is None:
        return None
    miss = abs(predicted) * mape / 100
    return miss if np.isfinite(miss) else None


def margin(sample: Sample, model: str, learned: ConformalRange) -> Margin:
    predicted = sample.predicted(model)
    typical = ranges_at(learned, quantile(predicted, sample.weight, TYPICAL), predicted, None)
    widths = [each.high - each.low for each in typical]
    return Margin(typical, widens=max(widths) > WIDENS * min(widths), later_coverage=_later_coverage(sample, model))


def _later_coverage(sample: Sample, model: str) -> float | None:
    """Give the share of the later rows that fall inside ranges made from the earlier ones."""
    earlier = sample.first_half
    if sample.ticks is None or min(earlier.sum(), (~earlier).sum()) < FEWEST_ROWS:
        return None
    low, high = learn_range(sample.where(earlier), model).around(sample.predicted(model)[~earlier])
    actual = sample.actual[~earlier]
    return float(np.average((low <= actual) & (actual <= high), weights=sample.weight[~earlier]))
