"""The user's own estimators, fitted here."""

import numpy as np
import polars as pl
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from anygood.errors import InputError


def pipeline():
    labels = make_column_selector(dtype_exclude="number")
    return make_pipeline(make_column_transformer((OneHotEncoder(), labels), (StandardScaler(), ["a", "b"])), Ridge())


def test_a_forest_equals_the_one_that_the_user_would_fit_and_theirs_is_untouched(fit, predicted, table):
    forest, x, y = RandomForestRegressor(5), table.select("a", "b").to_numpy(), table["y"].to_numpy()
    fitted = fit(table, features="a,b", model=forest)
    assert (forest.random_state, hasattr(forest, "estimators_")) == (None, False)
    train, _ = train_test_split(np.arange(200), test_size=0.3, random_state=42)
    assert predicted(fitted) == pytest.approx(forest.set_params(random_state=42).fit(x[train], y[train]).predict(x))
    assert fitted.training.fits["RandomForestRegressor"].flexible


def test_a_bare_estimator_gets_encoded_columns(fit, table):
    table = table.with_columns(table["a"].clone().scatter(4, None), w=pl.col("b"))
    fits = fit(table, model=["linear", LinearRegression()], weight="w").training.fits
    assert fits["LinearRegression"].coefficients == pytest.approx(fits["linear"].coefficients)


def test_a_pipeline_that_picks_its_columns_gets_the_table(fit, predicted, table):
    x, w = table.drop("y").to_pandas(), table["b"].to_numpy()
    oracle = pipeline().fit(x, table["y"].to_numpy(), ridge__sample_weight=w / w.mean())
    fitted = fit(table.with_columns(w=w), model=pipeline(), weight="w", test_size=0)
    assert predicted(fitted) == pytest.approx(oracle.predict(x))


def test_a_pipeline_with_an_imputer_sees_the_missing_values(fit, predicted, table):
    table = table.with_columns(table["b"].clone().scatter([4, 5], None))
    model, x = make_pipeline(SimpleImputer(strategy="constant"), Ridge()), table.select("a", "b").to_numpy()
    wanted = clone(model).fit(x, table["y"].to_numpy()).predict(x)
    assert predicted(fit(table, features="a,b", model=model, test_size=0)) == pytest.approx(wanted)


@pytest.mark.parametrize(("rows", "most_fits"), [(200, 10), (40_000, 7)])
def test_an_estimator_is_refitted_within_the_budget(fit, rows, most_fits):
    sizes = []

    class Counted(BaseEstimator):
        def fit(self, x, y):
            sizes.append(len(y))

        def predict(self, x):
            return x[:, 0]

    fit(pl.DataFrame(np.random.default_rng(0).random((rows, 2)), ["x", "y"]), model=Counted())
    assert len(sizes) == most_fits
    assert sum(sizes[1:]) <= 56_000


def test_an_estimator_that_fails_only_in_the_folds_is_still_judged(fit, table):
    found = fit(table[:20], model=KNeighborsRegressor(14)).training.fits["KNeighborsRegressor"]
    assert (found.ladder, "n_neighbors" in found.notes[0]) == ([], True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": LogisticRegression()}, "is a classifier"),
        ({"model": StandardScaler()}, "with a predict method"),
        ({"model": Ridge(alpha=-1)}, "Ridge could not be fitted: The 'alpha'"),
        ({"model": KNeighborsRegressor(), "weight": "b"}, "cannot train with weights"),
    ],
)
def test_bad_estimators(fit, table, options, message):
    with pytest.raises(InputError, match=message):
        fit(table, **options)
