"""Patterns over time: one abrupt change, or a steady trend."""

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.candidates import Aspect, Candidate, PatternForm, PatternKind

# A break in the last few periods matters most, so a change of direction needs only this many rows on a side.
MIN_SHIFTED_ROWS = 5
# In a large table it needs one row in this many.
SHIFTED_ONE_IN = 200
# A change of size takes more rows to show.
RESIZED_ONE_IN = 25
# A side with less of the weight than this is empty but for rounding.
MIN_MASS = 1e-9
# Neighbouring cuts are nearly the same test: the largest of them behaves like the largest of about this many.
MAX_SEPARATE_CUTS = 40
# Steps in direction and in size share one ALPHA.
STEP_SCANS = 2
# A trend is a second look at the same change, and gets half as much.
TREND_SEARCHES = 2 * STEP_SCANS


def changes(periods: Array, weighted_error: Array, weight: Array, aspect: Aspect, min_rows: int) -> list[Candidate]:
    """Give the best step and the trend. The step lies where the standardised CUSUM of the errors is largest.

    That is the least-squares estimate of a single change point. `min_rows` is the least that a slice may hold.
    """
    total, mass, rows = (np.cumsum(np.bincount(periods, values))[:-1] for values in (weighted_error, weight, None))
    fewest = _fewest_on_a_side(len(periods), aspect, min_rows)
    cuts = np.flatnonzero((rows >= fewest) & (rows <= len(periods) - fewest) & (mass < 1 - MIN_MASS))
    if not len(cuts):
        return []
    gains = total[cuts] ** 2 / (mass[cuts] * (1 - mass[cuts]))
    later = periods > cuts[gains.argmax()]
    step = Candidate(
        kind=PatternKind.TIME,
        form=PatternForm.STEP,
        basis=[later],
        gain=float(gains.max()),
        searches=STEP_SCANS * min(len(cuts), MAX_SEPARATE_CUTS),
        inside=later,
    )
    time = periods - weight @ periods
    trend = Candidate(
        kind=PatternKind.TIME,
        form=PatternForm.LINE,
        basis=[time],
        gain=float((time @ weighted_error) ** 2 / (weight @ time**2)),
        searches=TREND_SEARCHES,
        # A trend, too, is described by a before and an after.
        inside=later,
    )
    return [step, trend]


def _fewest_on_a_side(rows: int, aspect: Aspect, min_rows: int) -> int:
    if aspect is Aspect.SIZE:
        return max(min_rows, rows // RESIZED_ONE_IN)
    return max(MIN_SHIFTED_ROWS, rows // SHIFTED_ONE_IN)
