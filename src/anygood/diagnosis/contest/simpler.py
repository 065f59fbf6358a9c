"""A plain model fitted to the training rows, as a yardstick for a gap between training and test error."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.contest.arena import MOST_TRAINING_ROWS, linear_terms
from anygood.diagnosis.contest.ridge import Ridge
from anygood.diagnosis.patterns.columns import Column
from anygood.measures.sample import Sample

# Fewer training rows give no estimate of the error to expect.
MIN_ROWS = 5
# With so few terms a parabola is just as plain as a line.
MAX_TERMS_TO_SQUARE = 2


@dataclass(frozen=True)
class Simpler:
    name: str
    # Its test RMSE over the model's, on the same rows.
    against_model: float
    # Its test RMSE over what it expected from the training rows: how much harder the test rows are for any model.
    hardship: float
    # Its predictions of all the judged rows in memory.
    predicted: Array


def fit_simpler(train: Sample, test: Sample, model: str, features: list[str]) -> Simpler | None:
    train = train.thinned(MOST_TRAINING_ROWS)
    trained = train.rows.height
    known = [name for name in features if train.rows[name].count()]
    columns = [column for name in known if (column := Column.of(pl.concat([train.rows[name], test.rows[name]])))]
    if not len(terms := linear_terms(columns)) or trained < MIN_ROWS:
        return None
    name = "a least-squares line"
    if len(terms) <= MAX_TERMS_TO_SQUARE:
        name = "a least-squares parabola"
        terms = np.vstack([terms, terms**2])
    ridge = Ridge.fit(terms[:, :trained], train.actual, train.weight)
    predicted = ridge.predict(terms[:, trained:])
    rmse = _rmse(test, predicted)
    return Simpler(
        name=name,
        against_model=float(rmse / _rmse(test, test.predicted(model))),
        hardship=float(rmse / ridge.expected_rmse) if ridge.expected_rmse else 1.0,
        predicted=predicted,
    )


def _rmse(sample: Sample, predicted: Array) -> np.float64:
    return np.float64(np.average((sample.actual - predicted) ** 2, weights=sample.weight) ** 0.5)
