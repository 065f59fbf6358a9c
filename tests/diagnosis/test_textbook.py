"""Known data sets give the known figures, and read as a teacher would read them."""

import json
import re

import polars as pl
import pytest

import anygood
from anygood.cli import main
from tests.reports import finding, model_of, traits, values, warnings


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "textbook/expected.json").read_text())


def assert_scores(found, figures):
    names = {"sse": "sse", "r2": "r2", "mse": "mse", "rmse": "rmse", "mae": "mae", "mape": "mape_percent_sklearn"}
    assert {name: found[name] for name in names} == pytest.approx(
        {n: figures[key] for n, key in names.items()}, rel=1e-10
    )
    assert found["bias"] == pytest.approx(figures["mean_error_actual_minus_predicted"], abs=1e-9)


def test_advertising_through_the_command(shared, expected, tmp_path, capsys):
    figures, path = expected["advertising_tv_all_rows"], tmp_path / "predictions.csv"
    table = pl.read_csv(shared / "textbook/Advertising.csv")
    table.with_columns(predicted=figures["intercept"] + figures["slope"] * pl.col("TV")).write_csv(path)
    assert main(["check", str(path), "--actual=sales", "--by=TV", "--tolerance=1", "--tolerance=2", "--json"]) == 0
    model = json.loads(capsys.readouterr().out)["models"]["predicted"]
    found = {name: each["value"] for name, each in model["metrics"]["all"].items() if name != "n"}
    assert_scores(found, figures)
    for name in ("rmse_percent_of_mean", "rmse_over_mae", "share_within_mae"):
        assert found[name] == pytest.approx(figures[name])
    assert found["largest_miss"] == pytest.approx(figures["worst_miss"])
    assert (model["within"][0]["share"], model["within"][1]["outside"]) == (0.25, figures["n_over_2k_off"])
    for band, theirs in zip(model["segments"]["TV"], figures["thirds_of_tv"].values(), strict=True):
        assert (band["n"], band["bias"], band["spread"]) == pytest.approx(
            (theirs["n"], theirs["bias"], theirs["spread_sd_ddof1"])
        )
    worst = [(miss["row"], miss["columns"]["TV"], pytest.approx(miss["error"])) for miss in model["worst"]]
    assert worst == [(miss["row_0_based"], miss["tv"], miss["error"]) for miss in figures["eight_worst_rows"]]
    assert {each["code"] for each in model["findings"] if each["severity"] != "info"} == {"underfit"}
    assert "spread" in {each["code"] for each in model["findings"]}


def test_weekly_sales_with_and_without_a_wild_value(shared, expected):
    figures, table = expected["weekly_sales_all_rows"], pl.read_csv(shared / "textbook/weekly_sales.csv")
    y, p = table["weekly_sales"], figures["intercept"] + figures["coefficients"]["ad_spend"] * table["ad_spend"]
    report = anygood.check(actual=y, predicted=p, at=6000)
    assert_scores(values(report), figures)
    assert values(report)["tss"] == pytest.approx(figures["tss"])
    assert model_of(report).ranges[0].mape_in_units == pytest.approx(figures["mape_times_6000"])
    wild = anygood.check(actual=y.clone().scatter(0, 10_000), predicted=p)
    assert_scores(values(wild), expected["weekly_sales_first_actual_10000_same_predictions"])
    assert finding(wild, "outliers").evidence["rows"] == [0]


@pytest.mark.parametrize(
    ("file", "target", "options", "codes", "words"),
    [
        ("Advertising", "sales", {}, ["underfit"], "TV × radio"),
        ("weekly_sales", "weekly_sales", {"seed": 30}, ["small_sample"], "Too few rows to tell"),
        ("poly_fit", "y", {"model": "poly:1"}, ["underfit", "small_sample"], "is underfit"),
        ("poly_fit", "y", {"model": "poly:2"}, ["small_sample"], "good fit"),
        ("poly_fit", "y", {"model": "poly:15"}, ["overfit", "small_sample"], "is overfit"),
    ],
)
def test_textbook_fits(shared, file, target, options, codes, words):
    report = anygood.fit(shared / f"textbook/{file}.csv", target, **options)
    assert warnings(report) == codes
    assert words in report.verdict.text + report.findings[0].text


def test_the_first_screen_says_that_advertisings_errors_fan_out(shared):
    report = anygood.fit(shared / "textbook/Advertising.csv", "sales", features="TV")
    assert re.search("Expect: It misses by about .* for small", str(report).partition("\nNext:")[0])


def test_negative_balances_and_a_leaked_total(shared):
    credit = anygood.fit(shared / "textbook/Credit.csv", "Balance", features="Income,Limit,Age,Gender")
    assert "impossible" in warnings(credit)[:3]
    bikes = anygood.fit(shared / "real/bikeshare_hourly.csv", "bikers")
    assert (bikes.verdict.level, bikes.findings[0].evidence["columns"]) == ("poor", ["casual", "registered"])


def test_anscombes_quartet_gets_four_reports(shared):
    sets = pl.read_csv(shared / "nist/anscombe.csv").partition_by("dataset", include_key=False)
    reports = [anygood.check(each.with_columns(predicted=3 + pl.col("x") / 2), actual="y") for each in sets]
    assert [warnings(report)[:-1] for report in reports] == [[], ["shape"], [], ["outliers"]]
    assert [traits(report) for report in reports] == [[], [], ["outliers"], []]
    assert "carries the score" in reports[3].findings[0].text
