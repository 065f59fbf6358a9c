"""The predictions of a model of one feature, as a line through its rows."""

import numpy as np

from anygood.arrays import Array
from anygood.figure_data.coordinates import as_numbers, drawable, points
from anygood.figure_data.rows import ModelRows
from anygood.figure_data.scatter import MAX_DOTS, scatter
from anygood.figure_data.variable import DrawnVariable
from anygood.result.figures import FittedLine, Points

# More lines from a dot to its prediction than this merge into a block.
MAX_STEMS = 200


def fitted_line(rows: ModelRows) -> FittedLine | None:
    fit, test = rows.result.fit, rows.shared.test
    features = fit.features if fit else test.roles.features
    if len(features) != 1 or (feature := features[0]) not in test.rows.columns:
        return None
    if not test.rows[feature].dtype.is_numeric():
        return None
    known, x = rows.shared.numbers(feature)
    predicted = rows.predicted.where(known).values
    # Predictions from other columns, or from a model for each fold, form no line.
    if len(x.values) < 2 or (fit.folds if fit else not _is_monotonic(x, predicted)):
        return None
    train_x, train_actual, train_predicted = _training_rows(rows, feature)
    every = max(1, -(-len(train_x) // MAX_DOTS))
    on_line = drawable(train_predicted)
    dots = scatter(x, rows.shared.actual.where(known), rows.error.where(known))
    has_stems = isinstance(dots, Points) and len(predicted) <= MAX_STEMS
    return FittedLine(
        feature=feature,
        line=_line(np.r_[x.values, train_x[on_line]], np.r_[predicted, train_predicted[on_line]]),
        test=dots,
        train=points(train_x[::every], train_actual[::every]),
        stems=points(x.values, predicted) if has_stems else Points([], []),
        thinned=every > 1 or not test.complete,
    )


def _is_monotonic(x: DrawnVariable, predicted: Array) -> bool:
    """Tell whether the predictions only rise, or only fall, as x rises."""
    run, rise = np.diff(x.ordered), np.diff(predicted[x.order])
    return bool(rise.any() and (rise.min() >= 0 or rise.max() <= 0) and not rise[run == 0].any())


def _training_rows(rows: ModelRows, feature: str) -> tuple[Array, Array, Array]:
    train = rows.shared.train
    if train is None or feature not in train.rows.columns:
        return np.empty(0), np.empty(0), np.empty(0)
    x = as_numbers(train.rows[feature])
    known = drawable(x)
    return x[known], train.actual[known], train.predicted(rows.name)[known]


def _line(x: Array, predicted: Array) -> Points:
    kept = np.argsort(x)
    if len(kept) > MAX_DOTS:
        kept = kept[np.linspace(0, len(kept) - 1, MAX_DOTS).astype(int)]
    return points(x[kept], predicted[kept])
