"""The studentised bootstrap of blocks, for a smooth function of sums.

Each resample's statistic is divided by its own standard error, and the tails of those ratios take the place of
Student's t (Efron and Tibshirani, 1993, chapter 12). The standard errors come from the delta method, so no resample is
resampled again. Arrays of sums have a row for each term, and a column for each block or resample.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from anygood.arrays import Array
from anygood.measures.distributions import t_limit

Statistic = Callable[[Array], Any]

CHANCE = 0.05
RESAMPLES = 999
# Any step far below the rounding of the sums gives the same slope.
COMPLEX_STEP = 1e-30
# A resample with a standard error under this share of the data's holds copies of one value, and has no t.
DEGENERATE = 1e-6
# Further than this many times Student's t, a limit rests on one or two blocks.
LONGEST_LIMIT = 2.5
# A correlation from about 20 stretches is rough, and near 1 it would widen an interval without end.
MOST_CORRELATION = 0.7


def slopes(statistic: Statistic, totals: Array) -> Array:
    """Differentiate by each total. A step along the imaginary axis has no rounding error (Squire and Trapp, 1998)."""
    steps = np.eye(len(totals))[:, :, None] * COMPLEX_STEP * 1j
    return np.array([statistic(totals + step).imag / COMPLEX_STEP for step in steps])


def carry_over(influences: Array) -> float:
    """Give the factor by which a standard error grows if neighbouring blocks follow an AR(1)."""
    centred = influences - influences.mean()
    alike = np.clip(centred[1:] @ centred[:-1] / (centred @ centred or 1), 0, MOST_CORRELATION)
    return float(np.sqrt((1 + alike) / (1 - alike)))


def half_widths(statistic: Statistic, blocks: Array, floor: float, stretch: Array, comparisons: int) -> Array:
    """Give how far the interval extends below and above the value.

    Each side is at least `floor` times Student's, and is then multiplied by its entry of `stretch`. This many
    `comparisons` hold together, by Bonferroni's rule.
    """
    freedom = blocks.shape[1] - 1
    values, errors = resampled(statistic, blocks)
    t = ((values - values[0]) / errors)[1:]
    t = np.sort(t[np.isfinite(t) & (errors[1:] > DEGENERATE * errors[0])])
    student, tail = t_limit(CHANCE, freedom), int(len(t) * CHANCE / 2)
    # The bootstrap corrects for skew, but with few blocks its short side is too short: never go inside Student's t.
    limits = np.maximum([t[-1 - tail], -t[tail]] if len(t) else [0, 0], floor * student)
    limits = np.minimum(limits * stretch, LONGEST_LIMIT * student)
    widths: Array = errors[0] * limits * t_limit(CHANCE / comparisons, freedom) / student
    return widths


def resampled(statistic: Statistic, blocks: Array) -> tuple[Array, Array]:
    """Give the statistic and its standard error in the data, and then in each resample."""
    terms, count = blocks.shape
    mean = blocks.mean(axis=1, keepdims=True)
    centred = blocks - mean
    # One product gives every resample's sums of the terms, and of each pair of terms.
    moments = np.vstack([centred, (centred[:, None] * centred).reshape(-1, count)]) @ draws(count).T
    shift, products = moments[:terms], moments[terms:].reshape(terms, terms, -1)
    totals = count * mean + shift
    gradient = slopes(statistic, totals)
    # The sum of squares of the blocks' influences, about their own mean.
    variances = np.einsum("ir,ijr,jr->r", gradient, products, gradient) - (gradient * shift).sum(axis=0) ** 2 / count
    return statistic(totals), np.sqrt(variances.clip(0) * count / (count - 1))


@lru_cache(maxsize=16)
def draws(blocks: int) -> Array:
    """How often each resample holds each block. The first is the data itself. All models and scores share them."""
    picks = np.random.default_rng(0).integers(blocks, size=(RESAMPLES + 1, blocks))
    picks[0] = np.arange(blocks)
    picks += blocks * np.arange(RESAMPLES + 1)[:, None]
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)
