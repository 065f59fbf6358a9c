"""Takes the strongest pattern out of the errors and looks again: first in their direction, then in their size.

The method is forward stagewise regression on the errors. One round has five steps:

1. Divide the errors by their natural size, and clip them at a few robust deviations (`scale`).
2. Scan for the best candidate of each kind (`slices`, `changes`, `curves` and `products`).
3. Fit the candidates by weighted least squares, and rank them by the variance that they explain, less Schwarz's
   penalty for their terms (`selection`).
4. Take the first that is large enough to matter, and whose F test, which allows for groups and time
   (`significance`), stays below ALPHA under Bonferroni's bound for all the patterns that it was the best of.
5. Take it out, so that one cause gives one effect: subtract a pattern in direction, and divide by one in size.

Patterns in size are sought by regressing on the sizes of the errors, as in the tests of Glejser (1969) and of Brown
and Forsythe (1974). No scan uses the actual value, along which even a perfect model's errors lean.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.candidates import Aspect, Candidate, PatternKind
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.curves import fans
from anygood.diagnosis.patterns.scanner import Scanner
from anygood.diagnosis.patterns.selection import (
    MIN_CURVE_SHARE,
    MIN_SIZE_RATIO,
    Searcher,
    Selected,
    strongest_in_direction,
    strongest_in_size,
)
from anygood.diagnosis.patterns.significance import ALPHA, clipped, quick_median
from anygood.diagnosis.patterns.weighted import centred, excess_share, mean_square, mean_within, regress

# A reader can act on only a few patterns, and each round is a full scan.
DIRECTION_ROUNDS = 4
# Patterns in size matter less: they can be planned for, but not removed.
SIZE_ROUNDS = 3
# Clipping hides part of a large effect, so it is taken out in up to this many steps.
MAX_REMOVAL_STEPS = 20
# A step that explains no more than this share of the variance leaves nothing for a later round to find.
SETTLED_SHARE = 0.002
# The mean of fewer rows is too noisy to stand for a group's own level.
MIN_GROUP_ROWS = 5
# Once directions explain all but this share of the variance, the rest is the misfit of their forms.
MIN_SCATTER_SHARE = 1e-3
# With this many rows a fan is taken out as a cubic, so that no slice inherits what a line would leave.
MIN_ROWS_FOR_CUBIC_FAN = 300
# A fitted root of a size is kept above this share of the mean, so that no error is divided by nearly 0.
MIN_ROOT_FACTOR = 0.2
# A fan that a missed term explains gets a second look, so it must pass a stricter test.
HIDDEN_FAN_ALPHA = ALPHA / 10
# It must also be wider: about twofold.
HIDDEN_FAN_RATIO = MIN_SIZE_RATIO**2


@dataclass(frozen=True, eq=False, kw_only=True)
class Effect:
    """A pattern that the search found."""

    pattern: Candidate
    aspect: Aspect
    # The part of each error that it explains, or the factor by which it changes each error's size.
    fitted: Array
    # Of the squared error: what removing it would save, or what its rows hold beyond their fair share.
    share: float
    # Its p-value, allowing for the search.
    chance: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Patterns:
    """What the search found in one model's errors, and what it left of them."""

    searcher: Searcher
    # In the order found.
    effects: list[Effect]
    # The errors without the patterns in direction.
    rest: Array
    # The same, centred and without the patterns in size.
    even: Array

    @property
    def weight(self) -> Array:
        return self.searcher.weight

    @property
    def variance(self) -> float:
        """The variance of the standardised errors, before anything was taken out."""
        return self.searcher.variance

    @property
    def prediction(self) -> Column | None:
        return self.searcher.prediction

    @property
    def scanner(self) -> Scanner:
        return self.searcher.scanner

    def found(self, kind: PatternKind, aspect: Aspect | None = None) -> list[Effect]:
        """List the effects of one kind, largest first."""
        return _of_kind(self.effects, kind, aspect)

    def mean(self, values: Array, rows: Array) -> float:
        return mean_within(values, rows, self.weight)

    def sides(self, pattern: Candidate) -> list[Array]:
        """The rows that a pattern compares: inside and outside, or thirds of the predictions."""
        return self.searcher.sides(pattern)

    @cached_property
    def along_prediction(self) -> Effect | None:
        """The pattern in direction along the prediction, in the errors as they are.

        Taking out a column that the prediction resembles leaves a tilt that the errors themselves do not have.
        """
        if not (effects := _of_kind(self.effects, PatternKind.PREDICTION, Aspect.DIRECTION)):
            return None
        effect = effects[0]
        if effect is self.effects[0]:
            return effect
        scale = self.searcher.scale
        errors = centred(scale.standardised(self.searcher.error), self.weight)
        leaning, _ = regress(errors, effect.pattern.basis, self.weight)
        fitted = leaning * scale.size
        same_way = self.weight @ (fitted * effect.fitted) > 0
        if mean_square(leaning, self.weight) < MIN_CURVE_SHARE * self.variance or not same_way:
            return None
        return replace(effect, fitted=fitted, share=mean_square(fitted, self.weight) / self.searcher.squared_error)


def find_patterns(searcher: Searcher) -> Patterns:
    """Search one model's errors."""
    directions, rest = _take_directions(searcher)
    sizes, even = _take_sizes(searcher, rest)
    effects = [*directions, *sizes]
    if fan := _hidden_fan(searcher, effects, rest):
        effects.append(fan)
    return Patterns(searcher=searcher, effects=effects, rest=rest, even=even)


def _of_kind(effects: list[Effect], kind: PatternKind, aspect: Aspect | None = None) -> list[Effect]:
    matching = (each for each in effects if each.pattern.kind is kind and aspect in (None, each.aspect))
    return sorted(matching, key=lambda each: -each.share)


def _take_directions(searcher: Searcher) -> tuple[list[Effect], Array]:
    effects: list[Effect] = []
    rest, weight, standardised = searcher.error, searcher.weight, searcher.scale.standardised
    while len(effects) < DIRECTION_ROUNDS and (best := strongest_in_direction(searcher, standardised(rest))):
        before, rest = rest, _subtract(searcher, rest, _basis_to_remove(searcher, best.pattern))
        saved = mean_square(centred(before, weight), weight) - mean_square(centred(rest, weight), weight)
        share = max(0.0, saved / searcher.squared_error)
        effects.append(
            Effect(pattern=best.pattern, aspect=Aspect.DIRECTION, fitted=before - rest, share=share, chance=best.chance)
        )
    return effects, rest


def _basis_to_remove(searcher: Searcher, pattern: Candidate) -> list[Array]:
    """Widen a pattern by the terms that would otherwise be found next, as a second effect of the same cause."""
    inside, periods, prediction = pattern.inside, searcher.significance.periods, searcher.prediction
    if inside is None:
        return pattern.basis
    if pattern.kind is PatternKind.TIME and periods is not None:
        # Few changes are a pure step or a pure trend.
        return [inside, periods / periods.max()]
    if prediction is None or prediction.values is None:
        return pattern.basis
    # A segment is often off by a percentage, not by an amount.
    return [*pattern.basis, inside * (prediction.values - mean_within(prediction.values, inside, searcher.weight))]


def _subtract(searcher: Searcher, errors: Array, basis: list[Array]) -> Array:
    """Refit to the clipped remainder until it settles, which is the iteration of Huber's M-estimate."""
    weight, scale = searcher.weight, searcher.scale
    for _ in range(MAX_REMOVAL_STEPS):
        values = centred(scale.standardised(errors), weight)
        step, _ = regress(values, basis, weight)
        errors = errors - step * scale.size
        if mean_square(step, weight) <= SETTLED_SHARE * mean_square(values, weight):
            break
    return errors


def _take_sizes(searcher: Searcher, rest: Array) -> tuple[list[Effect], Array]:
    effects: list[Effect] = []
    even = _scatter(rest, searcher.significance.groups)
    for _ in range(SIZE_ROUNDS):
        sizes = np.abs(clipped(even))
        if mean_square(sizes, searcher.weight) <= MIN_SCATTER_SHARE * searcher.variance:
            break
        roots = np.sqrt(sizes)
        if not (best := strongest_in_size(searcher, sizes, roots)):
            break
        factor = _size_factor(best, roots, searcher.weight)
        even = even / factor
        share = _size_share(searcher, best.pattern, rest)
        effects.append(Effect(pattern=best.pattern, aspect=Aspect.SIZE, fitted=factor, share=share, chance=best.chance))
    return effects, even


def _scatter(errors: Array, groups: Array | None) -> Array:
    """Centre the errors, also within groups: one that is off as a whole is no sign that its rows scatter more."""
    errors = errors - quick_median(errors)
    if groups is not None and len(errors) >= MIN_GROUP_ROWS * (groups.max() + 1):
        rows = np.bincount(groups)
        means = np.bincount(groups, clipped(errors)) / rows
        errors -= np.where(rows >= MIN_GROUP_ROWS, means, 0)[groups]
    return errors


def _size_factor(best: Selected, roots: Array, weight: Array) -> Array:
    """Each row's expected size, over that of an average row."""
    fitted = best.fitted
    if best.pattern.kind is PatternKind.PREDICTION and len(roots) >= MIN_ROWS_FOR_CUBIC_FAN:
        rank = best.pattern.basis[0]
        fitted, _ = regress(roots, [rank, rank**2, rank**3], weight)
    root_factor = 1 + fitted / (weight @ roots)
    return np.asarray(root_factor.clip(MIN_ROOT_FACTOR) ** 2)


def _size_share(searcher: Searcher, pattern: Candidate, rest: Array) -> float:
    """What the worst side holds beyond its fair share, as a part of the whole squared error."""
    scatter = centred(rest, searcher.weight)
    excess = max(excess_share(scatter, side, searcher.weight) for side in searcher.sides(pattern))
    return excess * mean_square(scatter, searcher.weight) / searcher.squared_error


def _hidden_fan(searcher: Searcher, effects: list[Effect], rest: Array) -> Effect | None:
    """A missed term can make the errors fan out. A wide fan is still reported: it holds until the model changes."""
    missed = _of_kind(effects, PatternKind.COLUMNS)
    if searcher.prediction is None or not missed or _of_kind(effects, PatternKind.PREDICTION, Aspect.SIZE):
        return None
    errors = rest + sum(effect.fitted for effect in missed)
    sizes = np.abs(clipped(_scatter(errors, searcher.significance.groups)))
    roots = centred(np.sqrt(sizes), searcher.weight)
    line, _ = fans(searcher.prediction)
    fitted, _ = regress(roots, line.basis, searcher.weight)
    chance = searcher.significance.of(fitted, roots, roots - fitted, terms=1, even=True)
    if chance < HIDDEN_FAN_ALPHA and searcher.is_uneven(line, sizes, HIDDEN_FAN_RATIO):
        share = max(excess_share(searcher.error, side, searcher.weight) for side in searcher.sides(line))
        # It went out with the missed terms, so it leaves nothing to divide by.
        return Effect(pattern=line, aspect=Aspect.SIZE, fitted=np.ones(len(errors)), share=share, chance=chance)
    return None
