"""How much of a model's error a better one would remove.

The challenger is a blend of the model and some rivals (Breiman, 1996), with weights that each fold takes from the
others. The rivals are a line and boosted trees, which learn the target from the training rows. Where those are absent
or few, they also learn the model's errors from the other folds.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.contest.arena import FEWEST_FOR_TREES, Arena, can_grow_trees, linear_terms
from anygood.diagnosis.contest.holdout import FoldMasks, Holdout
from anygood.diagnosis.contest.remedies import MATERIAL_GAIN, remedy
from anygood.diagnosis.contest.ridge import Ridge
from anygood.diagnosis.contest.trees import TreeInputs
from anygood.diagnosis.patterns.columns import Column
from anygood.result import Estimate, Remedy

# A challenger leans on a column that gives this share of what it changes.
LEANING = 0.25
# The series' own mean errors are large if they make up this share of the errors' variance.
LARGE_OFFSETS = 1 / 3
# Unbounded, a rival that all but equals the model could get a huge weight, and be wild on the one row where it differs.
RIVAL_WEIGHT = (0, 1)
# Few small trees stop short, so what they learn may count double.
CORRECTION_WEIGHT = (0, 2)
# The predictions may be shrunk to their mean, or stretched without end.
STRETCH = (-1, np.inf)
# Each fold's trees grow on one thread, so running folds side by side changes no number.
FOLDS_AT_ONCE = 2


@dataclass(frozen=True, eq=False)
class Challenger:
    arena: Arena
    model: str

    @cached_property
    def gain(self) -> Estimate:
        return self._trial.gain(self._change)

    @property
    def wins(self) -> bool:
        return (self.gain.value or 0) >= MATERIAL_GAIN and self.gain.low is not None

    @property
    def remedy(self) -> Remedy:
        action, plainly = "Adding a second model, fitted to the errors of this one,", "a second model that corrects it"
        if self.only_recalibrates:
            return remedy("Correcting each prediction by the usual error at its level", self.gain, self.arena.loss)
        if self.arena.learned_enough:
            action = "Blending it with a line and boosted trees, fitted to the training rows,"
            plainly = "blending it with other kinds of model"
        return remedy(action, self.gain, self.arena.loss, plainly)

    @property
    def wants_trees(self) -> bool:
        return self.arena.test.rows.height >= FEWEST_FOR_TREES

    @property
    def only_recalibrates(self) -> bool:
        return not self.arena.columns

    @cached_property
    def leans_on(self) -> str | None:
        """Name the column that does most to set it apart from the model, if one stands out."""
        columns, weight = self.arena.columns, self.arena.test.weight
        if not columns:
            return None
        if can_grow_trees(len(weight)):
            importances = TreeInputs.of(self._inputs).importances(self._change, weight)
        else:
            fits = (Ridge.fit(linear_terms([column]), self._change, weight) for column in self._inputs)
            importances = np.array([self._change.var() - fit.expected_rmse**2 for fit in fits]).clip(0)
        leading = int(importances[: len(columns)].argmax())
        return columns[leading].name if importances[leading] > LEANING * importances.sum() else None

    @cached_property
    def _trial(self) -> Holdout:
        return Holdout(self.arena.test, self.model, self.arena.loss)

    @cached_property
    def _inputs(self) -> list[Column]:
        prediction = Column.of(pl.Series("the prediction", self._trial.pairs.predicted))
        return [*self.arena.columns, *([prediction] if prediction else [])]

    @cached_property
    def _error_inputs(self) -> list[Column]:
        """Series always differ a little, as the intervals allow. Their own offsets count only once they are large."""
        series, error = self.arena.test.roles.group, self._trial.pairs.error
        return [c for c in self._inputs if c.name not in series or _share_between(c, error) >= LARGE_OFFSETS]

    @cached_property
    def _change(self) -> Array:
        predicted = self._trial.pairs.predicted
        terms = [(predicted, STRETCH), *((rival - predicted, RIVAL_WEIGHT) for rival in self.arena.rivals)]
        if self._error_inputs and not self.arena.learned_enough:
            terms.append((self._learned_errors(), CORRECTION_WEIGHT))
        lines, bounds = (np.array(each) for each in zip(*terms, strict=True))
        return self._trial.blend(lines, bounds)

    def _learned_errors(self) -> Array:
        """Predict each row's error from the other folds: by a line, and by trees from what that leaves."""
        trial, weight = self._trial, self._trial.fitting_weight
        error, terms, inputs = trial.pairs.error, linear_terms(self._error_inputs), TreeInputs.of(self._error_inputs)
        has_trees = can_grow_trees(len(error))

        def predict(fold: FoldMasks) -> Array:
            line = Ridge.fit(terms[:, fold.learn], error[fold.learn], weight[fold.learn])
            fitted = line.predict(terms)
            by_line: Array = fitted[fold.score] - line.mean
            if not has_trees:
                return by_line
            return by_line + inputs.learn_errors(error - fitted, weight, fold.learn, fold.score)

        if not has_trees:
            return trial.held_out(predict)
        with ThreadPoolExecutor(FOLDS_AT_ONCE) as threads:
            return trial.held_out(np.errstate(all="ignore")(predict), threads.map)


def _share_between(column: Column, error: Array) -> float:
    """Give the share of the variance that lies between the levels, less what chance puts there (Kelley, 1935)."""
    centred, filled = error - error.mean(), column.counts > 0
    between = (np.bincount(column.codes, centred, column.bins)[filled] ** 2 / column.counts[filled]).sum()
    return float(1 - (1 - between / (centred @ centred)) * (len(error) - 1) / max(len(error) - filled.sum(), 1))
