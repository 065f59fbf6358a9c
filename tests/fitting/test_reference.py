"""Published and certified results."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from anygood.roles import SPLIT

NIST = ["Norris", "Pontius", "Filip", "Longley", *(f"Wampler{n}" for n in range(1, 6))]
TEXTBOOK = {
    "advertising_three_channels": "Advertising",
    "advertising_tv": "Advertising",
    "credit": "Credit",
    "hitters": "Hitters",
    "college": "College",
}


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "textbook" / "expected.json").read_text())


def assert_matches(fitted, target, wanted):
    coefficients = fitted.training.fits["linear"].coefficients
    assert coefficients == pytest.approx({"intercept": wanted["intercept"], **wanted["coefficients"]}, rel=1e-9)
    for side in ("train", "test"):
        rows = fitted.frame.filter(pl.col(SPLIT) == side)
        pair = rows[target].to_numpy(), rows[fitted.roles.predicted["linear"]].to_numpy()
        assert rows.height == wanted[side]["n"]
        assert metrics.r2_score(*pair) == pytest.approx(wanted[side]["r2"], rel=1e-10)
        assert metrics.mean_absolute_error(*pair) == pytest.approx(wanted[side]["mae"], rel=1e-10)


@pytest.mark.parametrize("case", TEXTBOOK)
def test_textbook_splits(fit, shared, expected, case):
    wanted = expected[case]
    frame = pl.read_csv(shared / "textbook" / f"{TEXTBOOK[case]}.csv")
    assert_matches(fit(frame, wanted["target"], features=wanted["features"]), wanted["target"], wanted["split_70_30"])


def test_the_gap_of_weekly_sales_is_common_among_random_splits(fit, shared, expected):
    fitted = fit(pl.read_csv(shared / "textbook" / "weekly_sales.csv"), "weekly_sales", seed=30)
    assert_matches(fitted, "weekly_sales", expected["weekly_sales_seed_30"])
    repeats, wanted = fitted.training.fits["linear"].repeated_splits, expected
    assert repeats.ratio == pytest.approx(wanted["weekly_sales_seed_30"]["test_rmse_over_train_rmse"])
    wanted = expected["weekly_sales_test_over_train_rmse_seeds_0_to_999"]
    assert repeats.share_as_large == pytest.approx(wanted["share_at_least_as_large_as_state_30"], abs=0.05)
    assert (repeats.low, repeats.median, repeats.high) == pytest.approx(
        (wanted["p5"], wanted["median"], wanted["p95"]), rel=0.12
    )


@pytest.mark.parametrize("degree", [1, 2, 15])
def test_polynomials(fit, predicted, shared, expected, degree):
    frame = pl.read_csv(shared / "textbook" / "poly_fit.csv")
    error = frame["y"].to_numpy() - predicted(fit(frame, model=f"poly:{degree}"))
    for side in ("train", "test"):
        rmse = np.sqrt(np.mean(error[(frame["split"] == side).to_numpy()] ** 2))
        assert rmse == pytest.approx(expected["poly_fit"][f"degree_{degree}"][f"{side}_rmse"], rel=1e-9)


@pytest.mark.parametrize("name", NIST)
def test_nist(fit, predicted, shared, name):
    wanted = json.loads((shared / "nist" / "certified.json").read_text())[name]
    frame = pl.read_csv(shared / "nist" / wanted["file"], infer_schema_length=None)
    fitted = fit(frame, model=f"poly:{wanted['polynomial_degree']}", test_size=0)
    assert metrics.r2_score(frame["y"].to_numpy(), predicted(fitted)) == pytest.approx(wanted["r2"], rel=1e-10)
    coefficients = fitted.training.fits[fitted.training.best].coefficients
    assert list(coefficients.values()) == pytest.approx(wanted["coefficients"], rel=1e-6, abs=0)
