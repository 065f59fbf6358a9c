"""Where the actual value is likely to fall around a prediction.

These are split-conformal ranges with a local width (Lei and others, 2018), made in four steps:

1. One half of the rows shows how the error's middle and width change along the prediction (`error_profile`).
2. The other half shows how many widths hold 8 rows in 10.
3. A band of the predictions in which an end plainly fails gets an end of its own, as the errors' shape can change too.
4. The range is kept within the floor and the cap, and takes in the rows that pile up there.
"""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.measures.error_profile import BAND_ROWS, FLAT, ErrorProfile, bands_of, fans_out, learn_profile
from anygood.measures.limits import Limits
from anygood.measures.quantiles import quantile

LEVEL = 0.8
TAIL = (1 - LEVEL) / 2
# With fewer rows, under two lie beyond each end.
FEWEST_ROWS = 20
# The ends are checked in bands of this many rows, of which four should lie beyond each.
CHECKED_ROWS = 40
# Twenty bands give the top tenth of the predictions two of its own.
MOST_CHECKED_BANDS = 20
# An end starts to move once the rows beyond it are too many, or too few, by this many standard errors.
FAILING = 1.5
# A profile is given up if a constant range beats it by this many standard errors.
BEATEN = 2
# Errors that are equal on paper differ by up to this share of the values that they were taken from.
ROUNDING = 16 * float(np.finfo(float).eps)


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """The rows that a range is learned from. `lot` marks a random half of them."""

    actual: Array
    predicted: Array
    weight: Array
    lot: Array

    @property
    def error(self) -> Array:
        error: Array = self.actual - self.predicted
        return error

    def where(self, mask: Array) -> "Outcomes":
        places = np.flatnonzero(mask)
        return Outcomes(**{name: values[places] for name, values in vars(self).items()})


@dataclass(frozen=True, kw_only=True)
class ConformalRange:
    profile: ErrorProfile
    # At these predictions: each end's distance from the middle, in widths, and the share of rows at each limit.
    knots: Array
    lows: Array
    highs: Array
    at_floor: Array
    at_cap: Array
    limits: Limits
    whole_numbers: bool
    # The size of a usual prediction, which sets that of a rounding error.
    magnitude: float

    def around(self, predicted: Array) -> tuple[Array, Array]:
        middle, width = self.profile.at(predicted)
        below, above = (middle + np.interp(predicted, self.knots, ends) * width for ends in (self.lows, self.highs))
        # Where many errors are equal, an end lies on them, and rounding must not decide whether they are inside.
        slack = ROUNDING * (np.abs(predicted) + self.magnitude + above - below)
        low, high = predicted + below - slack * (below != 0), predicted + above + slack * (above != 0)
        low, high = self._with_piles(predicted, self.limits.clip(low), self.limits.clip(high))
        # Adding zero turns −0 into 0.
        return (low.round() + 0.0, high.round() + 0.0) if self.whole_numbers else (low, high)

    def _with_piles(self, predicted: Array, low: Array, high: Array) -> tuple[Array, Array]:
        """A pile that fills a tail holds that end of the range. One that leaves only a tail over holds both."""
        known = np.isfinite(predicted)
        if (floor := self.limits.floor) is not None and self.at_floor.any():
            share = np.interp(predicted, self.knots, self.at_floor)
            low = np.where(known & (share > TAIL), floor, low)
            high = np.where(known & (share >= 1 - TAIL) & (predicted <= self.knots[-1]), floor, high)
        if (cap := self.limits.cap) is not None and self.at_cap.any():
            share = np.interp(predicted, self.knots, self.at_cap)
            high = np.where(known & (share > TAIL), cap, high)
            low = np.where(known & (share >= 1 - TAIL) & (predicted >= self.knots[0]), cap, low)
        return low, high


def learn_range(rows: Outcomes, limits: Limits, borrowed: ErrorProfile | None = None) -> ConformalRange:
    """Rows that are too few for a profile of their own can borrow that of others."""
    profile = borrowed or _own_profile(rows)
    middle, width = profile.at(rows.predicted)
    scores, weight = (rows.error - middle) / width, rows.weight
    unseen = slice(None) if borrowed or profile is FLAT else ~rows.lot
    common = _conformal_ends(scores[unseen], weight[unseen])
    bands = bands_of(rows.predicted, int(np.clip(len(scores) // CHECKED_ROWS, 2, MOST_CHECKED_BANDS)))
    lows, highs = np.array([_ends_in_band(scores[band], weight[band], common) for band in bands]).T

    def by_band(values: Array) -> Array:
        return np.array([np.average(values[band], weights=weight[band]) for band in bands])

    return ConformalRange(
        profile=profile,
        knots=by_band(rows.predicted),
        lows=np.minimum(lows, highs),
        highs=np.maximum(lows, highs),
        at_floor=np.zeros(len(bands)) if limits.floor is None else by_band(rows.actual == limits.floor),
        at_cap=np.zeros(len(bands)) if limits.cap is None else by_band(rows.actual == limits.cap),
        limits=limits,
        whole_numbers=bool((rows.actual == rows.actual.round()).all()),
        magnitude=float(np.median(np.abs(rows.predicted))),
    )


def _own_profile(rows: Outcomes) -> ErrorProfile:
    half = min(rows.lot.sum(), (~rows.lot).sum())
    if half < FEWEST_ROWS or (half < 2 * BAND_ROWS and not fans_out(rows.predicted, rows.error)):
        return FLAT
    learn, others = rows.where(rows.lot), rows.where(~rows.lot)
    if not (np.ptp(learn.predicted) and learn.error.any()):
        return FLAT
    profile = learn_profile(learn.predicted, learn.error, learn.weight)
    return FLAT if _is_beaten(profile, others) else profile


def _is_beaten(profile: ErrorProfile, rows: Outcomes) -> bool:
    """Tell whether a constant range does better. It does where errors take two values, between which medians jump."""
    excess = _interval_scores(profile, rows) - _interval_scores(FLAT, rows)
    # On a scale of 1, the squares neither overflow nor vanish.
    excess /= np.abs(excess).max() or 1
    mean = np.average(excess, weights=rows.weight)
    variance = np.average((excess - mean) ** 2, weights=rows.weight)
    return bool(mean > BEATEN * np.sqrt(variance / _effective_rows(rows.weight)))


def _interval_scores(profile: ErrorProfile, rows: Outcomes) -> Array:
    """Give each range's width, plus a penalty for a row outside it (Gneiting and Raftery, 2007)."""
    middle, width = profile.at(rows.predicted)
    scores = (rows.error - middle) / width
    low, high = _conformal_ends(scores, rows.weight)
    penalised: Array = width * (high - low + np.abs(scores - scores.clip(low, high)) / TAIL)
    return penalised


def _effective_rows(weight: Array) -> float:
    share = weight / weight.sum()
    return float(1 / (share @ share))


def _conformal_ends(scores: Array, weight: Array) -> tuple[float, float]:
    rows = _effective_rows(weight)
    # A new row is one more among the calibration rows, which moves the quantiles outwards.
    rank = np.floor(round(TAIL * (rows + 1), 6))
    low, high = quantile(scores, weight, np.array([rank - 0.5, rows - rank + 0.5]) / rows)
    return float(low), float(high)


def _ends_in_band(scores: Array, weight: Array, common: tuple[float, float]) -> tuple[float, float]:
    """Bring the share of the band beyond each common end towards a tail, as far as it is off by more than chance."""
    if len(scores) < CHECKED_ROWS / 2:
        return common
    noise = FAILING**2 * TAIL * (1 - TAIL) / _effective_rows(weight)
    beyond = np.array([np.average(side, weights=weight) for side in (scores < common[0], scores > common[1])])
    trust = 1 - noise / np.maximum((beyond - TAIL) ** 2, noise)
    if not trust.any():
        return common
    below, above = beyond + trust * (TAIL - beyond)
    low, high = np.where(trust > 0, quantile(scores, weight, np.array([below, 1 - above])), common)
    return float(low), float(high)
