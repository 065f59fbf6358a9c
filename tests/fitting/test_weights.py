"""Weights reach the regressor through any wrapper."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingRegressor, VotingRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from anygood.errors import InputError


def scaled(last=None):
    return make_pipeline(StandardScaler(), LinearRegression() if last is None else last)


def search(model, grid=None, **settings):
    return GridSearchCV(model, grid or {}, cv=2, **settings)


def transformed(model=None):
    return TransformedTargetRegressor(model, transformer=StandardScaler())


# Each of these is least squares, however it is wrapped.
WRAPPED = {
    "bare": LinearRegression(),
    "pipeline": scaled(),
    "search": search(LinearRegression()),
    "search of a pipeline": search(scaled()),
    "named score": search(scaled(), scoring="neg_mean_absolute_error"),
    "several scores": search(scaled(), scoring=["r2", "neg_mean_squared_error"], refit="r2"),
    "search of steps": search(scaled(), {"linearregression": [Ridge(1e-12)]}),
    "target": transformed(LinearRegression()),
    "target by default": transformed(),
    "target of a pipeline": transformed(scaled()),
    "all three": search(scaled(transformed(scaled()))),
    "search inside": transformed(scaled(search(scaled()))),
    "vote": VotingRegressor([("a", scaled()), ("b", LinearRegression())]),
}


@pytest.fixture
def weighted(table):
    return table.with_columns(w=np.where(table["kind"] == "q", 9.0, 1.0))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("kind", WRAPPED)
def test_weights_are_passed_on(fit, predicted, weighted, kind, routing):
    x, y, w = (weighted[names].to_numpy() for names in (["a", "b"], "y", "w"))
    with config_context(enable_metadata_routing=routing):
        fitted = fit(weighted, features="a,b", model=WRAPPED[kind], weight="w", test_size=0)
    assert predicted(fitted) == pytest.approx(LinearRegression().fit(x, y, w).predict(x))


def test_a_stack_of_pipelines(fit, predicted, weighted):
    x, y, w = (weighted[names].to_numpy() for names in (["a", "b"], "y", "w"))
    oracle = StackingRegressor([("a", LinearRegression())], LinearRegression()).fit(x, y, sample_weight=w)
    model = StackingRegressor([("a", scaled())], LinearRegression())
    fitted = fit(weighted, features="a,b", model=model, weight="w", test_size=0)
    assert predicted(fitted) == pytest.approx(oracle.predict(x))


@pytest.mark.parametrize("routing", [False, True])
def test_a_wrapped_regressor_that_takes_no_weights(fit, weighted, routing):
    with (
        config_context(enable_metadata_routing=routing),
        pytest.raises(InputError, match="Regressor cannot train with"),
    ):
        fit(weighted, model=search(scaled(KNeighborsRegressor())), weight="w")
