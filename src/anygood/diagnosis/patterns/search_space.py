"""The rows and columns in which patterns are sought, prepared once for all models."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column, calendar
from anygood.diagnosis.patterns.derived_columns import made_from_answer, reproducing
from anygood.diagnosis.patterns.scanner import Scanner
from anygood.diagnosis.patterns.significance import Significance
from anygood.hashing import fingerprint
from anygood.measures.sample import Sample
from anygood.roles import OWN, Roles


@dataclass(frozen=True, eq=False)
class SearchSpace:
    test: Sample
    # Training rows that join the search, if any do.
    train: Sample | None
    # Whether the features are known to be a model's own inputs.
    known: bool

    @property
    def pooled(self) -> bool:
        return self.train is not None

    @cached_property
    def sample(self) -> Sample:
        """The judged rows, then any training rows."""
        if self.train is None:
            return self.test
        rows = pl.concat([self.test.rows, self.train.rows], how="diagonal_relaxed")
        return Sample(plan=self.test.plan, rows=rows, total_rows=self.test.total_rows + self.train.total_rows)

    @cached_property
    def judged(self) -> Array:
        return np.arange(self.sample.rows.height) < self.test.rows.height

    @cached_property
    def significance(self) -> Significance:
        sample = self.sample
        groups = fingerprint(sample.rows, sample.roles.clusters) if sample.roles.clusters else None
        return Significance.for_rows(sample.weight, groups=groups, times=sample.origins)

    @cached_property
    def derived(self) -> list[str]:
        """The columns that were made from the actual value."""
        if self.known:
            return []
        roles = self.sample.roles
        names = set(roles.features) - {*roles.time, *roles.group}
        suspects = [column for column in self._all_columns if column.name in names]
        predictions = [self.sample.predicted(model) for model in roles.predicted]
        return [column.name for column in made_from_answer(suspects, self.sample.actual, predictions)]

    @cached_property
    def reproducers(self) -> list[str]:
        """A few other columns whose sum or product is the actual value."""
        roles = self.sample.roles
        features = [name for name in roles.features if name not in self.derived]
        return reproducing(self.sample.rows, roles.actual, features)

    @property
    def answers(self) -> set[str]:
        """The columns that give the actual value away, and that the model is not known to have had."""
        return set() if self.known else {*self.derived, *self.reproducers}

    @cached_property
    def columns(self) -> list[Column]:
        answers = self.answers
        return [column for column in self._all_columns if column.name not in answers]

    @cached_property
    def scanner(self) -> Scanner:
        group_names = self.sample.roles.group if self.significance.groups is not None else ()
        return Scanner(self.columns, self.significance.weight, group_names)

    @cached_property
    def _all_columns(self) -> list[Column]:
        return [column for each in describing(self.sample.rows, self.sample.roles) if (column := Column.of(each))]


def describing(rows: pl.DataFrame, roles: Roles) -> list[pl.Series]:
    """Give the columns that describe a case, with the calendar in place of time itself."""
    names = dict.fromkeys([*roles.features, *roles.by, *roles.group, *roles.time[1:]])
    left_out = {*roles.time[:1], *roles.predicted.values()}
    series = [rows[name] for name in names if name not in left_out and not name.startswith(OWN)]
    # A group's number is only its name.
    series = [each.cast(pl.String) if each.name in roles.clusters else each for each in series]
    if roles.time and rows.schema[roles.time[0]].is_temporal():
        series += calendar(rows[roles.time[0]])
    return series
