"""Boosting and the user's own estimators. scikit-learn is imported only when one of them is used."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats
from anygood.fitting.column_types import table_like
from anygood.fitting.encoding import UNSEEN, Encoding, learn_encoding
from anygood.fitting.given import as_table, take
from anygood.fitting.regressors import check_regressor
from anygood.fitting.table_form import needs_table, training_table
from anygood.fitting.weights import fit_weighted
from anygood.fitting.wrappers import steps_of

# An estimator gets the whole encoded array at once, and this many cells take 1.6 GB.
MAX_CELLS = 200_000_000
# scikit-learn's own least rows in a leaf.
USUAL_LEAF_ROWS = 20
# That would allow no split at all in a small table, whose leaves shrink until this many fit.
MIN_LEAVES = 20
# A leaf of one row would only recall it.
MIN_LEAF_ROWS = 2
# Steps that leave a linear model as rigid as it was.
RIGID_STEPS = {"Pipeline", "ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "SimpleImputer"}


@dataclass(frozen=True)
class Estimated:
    """A fitted estimator, with the form in which it takes its rows."""

    estimator: Any
    features: tuple[str, ...]
    encoding: Encoding
    form: Literal["table", "indicators", "codes"]
    fills: bool = False
    # The training table without its rows. A model from the first release has none, and takes its columns as read.
    template: Any = None

    def inputs(self, cases: Cases) -> Any:
        if self.template is not None:
            return table_like(self.template, cases.given(self.features), self.features)
        if self.form == "table":
            return as_table(cases.source.frame.select(self.features)[cases.rows])
        lines = [number.values(cases, self.fills) for number in self.encoding.numbers]
        for category in self.encoding.categories:
            if self.form == "codes":
                slots = category.slots(cases)
                lines.append(np.where(slots == UNSEEN, np.nan, slots))
            else:
                lines.extend(category.indicators(cases))
        return np.array(lines).T

    def predict(self, cases: Cases) -> Floats:
        return predictions(self.estimator, self.inputs(cases), len(cases))


def leaf_rows(rows: int) -> int:
    return int(np.clip(rows // MIN_LEAVES, MIN_LEAF_ROWS, USUAL_LEAF_ROWS))


def fit_boosting(cases: Cases, features: tuple[str, ...], encoding: Encoding, seed: int) -> Estimated:
    from sklearn.ensemble import HistGradientBoostingRegressor

    estimator = HistGradientBoostingRegressor(
        categorical_features=[False for _ in encoding.numbers] + [True for _ in encoding.categories],
        min_samples_leaf=leaf_rows(len(cases)),
        # Early stopping validates on random rows, whatever the times and groups.
        early_stopping=False,
        random_state=seed,
    )
    model = Estimated(estimator=estimator, features=features, encoding=encoding, form="codes")
    return _fitted(model, cases, model.inputs(cases))


def fit_estimator(cases: Cases, features: tuple[str, ...], given: Any, seed: int) -> Estimated:
    estimator = _seeded_copy(given, seed)
    made = [name for name in features if name not in cases.source.frame.columns]
    if needs_table(estimator, cases.source.given, tuple(name for name in features if name not in made)):
        if made:
            raise InputError(f"{type(given).__name__} takes the table's own columns. Add {made[0]} to the table.")
        table = training_table(estimator, cases.given(features), features)
        model = Estimated(estimator, features, Encoding(), form="table", template=take(table, []))
        return _fitted(model, cases, table)
    encoding = learn_encoding(cases, features)
    if cases.source.frame.height * (len(encoding.numbers) + len(encoding.indicator_names)) > MAX_CELLS:
        raise InputError(
            f"The encoded table would have more than {MAX_CELLS:,} cells. Use fewer --features or --model boosting."
        )
    fills = not _takes_missing_values(estimator)
    model = Estimated(estimator=estimator, features=features, encoding=encoding, form="indicators", fills=fills)
    return _fitted(model, cases, model.inputs(cases))


def _seeded_copy(given: Any, seed: int) -> Any:
    from sklearn.base import clone

    with blamed_on(given, "could not be copied"):
        estimator = clone(given)
    settings = estimator.get_params()
    estimator.set_params(**{key: seed for key in settings if key.endswith("random_state") and settings[key] is None})
    return estimator


def _takes_missing_values(estimator: Any) -> bool:
    from sklearn.utils import get_tags

    steps = steps_of(estimator)
    if any(type(step).__module__.startswith("sklearn.impute") for step in steps):
        return True
    return len(steps) == 1 and hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan


def is_flexible(estimator: Any) -> bool:
    names = [(type(step).__module__, type(step).__name__) for step in steps_of(estimator)]
    return not all(
        module.startswith(("sklearn.linear_model", "sklearn.dummy")) or name in RIGID_STEPS or name.endswith("Scaler")
        for module, name in names
    )


def linear_weights(estimator: Any) -> Floats | None:
    """Give the intercept and the slopes, where the prediction is just their sum."""
    module = type(estimator).__module__
    if not module.startswith("sklearn.linear_model") or "_glm" in module or not hasattr(estimator, "coef_"):
        return None
    return np.concatenate([np.ravel(estimator.intercept_), np.ravel(estimator.coef_)]).astype(np.float64)


def predictions(estimator: Any, inputs: Any, rows: int, output: tuple[int, int] | None = None) -> Floats:
    """`output` gives the place of the target among several, and their number."""
    with blamed_on(estimator, "could not predict"):
        predicted = np.asarray(estimator.predict(inputs), dtype=np.float64)
    if output:
        if predicted.shape != (rows, output[1]):
            name = type(estimator).__name__
            raise InputError(f"{name} predicted shape {predicted.shape}, and not one column for each of the targets.")
        return predicted[:, output[0]].copy()
    if predicted.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"{type(estimator).__name__} predicted shape {predicted.shape} where ({rows},) was expected. "
            "Give a model of one target, or the actual values of each of its targets."
        )
    return predicted.reshape(rows)


@contextmanager
def blamed_on(thing: Any, failure: str) -> Iterator[None]:
    """Report an error in the user's own object in one line, and keep it as the cause."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # LightGBM, CatBoost, patsy and Polars each have their own kind of error.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"{type(thing).__name__} {failure}: {reason}") from error


def _fitted(model: Estimated, cases: Cases, inputs: Any) -> Estimated:
    with blamed_on(model.estimator, "could not be fitted"):
        if cases.source.roles.weight:
            fit_weighted(model.estimator, inputs, cases.actual.copy(), cases.weight)
        else:
            model.estimator.fit(inputs, cases.actual.copy())
    # A search may have put a classifier in the regressor's place.
    check_regressor(model.estimator)
    return model
