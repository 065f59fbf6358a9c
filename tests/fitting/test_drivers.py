import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import anygood
from anygood.metrics.deciding import LOSS_NAMES
from tests.reports import full, model_of

COLUMNS = ["noise", "size", "area", "shop", "age"]


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    noise, size, age = random.uniform(1, 5, (3, 900))
    shop = random.choice(list("abcd"), 900)
    y = 10 + 4 * size + 3 * (shop == "c") + np.log(age) + random.normal(0, 0.3 * size)
    columns = {"noise": noise, "size": size, "area": size + random.normal(0, 0.2, 900), "shop": shop, "age": age}
    return pd.DataFrame(columns | {"y": y, "split": np.repeat(["train", "test"], [600, 300])})


@pytest.fixture(scope="module")
def fitted(table):
    return anygood.fit(table, "y")


def assert_agrees(report, model, rows):
    theirs = permutation_importance(
        model, rows[COLUMNS], rows["y"], scoring="neg_root_mean_squared_error", n_repeats=20, random_state=0
    )
    ours = {each.column: each.importance for each in model_of(report).drivers}
    assert [ours[name].excludes(value) for name, value in zip(COLUMNS, theirs.importances_mean, strict=True)] == [
        False
    ] * 5


def test_importances_agree_with_scikit_learn(table, fitted):
    assert_agrees(fitted, fitted.model, table[600:])
    assert fitted.drivers["column"].to_list()[:2] == ["size", "shop"]
    assert fitted.drivers["stands_in_for"].to_list()[:2] == [["area"], []]
    columns = make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough")
    forest = make_pipeline(columns, RandomForestRegressor(10, random_state=0)).fit(
        table[COLUMNS][:600], table["y"][:600]
    )
    assert_agrees(anygood.check(table[600:].drop(columns="split"), actual="y", model=forest), forest, table[600:])


def test_in_cross_validation_a_model_is_probed_on_rows_that_it_did_not_see(table):
    report = anygood.fit(table.drop(columns=["split", "area"]), "y", model=RandomForestRegressor(10), cv=3)
    assert report.drivers.filter(column="noise")["importance"].item() == pytest.approx(0, abs=0.03)


def test_an_effect_curve_is_the_partial_dependence(table, fitted):
    curve, rows = model_of(fitted).drivers[0].curve, table[600:][COLUMNS]
    theirs = partial_dependence(fitted.model, rows, ["size"], custom_values={"size": curve.at})
    assert curve.predicted == pytest.approx(theirs["average"][0])
    assert "not what causes" in " ".join(full(fitted).split())


def test_the_text_reads_the_most_important_coefficients_first(fitted):
    first, second = " ".join(full(fitted).split()).split("- Predicted")[1:3]
    assert "more in size" in first
    assert "shop is c" in second


def test_coefficients_have_the_wider_of_two_intervals(table, fitted):
    theirs = smf.ols("y ~ noise + size + area + age + shop", table[:600]).fit()
    widths = np.maximum(theirs.bse, theirs.HC3_se) * (theirs.conf_int()[1] - theirs.params) / theirs.bse
    for name, own in (("size", "size"), ("shop[T.c]", "shop_c"), ("Intercept", "intercept")):
        interval = fitted.model.fit.intervals[own]
        assert (interval.value, interval.high - interval.value) == pytest.approx((theirs.params[name], widths[name]))


def test_related_rows_widen_them():
    random, group = np.random.default_rng(0), np.arange(1_000) // 25
    x, luck = random.normal(size=(2, 40))[:, group]
    data = {"x": x, "y": x + luck + random.normal(size=1_000), "g": group}
    found = anygood.fit(data, "y", features="x", group="g", test_size=0).model.fit.intervals["x"]
    theirs = smf.ols("y ~ x", pd.DataFrame(data)).fit(cov_type="cluster", cov_kwds={"groups": group}, use_t=True)
    assert (found.low, found.high) == pytest.approx(list(theirs.conf_int().loc["x"]), rel=1e-3)


def test_poisson_regression_with_a_logarithm_matches_statsmodels(table):
    rows = table.assign(
        y=np.random.default_rng(0).poisson(table["age"] ** 0.7 * np.exp(table["size"] / 3)), w=table["noise"]
    )
    report = anygood.fit(rows, "y", model="poisson", features="log(age),size,shop", weight="w")
    theirs = smf.glm(
        "y ~ np.log(age) + size + shop", rows[:600], family=sm.families.Poisson(), var_weights=rows["w"][:600]
    ).fit()
    model = pickle.loads(pickle.dumps(report.model))
    assert model.features == ("age", "size", "shop")
    assert model.predict(rows[["age", "size", "shop"]]) == pytest.approx(theirs.predict(rows).to_numpy(), rel=1e-7)
    assert model.fit.equation.startswith("y = exp(")
    assert f"{100 * (1.1 ** theirs.params['np.log(age)'] - 1):.3g}% higher" in model.fit.readings[0]
    with pytest.raises(anygood.InputError, match=r"log\(age\) needs values above 0"):
        model.predict(rows.assign(age=0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "log(shop)"}, "have no logarithm"),
        ({"features": "size,log(y)"}, "is the target"),
        ({"features": "log(zero)"}, r"Use log1p\(zero\)"),
        ({"model": "poisson", "log": True}, "Leave out --log"),
        ({"model": "poisson", "target": "signed"}, "values of 0 or more"),
    ],
)
def test_a_model_that_cannot_be_is_explained(table, options, message):
    rows = table.assign(zero=np.arange(900) % 7, signed=table["y"] - 20)
    with pytest.raises(anygood.InputError, match=message):
        anygood.fit(rows, **{"target": "y"} | options)


def test_the_ladder_has_boosting_and_interactions_with_categories(table):
    rows = table.assign(y=table["y"] + 3 * table["age"] * (table["shop"] == "b"))
    fit = model_of(anygood.fit(rows, "y")).fit
    assert {"boosting", "linear with interactions"} <= {rung.name for rung in fit.ladder}
    assert fit.better_rung == "linear with interactions"


def test_a_row_counter_is_no_feature_but_a_count_of_days_is(table):
    assert anygood.fit(table.assign(Lfd=range(1, 901), days=range(900)), "y").model.features == (*COLUMNS, "days")


def test_new_rows_get_ranges_that_hold(table):
    rows = table.assign(y=table["y"] + np.random.default_rng(1).normal(0, 8, 900) * (table["shop"] == "a"))
    report = anygood.fit(rows, "y")
    ranged = pickle.loads(pickle.dumps(report)).predict(rows[COLUMNS], ranges=True)
    assert ranged["predicted"].to_list() == pytest.approx(report.predict(rows))
    assert ranged["range_high"].to_list() == pytest.approx(report.rows["range_high"].to_list())
    held = rows["y"].between(ranged["range_low"].to_numpy(), ranged["range_high"].to_numpy())
    assert held.groupby(rows["shop"] == "a").mean().to_list() == pytest.approx([0.8, 0.8], abs=0.08)


def test_a_fitted_model_cannot_be_cross_validated_on_its_own_rows(table, fitted):
    with pytest.raises((TypeError, ValueError)):
        cross_val_score(fitted.model, table[COLUMNS], table["y"])
    assert fitted.model.score(table[600:], table["y"][600:]) == pytest.approx(model_of(fitted).scores["r2"].value)


@pytest.mark.parametrize("metric", sorted({*LOSS_NAMES, "tweedie:1.3"} - {"cost", "pinball", "series_wape"}))
def test_a_scorer_gives_what_the_report_does(table, fitted, metric):
    rows, past = table[600:].drop(columns="split"), table["y"][:600].to_numpy()
    report = anygood.check(actual=rows["y"], predicted=fitted.predict(rows), metric=metric, train=past, season=1)
    expected = model_of(report).scores[report.result.decision.metric].value
    assert anygood.scorer(metric, train=past)(fitted.model, rows, rows["y"]) == pytest.approx(-expected, rel=1e-10)


def test_a_search_is_tuned_on_a_cost(table):
    x, y = table[["size", "noise"]], table["y"]
    scorer = pickle.loads(pickle.dumps(anygood.scorer(cost_over=1, cost_under="noise")))
    search = GridSearchCV(Ridge(), {"alpha": [1, 1e5]}, scoring=scorer, cv=2).fit(x, y)
    error = y - search.predict(x)
    assert search.best_params_ == {"alpha": 1}
    assert search.score(x, y) == pytest.approx(-np.where(error > 0, error * x["noise"], -error).mean())
    with pytest.raises(anygood.InputError, match="one loss"):
        anygood.scorer("mae", quantile=0.9)
