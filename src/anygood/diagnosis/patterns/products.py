"""Patterns in several columns at once: the product of two, and a weighted sum of all."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.candidates import Candidate, PatternForm, PatternKind
from anygood.diagnosis.patterns.columns import Column

# Single columns, products and the mix share one ALPHA.
COLUMN_SCANS = 3
# Scanning all products costs rows × terms². Past this, it skips rows.
MAX_PRODUCT_WORK = 4e8
# It also holds a number for each pair, so only this many terms are paired.
MAX_TERMS = 1_500
# A product with less variance is a constant, and must not be divided by.
MIN_PRODUCT_VARIANCE = 1e-6
# With fewer rows than this for each term, a mix of all columns fits any errors.
MIN_ROWS_PER_MIXED_TERM = 8
# Just enough shrinkage to solve for collinear columns in single precision.
MIX_SHRINKAGE = 1e-4
# A reader can act on a few names, and not on all.
NAMED_IN_MIX = 3


@dataclass(frozen=True, eq=False)
class Design:
    """Standardised terms, one to a line, with the column that each comes from."""

    terms: Array
    owners: list[Column]
    weight: Array
    # How many terms these were chosen from, if they were.
    chosen_from: int = 0

    def candidates(self, weighted_error: Array) -> list[Candidate]:
        if len(self.terms) < 2:
            return []
        if len(self.terms) > MAX_TERMS:
            return self._leading(weighted_error).candidates(weighted_error)[:1]
        part = weighted_error[:: self._stride]
        part = ((part - part.mean()) * len(weighted_error) / len(part)).astype(np.float32)
        found = [self._best_product(part)]
        if len(self.terms) * MIN_ROWS_PER_MIXED_TERM <= len(weighted_error):
            found.append(self._mix(part))
        return found

    def _leading(self, weighted_error: Array) -> "Design":
        """Keep the terms that explain most alone. The tests still allow for the pairs of all."""
        chosen = np.sort(np.argsort(-np.abs(self.terms @ weighted_error))[:MAX_TERMS])
        return Design(self.terms[chosen], [self.owners[place] for place in chosen], self.weight, len(self.terms))

    def _best_product(self, weighted_error: Array) -> Candidate:
        """A single term explains its squared covariance with the errors, over its own variance."""
        covariances = (self._scanned * weighted_error) @ self._scanned.T
        gains = covariances**2 / self._product_variances
        owner = np.array([id(column) for column in self.owners])
        gains[owner[:, None] == owner] = 0
        first, second = sorted(np.unravel_index(gains.argmax(), gains.shape))
        pairs = math.comb(self.chosen_from or len(self.terms), 2)
        return Candidate(
            kind=PatternKind.COLUMNS,
            form=PatternForm.PRODUCT,
            basis=[self.terms[first] * self.terms[second]],
            gain=float(gains.max()),
            searches=COLUMN_SCANS * pairs,
            columns=[self.owners[first], self.owners[second]],
        )

    def _mix(self, weighted_error: Array) -> Candidate:
        """Regress the errors on all terms, and name the columns that contribute most."""
        covariances = self._scanned @ weighted_error
        slopes = np.linalg.solve(self._gram + MIX_SHRINKAGE * np.eye(len(self._gram)), covariances)
        leading = dict.fromkeys(self.owners[place] for place in np.argsort(-slopes * covariances))
        return Candidate(
            kind=PatternKind.COLUMNS,
            form=PatternForm.MIX,
            basis=[slopes.astype(np.float32) @ self.terms],
            gain=float(slopes @ covariances),
            searches=COLUMN_SCANS,
            columns=list(leading)[:NAMED_IN_MIX],
            terms=len(self.terms),
        )

    @property
    def _stride(self) -> int:
        return int(self.terms.size * len(self.terms) / MAX_PRODUCT_WORK) + 1

    @cached_property
    def _scanned(self) -> Array:
        return np.ascontiguousarray(self.terms[:, :: self._stride])

    @cached_property
    def _scanned_weight(self) -> Array:
        weight = self.weight[:: self._stride]
        return np.asarray(weight / weight.sum(), np.float32)

    @cached_property
    def _gram(self) -> Array:
        means_of_products: Array = (self._scanned * self._scanned_weight) @ self._scanned.T
        return means_of_products

    @cached_property
    def _product_variances(self) -> Array:
        squares = self._scanned**2
        variances: Array = (squares * self._scanned_weight) @ squares.T - self._gram**2
        return variances.clip(MIN_PRODUCT_VARIANCE)
