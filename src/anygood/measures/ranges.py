"""Conformal ranges around a prediction, and the scores of a model's own intervals."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.formatting import Unit, percent
from anygood.measures.intervals import Blocks
from anygood.measures.metrics import quantile
from anygood.measures.sample import Sample
from anygood.result import Estimate, Margin, OwnInterval, Range
from anygood.tally.plan import Plan
from anygood.tally.terms import Sums

LEVEL, FEWEST_ROWS = 0.8, 20
# The width is learned from bands of this many rows or more. Smaller ones serve only where the errors plainly fan out.
BAND_ROWS, MOST_BANDS = 25, 16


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
        return np.interp(predicted, self.knots, self.middles), np.maximum(width + self.slope * beyond, width / 3)


@dataclass(frozen=True)
class ConformalRange:
    profile: ErrorProfile
    # How many widths the range reaches below and above the middle.
    reach: tuple[float, float]
    never_negative: bool
    whole_numbers: bool

    def around(self, predicted: Array) -> tuple[Array, Array]:
        middle, width = self.profile.at(predicted)
        low, high = (predicted + middle + side * width for side in self.reach)
        if self.never_negative:
            # A range that starts just above a pile of zeros would lose them all.
            piled = np.interp(predicted, self.profile.knots, self.profile.zeros) > (1 - LEVEL) / 2
            low, high = np.where(piled, 0 * predicted, low.clip(0)), high.clip(0)
        return (low.round() + 0.0, high.round() + 0.0) if self.whole_numbers else (low, high)


def learn_range(sample: Sample, model: str) -> ConformalRange:
    actual, predicted, weight = sample.actual, sample.predicted(model), sample.weight
    error, learn = actual - predicted, sample.lot
    profile = ErrorProfile(np.zeros(1), np.zeros(1), np.ones(1), np.array([np.average(actual == 0, weights=weight)]))
    calibrate, half = np.ones(len(error), bool), min(learn.sum(), (~learn).sum())
    worth_learning = half >= 2 * BAND_ROWS or (half >= FEWEST_ROWS and _fans_out(predicted, error))
    if worth_learning and np.ptp(predicted[learn]) and error[learn].any():
        profile, calibrate = _profile(predicted[learn], error[learn], weight[learn]), ~learn
    middle, width = profile.at(predicted)
    scores = ((error - middle) / width)[calibrate]
    weight = weight[calibrate]
    rows = weight.sum() ** 2 / (weight @ weight)
    # A new row is one more among the calibration rows, which moves the quantiles outwards.
    tail = (np.floor((1 - LEVEL) / 2 * (rows + 1) + 1e-9) - 0.5) / rows
    low, high = quantile(scores, weight, np.array([tail, 1 - tail]))
    return ConformalRange(
        profile, (float(low), float(high)), sample.never_negative, bool((actual == actual.round()).all())
    )


def _fans_out(predicted: Array, error: Array) -> bool:
    size = np.sqrt(np.abs(error - np.median(error)))
    return bool(np.ptp(size) and np.ptp(predicted) and np.corrcoef(predicted, size)[0, 1] ** 2 * len(size) > 4)


def _profile(predicted: Array, error: Array, weight: Array) -> ErrorProfile:
    bands = int(np.clip(np.sqrt(len(error) / BAND_ROWS) * 1.5, 2, MOST_BANDS))
    edges = np.unique(np.quantile(predicted, np.arange(1, bands) / bands))
    band = np.searchsorted(edges, predicted, "left" if edges[0] == predicted.min() else "right")
    rows = []
    for inside in (band == index for index in np.flatnonzero(np.bincount(band))):
        e, w = error[inside], weight[inside]
        low, middle, high = quantile(e, w, np.array([0.05, 0.5, 0.95]))
        width = np.average(np.abs(e.clip(low, high) - middle), weights=w)
        zeros = np.average(e == -predicted[inside], weights=w)
        rows.append((np.average(predicted[inside], weights=w), middle, width, zeros, inside.sum()))
    knots, middles, widths, zeros, sizes = np.array(rows).T
    # A band's middle moves away from the common one only as far as it differs by more than its own noise.
    common = np.average(middles, weights=sizes)
    apart = middles - common
    middles = common + apart * (1 - 6 * widths**2 / sizes / np.maximum(apart**2, 1e-300)).clip(0)
    widths = np.maximum(widths, 0.01 * (np.average(widths, weights=sizes) or np.abs(error).mean()))
    apart = knots - knots.mean()
    return ErrorProfile(knots, middles, widths, zeros, float(apart @ widths / (apart @ apart or 1)))


def ranges_at(ranger: ConformalRange, at: Array, seen: Array, mape: float | None) -> list[Range]:
    ends = zip(at.tolist(), *(side.tolist() for side in ranger.around(at)), strict=True)
    return [
        Range(p, low, high, LEVEL, None if mape is None else abs(p) * mape / 100, not seen.min() <= p <= seen.max())
        for p, low, high in ends
    ]


def margin(sample: Sample, model: str, ranger: ConformalRange) -> Margin:
    predicted = sample.predicted(model)
    typical = ranges_at(ranger, quantile(predicted, sample.weight, np.array([1, 3, 5]) / 6), predicted, None)
    widths = np.array([each.high - each.low for each in typical])
    later = None
    first = sample.first_half
    if sample.ticks is not None and min(first.sum(), (~first).sum()) >= FEWEST_ROWS:
        low, high = learn_range(sample.where(first), model).around(predicted[~first])
        actual = sample.actual[~first]
        later = float(np.average((low <= actual) & (actual <= high), weights=sample.weight[~first]))
    return Margin(typical, bool(widths.max() > 1.4 * widths.min()), later)


def own_intervals(plan: Plan, model: str, sums: Sums, unit: Unit) -> list[OwnInterval]:
    found = []
    for index, bounds in enumerate(plan.roles.bounds.get(model, ())):
        prefix = f"bounds{index}_"
        s = Sums({name.removeprefix(prefix): values for name, values in sums.terms.items() if name.startswith(prefix)})
        if not s.n.any():
            continue
        blocks, level = Blocks(plan, s.n), bounds.level
        coverage, width = blocks.share(s.held, s.weight), blocks.estimate(lambda s: s.width / s.weight, s, "log")
        score = Estimate(None, reason="It needs the interval's level: give --level.")
        text = f"The model's own {percent(level) + ' ' if level else ''}interval holds {percent(coverage.value or 0)}"
        text += f" of the actual values, and is {unit(width.value or 0)} wide on average"
        if level:
            s.terms["score"] = s.width + 2 / (1 - level) * s.outside
            score = blocks.estimate(lambda s: s.score / s.weight, s, "log")
            if coverage.excludes(level):
                text += ": too narrow" if (coverage.value or 0) < level else ": wider than it needs to be"
            elif coverage.low is not None:
                text += ": in line with its claim"
        if crossed := int(s.crossed_n.sum()):
            text += f". Its ends were the wrong way round in {crossed:,} of the rows, and were swapped"
        found.append(OwnInterval(bounds.lower, bounds.upper, level, int(s.n.sum()), coverage, width, score, text + "."))
    return found
