"""The rows and columns in which patterns are sought, prepared once for all models."""

from functools import cached_property

import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.candidates import Scanner
from anygood.diagnosis.patterns.columns import Column, calendar
from anygood.diagnosis.patterns.derived_columns import made_from_answer, reproducing
from anygood.diagnosis.patterns.significance import Significance
from anygood.measures.sample import Sample
from anygood.roles import OWN


class SearchSpace:
    """The judged rows, then any training rows that were added to them. `known` says that the features are a model's."""

    def __init__(self, test: Sample, train: Sample | None, known: bool) -> None:
        self.known, self.judged_rows = known, test.rows.height
        self.sample = test
        if train is not None:
            rows = pl.concat([test.rows, train.rows], how="diagonal_relaxed")
            self.sample = Sample(test.plan, rows, test.total_rows + train.total_rows)
        self.pooled = train is not None

    @cached_property
    def chance(self) -> Significance:
        return Significance(self.sample)

    @cached_property
    def judged(self) -> Array:
        return (pl.int_range(self.sample.rows.height, eager=True) < self.judged_rows).to_numpy()

    @cached_property
    def _all_columns(self) -> list[Column]:
        roles, rows = self.sample.plan.roles, self.sample.rows
        names = dict.fromkeys([*roles.features, *roles.by, *roles.group, *roles.time[1:]])
        # Time itself is left to the search for drift.
        series = [rows[name] for name in names if name not in roles.time[:1] and not name.startswith(OWN)]
        series = [each.cast(pl.String) if each.name in roles.group else each for each in series]
        if roles.time and rows.schema[roles.time[0]].is_temporal():
            series += calendar(rows[roles.time[0]])
        answers = set(roles.predicted.values())
        return [column for each in series if each.name not in answers and (column := Column.of(each))]

    @cached_property
    def answers(self) -> list[str]:
        """The columns that were made from the actual value."""
        if self.known:
            return []
        roles = self.sample.plan.roles
        suspects = [column for column in self._all_columns if column.name in roles.features]
        suspects = [column for column in suspects if column.name not in (*roles.time, *roles.group)]
        predictions = [self.sample.predicted(model) for model in roles.predicted]
        return [column.name for column in made_from_answer(suspects, self.sample.actual, predictions)]

    @cached_property
    def reproducers(self) -> list[str]:
        roles = self.sample.plan.roles
        return reproducing(self.sample.rows, roles.actual, [n for n in roles.features if n not in self.answers])

    @cached_property
    def columns(self) -> list[Column]:
        left_out = {*self.answers, *(() if self.known else self.reproducers)}
        return [column for column in self._all_columns if column.name not in left_out]

    @cached_property
    def scanner(self) -> Scanner:
        groups = self.sample.plan.roles.group if self.chance.groups is not None else ()
        return Scanner(self.columns, self.chance.weight, groups)
