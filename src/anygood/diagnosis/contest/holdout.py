"""Scores a change to a model's predictions on rows that it was not fitted to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.contest.ridge import Ridge, bounded_slopes
from anygood.hashing import fingerprint, scramble
from anygood.measures.baselines import saving
from anygood.measures.sample import Sample
from anygood.metrics.loss import Loss
from anygood.metrics.pairs import Pairs
from anygood.metrics.plain import SQUARED
from anygood.result import Estimate
from anygood.roles import ROW

FOLDS = 5
# Another loss may go up to this many times as far as least squares would.
FURTHEST = 2
# Added before hashing, so that the folds are independent of the blocks, which hash the same numbers.
FOLD_SALT = 2**41


@dataclass(frozen=True, eq=False)
class FoldMasks:
    """Two masks over a sample's rows."""

    learn: Array
    score: Array


def lots(sample: Sample) -> Array:
    """Deal the rows into FOLDS lots at random, keeping whole any group that is not a series."""
    roles = sample.roles
    keys = fingerprint(sample.rows, roles.held_out) if roles.held_out else sample.rows[ROW].to_numpy()
    turn: Array = np.unique(scramble(keys.astype(np.uint64) + np.uint64(FOLD_SALT)), return_inverse=True)[1] % FOLDS
    return turn


def folds_of(sample: Sample) -> list[FoldMasks]:
    """With time, each stretch is scored by what was learned before it, so the first is not scored."""
    if (origins := sample.origins) is None:
        lot = lots(sample)
        folds = [FoldMasks(learn=lot != each, score=lot == each) for each in range(FOLDS)]
    else:
        starts = np.sort(origins)[np.arange(1, FOLDS) * len(origins) // FOLDS]
        stretch = np.searchsorted(starts, origins, "right")
        folds = [FoldMasks(learn=stretch < each, score=stretch == each) for each in range(FOLDS)]
    return [fold for fold in folds if fold.learn.any() and fold.score.any()]


@dataclass(frozen=True, eq=False)
class Holdout:
    """A change is what would be added to each prediction."""

    sample: Sample
    model: str
    loss: Loss

    @cached_property
    def pairs(self) -> Pairs:
        return self.sample.pairs(self.model)

    @cached_property
    def fitting_weight(self) -> Array:
        """For the least squares that find the direction of a change."""
        weight: Array = self.sample.weight * self.loss.emphasis(self.pairs)
        return weight

    @cached_property
    def folds(self) -> list[FoldMasks]:
        return folds_of(self.sample)

    def held_out(self, change_for: Callable[[FoldMasks], Array], each: Callable[..., Iterable[Array]] = map) -> Array:
        """Put together each fold's change to its scored rows. `each` may run the folds side by side."""
        change = np.zeros(len(self.pairs.error))
        for fold, own in zip(self.folds, each(change_for, self.folds), strict=True):
            change[fold.score] = own
        return change

    def regression(self, terms: Array) -> Array:
        """Regress the errors on these terms, one to a line. The change leaves the mean prediction as it is."""

        def direction(learn: Array) -> Array:
            ridge = Ridge.fit(terms[:, learn], self.pairs.error[learn], self.fitting_weight[learn])
            return ridge.predict(terms) - ridge.mean

        return self.held_out(lambda fold: self._as_far_as_helps(direction(fold.learn), fold)[fold.score])

    def blend(self, terms: Array, bounds: Array) -> Array:
        """Add a bounded multiple of each term, and then the best shift. `bounds` has a line for each term."""

        def change_for(fold: FoldMasks) -> Array:
            weight = self.fitting_weight * fold.learn
            centred = terms - np.average(terms, axis=1, weights=weight)[:, None]
            multiples = bounded_slopes(centred, self.pairs.error, weight, bounds)
            change = self._as_far_as_helps(multiples @ centred, fold)
            shift = self.loss.best_move(self._changed(change), self.sample.weight * fold.learn, np.ones(len(change)))
            return np.asarray(change[fold.score] + shift)

        return self.held_out(change_for)

    def _as_far_as_helps(self, change: Array, fold: FoldMasks) -> Array:
        """Least squares gives the direction, and any other loss says how far to go."""
        if self.loss == SQUARED:
            return change
        step = self.loss.best_move(self.pairs, self.sample.weight * fold.learn, change)
        return change * min(max(step, 0), FURTHEST)

    def gain(self, change: Array) -> Estimate:
        """Give the share of the deciding metric that a change removes, on the rows that the folds score."""
        if not self.folds:
            return Estimate(None, reason="There are too few rows, groups or periods to try it on others.")
        return self.gain_on(np.any([fold.score for fold in self.folds], axis=0), change)

    def gain_on(self, rows: Array, change: Array) -> Estimate:
        sample, weight = self.sample, self.sample.weight * rows
        before, after = (sample.by_block(weight * self.loss(each)) for each in (self.pairs, self._changed(change)))
        return saving(sample.blocks_of(rows), self.loss, before, after, sample.by_block(weight))

    def _changed(self, change: Array) -> Pairs:
        return self.loss.moved(self.pairs, change)
