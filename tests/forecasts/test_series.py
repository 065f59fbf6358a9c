import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anygood
from anygood.cli import main
from benchmarks.backtests import FIRST_DAY, backtest, products

LAST_TRAINING_DAY = FIRST_DAY + 111


def judge(table, **options):
    later = table["ds"] > LAST_TRAINING_DAY
    return anygood.check(table[later], train=table[~later][["unique_id", "ds", "y"]], **options)


def two_small_ones(seed=0):
    table = products(seed, sizes=[20, 30, *np.geomspace(500, 20_000, 38)])
    return table.assign(mean=table["mean"] * np.where(table["unique_id"] < "P02", 1.7, 1))


def test_two_small_products_that_are_forecast_too_high_come_first():
    for seed in range(5):
        report = judge(two_small_ones(seed), predicted="mean")
        first = report.series.head(2)
        assert set(first["label"]) == {"P00", "P01"}
        assert first["too_high"].to_list() == pytest.approx([0.7, 0.7], abs=0.25)
        named = next(line for line in report.result.models["mean"].summary if line.startswith("Fix first"))
        assert (named.count("too high"), named.count("P0")) == (2, 2)
        assert not any("P3" in each.text for each in report.findings)


def test_a_sound_forecast_has_nothing_to_fix():
    reports = [judge(products(seed), predicted="mean") for seed in range(12)]
    assert sum(report.series["sure"].any() for report in reports) <= 1
    assert [report.verdict.level for report in reports].count("good") >= 11


def test_with_a_cost_the_money_ranks_the_series():
    table = two_small_ones()
    table.loc[table["unique_id"] == "P39", "mean"] *= 1.3
    assert judge(table, predicted="mean").series["label"][2] == "P39"
    first = judge(table, predicted="mean", cost_over=2, cost_under=2).series.row(0, named=True)
    rows = table[(table["unique_id"] == "P39") & (table["ds"] > LAST_TRAINING_DAY)]
    cost, unbiased = (2 * (rows["y"] - rows["mean"] * f).abs().sum() for f in (1, rows["y"].sum() / rows["mean"].sum()))
    assert (first["label"], first["total_cost"]) == ("P39", pytest.approx(cost))
    assert 0.5 < first["avoidable_cost"] / (cost - unbiased) < 1


def test_a_series_that_loses_to_its_own_rule_is_told_which():
    table = products(sizes=[500] * 40)
    table.loc[table["unique_id"] == "P07", "mean"] *= np.tile([0.1, 1.9], 70)
    first = judge(table, predicted="mean").series.row(0, named=True)
    assert (first["label"], first["cause"], first["sure"]) == ("P07", "rule", True)


def test_each_series_has_its_own_scores():
    table = products().assign(w=np.tile([1.0, 3.0], 2_800))
    report = judge(table, predicted="mean", weight="w")
    found = report.series.sort("label")
    rows = table[table["ds"] > LAST_TRAINING_DAY]
    error = rows["y"] - rows["mean"]
    sums = pd.DataFrame({"e": error, "miss": error.abs(), "square": error**2, "y": rows["y"], "w": 1})
    sums = sums.mul(rows["w"], axis=0).groupby(rows["unique_id"]).sum()
    assert found["bias"].to_list() == pytest.approx(list(sums["e"] / sums["w"]))
    assert found["rmse"].to_list() == pytest.approx(list((sums["square"] / sums["w"]) ** 0.5))
    assert found["wape"].to_list() == pytest.approx(list(100 * sums["miss"] / sums["y"]))
    assert set(found["n"]) == {28}
    assert report.result.models["mean"].scores["series_wape"].value == pytest.approx(found["wape"].mean())


def test_intermittent_series_are_marked_and_decided_by_rmsse():
    report = judge(products(sizes=[*[0.2] * 30, *[3] * 8, 900, 2_000]), predicted="mean")
    assert (report.result.decision.metric, report.verdict.level) == ("rmsse", "good")
    assert report.series["intermittent"].sum() == 30
    finding = next(each for each in report.findings if each.code == "intermittent")
    assert finding.evidence["beaten_by_zero"] >= 25
    assert "a forecast of zero" in " ".join(repr(report).partition("Scores")[0].split())


def test_the_scale_free_metric_decides_only_where_size_would():
    assert judge(products(sizes=[100] * 40), predicted="mean").result.decision.metric == "rmse"
    unequal = products(sizes=[*[100] * 38, 3_000, 5_000])
    assert judge(unequal, predicted="mean").result.decision.metric == "mase"
    assert judge(unequal, predicted="mean", cost_shape="quadratic").result.decision.metric == "rmse"
    assert anygood.check(unequal, predicted="mean").result.decision.metric == "series_wape"


@pytest.mark.parametrize("metric", ["mae", "rmse", "wape", "mape", "smape", "rmsle", "mase", "rmsse", "series_wape"])
def test_a_chosen_metric_rules_the_baselines_and_the_comparison(metric):
    table = products(series=12, sizes=np.geomspace(50, 5_000, 12))
    report = judge(table.assign(high=table["mean"] * 1.3), predicted=["high", "mean"], metric=metric, by="unique_id")
    value = report.result.models["mean"].scores[metric].value
    assert (report.result.decision.metric, report.result.decision.winner) == (metric, "mean")
    assert report.baselines.filter(model="mean", name="series mean")["model_value"].item() == pytest.approx(value)
    assert report.result.models["high"].headroom.gain.value > 0.3
    assert report.comparison["series_won_by_b"].item() == 12


def test_a_metric_that_the_rows_rule_out_is_refused():
    with pytest.raises(anygood.InputError, match=r"cannot judge 'predicted'\. 50% of the actual values are zero"):
        anygood.check(actual=[0, 1], predicted=[1, 1], metric="mape")


@pytest.mark.parametrize("cutoffs", [False, True])
def test_a_history_too_large_to_remember_gives_the_same_report(monkeypatch, cutoffs):
    history = products().drop(columns="mean").sample(frac=0.97, random_state=0).sort_values(["unique_id", "ds"])
    rows = backtest(history, 7, 14, windows=3, step=7).drop(columns=["Naive", "Average", "SeasonalNaive"])
    if not cutoffs:
        rows = rows.drop(columns="cutoff").drop_duplicates(["unique_id", "ds"])
        history = history[history["ds"] < rows["ds"].min()]
    rows = rows.sample(frac=1, random_state=0)
    rows.iloc[:3, 1] = pd.NaT
    whole = anygood.check(rows, train=history)
    monkeypatch.setattr("anygood.tally.first_pass.HISTORY_CELLS", 600)
    monkeypatch.setattr("anygood.judging.tallying.SHARD_ROWS", 1_000)
    parted = anygood.check(rows, train=history)
    assert_frame_equal(parted.metrics, whole.metrics)
    assert_frame_equal(*(each.baselines.filter(pl.col("name") != "mean") for each in (parted, whole)))
    assert_frame_equal(
        *(
            each.series.select("model", "label", "n", "mase", "gain", "rule").sort("model", "label")
            for each in (parted, whole)
        )
    )
    assert not parted.metrics["approximate"].any()


def test_the_series_are_saved_and_loaded_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = products().assign(unique_id=lambda t: "=" + t["unique_id"])
    table.rename(columns={"mean": "forecast"}).to_csv("sales.csv", index=False)
    assert main(["check", "sales.csv", "-o", "report.json", "--series", "series.csv"]) == 0
    assert main(["render", "report.json", "--series", "series.parquet"]) == 0
    assert pl.read_parquet("series.parquet").equals(anygood.check("sales.csv").series)
    assert pl.read_csv("series.csv")["label"].str.starts_with("'=P").sum() == 40
    assert main(["check", "sales.csv", "--series", "sales.csv"]) == main(["demo", "--series", "none.csv"]) == 2


def test_people_do_not_name_a_series():
    table = products().assign(unique_id=lambda t: t["unique_id"] + "@example.org")
    report = judge(table, predicted="mean")
    assert "example.org" not in report.to_json()
    assert report.series["label"].n_unique() == 40
