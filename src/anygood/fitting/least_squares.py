"""Least squares and ridge regression, in NumPy and in bounded memory."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from anygood.fitting.basis import Basis
from anygood.fitting.cases import Cases, Floats
from anygood.fitting.encoding import Encoding

# A term is collinear when the earlier ones leave less than this share of its length.
COLLINEAR = 1e-7
# Normal equations lose twice the digits that QR does, so they serve only while every term keeps this share.
WELL_CONDITIONED = 1e-3
# The ridge penalties tried, for each row: ten to a decade, from plain least squares to nearly the mean.
PENALTIES_PER_ROW = np.logspace(-8, 4, 121)
# An exact fit leaves this share of the sum of squares, so that it has a logarithm.
MIN_SHARE_LEFT = 1e-12


@dataclass(frozen=True)
class LeastSquares:
    basis: Basis
    weights: Floats
    # The places of terms that earlier terms already determine. Their weight is 0.
    collinear: tuple[int, ...] = ()
    penalty: float = 0.0

    @property
    def encoding(self) -> Encoding:
        return self.basis.encoding

    def predict(self, cases: Cases) -> Floats:
        predicted = np.empty(len(cases))
        for chunk in self.basis.chunks(len(cases)):
            predicted[chunk] = self.weights @ self.basis.matrix(cases[chunk])
        return predicted


def fit_least_squares(cases: Cases, basis: Basis, ridge: bool = False) -> LeastSquares:
    return solve(cases, basis, cases.actual, cases.weight, ridge)


def solve(cases: Cases, basis: Basis, actual: Floats, weight: Floats, ridge: bool = False) -> LeastSquares:
    """Solve for the standardised target: by the normal equations where they are accurate, and otherwise by QR.

    The weights average 1.
    """
    centre = float((weight * actual).mean()) if np.ptp(actual) else actual[0]
    scale = float(np.sqrt((weight * (actual - centre) ** 2).mean())) or 1.0
    root = np.sqrt(weight)
    target = (actual - centre) / scale * root

    def pieces() -> Iterator[tuple[Floats, Floats]]:
        for chunk in basis.chunks(len(cases)):
            matrix = basis.matrix(cases[chunk])
            matrix *= root[chunk]
            yield matrix, target[chunk]

    gram, moments = np.zeros((len(basis), len(basis))), np.zeros(len(basis))
    for matrix, part in pieces():
        gram += matrix @ matrix.T
        moments += matrix @ part
    collinear: tuple[int, ...] = ()
    penalty = _likeliest_penalty(gram, moments, basis.penalty()) if ridge and len(basis) > 1 else 0.0
    if penalty or _well_conditioned(gram):
        weights = np.linalg.solve(gram + penalty * basis.penalty(), moments).astype(np.float64)
    else:
        weights, collinear = _solve_by_qr(pieces(), len(basis))
    weights *= scale
    weights[0] += centre
    return LeastSquares(basis=basis, weights=weights, collinear=collinear, penalty=penalty)


def _well_conditioned(gram: Floats) -> bool:
    with suppress(np.linalg.LinAlgError):
        return bool((np.linalg.cholesky(gram).diagonal() > WELL_CONDITIONED * np.sqrt(gram.diagonal())).all())
    return False


def _solve_by_qr(pieces: Iterator[tuple[Floats, Floats]], terms: int) -> tuple[Floats, tuple[int, ...]]:
    """Solve with the terms that add something to those before them, so that their coefficients can be read."""
    factor = np.empty((0, terms + 1))
    for matrix, part in pieces:
        factor = np.asarray(np.linalg.qr(np.vstack([factor, np.vstack([matrix, part]).T]), mode="r"))
    kept, directions = _independent_terms(factor[:, :-1])
    reduced = directions @ factor
    weights = np.zeros(terms)
    weights[kept] = np.linalg.solve(np.triu(reduced[:, kept]), reduced[:, -1])
    return weights, tuple(sorted(set(range(terms)) - set(kept)))


def _independent_terms(columns: Floats) -> tuple[list[int], Floats]:
    """Run Gram–Schmidt in order. Give the places of the terms that are not collinear, and a direction for each."""
    directions = np.empty(columns.T.shape)
    kept: list[int] = []
    for place, term in enumerate(columns.T):
        rest, earlier = term, directions[: len(kept)]
        # The second round removes what rounding left in the first.
        for _ in range(2):
            rest = rest - (earlier @ rest) @ earlier
        if np.linalg.norm(rest) > COLLINEAR * np.linalg.norm(term):
            directions[len(kept)] = rest / np.linalg.norm(rest)
            kept.append(place)
    return kept, directions[: len(kept)]


def _likeliest_penalty(gram: Floats, moments: Floats, form: Floats) -> float:
    """Maximise the restricted likelihood (Patterson and Thompson, 1971), taking the slopes as random effects.

    Unlike generalised cross-validation, it holds with more terms than rows.
    """
    rows = gram[0, 0]
    # In these coordinates the penalty is a plain sum of squares, and the terms are uncorrelated.
    whiten = np.linalg.inv(np.linalg.cholesky(form[1:, 1:]))
    centred = gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:]) / rows
    eigenvalues, directions = np.linalg.eigh(whiten @ centred @ whiten.T)
    eigenvalues = np.maximum(eigenvalues, 0)
    signal = (directions.T @ whiten @ moments[1:]) ** 2

    penalties = rows * PENALTIES_PER_ROW[:, None]
    explained = (signal / (eigenvalues + penalties)).sum(axis=1)
    # The target is standardised, so its sum of squares is the number of rows.
    left = np.maximum(rows - explained, MIN_SHARE_LEFT * rows)
    deviance = (rows - 1) * np.log(left) + np.log1p(eigenvalues / penalties).sum(axis=1)
    return float(penalties[np.argmin(deviance), 0])
