"""Runs the scans over the columns, and keeps what they need that does not depend on the errors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.candidates import Candidate, PatternKind
from anygood.diagnosis.patterns.columns import Column, design
from anygood.diagnosis.patterns.curves import BinnedCurve, ColumnFit, best_curve, binned_curves, level_means
from anygood.diagnosis.patterns.products import COLUMN_SCANS, Design
from anygood.diagnosis.patterns.slices import SliceScan

# The mean of fewer rows is too far from normal for the tests.
MIN_SLICE_ROWS = 12
# In a large table, a slice of less than one row in this many is not worth naming.
SLICE_ONE_IN = 1_000
# Bins only approximate a curve's gain, so a few of the best are fitted to the rows.
CURVES_FITTED = 3
# Only a category's commonest levels enter products, whose number grows with the square of the terms.
LEVELS_IN_PRODUCTS = 4


@dataclass(frozen=True, eq=False)
class Scanner:
    """A scan takes `weighted_error`: centred errors times `weight`, which adds to 1. All models share one scanner."""

    columns: list[Column]
    weight: Array
    # Groups are expected to differ. One of them may stand out, but together they are no missing term.
    group_names: Sequence[str] = ()
    _masses: dict[Column, Array] = field(default_factory=dict, init=False, repr=False)
    _curves: dict[Column, list[BinnedCurve]] = field(default_factory=dict, init=False, repr=False)

    @property
    def min_rows(self) -> int:
        return max(MIN_SLICE_ROWS, len(self.weight) // SLICE_ONE_IN)

    def sums(self, column: Column, values: Array) -> Array:
        """Add the values within each bin."""
        return np.bincount(column.codes, values, column.bins)

    def column_sums(self, weighted_error: Array) -> dict[Column, Array]:
        return {column: self.sums(column, weighted_error) for column in self.columns}

    def mass(self, column: Column) -> Array:
        """The weight of each bin."""
        if column not in self._masses:
            mass = column.counts * self.weight[0] if self._equal_weights else self.sums(column, self.weight)
            self._masses[column] = mass
        return self._masses[column]

    def slices(self, weighted_error: Array, sums: dict[Column, Array], mean_error: float | None) -> list[Candidate]:
        """The worst level, range and slice of two columns. `mean_error` is None when sizes are compared."""
        scan = SliceScan(
            weighted_error=weighted_error,
            weight=self.weight,
            mean_error=mean_error,
            sums=sums,
            masses={column: self.mass(column) for column in sums},
            min_rows=self.min_rows,
        )
        return list(scan.candidates(pairable=self._ungrouped))

    def along_prediction(self, prediction: Column, weighted_error: Array, penalty: float) -> list[Candidate]:
        fit = self._fit_along(prediction, self.sums(prediction, weighted_error), penalty)
        return [fit.candidate(PatternKind.PREDICTION, searches=1)] if fit else []

    def along_columns(self, sums: dict[Column, Array], penalty: float) -> list[Candidate]:
        """No curve explains more than the means of its column's bins do, so most columns need no fit."""
        most = {column: sums[column] ** 2 @ self._inverse_masses[column] for column in self._ungrouped}
        leading: list[ColumnFit] = []
        for column in sorted(most, key=lambda column: -most[column]):
            if len(leading) == CURVES_FITTED and most[column] < leading[-1].gain:
                break
            if fit := self._fit_along(column, sums[column], penalty):
                leading = sorted([*leading, fit], key=lambda fit: -fit.gain)[:CURVES_FITTED]
        return [fit.candidate(PatternKind.COLUMNS, searches=COLUMN_SCANS * len(self.columns)) for fit in leading]

    def across_columns(self, weighted_error: Array) -> list[Candidate]:
        """The best product of two columns, and the line through all columns together."""
        return self._design.candidates(weighted_error)

    def _fit_along(self, column: Column, sums: Array, penalty: float) -> ColumnFit | None:
        mass = self.mass(column)
        if column.values is None:
            return level_means(column, sums, mass)
        filled = mass > 0
        if column not in self._curves:
            centres = self.sums(column, self.weight * column.values)[filled] / mass[filled]
            self._curves[column] = binned_curves(centres, mass[filled], len(self.weight))
        return best_curve(column, self._curves[column], sums[filled], penalty)

    @cached_property
    def _inverse_masses(self) -> dict[Column, Array]:
        return {column: 1 / np.where(self.mass(column) > 0, self.mass(column), np.inf) for column in self._ungrouped}

    @cached_property
    def _equal_weights(self) -> bool:
        return bool(self.weight.min() == self.weight.max())

    @cached_property
    def _ungrouped(self) -> list[Column]:
        return [column for column in self.columns if column.name not in self.group_names]

    @cached_property
    def _design(self) -> Design:
        terms, owners = design(self._ungrouped, LEVELS_IN_PRODUCTS)
        return Design(terms=terms, owners=owners, weight=self.weight)
