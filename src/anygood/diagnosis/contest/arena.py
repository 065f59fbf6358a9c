"""The rows and columns that a challenger may use, and what it learns from the training rows. All models share them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.contest.holdout import lots
from anygood.diagnosis.contest.ridge import Ridge
from anygood.diagnosis.contest.trees import TreeInputs, why_no_trees
from anygood.diagnosis.patterns.columns import MAX_LEVELS, Column, design
from anygood.diagnosis.patterns.search_space import SearchSpace, describing
from anygood.measures.sample import Sample
from anygood.metrics.loss import Loss

# The budget. It counts rows, cells and terms, and not seconds, so that a slow machine gives the same answer.
MOST_TRAINING_ROWS = 20_000
MOST_JUDGED_ROWS = 6_000
MOST_CELLS = 300_000
MOST_LEVELS = 300
# However wide the table, this many rows are used.
LEAST_ROWS = 1_500
# From fewer rows, trees learn less than a shrunk line does.
FEWEST_FOR_TREES = 250
FEWEST_TO_LEARN = 20


@dataclass(frozen=True, eq=False)
class Arena:
    # Of the judged rows alone. Its columns leave out those that were made from the answer.
    space: SearchSpace
    training_rows: Sample | None
    loss: Loss

    @cached_property
    def test(self) -> Sample:
        return self._within_budget(self.space.test, MOST_JUDGED_ROWS)

    @cached_property
    def columns(self) -> list[Column]:
        """Of the judged rows."""
        if self.test is self.space.sample:
            held_out = self.test.roles.held_out
            return [column for column in self.space.columns if column.name not in held_out]
        return self._usable(self.test.rows)

    @cached_property
    def rivals(self) -> list[Array]:
        """Predictions of the judged rows, by a line and by trees that were fitted to the training rows."""
        if not (train := self._train):
            return []
        trained = train.rows.height
        rows = pl.concat([train.rows, self.test.rows], how="diagonal_relaxed")
        columns = [column for column in self._usable(rows) if column.series[:trained].count()]
        if not columns:
            return []
        terms = linear_terms(columns)
        rivals = [Ridge.fit(terms[:, :trained], train.actual, train.weight).predict(terms[:, trained:])]
        lot = np.r_[lots(train), np.full(self.test.rows.height, -1)]
        if can_grow_trees(trained) and lot.max() > 0:
            target, weight = (np.pad(values, (0, self.test.rows.height)) for values in (train.actual, train.weight))
            grown = TreeInputs.of(columns).learn_target(target, weight, lot > 0, lot == 0, self.loss.quantile)
            rivals.append(grown[trained:])
        return rivals

    @property
    def learned_enough(self) -> bool:
        """Whether the training rows teach more than the judged ones could, so that those are spared."""
        if not (train := self._train) or not self.rivals or train.rows.height < self.test.rows.height:
            return False
        return all(train.rows[c.name].count() for c in self.columns if c.name in train.rows)

    @cached_property
    def _train(self) -> Sample | None:
        train = self.training_rows
        return (
            self._within_budget(train, MOST_TRAINING_ROWS) if train and train.rows.height >= FEWEST_TO_LEARN else None
        )

    def _within_budget(self, sample: Sample, most: int) -> Sample:
        return sample.thinned(min(most, max(LEAST_ROWS, MOST_CELLS // max(1, len(self.space.columns)))))

    def _usable(self, rows: pl.DataFrame) -> list[Column]:
        """A group that is held out whole is always new, so its name tells nothing."""
        roles = self.space.test.roles
        left_out = {*self.space.answers, *roles.held_out}
        return [column for each in describing(rows, roles) if each.name not in left_out and (column := Column.of(each))]


def can_grow_trees(rows: int) -> bool:
    return rows >= FEWEST_FOR_TREES and why_no_trees() is None


def linear_terms(columns: list[Column]) -> Array:
    """Give the numbers, and an indicator of each level, with fewer levels for each category if there are many."""
    categories = sum(column.values is None for column in columns)
    terms, _ = design(columns, min(MAX_LEVELS, max(1, MOST_LEVELS // max(1, categories))))
    return terms.astype(float)
