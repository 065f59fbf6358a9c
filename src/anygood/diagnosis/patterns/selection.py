"""One round of the search: of the candidates that are large enough and beyond chance, pick the one worth most."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.candidates import Aspect, Candidate, PatternForm, PatternKind
from anygood.diagnosis.patterns.changes import changes
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.curves import fans
from anygood.diagnosis.patterns.scale import ErrorScale
from anygood.diagnosis.patterns.scanner import Scanner
from anygood.diagnosis.patterns.significance import ALPHA, Significance
from anygood.diagnosis.patterns.totals import Totals
from anygood.diagnosis.patterns.weighted import centred, excess_share, mean_square, mean_within, regress

# A curve matters once it explains this share of the errors' variance. Removing it then cuts the RMSE by 2%.
MIN_CURVE_SHARE = 0.04
# A mix of all columns names no remedy, so it must explain more.
MIN_MIX_SHARE = 0.10
# A slice or a period can matter greatly to its own rows, so it may explain less of the whole.
MIN_SLICE_SHARE = 0.02
# But its mean error must differ from that of the other rows by this many deviations.
MIN_SHIFT = 0.4
# Misses this many times as large have about twice the variance.
MIN_SIZE_RATIO = 1.4

# A scan's gain is rough, so a candidate is fitted if it promises half of the least share that matters.
SCREEN_DIRECTION_SHARE = MIN_SLICE_SHARE / 2
# Sizes are noisy, so a pattern that matters may explain as little as this of their variance.
SCREEN_SIZE_SHARE = 0.001
# Nor is a candidate fitted with a chi-square below this, which could not pass ALPHA.
SCREEN_CHI_SQUARE = 6
# Errors with less than this share of their first variance left are rounding.
EXHAUSTED_SHARE = 1e-9

# Between patterns that explain about as much, the one that is simpler to act on gets the benefit of the doubt.
# A column often stands in for time.
FAVOUR_TIME = 1.25
# A curve along the prediction can be corrected without any column.
FAVOUR_CURVE_ALONG_PREDICTION = 1.05
# Larger predictions usually miss by more, and any slice that holds them would show it too.
FAVOUR_FAN = 1.3
# A mean for every level, or a mix of all columns, can imitate a pattern that has a plainer name.
FAVOUR_MANY_TERMS = 0.8


@dataclass(frozen=True, eq=False, kw_only=True)
class Searcher:
    """What all rounds of one search share."""

    error: Array
    # None if it is the same for every row.
    prediction: Column | None
    scanner: Scanner
    significance: Significance
    scale: ErrorScale
    totals: Totals | None

    @cached_property
    def variance(self) -> float:
        """Of the standardised errors before anything is taken out. Patterns in direction are measured against it."""
        return mean_square(centred(self.scale.standardised(self.error), self.weight), self.weight)

    @property
    def weight(self) -> Array:
        return self.significance.weight

    @cached_property
    def effective_rows(self) -> float:
        """Kish's effective sample size."""
        return float(1 / (self.weight @ self.weight))

    @cached_property
    def squared_error(self) -> float:
        return mean_square(self.error, self.weight)

    def sides(self, pattern: Candidate) -> list[Array]:
        """The rows that a pattern in size compares: inside and outside, or thirds of the predictions."""
        if pattern.inside is not None:
            return [pattern.inside, ~pattern.inside]
        column = pattern.columns[0]
        mass = self.scanner.mass(column)
        third = ((np.cumsum(mass) - mass / 2) * 3).astype(int).clip(max=2)
        return [(third == each)[column.codes] for each in np.unique(third[mass > 0])]

    def is_off_in(self, pattern: Candidate) -> bool:
        """Whether the total of a slice or a period is far off, which matters however little it explains."""
        return self.totals is not None and pattern.inside is not None and self.totals.are_off_in(pattern.inside)

    def is_uneven(self, pattern: Candidate, sizes: Array, min_ratio: float) -> bool:
        """Whether one side's misses are so much larger, and so many, that they matter."""
        sides = self.sides(pattern)
        means = [mean_within(sizes, side, self.weight) for side in sides]
        if max(means) < min_ratio * min(means):
            return False
        return excess_share(sizes, sides[int(np.argmax(means))], self.weight) >= MIN_SLICE_SHARE


@dataclass(frozen=True, eq=False, kw_only=True)
class PatternFit:
    """A candidate, fitted to the rows."""

    pattern: Candidate
    fitted: Array
    terms: int
    # The variance that it explains.
    gain: float


@dataclass(frozen=True, eq=False)
class Selected:
    pattern: Candidate
    fitted: Array
    # Its p-value, times Bonferroni's multiplier.
    chance: float


def strongest_in_direction(searcher: Searcher, errors: Array) -> Selected | None:
    """Search errors that are already standardised."""
    target = Target(searcher, errors, Aspect.DIRECTION)
    if target.variance <= EXHAUSTED_SHARE * searcher.variance:
        return None
    min_gain = SCREEN_DIRECTION_SHARE * searcher.variance
    candidates = (each for each in _direction_candidates(target) if each.gain >= min_gain or searcher.is_off_in(each))
    for fit in target.ranked(candidates, min_gain=0):
        if _leans_enough(target, fit) and (chance := target.chance(fit)) < ALPHA:
            return Selected(fit.pattern, fit.fitted, chance)
    return None


def strongest_in_size(searcher: Searcher, sizes: Array, roots: Array) -> Selected | None:
    """Search the square roots of the sizes, which are nearly symmetric, as the tests need."""
    target = Target(searcher, roots, Aspect.SIZE)
    if target.variance <= 0:
        return None
    for fit in target.ranked(_size_candidates(target), min_gain=SCREEN_SIZE_SHARE * target.variance):
        # Only slices with larger misses are sought, so their test is one-sided.
        alpha = 2 * ALPHA if fit.pattern.kind is PatternKind.SLICE else ALPHA
        if searcher.is_uneven(fit.pattern, sizes, MIN_SIZE_RATIO) and (chance := target.chance(fit)) < alpha:
            return Selected(fit.pattern, fit.fitted, chance)
    return None


@dataclass(frozen=True, eq=False)
class Target:
    """The values that one round tries to explain."""

    searcher: Searcher
    values: Array
    aspect: Aspect

    @cached_property
    def mean(self) -> float:
        return float(self.searcher.weight @ self.values)

    @cached_property
    def deviations(self) -> Array:
        return centred(self.values, self.searcher.weight)

    @cached_property
    def weighted_error(self) -> Array:
        return np.asarray(self.searcher.weight * self.deviations)

    @cached_property
    def variance(self) -> float:
        return mean_square(self.deviations, self.searcher.weight)

    @property
    def penalty(self) -> float:
        """The variance that a term must explain to lower Schwarz's (1978) criterion, to first order."""
        rows = self.searcher.effective_rows
        return float(self.variance * np.log(rows) / rows)

    def ranked(self, candidates: Iterator[Candidate], min_gain: float) -> list[PatternFit]:
        """Fit the candidates that could matter, and put the one worth most first."""
        min_gain = max(min_gain, SCREEN_CHI_SQUARE * self.variance / self.searcher.effective_rows)
        fits = [self._fit(pattern) for pattern in candidates if pattern.gain >= min_gain]
        return sorted(fits, key=self._worth, reverse=True)

    def chance(self, fit: PatternFit) -> float:
        """Bonferroni's bound on the chance that any of the patterns searched would be as strong by luck."""
        before, after = self.deviations, self.deviations - fit.fitted
        single = self.searcher.significance.of(fit.fitted, before, after, fit.terms, even=self.aspect is Aspect.SIZE)
        return single * fit.pattern.searches

    def _fit(self, pattern: Candidate) -> PatternFit:
        weight = self.searcher.weight
        fitted, rank = regress(self.deviations, pattern.basis, weight)
        return PatternFit(pattern=pattern, fitted=fitted, terms=pattern.terms or rank, gain=mean_square(fitted, weight))

    def _worth(self, fit: PatternFit) -> float:
        """The gain, less Schwarz's penalty on the variance that is left. A second column costs as much as a term."""
        terms = fit.terms + 1 if len(fit.pattern.columns) > 1 else fit.terms
        unexplained = 1 - fit.gain / self.variance
        return fit.gain * _favour(fit.pattern, self.aspect) - self.penalty * unexplained * terms


def _direction_candidates(target: Target) -> Iterator[Candidate]:
    scanner, prediction = target.searcher.scanner, target.searcher.prediction
    sums = scanner.column_sums(target.weighted_error)
    yield from scanner.slices(target.weighted_error, sums, mean_error=target.mean)
    yield from _time_candidates(target)
    if prediction is not None:
        yield from scanner.along_prediction(prediction, target.weighted_error, target.penalty)
    yield from scanner.along_columns(sums, target.penalty)
    yield from scanner.across_columns(target.weighted_error)


def _size_candidates(target: Target) -> Iterator[Candidate]:
    scanner, prediction = target.searcher.scanner, target.searcher.prediction
    yield from scanner.slices(target.weighted_error, scanner.column_sums(target.weighted_error), mean_error=None)
    yield from _time_candidates(target)
    if prediction is not None:
        yield from fans(prediction)


def _time_candidates(target: Target) -> list[Candidate]:
    searcher = target.searcher
    if (periods := searcher.significance.periods) is None:
        return []
    return changes(periods, target.weighted_error, searcher.weight, target.aspect, searcher.scanner.min_rows)


def _favour(pattern: Candidate, aspect: Aspect) -> float:
    if pattern.kind is PatternKind.TIME:
        return FAVOUR_TIME
    if pattern.kind is PatternKind.PREDICTION:
        return FAVOUR_FAN if aspect is Aspect.SIZE else FAVOUR_CURVE_ALONG_PREDICTION
    if pattern.form in (PatternForm.LEVELS, PatternForm.MIX):
        return FAVOUR_MANY_TERMS
    return 1.0


def _leans_enough(target: Target, fit: PatternFit) -> bool:
    """Whether a pattern in direction is large enough to matter."""
    searcher, inside = target.searcher, fit.pattern.inside
    # As in the adjusted R², take off what so many terms would explain of pure noise.
    gain = fit.gain - (target.variance - fit.gain) * fit.terms / searcher.effective_rows
    if inside is None:
        min_share = MIN_MIX_SHARE if fit.pattern.form is PatternForm.MIX else MIN_CURVE_SHARE
        return gain >= min_share * searcher.variance
    if searcher.is_off_in(fit.pattern):
        return True
    mean_inside, mean_outside = (mean_within(target.deviations, side, searcher.weight) for side in (inside, ~inside))
    shift = mean_inside - mean_outside
    return gain >= MIN_SLICE_SHARE * searcher.variance and shift**2 >= MIN_SHIFT**2 * searcher.variance
