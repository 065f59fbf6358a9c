"""Champion against challenger, and the gates that decide a release."""

import math
import re

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

import anygood
from anygood.cli import main
from tests.reports import model_of


def rivals(seed=0, north=1.0, rows=1_200):
    """`new` has two thirds of the error of `old`, but `north` times that in one region."""
    random = np.random.default_rng(seed)
    x, region = random.uniform(0, 50, rows), random.choice(list("nsewabcd"), rows)
    y = 100 + 3 * x + random.normal(0, 1, rows)
    old, new = y + random.normal(0, 6, rows), y + random.normal(0, 4, rows) * np.where(region == "n", north, 1)
    return pl.DataFrame({"x": x, "region": region, "actual": y, "old": old, "new": new})


def rmse(table, name):
    return math.sqrt(((table["actual"] - table[name]) ** 2).mean())


def test_a_worse_candidate_fails_although_the_other_column_passes(tmp_path):
    rivals().write_csv(path := tmp_path / "both.csv")
    command = ["check", str(path), "--predicted", "old,new", "--require"]
    statuses = [main([*command, gate]) for gate in ("rmse<5", "best.rmse<5", "new.rmse<5", "old.rmse<5", "rmse<7")]
    assert statuses == [1, 0, 0, 1, 0]
    assert main([*command, "nwe.rmse<5"]) == 2
    report = anygood.check(path, predicted="old,new", require="rmse<5")
    assert report.result.gates[0].value == pytest.approx(rmse(rivals(), "old"))
    assert report.verdict.text.endswith("Of the other models, old fails rmse<5.")


def test_fit_gates_only_the_chosen_model():
    sets = [["x"], ["region"]]
    assert anygood.fit(rivals()[["x", "region", "actual"]], "actual", features=sets, require="rmse<2").passed


def test_the_verdict_and_the_gain_are_against_what_is_in_use():
    table = rivals()
    report = anygood.check(table, predicted="new", baseline="old", require=["gain.low>0", "gain>90%"])
    assert "what is in use (old)" in report.verdict.text
    low, value = (gate.value for gate in report.result.gates)
    assert low < value == pytest.approx(1 - rmse(table, "new") / rmse(table, "old"))
    assert [gate.passed for gate in report.result.gates] == [True, False]
    assert anygood.check(table, predicted="old", baseline="new").verdict.level == "poor"


def test_it_names_the_segment_that_got_worse_and_invents_none():
    table = rivals(north=2.5)
    report = anygood.check(table, predicted="new", baseline="old")
    [setback], north = model_of(report).setbacks, table.filter(region="n")
    assert (setback.label, setback.n) == ("region is n", north.height)
    assert setback.gain.value == pytest.approx(1 - rmse(north, "new") / rmse(north, "old"))
    assert "worse than old where region is n" in " ".join(repr(report).split())
    equals = (
        rivals(seed).with_columns(new=pl.col("actual") + 1.5 * (pl.col("new") - pl.col("actual"))) for seed in range(12)
    )
    assert sum(bool(model_of(anygood.check(each, predicted="new", baseline="old")).setbacks) for each in equals) <= 1


def test_what_is_in_use_may_be_a_model():
    table = rivals().drop("old").to_pandas()
    champion = LinearRegression().fit(table[["x"]], table["actual"] + 5)
    expected = math.sqrt(((table["actual"] - champion.predict(table[["x"]])) ** 2).mean())
    report = anygood.check(table, predicted="new", baseline=champion)
    assert report.baselines.filter(name="current")["value"].item() == pytest.approx(expected)
    fitted = anygood.fit(table, "actual", features="x", baseline=champion)
    assert fitted.baselines.filter(name="current")["value"].item() == pytest.approx(expected, rel=0.05)


def test_shares_ends_and_names_with_dots_can_be_gated():
    table = rivals().rename({"new": "v1.2 b"}).with_columns(lo=pl.col("old") - 6, hi=pl.col("old") + 6)
    report = anygood.check(table, predicted="v1.2 b,old", require=["v1.2 b.rmse.high<5", "change<5%", "coverage>0.5"])
    assert report.result.gates[0].value == model_of(report, "v1.2 b").scores["rmse"].high
    assert [gate.passed for gate in report.result.gates] == [True, False, False]
    own = anygood.check(table, predicted="old", lower="lo", upper="hi", require=["coverage>60%", "headroom<=1"])
    assert own.passed
    assert own.result.gates[0].value == table["actual"].is_between(table["lo"], table["hi"]).mean()


def test_require_raises_an_assertion_that_names_each_gate():
    report = anygood.check(rivals(), predicted="new")
    report.require("rmse<5", "n>=1000")
    with pytest.raises(AssertionError, match=r"^FAILED rmse<3: rmse is [34]\.\d+\npassed n>5: n is 1,200\nThe verdict"):
        report.require("n>5", "rmse<3")
    with pytest.raises(AssertionError, match="mae<1"):
        anygood.check(rivals(), predicted="new", require="mae<1").require()
    with pytest.raises(anygood.InputError, match="nothing to require"):
        report.require()


def test_flat_metrics_are_finite_numbers_under_plain_names():
    table = rivals().rename({"old": "old (v1)"})
    flat = anygood.check(table, predicted=["new", "old (v1)"]).flat_metrics()
    assert flat["rmse"] == flat["new.rmse"] == pytest.approx(rmse(table, "new"))
    assert flat["rmse_low"] < flat["rmse"] < flat["old__v1_.rmse"]
    assert all(re.fullmatch(r"[\w.-]+", name) and math.isfinite(value) for name, value in flat.items())
