"""A plain model fitted to the training rows, as a yardstick for a gap between training and test error."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import MOST_LEVELS, Column, design
from anygood.measures.sample import Sample

MOST_ROWS, MOST_TERMS = 20_000, 500


@dataclass(frozen=True)
class Simpler:
    name: str
    # Its test RMSE over the model's, on the same rows.
    against_model: float
    # Its test RMSE over what it expected from the training rows: how much harder the test rows are for any model.
    hardship: float


def fit_simpler(train: Sample, test: Sample, model: str, features: list[str]) -> Simpler | None:
    """Fit least squares, with as much shrinkage as generalised cross-validation asks for."""
    train, test = (
        part.where(np.arange(part.rows.height) % (part.rows.height // MOST_ROWS + 1) == 0) for part in (train, test)
    )
    known = [name for name in features if train.rows[name].null_count() < train.rows.height]
    columns = [c for name in known if (c := Column.of(pl.concat([train.rows[name], test.rows[name]])))]
    terms, n = design(columns, MOST_LEVELS)[0][:MOST_TERMS].astype(float), train.rows.height
    if not len(terms) or n < 5:
        return None
    name = "a least-squares line"
    if len(terms) <= 2:
        # With so few columns a parabola is just as plain.
        terms, name = np.vstack([terms, terms**2]), "a least-squares parabola"
    weight = train.weight / train.weight.sum()
    terms -= (terms[:, :n] @ weight)[:, None]
    mean = weight @ train.actual
    strengths, directions = np.linalg.eigh((terms[:, :n] * weight) @ terms[:, :n].T)
    pulls = directions.T @ (terms[:, :n] @ (weight * (train.actual - mean)))

    def attempt(shrinkage: float) -> tuple[float, Array]:
        predicted = mean + directions @ (pulls / (strengths + shrinkage)) @ terms
        spent = (1 + (strengths / (strengths + shrinkage)).sum()) / n
        return float(np.sqrt(weight @ (train.actual - predicted[:n]) ** 2) / max(1 - spent, 1e-9)), predicted[n:]

    expected, predicted = min(map(attempt, np.logspace(-6, 2, 17)), key=lambda each: each[0])
    simple, ours = (
        np.average((test.actual - p) ** 2, weights=test.weight) ** 0.5 for p in (predicted, test.predicted(model))
    )
    return Simpler(name, float(simple / ours), float(simple / expected) if expected else 1.0)
