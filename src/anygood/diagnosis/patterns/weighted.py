"""Means and least squares under row weights that add to 1."""

import numpy as np

from anygood.arrays import Array

# Directions with less than this share of the largest variance are rounding, and count as no term.
RANK_TOLERANCE = 1e-10


def centred(values: Array, weight: Array) -> Array:
    deviations: Array = values - weight @ values
    return deviations


def mean_square(values: Array, weight: Array) -> float:
    return float(weight @ values**2)


def mean_within(values: Array, rows: Array, weight: Array) -> float:
    return float((weight * values) @ rows / (weight @ rows))


def excess_share(errors: Array, rows: Array, weight: Array) -> float:
    """The share of the squared error that these rows hold, less their share of the weight."""
    return float((weight * errors**2) @ rows / (weight @ errors**2) - weight @ rows)


def regress(values: Array, basis: list[Array], weight: Array) -> tuple[Array, int]:
    """Fit the terms and an intercept. Give the fitted values less their mean, and the number of independent terms."""
    terms = np.array(basis, float)
    terms -= (terms @ weight)[:, None]
    weighted_terms = terms * weight
    slopes, _, rank, _ = np.linalg.lstsq(weighted_terms @ terms.T, weighted_terms @ values, RANK_TOLERANCE)
    return slopes @ terms, max(1, int(rank))
