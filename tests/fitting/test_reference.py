"""Published and certified results, from the files as a user would give them."""

import json

import polars as pl
import pytest

import anygood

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


def only(report):
    (model,) = report.to_dict()["models"].values()
    return model


def assert_matches(model, wanted):
    coefficients = {"intercept": wanted["intercept"], **wanted["coefficients"]}
    if "Gender_Female" in coefficients:
        # The reference sorts " Male" first by its stray space. Trimmed, Female comes first: the same model.
        coefficients["Gender_Male"] = -coefficients.pop("Gender_Female")
        coefficients["intercept"] -= coefficients["Gender_Male"]
    assert model["coefficients"] == pytest.approx(coefficients, rel=1e-9)
    for side in ("train", "test"):
        found, right = model["metrics"][side], wanted[side]
        assert found["n"] == right["n"]
        for metric in ("r2", "rmse", "mae"):
            assert found[metric]["value"] == pytest.approx(right[metric], rel=1e-10)
        if right["n_zero_actuals"]:
            assert (found["mape"]["value"], bool(found["mape"]["reason"])) == (None, True)
        else:
            assert found["mape"]["value"] == pytest.approx(right["mape_percent_sklearn"], rel=1e-10)


@pytest.mark.parametrize("case", TEXTBOOK)
def test_textbook_splits(shared, expected, case):
    wanted, path = expected[case], shared / "textbook" / f"{TEXTBOOK[case]}.csv"
    assert_matches(only(anygood.fit(path, target=wanted["target"], features=wanted["features"])), wanted["split_70_30"])


def test_the_gap_of_weekly_sales_is_common_among_random_splits(shared, expected):
    model = only(anygood.fit(shared / "textbook" / "weekly_sales.csv", target="weekly_sales", seed=30))
    assert_matches(model, expected["weekly_sales_seed_30"])
    repeats, wanted = model["fit"]["repeated_splits"], expected["weekly_sales_test_over_train_rmse_seeds_0_to_999"]
    assert repeats["ratio"] == pytest.approx(expected["weekly_sales_seed_30"]["test_rmse_over_train_rmse"])
    assert repeats["share_as_large"] == pytest.approx(wanted["share_at_least_as_large_as_state_30"], abs=0.05)
    ends = [repeats[end] for end in ("low", "median", "high")]
    assert ends == pytest.approx([wanted["p5"], wanted["median"], wanted["p95"]], rel=0.12)


@pytest.mark.parametrize("degree", [1, 2, 15])
def test_polynomials(shared, expected, degree):
    model = only(anygood.fit(shared / "textbook" / "poly_fit.csv", target="y", model=f"poly:{degree}"))
    found = {f"{side}_rmse": model["metrics"][side]["rmse"]["value"] for side in ("train", "test")}
    assert found == pytest.approx(expected["poly_fit"][f"degree_{degree}"], rel=1e-9)


def test_wild_predictions_count_against_a_polynomial_of_few_rows(fit, shared):
    found = fit(pl.read_csv(shared / "textbook" / "poly_fit.csv"), model="poly:15").training.fits["poly:15"]
    assert (found.better_rung, found.better_is_richer) == ("poly:2", False)


@pytest.mark.parametrize("name", NIST)
def test_nist(shared, name):
    wanted = json.loads((shared / "nist" / "certified.json").read_text())[name]
    degree = wanted["polynomial_degree"]
    model = only(anygood.fit(shared / "nist" / wanted["file"], target="y", model=f"poly:{degree}", test_size=0))
    assert model["metrics"]["all"]["r2"]["value"] == pytest.approx(wanted["r2"], rel=1e-10)
    assert list(model["coefficients"].values()) == pytest.approx(wanted["coefficients"], rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("name", "target"),
    [("bikeshare_hourly", "bikers"), ("concrete", "strength"), ("diamonds", "price"), ("winequality-white", "quality")],
)
def test_real_tables_need_only_a_target(shared, name, target):
    assert only(anygood.fit(shared / "real" / f"{name}.csv", target=target))["metrics"]["test"]["r2"]["value"] > 0.2


def test_the_first_screen_names_the_features_and_the_identifier(shared):
    notes = anygood.fit(shared / "textbook" / "Credit.csv", target="Balance").to_dict()["about"]["notes"]
    assert "Left out as an identifier: ID." in notes
    assert any(note.startswith("Features: Income, Limit,") for note in notes)
