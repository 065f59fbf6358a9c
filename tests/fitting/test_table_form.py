"""An estimator that handles its own columns gets what scikit-learn would give it on the same split."""

import pickle

import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import anygood

TRAIN, TEST = train_test_split(np.arange(300), test_size=0.3, random_state=42)


def picking(categories):
    numbers = make_column_selector(dtype_include="number")
    encoder = OneHotEncoder(handle_unknown="ignore")
    return make_pipeline(make_column_transformer((encoder, categories), (StandardScaler(), numbers)), Ridge())


def boosting(**settings):
    return HistGradientBoostingRegressor(max_iter=15, learning_rate=0.3, random_state=0, **settings)


MODELS = {
    "selector": picking(make_column_selector(dtype_include="category")),
    "named": picking([" zone", "grade"]),
    "from_dtype": boosting(categorical_features="from_dtype"),
    "listed": boosting(categorical_features=[" zone", "grade"]),
    "searched": GridSearchCV(make_pipeline(boosting()), {}, cv=2),
    "lightgbm": lgb.LGBMRegressor(n_estimators=15, verbose=-1, n_jobs=1, min_data_per_group=5, random_state=0),
}


@pytest.fixture
def homes():
    rng = np.random.default_rng(0)
    zone = pd.Categorical(rng.choice(["west", "east", " mid"], 300), ["west", "east", " mid"])
    homes = pd.DataFrame(
        {"x": rng.normal(size=300), " zone": zone, "grade": pd.Categorical(rng.choice([30, 4, 9], 300))}
    )
    return homes.assign(y=homes["x"] + 6 * (zone == " mid") + 4 * (homes["grade"] == 9) + rng.normal(0, 0.2, 300))


def held_out_mae(report):
    return report.metrics.filter(metric="mae", part="test")["value"].item()


@pytest.mark.parametrize("kind", MODELS)
def test_categories_reach_the_estimator_in_training_and_in_new_rows(homes, kind, tmp_path):
    x, y = homes.drop(columns="y"), homes["y"]
    oracle = clone(MODELS[kind]).fit(x.iloc[TRAIN], y.iloc[TRAIN])
    report = anygood.fit(homes, target="y", model=MODELS[kind])
    assert held_out_mae(report) == pytest.approx(np.abs(y.iloc[TEST] - oracle.predict(x.iloc[TEST])).mean())
    new = x[x[" zone"] != "west"].head(9)
    plain = {name: new[name].tolist() for name in reversed(new.columns)}
    new.to_csv(tmp_path / "new.csv", index=False)
    model = pickle.loads(pickle.dumps(report.model))
    for rows in (new, plain, pd.DataFrame(plain), pl.LazyFrame(plain), tmp_path / "new.csv"):
        assert model.predict(rows) == pytest.approx(oracle.predict(new))


def test_a_label_that_training_never_saw_and_a_blank(homes):
    report = anygood.fit(homes, target="y", model=MODELS["selector"])
    new = pd.DataFrame({"x": [0.0, 1.0], " zone": pd.Categorical(["north", None]), "grade": pd.Categorical([4, 5])})
    assert report.predict(new) == pytest.approx(report.model.estimator.predict(new))


@pytest.mark.parametrize("form", ["polars", "csv", "parquet"])
def test_a_selector_of_categories_finds_the_labels_of_other_sources(homes, form, tmp_path):
    homes["grade"] = homes["grade"].cat.rename_categories(lambda grade: f"g{grade}")
    data = pl.from_pandas(homes) if form == "polars" else tmp_path / f"homes.{form}"
    if form != "polars":
        getattr(homes, f"to_{form}")(data, index=False)
    found, wanted = (anygood.fit(rows, target="y", model=MODELS["selector"]) for rows in (data, homes))
    assert held_out_mae(found) == pytest.approx(held_out_mae(wanted))
    assert held_out_mae(found) < 0.25


def test_folds_and_rows_without_a_target(homes):
    homes.loc[[0, 7], "y"] = np.nan
    known = homes.dropna()
    folds = KFold(3, shuffle=True, random_state=42)
    wanted = cross_val_predict(MODELS["selector"], known.drop(columns="y"), known["y"], cv=folds)
    report = anygood.fit(homes, target="y", model=MODELS["selector"], cv=3)
    assert held_out_mae(report) == pytest.approx(np.abs(known["y"] - wanted).mean())


def test_times_keep_their_zone():
    seen = pd.Series(pd.date_range("2025-03-01", periods=100, freq="37h", tz="Europe/Berlin"))
    rows = pd.DataFrame({"seen": seen, "y": seen.dt.hour})
    model = make_pipeline(FunctionTransformer(lambda x: x["seen"].dt.hour.to_frame()), Ridge(1e-9))
    report = anygood.fit(rows, target="y", model=model, time="none")
    assert report.predict(pl.from_pandas(rows.assign(seen=seen.dt.tz_convert("UTC")))) == pytest.approx(
        rows["y"], abs=1e-6
    )


def test_text_is_still_encoded_for_an_estimator_that_cannot_take_it(homes):
    homes[" zone"] = homes[" zone"].astype(str).str.strip()
    x, y = pd.get_dummies(homes.drop(columns="y").astype({"grade": str}), drop_first=True), homes["y"]
    wanted = np.abs(y.iloc[TEST] - boosting().fit(x.iloc[TRAIN], y.iloc[TRAIN]).predict(x.iloc[TEST])).mean()
    assert held_out_mae(anygood.fit(homes, target="y", model=boosting())) == pytest.approx(wanted)
