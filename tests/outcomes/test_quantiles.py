import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import mean_pinball_loss

import anygood
from benchmarks.account import contradictions
from benchmarks.quantiles import RIGHT, WRONG, warnings_of, with_interval, with_quantiles
from tests.reports import model_of


@pytest.fixture(scope="module")
def table():
    return pd.DataFrame(with_quantiles(np.random.default_rng(0), "skewed", 1_000))


def test_quantile_columns_are_one_model(table):
    weight = np.random.default_rng(0).uniform(1, 3, 1_000)
    for predicted in (None, "p10,p50,p90", "p50"):
        report = anygood.check(table, actual="y", predicted=predicted, weight=weight)
        model = model_of(report, "p50")
        assert (list(report.result.models), report.verdict.level) == (["p50"], "good")
        losses = [
            mean_pinball_loss(table["y"], table[f"p{n}"], alpha=n / 100, sample_weight=weight) for n in (10, 50, 90)
        ]
        assert report.quantiles["pinball"].to_list() == pytest.approx(losses, rel=1e-10)
        assert model.scores["pinball"].value == pytest.approx(np.mean(losses), rel=1e-10)
        assert model.quantiles[2].share_below == pytest.approx(np.average(table["y"] <= table["p90"], weights=weight))
        assert model.scores["mae"].value == pytest.approx(2 * losses[1])


@pytest.mark.parametrize(
    "names", [("q10", "q50", "q90"), ("0.1", "0.5", "0.9"), ("forecast_p10", "forecast", "forecast_p90")]
)
def test_usual_names_are_recognised(table, names):
    report = anygood.check(table.rename(columns=dict(zip(("p10", "p50", "p90"), names, strict=True))))
    assert list(report.result.models) == [names[1]]
    assert {0.1, 0.9} <= set(report.quantiles["level"])
    assert report.result.about.columns.features == ("x", "shop", "other")


def test_columns_that_do_not_rise_with_their_level_are_no_quantiles(table):
    report = anygood.check(table.assign(p10=table["p90"], p90=table["p10"]), actual="y", predicted="p10,p90")
    assert list(report.result.models) == ["p10", "p90"]
    assert report.quantiles.is_empty()


def two_models(table):
    """`narrow` has the better median by a hair, and `wide` the better quantiles."""
    wide = {f"wide_q{n}": table[f"p{n}"] * (1.1 if n == 50 else 1) for n in (10, 50, 90)}
    narrow = {f"narrow_q{n}": 0.8 * table["p50"] + 0.2 * table[f"p{n}"] for n in (10, 50, 90)}
    return table[["y", "x"]].assign(**wide, **narrow)


def test_models_are_compared_by_their_mean_pinball_loss(table):
    report = anygood.check(two_models(table))
    assert (report.result.decision.metric, report.result.decision.winner) == ("pinball", "wide")
    assert anygood.check(two_models(table), metric="mae").best == "narrow"
    assert contradictions(report) == []


def test_a_long_table_gives_the_same(table):
    wide = two_models(table).assign(case_id=range(1_000))
    long = wide.melt(["case_id", "y", "x"], value_name="prediction")
    model, level = long.pop("variable").str.split("_q", expand=True).T.to_numpy()
    long = long.assign(model=model, quantile=level.astype(int) / 100)
    expected = anygood.check(wide).quantiles.drop("column", "low", "high")
    assert anygood.check(long, model_column="model").quantiles.drop("column", "low", "high").equals(expected)
    one = long[long["model"] == "wide"].drop(columns="model").rename(columns={"quantile": "level"})
    assert anygood.check(one, quantile="level").quantiles["pinball"].to_list() == expected["pinball"].to_list()[:3]


def test_a_perfect_outer_quantile_is_good(table):
    for report in (
        anygood.check(table[["y", "x", "p90"]]),
        anygood.check(actual=table["y"], predicted=table["p90"].to_numpy(), quantile=0.9),
    ):
        assert (report.verdict.level, report.result.decision.metric) == ("good", "pinball")
        assert not re.search("too high|Lowering", repr(report).partition("Worst rows")[0])


def test_a_fitted_model_can_be_a_quantile(table):
    model = GradientBoostingRegressor(loss="quantile", alpha=0.9, max_depth=1).fit(table[["x"]][:500], table["y"][:500])
    report = anygood.check(table[["x", "y"]][500:], actual="y", model=model, quantile=0.9)
    assert report.quantiles["share_below"].item() == pytest.approx(0.9, abs=0.04)
    assert "__anygood" not in report.to_json()


def test_right_claims_get_no_warning():
    assert sum(bool(warnings_of(name, seed)) for name in RIGHT for seed in range(4)) <= 2


@pytest.mark.parametrize(("name", "scope"), list(zip(WRONG, ("overall", "side", "segment", "overall"), strict=True)))
def test_a_broken_claim_is_a_warning_that_says_where(name, scope):
    for seed in range(3):
        finding = next(each for each in warnings_of(name, seed) if each.code == "miscalibrated")
        assert finding.evidence["scope"] == scope
        assert ("shop is 3" in finding.text) == (scope == "segment")


def test_the_widening_holds_on_new_rows():
    judged, new = (with_interval(np.random.default_rng(seed), "normal", 4_000, 0.465, 0.535) for seed in (0, 1))
    report = anygood.check(judged, actual="y")
    assert (report.verdict.level, contradictions(report)) == ("caution", [])
    below, above = map(float, re.findall(r"([\d.]+) times as far", report.findings[0].remedy.text))
    ends = (new["pred"] + k * (new[f"pred_{end}_90"] - new["pred"]) for k, end in ((below, "lower"), (above, "upper")))
    assert np.mean((next(ends) <= new["y"]) & (new["y"] <= next(ends))) == pytest.approx(0.9, abs=0.02)
    assert 'data-figure="calibration"' in report.to_html()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quantile": 150}, "takes a level"),
        ({"metric": "pinball"}, "needs quantiles"),
        ({"quantile": "x"}, "each row's quantile"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(anygood.InputError, match=message):
        anygood.check({"y": [1, 2], "pred": [2, 2], "x": [0, 500]}, **options)
