"""Least squares that cannot run wild: shrunk, or with bounds on its slopes."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array

# For standardised terms these run, in half decades, from plain least squares to nearly the mean.
SHRINKAGES = np.logspace(-6, 2, 17)
# A fit that uses up every row must expect a huge error, and not divide by 0.
MIN_UNSPENT_SHARE = 1e-9
# The work grows with the cube of the terms, so of any more, those that correlate most with the target are kept.
MOST_TERMS = 400
# A term that varies by less than this share of its size is a constant, but for rounding.
CONSTANT = 1e-12
# Descent stops once no slope moves by more than this, or after so many rounds.
SETTLED = 1e-4
DESCENT_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class Ridge:
    """It shrinks as much as generalised cross-validation asks for (Golub, Heath and Wahba, 1979).

    Arrays of terms have a line for each term, and a column for each row.
    """

    mean: float
    centres: Array
    slopes: Array
    # The root of the cross-validation score: the RMSE to expect on other rows.
    expected_rmse: float

    @classmethod
    def fit(cls, terms: Array, target: Array, weight: Array) -> "Ridge":
        weight = weight / weight.sum()
        mean, centres = float(weight @ target), terms @ weight
        centred, deviations = terms - centres[:, None], target - mean
        scales = np.sqrt(centred**2 @ weight)
        scales[scales <= CONSTANT * np.abs(centres)] = np.inf
        standardised = centred / scales[:, None]
        kept = np.sort(np.argsort(-np.abs(standardised @ (weight * deviations)), kind="stable")[:MOST_TERMS])
        weighted = standardised[kept] * weight
        variances, directions = np.linalg.eigh(weighted @ standardised[kept].T)
        covariances = directions.T @ (weighted @ deviations)

        # Along each principal direction, for each shrinkage.
        variances = variances.clip(0)
        slopes = covariances / (variances + SHRINKAGES[:, None])
        residual = weight @ deviations**2 - (slopes * (2 * covariances - slopes * variances)).sum(axis=1)
        effective_terms = 1 + (variances / (variances + SHRINKAGES[:, None])).sum(axis=1)
        expected = np.sqrt(residual.clip(0)) / np.maximum(1 - effective_terms / len(target), MIN_UNSPENT_SHARE)
        best = int(expected.argmin())
        every_slope = np.zeros(len(terms))
        every_slope[kept] = directions @ slopes[best]
        return cls(mean, centres, slopes=every_slope / scales, expected_rmse=float(expected[best]))

    def predict(self, terms: Array) -> Array:
        predicted: Array = self.mean + self.slopes @ (terms - self.centres[:, None])
        return predicted


def bounded_slopes(terms: Array, target: Array, weight: Array, bounds: Array) -> Array:
    """Give the least-squares slopes of a few centred terms, each within its bounds, by coordinate descent."""
    weighted = terms * (weight / weight.sum())
    gram, covariances, slopes = weighted @ terms.T, weighted @ target, np.zeros(len(terms))
    for _ in range(DESCENT_ROUNDS):
        before = slopes.copy()
        for place in np.flatnonzero(gram.diagonal() > 0):
            step = (covariances[place] - gram[place] @ slopes) / gram[place, place]
            slopes[place] = min(max(slopes[place] + step, bounds[place, 0]), bounds[place, 1])
        if np.abs(slopes - before).max() < SETTLED:
            break
    return slopes
