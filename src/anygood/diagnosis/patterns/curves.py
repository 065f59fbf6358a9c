"""Patterns along one column. They are scored on the sums of its bins, so a scan costs one pass over the rows."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.candidates import Candidate, PatternForm, PatternKind
from anygood.diagnosis.patterns.columns import Column

# Past a cubic, a polynomial swings wildly at its ends, so a broken line takes over.
MAX_DEGREE = 3
# Enough pieces to follow a wave or two, with about two bins for each.
BROKEN_LINE_PIECES = 7
# Any line passes through two bins. That pattern is left to the slices.
MIN_BINS = 3
# With fewer rows than this for each term, a curve follows the noise.
MIN_ROWS_PER_TERM = 5
# The same for a mean of each level.
MIN_ROWS_PER_LEVEL = 4
# Errors mostly fan out steadily, so the line gets two thirds of ALPHA.
FAN_LINE_SEARCHES = 1.5
# The parabola gets the other third.
FAN_CURVE_SEARCHES = 3


@dataclass(frozen=True, eq=False)
class BinnedCurve:
    """A line, parabola, cubic or broken line through the centres of a column's filled bins."""

    terms: int
    knots: Array
    # The intercept and the terms, made orthonormal under the bins' weights.
    directions: Array

    def gain(self, sums: Array) -> float:
        return float(((self.directions @ sums) ** 2).sum())


@dataclass(frozen=True, eq=False, kw_only=True)
class ColumnFit:
    """The best pattern along one column. Most are never tested, so it holds no value for each row."""

    column: Column
    gain: float
    terms: int
    forms_tried: int = 1
    # A number column has knots, and a category has the mean error of each level.
    knots: Array | None = None
    means: Array | None = None

    def candidate(self, kind: PatternKind, searches: int) -> Candidate:
        if self.means is not None:
            form, basis = PatternForm.LEVELS, [self.means[self.column.codes]]
        else:
            assert self.column.values is not None
            assert self.knots is not None
            form = PatternForm.LINE if self.terms == 1 else PatternForm.CURVE
            basis = _curve_terms(self.column.values, self.terms, self.knots)
        return Candidate(
            kind=kind,
            form=form,
            basis=basis,
            gain=self.gain,
            searches=searches * self.forms_tried,
            columns=[self.column],
            terms=self.terms if form is PatternForm.LEVELS else None,
        )


def binned_curves(centres: Array, mass: Array, rows: int) -> list[BinnedCurve]:
    """List the curves that bins with these centres and weights can determine."""
    knots = np.quantile(centres, np.arange(1, BROKEN_LINE_PIECES) / BROKEN_LINE_PIECES)
    root = np.sqrt(mass)
    curves = []
    for terms in (*range(1, MAX_DEGREE + 1), BROKEN_LINE_PIECES):
        if len(centres) >= max(MIN_BINS, terms + 1) and rows >= MIN_ROWS_PER_TERM * terms:
            matrix = np.array([np.ones_like(root), *_curve_terms(centres, terms, knots)])
            orthonormal = np.linalg.qr((matrix * root).T)[0].T / root
            curves.append(BinnedCurve(terms=terms, knots=knots, directions=orthonormal))
    return curves


def best_curve(column: Column, curves: list[BinnedCurve], sums: Array, penalty: float) -> ColumnFit | None:
    """Pick the curve that explains most after `penalty` for each term. `sums` are those of the filled bins."""
    if not curves:
        return None
    gains = [curve.gain(sums) for curve in curves]
    best = int(np.argmax([gain - penalty * curve.terms for gain, curve in zip(gains, curves, strict=True)]))
    curve = curves[best]
    return ColumnFit(column=column, gain=gains[best], terms=curve.terms, forms_tried=len(curves), knots=curve.knots)


def level_means(column: Column, sums: Array, mass: Array) -> ColumnFit | None:
    """Give each level of a category its own mean, as a one-way analysis of variance does."""
    filled = mass > 0
    levels = int(filled.sum())
    if levels < MIN_BINS or (levels - 1) * MIN_ROWS_PER_LEVEL > len(column.codes):
        return None
    means = sums / np.where(filled, mass, 1)
    return ColumnFit(column=column, gain=float(sums @ means), terms=levels - 1, means=means)


def fans(prediction: Column) -> tuple[Candidate, Candidate]:
    """A line and a parabola in the prediction's rank, which a few extreme predictions cannot sway."""
    rank = prediction.codes / prediction.bins

    def fan(form: PatternForm, basis: list[Array], searches: float) -> Candidate:
        return Candidate(
            kind=PatternKind.PREDICTION, form=form, basis=basis, gain=np.inf, searches=searches, columns=[prediction]
        )

    line = fan(PatternForm.LINE, [rank], FAN_LINE_SEARCHES)
    return line, fan(PatternForm.CURVE, [rank, rank * rank], FAN_CURVE_SEARCHES)


def _curve_terms(values: Array, terms: int, knots: Array) -> list[Array]:
    if terms > MAX_DEGREE:
        return [values.clip(low, high) for low, high in zip([-np.inf, *knots], [*knots, np.inf], strict=True)]
    powers = [values]
    while len(powers) < terms:
        powers.append(powers[-1] * values)
    return powers
