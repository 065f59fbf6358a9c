"""The rows that figures are drawn from, with the work that figures and models share."""

from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.search_space import describing
from anygood.figure_data.categories import RankedCategories
from anygood.figure_data.coordinates import as_numbers, drawable
from anygood.figure_data.time_axis import TimeAxis, time_axis
from anygood.figure_data.variable import DrawnVariable
from anygood.measures.sample import Sample
from anygood.result import Finding, ModelResult


@dataclass(frozen=True)
class SharedRows:
    """What is the same for every model."""

    test: Sample
    train: Sample | None
    _numbers: dict[str, tuple[Array, DrawnVariable]] = field(default_factory=dict)
    _categories: dict[str, RankedCategories] = field(default_factory=dict)

    @cached_property
    def actual(self) -> DrawnVariable:
        return DrawnVariable(self.test.actual, self.test.weight)

    @cached_property
    def time_axis(self) -> TimeAxis | None:
        return time_axis(self.test)

    @cached_property
    def actual_over_time(self) -> Array:
        assert self.time_axis
        return self.time_axis.stretches.mean(self.test.actual[self.time_axis.known])

    def column(self, name: str) -> pl.Series:
        """Give a column of the table, or a part of the calendar, such as the weekday of a date."""
        rows, roles = self.test.rows, self.test.roles
        return rows[name] if name in rows else next(each for each in describing(rows, roles) if each.name == name)

    def numbers(self, column: str) -> tuple[Array, DrawnVariable]:
        """Mark the rows that have a number in a column, and give those numbers."""
        if column not in self._numbers:
            values = as_numbers(self.column(column))
            known = drawable(values)
            self._numbers[column] = known, DrawnVariable(values, self.test.weight).where(known)
        return self._numbers[column]

    def categories(self, column: str) -> RankedCategories:
        if column not in self._categories:
            self._categories[column] = RankedCategories.of(self.column(column))
        return self._categories[column]


@dataclass(frozen=True)
class ModelRows:
    """One model's predictions for the shared rows, and its result."""

    shared: SharedRows
    name: str
    result: ModelResult

    @cached_property
    def predicted(self) -> DrawnVariable:
        return DrawnVariable(self.shared.test.predicted(self.name), self.shared.test.weight)

    @cached_property
    def error(self) -> DrawnVariable:
        error = self.shared.actual.values - self.predicted.values
        return DrawnVariable(error, self.shared.test.weight, needs_order=True)

    def findings_for(self, figure: str) -> list[Finding]:
        return [finding for finding in self.result.findings if finding.figure == figure]

    def rules_out(self, *codes: str) -> bool:
        """Tell whether these checks passed, on enough rows for a title to say that their pattern is absent."""
        passed = {check.code for check in self.result.checks if check.status == "passed"}
        return passed.issuperset(codes) and all(finding.code != "small_sample" for finding in self.result.findings)
