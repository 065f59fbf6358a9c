import pickle
import subprocess
import sys
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import Ridge
from sklearn.preprocessing import PolynomialFeatures, scale

from anygood.errors import InputError
from anygood.fitting import basis


def only(fitted):
    return fitted.training.fits[fitted.training.best]


def test_weighted_coefficients_match_statsmodels_in_chunks(fit, table, monkeypatch):
    monkeypatch.setattr(basis, "CHUNK_CELLS", 100)
    table = table.with_columns(w=np.random.default_rng(0).uniform(0.1, 9, 200))
    oracle = smf.wls("y ~ a + b + kind", table.to_pandas(), weights=table["w"].to_numpy()).fit().params
    names = {"intercept": "Intercept", "a": "a", "b": "b", "kind_q": "kind[T.q]", "kind_r": "kind[T.r]"}
    wanted = pytest.approx({ours: oracle[theirs] for ours, theirs in names.items()})
    assert only(fit(table, weight="w", test_size=0)).coefficients == wanted
    # A collinear column sends the same problem through QR.
    redundant = fit(table.with_columns(c=pl.col("a") - 3 * pl.col("b"), same=1), weight="w", test_size=0)
    assert only(redundant).coefficients == wanted
    assert redundant.training.notes[2:] == [
        "Left out as constant in the training rows: same.",
        "Left out as determined by the other columns: c.",
    ]


def test_polynomial_coefficients_are_in_the_datas_units(fit, table):
    expand = PolynomialFeatures(3)
    weights = np.linalg.lstsq(expand.fit_transform(table.select("a", "b").to_numpy()), table["y"].to_numpy())[0]
    names = ["intercept", *(name.replace(" ", "*") for name in expand.get_feature_names_out(["a", "b"])[1:])]
    found = only(fit(table, features="a,b", model="poly:3", test_size=0)).coefficients
    assert found == pytest.approx(dict(zip(names, weights, strict=True)), rel=1e-6)


def test_a_column_gets_no_more_powers_than_its_values_allow(fit, table):
    found = only(fit(table.with_columns(up=pl.col("b") > 15), features="a,up", model="poly:2")).coefficients
    assert list(found) == ["intercept", "a", "up", "a^2", "a*up"]


@pytest.mark.parametrize("model", ["linear", "poly:2"])
def test_weight_two_equals_a_repeated_row(fit, predicted, table, model):
    table = table.with_columns(table["a"].clone().scatter([1, 150], None), w=np.repeat([2.0, 1.0], 100))
    repeated = fit(pl.concat([table, table[:100]]).drop("w"), model=model, test_size=0)
    assert predicted(fit(table, weight="w", model=model, test_size=0)) == pytest.approx(predicted(repeated)[:200])


@pytest.mark.parametrize("model", ["linear", "poly:3", "ridge"])
def test_units_change_nothing(fit, predicted, table, model):
    table = table.with_columns(w=pl.col("b"))
    rescaled = table.with_columns(pl.col("a") * 1e-30, pl.col("b") + 1e7, pl.col("y") * 1e12, pl.col("w") * 1e-9)
    before, after = (fit(data, model=model, weight="w") for data in (table, rescaled))
    assert predicted(after) / 1e12 == pytest.approx(predicted(before), rel=1e-6)
    assert only(after).repeated_splits.median == pytest.approx(only(before).repeated_splits.median)


def test_ridge_solves_more_columns_than_rows(fit, predicted):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 60)) + rng.normal(size=(40, 1))
    frame = pl.DataFrame(x).with_columns(y=x.sum(axis=1) + 20 * rng.normal(size=40))
    with pytest.raises(InputError, match=r"61 terms, which 28 training rows cannot determine. Use --model ridge"):
        fit(frame)
    fitted = fit(frame, model="ridge", test_size=0)
    oracle = Ridge(fitted.training.models["ridge"].engine.penalty).fit(scale(x), frame["y"].to_numpy())
    assert predicted(fitted) == pytest.approx(oracle.predict(scale(x)))
    assert 5 < np.std(frame["y"].to_numpy() - predicted(fitted)) < 25


def test_ridge_does_not_depend_on_which_level_comes_first(fit, predicted, table):
    renamed = table.with_columns(pl.col("kind").replace("p", "z"))
    assert predicted(fit(renamed, model="ridge")) == pytest.approx(predicted(fit(table, model="ridge")))


def test_missing_values_and_unseen_labels_get_the_training_average(fit, predicted, table):
    new = pl.DataFrame({"a": [None, np.inf], "b": [None, np.nan], "kind": "new", "y": 0.0, "split": "test"})
    fitted = fit(pl.concat([table.with_columns(split=pl.lit("train")), new]))
    assert predicted(fitted)[200:] == pytest.approx(table["y"].mean())
    assert "a (2 rows) and b (2 rows)" in fitted.training.notes[2]
    assert "kind (2 rows)" in fitted.training.notes[3]


def test_identifiers_are_left_out_and_rare_labels_are_pooled(fit):
    rng = np.random.default_rng(0)
    data = {"name": [f"n{i}" for i in range(900)], "town": [f"t{i % 300}" for i in range(900)], "y": rng.random(900)}
    fitted = fit(data, test_size=0)
    assert fitted.roles.features == ("town",)
    assert (len(only(fitted).coefficients), list(only(fitted).coefficients)[-1]) == (250, "town_(other)")
    with pytest.raises(InputError, match="name is an identifier"):
        fit(data, features="name")


@pytest.mark.parametrize(
    ("times", "parts", "effect"),
    [
        ([date(2021, 1, 1) + timedelta(n) for n in range(100)], {"weekday"}, lambda t: t.weekday() == 5),
        ([date(2015 + n // 12, n % 12 + 1, 1) for n in range(60)], {"month"}, lambda t: t.month == 12),
        ([datetime(2021, 1, 1) + timedelta(n / 24) for n in range(240)], {"hour"}, lambda t: t.hour == 8),
    ],
)
def test_dates_give_a_trend_and_the_cycles_that_they_can_show(fit, predicted, times, parts, effect):
    y = [(t - times[0]) / timedelta(2) + 9 * effect(t) for t in times]
    fitted = fit({"t": times, "y": y}, time=("t",))
    assert predicted(fitted) == pytest.approx(y, abs=1e-7)
    assert {name.split("_")[1] for name in only(fitted).coefficients if "_" in name} == parts
    assert only(fitted).readings[0].startswith("Predicted y is 0.5 higher for each day later in t")


def test_the_written_equation_predicts_what_the_model_does(fit, predicted, table):
    table = table.with_columns(pl.col("b") + 2000)
    fitted = fit(table, features="a,b", model="poly:2")
    code = only(fitted).equation.removeprefix("y = ").translate(str.maketrans({"×": "*", "−": "-", "^": "**", ",": ""}))
    assert eval(code, {name: table[name].to_numpy() for name in "ab"}) == pytest.approx(predicted(fitted), abs=0.05)


@pytest.mark.parametrize("model", ["linear", "ridge", "boosting"])
def test_a_constant_target_is_predicted(fit, predicted, table, model):
    fitted = fit(table[:30].with_columns(y=0.1), model=model)
    assert predicted(fitted) == pytest.approx(0.1)
    assert (only(fitted).better_rung, only(fitted).repeated_splits) == (None, None)


def test_a_pickled_model_predicts_new_rows_in_any_form(fit, predicted, table, tmp_path):
    fitted = fit(table, features=[["a", "b", "kind"], ["a", "b"]])
    full, numeric = pickle.loads(pickle.dumps(fitted.training.models)).values()
    new = table.select("kind", "b", "a")[:5]
    new.write_csv(tmp_path / "new.csv")
    for form in (new, new.to_pandas(), new.to_dict(as_series=False), tmp_path / "new.csv"):
        assert full.predict(form) == pytest.approx(predicted(fitted, "linear (a, b, kind)")[:5])
    assert numeric.predict(new.select("a", "b").to_numpy()) == pytest.approx(predicted(fitted, "linear (a, b)")[:5])
    with pytest.raises(InputError, match="needs 'kind'"):
        full.predict(new.drop("kind"))
    with pytest.raises(InputError, match="'a' holds text"):
        full.predict(new.with_columns(a=pl.lit("many")))


def test_least_squares_imports_neither_scikit_learn_nor_pandas():
    code = """
import sys, numpy, polars
from anygood.fitting import fit_models
from anygood.roles import Roles
frame = polars.DataFrame(numpy.random.default_rng(0).random((60, 2)), ["x", "y"])
fit_models(frame, Roles("y", features=("x",)), model=["linear", "poly:3", "ridge"])
print({"sklearn", "pandas"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
