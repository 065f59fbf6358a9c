"""A plain model fitted to the training rows, as a yardstick for a gap between training and test error."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import MAX_LEVELS, Column, design
from anygood.measures.sample import Sample

# A yardstick needs no more rows than this on each side.
MAX_ROWS = 20_000
# The work grows with the square of the terms.
MAX_TERMS = 500
# Fewer training rows give no estimate of the error to expect.
MIN_ROWS = 5
# With so few terms a parabola is just as plain as a line.
MAX_TERMS_TO_SQUARE = 2
# For standardised terms these run, in half decades, from plain least squares to nearly the mean.
SHRINKAGES = np.logspace(-6, 2, 17)
# A fit that uses up every row must expect a huge error, and not divide by 0.
MIN_UNSPENT_SHARE = 1e-9


@dataclass(frozen=True)
class Simpler:
    name: str
    # Its test RMSE over the model's, on the same rows.
    against_model: float
    # Its test RMSE over what it expected from the training rows: how much harder the test rows are for any model.
    hardship: float


def fit_simpler(train: Sample, test: Sample, model: str, features: list[str]) -> Simpler | None:
    """Fit least squares, with as much shrinkage as generalised cross-validation asks for."""
    train, test = _thinned(train), _thinned(test)
    terms = _terms(train.rows, test.rows, features)
    if not len(terms) or train.rows.height < MIN_ROWS:
        return None
    name = "a least-squares line"
    if len(terms) <= MAX_TERMS_TO_SQUARE:
        name = "a least-squares parabola"
        terms = np.vstack([terms, terms**2])
    predicted, expected_rmse = _ridge(terms, train.actual, train.weight / train.weight.sum())
    rmse = _rmse(test, predicted)
    return Simpler(
        name=name,
        against_model=float(rmse / _rmse(test, test.predicted(model))),
        hardship=float(rmse / expected_rmse) if expected_rmse else 1.0,
    )


def _thinned(sample: Sample) -> Sample:
    rows = sample.rows.height
    return sample.where(np.arange(rows) % (rows // MAX_ROWS + 1) == 0)


def _terms(train: pl.DataFrame, test: pl.DataFrame, features: list[str]) -> Array:
    """Give a line for each term, over the training rows and then the test rows."""
    known = [name for name in features if train[name].null_count() < train.height]
    columns = [column for name in known if (column := Column.of(pl.concat([train[name], test[name]])))]
    terms, _ = design(columns, MAX_LEVELS)
    return terms[:MAX_TERMS].astype(float)


def _ridge(terms: Array, actual: Array, weight: Array) -> tuple[Array, float]:
    """Fit on the first rows, which have an actual value. Give the others' predictions, and the RMSE to expect.

    That RMSE is the root of the generalised cross-validation score (Golub, Heath and Wahba, 1979), at its lowest.
    """
    rows, mean = len(actual), weight @ actual
    terms = terms - (terms[:, :rows] @ weight)[:, None]
    trained, tested = terms[:, :rows], terms[:, rows:]
    variances, directions = np.linalg.eigh((trained * weight) @ trained.T)
    covariances = directions.T @ (trained @ (weight * (actual - mean)))

    def slopes(shrinkage: float) -> Array:
        return np.asarray(directions @ (covariances / (variances + shrinkage)))

    def expected_rmse(shrinkage: float) -> float:
        errors = actual - (mean + slopes(shrinkage) @ trained)
        effective_terms = 1 + (variances / (variances + shrinkage)).sum()
        return float(np.sqrt(weight @ errors**2) / max(1 - effective_terms / rows, MIN_UNSPENT_SHARE))

    best = min(SHRINKAGES, key=expected_rmse)
    return mean + slopes(best) @ tested, expected_rmse(best)


def _rmse(sample: Sample, predicted: Array) -> np.float64:
    return np.float64(np.average((sample.actual - predicted) ** 2, weights=sample.weight) ** 0.5)
