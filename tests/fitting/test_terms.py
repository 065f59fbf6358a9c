import pickle
import shlex

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

import anygood
from anygood.errors import InputError
from anygood.fitting.features import FeatureChoices, FeatureSet
from anygood.fitting.refit import quoted


def only(fitted):
    return fitted.training.fits[fitted.training.best]


def test_terms_have_the_coefficients_of_plain_least_squares(fit, table):
    table = table.with_columns(side=np.tile(["l", "r"], 100))
    found = only(fit(table, features="a*b,b^2*kind,kind*side", test_size=0))
    a, b, right = table["a"].to_numpy(), table["b"].to_numpy(), (table["side"] == "r").to_numpy()
    columns = {"intercept": np.ones(200), "a": a, "b": b, "a*b": a * b, "b^2": b**2, "side_r": right}
    for level in "qr":
        name, inside = f"kind_{level}", (table["kind"] == level).to_numpy()
        columns |= {name: inside, f"b*{name}": b * inside, f"b^2*{name}": b**2 * inside}
        columns[f"{name}*side_r"] = inside * right
    expected = np.linalg.lstsq(np.array(list(columns.values()), float).T, table["y"].to_numpy(), rcond=None)[0]
    assert found.coefficients == pytest.approx(dict(zip(columns, expected, strict=True)), rel=1e-6)
    assert found.readings == []


def test_a_model_with_terms_predicts_after_pickling(table):
    exact = table.with_columns(y=1 + pl.col("a") ** 2 + 3 * pl.col("b") * (pl.col("kind") == "q"))
    report = pickle.loads(pickle.dumps(anygood.fit(exact, "y", features=["...", "a^2", "b * kind"])))
    assert report.predict({"a": [2, 2], "b": [10, 10], "kind": ["q", "p"]}) == pytest.approx([35, 5])


def test_a_column_outside_the_terms_keeps_its_reading(fit, table):
    readings = only(fit(table, features="...,a^2,a*b")).readings
    assert [" where kind is q " in readings[0], " where kind is r " in readings[1], len(readings)] == [True, True, 2]


def test_a_columns_own_name_wins(fit, table):
    found = only(fit(table.with_columns(pl.col("y").alias("a*b") * 2), features="a*b"))
    assert found.coefficients == pytest.approx({"intercept": 0, "a*b": 0.5}, abs=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "kind^2"}, "holds labels"),
        ({"features": "a*y"}, "is the target"),
        ({"features": "a^0.5"}, "whole power"),
        ({"features": "a*"}, "no column or term"),
        ({"features": "a*c"}, "no column 'c'"),
        ({"features": "a^21"}, "too large"),
        ({"features": "a*b", "model": LinearRegression()}, "Only least squares"),
        ({"log": True}, "needs values above 0"),
        ({"log": "yes"}, "True or False"),
    ],
)
def test_what_cannot_be_fitted_is_refused(fit, table, options, message):
    with pytest.raises(InputError, match=message):
        fit(table, **options)


def test_written_features_read_back_or_are_withheld():
    names = ("a", "b", "c,d")
    choices = FeatureChoices(actual="y", columns=[*names, "y"], labels=frozenset(), defaults=names, held_out=())
    assert choices.write(FeatureSet(("a", "b"), (("a", "a", "b"),))) == "a,b,a^2*b"
    assert choices.write(FeatureSet(names, (("a", "b"),))) == "...,a*b"
    assert choices.write(FeatureSet(names, (("a", "c,d"),))) is None


@pytest.mark.parametrize(
    ("text", "written"), [("a b,a*c", '"a b,a*c"'), ("cost$,a^2", "'cost$,a^2'"), ('5" pipe', "'5\" pipe'")]
)
def test_flags_are_quoted_for_a_shell(text, written):
    assert (quoted(text), shlex.split(written)) == (written, [text])


@pytest.mark.parametrize("cost_shape", [None, "linear"])
def test_the_logarithm_is_smeared_only_for_the_mean(cost_shape):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    y = np.exp(1 + 0.5 * x + rng.normal(0, 0.6, 300))
    line = np.polyfit(x, np.log(y), 1)
    factor = 1 if cost_shape else np.mean(y / np.exp(np.polyval(line, x)))
    report = anygood.fit({"x": x, "y": y}, "y", log=True, test_size=0, cost_shape=cost_shape)
    assert pickle.loads(pickle.dumps(report)).predict({"x": [2]}) == pytest.approx(factor * np.exp(np.polyval(line, 2)))
    found = report.models["linear"].fit
    assert found.equation.startswith("y = exp(" if cost_shape else f"y = {factor:.4g} × exp(")
    assert found.readings[0].startswith(f"Predicted y is {100 * np.expm1(line[0]):.3g}% higher (")


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_an_equation_beyond_floating_point_is_withheld(size):
    x = np.linspace(1, 2, 40)
    report = anygood.fit({"x": x * size, "y": x**2}, "y", model="poly:2")
    found = report.models["poly:2"].fit
    assert (found.equation, found.coefficients) == (None, None)
    assert found.notes[0].startswith("No equation")
    assert report.predict({"x": [3 * size]}) == pytest.approx([9])
