"""Models that the first release pickled must load, and predict as they did."""

import json
import pickle
from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from anygood.fitting import Model

RELEASE = Path(__file__).parent / "release_0_1"
PREDICTIONS = json.loads((RELEASE / "predictions.json").read_text())
DESCRIPTIONS = {
    "boosting": "gradient-boosted trees",
    "estimator": "Ridge",
    "linear": "linear regression",
    "pipeline": "Pipeline",
    "poly2": "polynomial of degree 2",
    "ridge": "ridge regression",
}

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def load(name):
    return pickle.loads((RELEASE / f"{name}.pickle").read_bytes())


@pytest.fixture(params=sorted(path.stem for path in RELEASE.glob("*.pickle")))
def name(request):
    return request.param


def test_no_stored_model_is_missing():
    assert {path.stem for path in RELEASE.glob("*.pickle")} == PREDICTIONS.keys() == DESCRIPTIONS.keys()


def test_a_stored_model_predicts_as_it_did(name):
    model = load(name)
    assert isinstance(model, Model)
    assert model.predict(RELEASE / "new_rows.csv") == pytest.approx(PREDICTIONS[name], rel=1e-9)


def test_a_stored_model_keeps_its_fit(name):
    # Unpickling checks no field, while `asdict` reads every one.
    fit = asdict(load(name).fit)
    assert fit["description"].startswith(DESCRIPTIONS[name])
    assert "x" in fit["features"]
    assert set(fit["features"]) <= set(pl.read_csv(RELEASE / "new_rows.csv").columns)


def test_the_stored_coefficient_is_the_slope_of_the_stored_model():
    model = load("linear")
    rows = pl.read_csv(RELEASE / "new_rows.csv", try_parse_dates=True)
    rise = model.predict(rows.with_columns(pl.col("x") + 1)) - model.predict(rows)
    assert rise == pytest.approx(np.full(rows.height, model.fit.coefficients["x"]))
