"""A fitted model gets its own columns, by its own names and with its own types. The oracle is its own `predict`."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import BaggingRegressor, RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import anygood
from anygood import InputError

NUMBERS = ["lot area", "age", "rooms"]
ALL = [*NUMBERS, "zone", "grade"]
LIGHT = {"verbose": -1, "num_threads": 1, "min_data_per_group": 5}
FORMS = ["pandas", "polars", "lazy", "arrow", "csv", "parquet"]


@pytest.fixture
def homes():
    rng = np.random.default_rng(0)
    homes = pd.DataFrame({"lot area": rng.uniform(0, 10, 300), "age": rng.normal(size=300)})
    homes["rooms"] = rng.integers(1, 6, 300)
    homes["zone"] = pd.Categorical(rng.choice(["west", "east", " mid"], 300), ["west", "east", " mid"])
    homes["grade"] = pd.Categorical(rng.choice([30, 4, 100], 300))
    effects = 6 * (homes["zone"] == " mid") + 4 * (homes["grade"] == 4)
    return homes.assign(
        y=20 + 3 * homes["lot area"] - 2 * homes["age"] + homes["rooms"] + effects + rng.normal(size=300)
    )


def reversed_as(form, frame, folder):
    frame = frame[frame.columns[::-1]]
    if form in ("csv", "parquet"):
        getattr(frame, f"to_{form}")(folder / f"rows.{form}", index=False)
        return folder / f"rows.{form}"
    polars = pl.DataFrame({name: frame[name].tolist() for name in frame})
    return {"pandas": frame, "polars": polars, "lazy": polars.lazy(), "arrow": polars.to_arrow()}[form]


def mae(report, part="all"):
    return report.metrics.filter(metric="mae", part=part)["value"].item()


def assert_judges(data, model, actual, predicted):
    report = anygood.check(data, actual="y", model=model)
    assert mae(report) == pytest.approx(np.nanmean(np.abs(np.asarray(actual) - np.asarray(predicted))), rel=1e-9)
    return report


@pytest.mark.parametrize("form", FORMS)
def test_a_lightgbm_booster_with_spaces_in_its_names_and_categories(homes, form, tmp_path):
    booster = lgb.train(LIGHT, lgb.Dataset(homes[ALL], homes["y"]), 30)
    loaded = lgb.Booster(model_str=booster.model_to_string())
    for model in (booster, loaded):
        assert_judges(reversed_as(form, homes, tmp_path), model, homes["y"], booster.predict(homes[ALL]))


@pytest.mark.parametrize(
    "wrap",
    [lambda model: model, make_pipeline, TransformedTargetRegressor, lambda model: GridSearchCV(model, {}, cv=2)],
)
def test_lightgbm_inside_a_wrapper(homes, wrap, tmp_path):
    model = wrap(lgb.LGBMRegressor(n_estimators=20, **LIGHT)).fit(homes[ALL], homes["y"])
    assert_judges(reversed_as("csv", homes, tmp_path), model, homes["y"], model.predict(homes[ALL]))


def test_two_columns_that_lightgbm_spells_alike(homes):
    booster = lgb.train(LIGHT, lgb.Dataset(homes[NUMBERS], homes["y"]), 2)
    with pytest.raises(InputError, match="'lot_area' could be 'lot area' or 'lot_area'"):
        anygood.check(homes.assign(lot_area=1.0), actual="y", model=booster)


@pytest.mark.parametrize("form", ["pandas", "polars", "csv"])
@pytest.mark.parametrize("design", [lambda x: x, sm.add_constant, lambda x: sm.add_constant(x, prepend=False)])
def test_statsmodels_without_a_formula(homes, form, design, tmp_path):
    model = sm.OLS(homes["y"], design(homes[NUMBERS])).fit()
    assert_judges(reversed_as(form, homes, tmp_path), model, homes["y"], model.predict(design(homes[NUMBERS])))


def test_statsmodels_on_arrays_with_or_without_their_constant(homes):
    x, y = homes[NUMBERS].to_numpy(), homes["y"].to_numpy()
    model = sm.OLS(y, sm.add_constant(x)).fit()
    for rows in (x, sm.add_constant(x), homes[NUMBERS]):
        assert mae(anygood.check(rows, actual=y, model=model)) == pytest.approx(np.abs(model.resid).mean())


@pytest.mark.parametrize("form", ["pandas", "polars"])
def test_a_formula_with_quoted_names_blanks_and_a_repeating_index(homes, form, tmp_path):
    homes.loc[[3, 40], "age"] = np.nan
    homes["area"] = 1.0
    model = smf.ols('y ~ Q("lot area") + I(age**2) + np.log(rooms) + zone + C(grade)', homes).fit()
    data = reversed_as(form, homes.drop(columns="area").set_axis(np.arange(300) // 2), tmp_path)
    report = assert_judges(data, model, homes["y"], model.predict(homes))
    assert sorted(next(iter(report.result.models.values())).fit.features) == sorted(ALL)


def test_a_formula_does_not_take_a_missing_column_from_the_users_variables(homes):
    age = homes["age"].to_numpy()[::-1]  # noqa: F841
    with pytest.raises(InputError, match="needs 'age'"):
        anygood.check(homes.drop(columns="age"), actual="y", model=smf.ols("y ~ age", homes).fit())


def test_statsmodels_that_cannot_predict_from_a_row(homes):
    exposed = sm.GLM(homes["rooms"], homes[["age"]], sm.families.Poisson(), exposure=homes["lot area"]).fit()
    with pytest.raises(InputError, match="an offset or an exposure"):
        anygood.check(homes, actual="rooms", model=exposed)
    with pytest.raises(InputError, match="OLS is not fitted"):
        anygood.check(homes, actual="y", model=sm.OLS(homes["y"], homes["age"]))


@pytest.mark.parametrize("form", ["pandas", "polars", "lazy", "arrow"])
def test_a_pipeline_sees_names_and_text_untrimmed_and_is_not_refitted(homes, form, tmp_path, monkeypatch):
    homes = homes.rename(columns={"zone": " zone"})
    picks = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), [" zone"]), (StandardScaler(), NUMBERS))
    model = make_pipeline(picks, Ridge()).fit(homes[[" zone", *NUMBERS]], homes["y"])
    monkeypatch.setattr(Ridge, "fit", None)
    report = assert_judges(reversed_as(form, homes, tmp_path), model, homes["y"], model.predict(homes))
    assert not report.result.models["Pipeline"].fit.flexible


def test_a_pipeline_written_for_polars_gets_polars(homes):
    rows = pl.from_pandas(homes[[*NUMBERS, "y"]])
    model = make_pipeline(FunctionTransformer(lambda x: x.select(pl.all() ** 2)), Ridge()).fit(rows[NUMBERS], rows["y"])
    assert_judges(rows.lazy(), model, rows["y"], model.predict(rows[NUMBERS]))


@pytest.mark.parametrize("shuffle", [lambda q: q.group_by("key").agg(pl.all().mean()), lambda q: q.unique("key")])
def test_a_query_whose_rows_come_in_any_order(homes, shuffle):
    rows = pl.from_pandas(homes[[*NUMBERS, "y"]]).with_row_index("key")
    model = LinearRegression().fit(rows[NUMBERS], rows["y"])
    report = anygood.check(shuffle(rows.lazy()), actual="y", model=model, train=shuffle(rows.lazy()))
    wanted = np.abs(rows["y"].to_numpy() - model.predict(rows[NUMBERS])).mean()
    assert (mae(report, "test"), mae(report, "train")) == pytest.approx((wanted, wanted))


def test_rows_stay_paired_where_reading_drops_one(homes, tmp_path):
    rows = homes[[*NUMBERS, "y"]]
    model = LinearRegression().fit(rows[NUMBERS], rows["y"])
    pd.concat([rows.assign(shop="a"), rows.sum().to_frame().T.assign(shop="Total")])[["shop", *rows]].to_csv(
        tmp_path / "rows.csv", index=False
    )
    report = assert_judges(tmp_path / "rows.csv", model, rows["y"], model.predict(rows[NUMBERS]))
    assert report.result.rows.used == 300


def test_rows_stay_paired_where_long_format_is_made_wide(homes):
    rows = homes[[*NUMBERS, "y"]].assign(case=np.arange(300))
    model = LinearRegression().fit(rows[NUMBERS], rows["y"])
    long = pd.concat([rows.assign(by=name, p=rows["y"] + 1) for name in "ab"]).sample(frac=1, random_state=0)
    report = anygood.check(long, actual="y", predicted="p", model_column="by", id="case", model={"ours": model})
    found = report.metrics.filter(metric="mae", model="ours")["value"].item()
    assert found == pytest.approx(np.abs(rows["y"] - model.predict(rows[NUMBERS])).mean())


class Weighted:
    def predict(self, rows):
        return 23 + np.asarray(rows) @ [3, -2, 1]


UNNAMED = {
    "linear": lambda x, y: LinearRegression().fit(x, y),
    "forest": lambda x, y: RandomForestRegressor(10, random_state=0).fit(x, y),
    "booster": lambda x, y: lgb.train(LIGHT, lgb.Dataset(x, y), 30),
    "own": lambda x, y: Weighted(),
}


@pytest.mark.parametrize("kind", UNNAMED)
def test_a_model_without_names_gets_only_an_order_that_its_errors_bear_out(homes, kind):
    x, y = homes[NUMBERS].to_numpy(), homes["y"].to_numpy()
    model = UNNAMED[kind](x, y)
    report = assert_judges(homes[[*NUMBERS, "y"]], model, y, model.predict(x))
    assert "in this order: lot area, age and rooms" in " ".join(str(report).split())
    for order in (["age", "lot area", "rooms"], ["lot area", "rooms", "age"], ["rooms", "lot area", "age"]):
        with pytest.raises(InputError, match="has no names for its columns"):
            anygood.check(homes[[*order, "y"]], actual="y", model=model)


def test_a_poor_model_without_names_is_judged_on_an_array(homes):
    x, y = homes[NUMBERS].to_numpy(), homes["y"].to_numpy()
    model = LinearRegression().fit(x, y + 100)
    with pytest.raises(InputError, match=r"check\(X, actual=y"):
        anygood.check(homes[NUMBERS], actual=y, model=model)
    assert mae(anygood.check(x, actual=y, model=model)) == pytest.approx(100)


def test_an_object_that_picks_columns_by_name_is_not_doubted(homes):
    class Rule:
        def predict(self, rows):
            return 2 * rows["age"]

    assert_judges(homes, Rule(), homes["y"], 2 * homes["age"])


def test_only_a_plain_sum_has_coefficients(homes):
    x = homes[NUMBERS]
    linear, poisson = LinearRegression().fit(x, homes[["y"]]), PoissonRegressor().fit(x, homes["y"])
    models = anygood.check(homes, actual="y", model={"a": linear, "b": poisson}).result.models
    assert list(models["a"].fit.coefficients.values()) == [linear.intercept_[0], *linear.coef_[0]]
    assert models["b"].fit.coefficients is None


def test_a_model_from_fit(homes):
    model = anygood.fit(homes, target="y").model
    assert_judges(homes[homes.columns[::-1]], model, homes["y"], model.predict(homes))


def test_bad_fitted_models(homes):
    x = homes[NUMBERS[:2]]
    for model, message in [
        (make_pipeline(Ridge()), "Pipeline is not fitted"),
        (lgb.LGBMRegressor(), "LGBMRegressor is not fitted"),
        ("linear", "takes a fitted model"),
        (Ridge().fit(x.rename(columns={"age": "year"}), x["age"]), "needs 'year'"),
        (Ridge().fit(x, x), r"shape \(300, 2\) where \(300,\)"),
        (Ridge().fit(np.eye(9), np.arange(9)), "9 unnamed columns"),
    ]:
        with pytest.raises(InputError, match=message):
            anygood.check(homes, actual="y", model=model)


CLASSIFIERS = [
    GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=2),
    make_pipeline(StandardScaler(), GridSearchCV(make_pipeline(LogisticRegression()), {}, cv=2)),
    GridSearchCV(make_pipeline(Ridge()), {"ridge": [LogisticRegression()]}, cv=2),
    BaggingRegressor(LogisticRegression(), 2, random_state=0),
    lgb.LGBMClassifier(n_estimators=2, **LIGHT),
]


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_a_classifier_is_refused_however_it_is_wrapped(homes, model):
    rows = homes[NUMBERS].assign(y=(homes["y"] > 40).astype(int))
    with pytest.raises(InputError, match="is a classifier"):
        anygood.fit(rows, target="y", model=model)
    model.fit(rows[NUMBERS], rows["y"])
    for fitted in (model, FrozenEstimator(model)):
        with pytest.raises(InputError, match="is a classifier"):
            anygood.check(rows, actual="y", model=fitted)


def test_other_libraries_classifiers_are_refused_but_not_a_logit_of_shares(homes):
    rows = homes[["age"]].assign(y=(homes["y"] > 40).astype(int))
    booster = lgb.train(LIGHT | {"objective": "binary"}, lgb.Dataset(rows[["age"]], rows["y"]), 2)
    for model in (booster, smf.logit("y ~ age", rows).fit(disp=0)):
        with pytest.raises(InputError, match="is a classifier"):
            anygood.check(rows, actual="y", model=model)
    shares = rows.assign(y=homes["y"] / 100)
    model = smf.logit("y ~ age", shares).fit(disp=0)
    assert_judges(shares, model, shares["y"], model.predict(shares))
