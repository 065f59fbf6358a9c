"""Tables on which a simpler rule would draw a false conclusion."""

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold

import anygood
from tests.reports import finding, model_of, sales, traits, warnings


@pytest.fixture
def random():
    return np.random.default_rng(0)


def said(report):
    return " ".join([report.verdict.text, *model_of(report).summary])


def test_a_missing_column_that_resembles_the_prediction_makes_no_tilt(random):
    a = random.normal(size=1_000)
    b = 0.8 * a + 0.6 * random.normal(size=1_000)
    report = anygood.check({"actual": 50 + 5 * a + 5 * b + random.normal(0, 2, 1_000), "predicted": 50 + 9 * a, "b": b})
    assert [each.code for each in report.findings] == ["underfit"]


def test_cross_validation_hides_no_leak(random):
    x = random.normal(size=300)
    table = pl.DataFrame({"x": x, "y": 2 * x + random.normal(size=300), "patient": np.arange(300) // 10})
    copies = anygood.fit(pl.concat([table] * 2).drop("patient"), "y", model=RandomForestRegressor(10), cv=5)
    groups = anygood.fit(table, "y", features="x", group="patient", cv=KFold(5, shuffle=True, random_state=0))
    time = anygood.fit(table, "y", features="x", time="patient", split="random", cv=5)
    assert [finding(report, "leakage").evidence["kind"] for report in (copies, groups, time)] == [
        "rows",
        "groups",
        "time",
    ]
    for role in ({}, {"group": "patient"}, {"time": "patient"}):
        assert finding(anygood.fit(table, "y", features="x", cv=5, **role), "leakage") is None


def test_parts_of_the_actual_value_in_an_export_are_no_leak(random):
    forecast = random.lognormal(5, 1, 500)
    sold = forecast * random.normal(1, 0.05, 500)
    online = sold * random.uniform(0.2, 0.6, 500)
    report = anygood.check({"actual": sold, "forecast": forecast, "online": online, "instore": sold - online})
    assert finding(report, "leakage").severity == "info"


def test_a_leak_survives_rounding_to_cents():
    y, p = sales(0)
    assert anygood.fit({"y": y.round(2), "p": p, "gross": (1.2 * y).round(2)}, "y").verdict.level == "poor"


@pytest.mark.parametrize("kind", ["counts", "claims", "prices"])
def test_ranges_and_outliers_on_skewed_targets(random, kind):
    x = random.normal(size=21_000)
    chance, rate, price = 1 / (1 + np.exp(2.5 - x)), np.exp(0.8 * x - 2), np.exp(5 + 1.5 * x)
    y, p = {
        "counts": (random.poisson(rate), rate),
        "claims": ((random.random(21_000) < chance) * random.gamma(2, 500, 21_000), 1_000 * chance),
        "prices": (price * random.normal(1, 0.1, 21_000), price),
    }[kind]
    report = anygood.check(actual=np.where(np.arange(21_000) < 1_000, y, np.nan), predicted=p)
    inside = (report.rows["range_low"].to_numpy() <= y) & (y <= report.rows["range_high"].to_numpy())
    assert inside[x > 0.5].mean() > 0.72
    assert inside[x > 2].mean() > 0.6
    assert "outliers" not in warnings(report)


def test_a_break_in_the_last_week_is_the_headline(random):
    signal = 100 + 20 * np.sin(np.arange(365) / 5)
    report = anygood.check(
        actual=signal + random.normal(0, 3, 365), predicted=signal - 40 * (np.arange(365) >= 358), time=np.arange(365)
    )
    assert (report.verdict.level, report.findings[0].code, report.findings[0].evidence["at"]) == ("poor", "drift", 358)


def test_a_naive_forecast_that_wins_is_on_the_first_screen(random):
    walk = random.normal(size=401).cumsum()
    days = np.datetime64("2025-01-01") + np.arange(400)
    assert "more error than repeating the last value" in said(
        anygood.check(actual=walk[1:], predicted=walk[:-1] + random.normal(size=400), time=days)
    )


def test_one_wrong_cell_is_not_a_lack_of_skill_but_one_wild_prediction_is():
    y, p = sales(0)
    wrong = np.where(np.arange(300) == 7, -9_999, 0)
    report = anygood.check(actual=y + wrong, predicted=p)
    assert (report.verdict.level, traits(report)) == ("unclear", ["outliers"])
    assert anygood.check(actual=y, predicted=p + wrong).verdict.level != "good"


def test_forecasts_from_one_cutoff_are_one_observation(random):
    days = np.datetime64("2025-01-01") + np.arange(91)
    table = {"ds": days[1:], "cutoff": days[:1].repeat(90), "y": random.normal(size=90).cumsum(), "yhat": np.zeros(90)}
    model = model_of(anygood.check(table))
    assert (model.scores["bias"].low, model.fix) == (None, None)
    assert "too few forecast dates" in model.verdict.text


def test_good_is_not_the_whole_headline_when_something_else_fails():
    y, p = sales(0)
    assert "no usable prediction" in anygood.check(actual=y, predicted=np.where(p > 60, np.nan, p)).verdict.text
    assert "fails the requirement rmse<1" in anygood.check(actual=y, predicted=p, require="rmse<1").verdict.text
    assert "too narrow" in said(anygood.check(actual=y, predicted=p, lower=p - 1, upper=p + 1, level=0.8))


def test_a_date_that_nobody_called_time(random):
    y, p = sales(0)
    table = {"actual": y, "predicted": p, "date": np.datetime64("2025-01-01") + np.zeros(300, int)}
    assert anygood.check(table).verdict.level == "good"
    table |= {"date": table["date"] + np.arange(300), "split": random.choice(["train", "test"], 300)}
    assert [anygood.check(table, time=time).verdict.level for time in (None, "date")] == ["caution", "poor"]


def test_a_category_with_many_levels_gets_its_full_share(random):
    store, (y, p) = random.integers(200, size=6_000), sales(0, 6_000)
    effect = random.normal(0, 6, 200)[store]
    report = anygood.check({"actual": y + effect, "predicted": p, "store": [f"s{n}" for n in store]})
    assert finding(report, "underfit").share == pytest.approx(effect.var() / np.mean((y + effect - p) ** 2), abs=0.05)
