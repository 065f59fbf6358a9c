"""Naive baselines against pandas, with lags that follow timestamps."""

import numpy as np
import pandas as pd
import pytest

import anygood
from tests.reports import model_of


def panel(frequency, periods=120, shops=3):
    random = np.random.default_rng(0)
    dates = pd.date_range("2020-01-01", periods=periods, freq=frequency)
    table = pd.DataFrame({"date": np.tile(dates, shops), "shop": np.repeat(list("abcdefgh"[:shops]), periods)})
    table["period"], table["actual"] = np.tile(np.arange(periods), shops), random.normal(50, 9, len(table))
    table["predicted"] = table["actual"] + random.normal(size=len(table))
    return table.sample(frac=0.95, random_state=0)


def baselines(table, **options):
    return {each.name: each for each in model_of(anygood.check(table, group="shop", **options)).baselines}


def lagged_rmse(table, lag):
    pairs = table.merge(table.assign(period=table["period"] + lag), on=["shop", "period"])
    return len(pairs), pytest.approx(np.sqrt(np.mean((pairs["actual_x"] - pairs["actual_y"]) ** 2)))


@pytest.mark.parametrize(
    ("frequency", "season"), [("D", 7), ("B", 5), ("W", 52), ("MS", 12), ("ME", 12), ("QS", 4), ("h", 168)]
)
def test_the_season_is_inferred_and_gaps_do_not_shift_it(frequency, season):
    table = panel(frequency, 200)
    found = baselines(table)["season"]
    assert (found.n, found.value) == lagged_rmse(table, season)
    assert not found.fair


def test_a_baseline_knows_only_what_the_model_knew():
    table = panel("D")
    found = baselines(table, horizon=9)
    assert (found["season"].n, found["season"].value) == lagged_rmse(table, 14)
    ordered = table.sort_values("period")
    pairs = pd.merge_asof(ordered, ordered.assign(period=ordered["period"] + 9), on="period", by="shop").dropna()
    assert found["last"].value == pytest.approx(np.sqrt(np.mean((pairs["actual_x"] - pairs["actual_y"]) ** 2)))
    assert found["last"].fair


def test_a_cutoff_limits_the_baselines_and_gives_errors_by_horizon():
    dates, y = pd.date_range("2025-01-01", periods=40), np.arange(40.0)
    table = pd.DataFrame({"unique_id": "a", "ds": dates, "y": y, "Model": y + 0.5})
    table["cutoff"] = dates[0] + pd.to_timedelta(np.arange(40) // 4 * 4 - 1, "D")
    model = model_of(anygood.check(table))
    assert next(each.value for each in model.baselines if each.name == "last") == pytest.approx(7.5**0.5)
    assert [(each.label, each.n) for each in model.segments["horizon"]] == [(str(h), 10) for h in (1, 2, 3, 4)]


def test_mase_scales_each_series_by_its_own_training_rows():
    table = panel("D").sort_values(["shop", "period"])
    table.loc[table["shop"] == "a", ["actual", "predicted"]] *= 100
    train, test = table[table["period"] < 90], table[table["period"] >= 90]
    pairs = train.merge(train.assign(period=train["period"] + 7), on=["shop", "period"])
    scale = (pairs["actual_x"] - pairs["actual_y"]).abs().groupby(pairs["shop"]).mean()
    expected = ((test["actual"] - test["predicted"]).abs() / test["shop"].map(scale)).mean()
    assert model_of(anygood.check(test, train=train, group="shop")).scores["mase"].value == pytest.approx(expected)


def test_series_too_long_to_hold_are_sampled_and_say_so(monkeypatch):
    monkeypatch.setattr("anygood.tally.first_pass.HISTORY_CELLS", 300)
    monkeypatch.setattr("anygood.judging.tallying.LONGEST_SERIES", 100)
    table = panel("D", shops=8).assign(actual=lambda t: t["period"] * 1.0)
    found = baselines(table)["season"]
    assert (found.value, found.gain.approximate) == (pytest.approx(7), True)
    assert 200 < found.n < 300


@pytest.mark.parametrize(
    ("inner", "season", "words"),
    [
        (range(24), 168, "the same hour last week"),
        (range(8, 21), 91, "the same hour last week"),
        (range(1, 13), 12, "the same Teil one Runde earlier"),
        (range(1, 53), 52, "the same Teil one Runde earlier"),
    ],
)
def test_hours_are_told_by_their_values_and_not_by_a_header(inner, season, words):
    table = pd.MultiIndex.from_product([range(20), inner], names=["Runde", "Teil"]).to_frame(index=False)
    table = table.assign(shop="a", period=table.index, actual=np.sqrt(table.index), predicted=1.0)
    found = baselines(table, time="Runde,Teil")["season"]
    assert (found.n, found.value) == lagged_rmse(table, season)
    assert found.text == f"repeating {words}"


def rmse(table, guess):
    return pytest.approx(np.sqrt(np.mean((table["actual"] - guess) ** 2)))


def test_the_rules_of_the_training_rows():
    table = panel("D").sort_values("period").assign(weekday=lambda rows: rows["period"] % 7)
    train, test = table[table["period"] < 80], table[table["period"] >= 80]
    found = baselines(table.assign(split=np.where(table["period"] < 80, "train", "test")))
    for name, by, how in (
        ("series mean", ["shop"], "mean"),
        ("last in training", ["shop"], "last"),
        ("season mean", ["shop", "weekday"], "mean"),
        ("season in training", ["shop", "weekday"], "last"),
    ):
        guess = test.join(train.groupby(by)["actual"].agg(how).rename("guess"), on=by)["guess"]
        assert (found[name].value, found[name].fair) == (rmse(test, guess), True)


def test_without_training_rows_the_means_are_of_earlier_rows():
    table = panel("D").sort_values("period").assign(weekday=lambda rows: rows["period"] % 7)
    found = baselines(table)
    for name, by in (("series mean", ["shop"]), ("season mean", ["shop", "weekday"])):
        guess = table.groupby(by)["actual"].transform(lambda values: values.expanding().mean().shift())
        assert found[name].value == rmse(table, guess)


def test_groups_without_time_have_their_own_mean():
    table = panel("D", shops=8).drop(columns=["date", "period"])
    sums = table.groupby("shop")["actual"]
    others = (sums.transform("sum") - table["actual"]) / (sums.transform("size") - 1)
    assert (baselines(table)["others"].value, baselines(table)["others"].fair) == (rmse(table, others), False)
    train, test = table[:500], table[500:]
    guess = test["shop"].map(train.groupby("shop")["actual"].mean())
    assert baselines(test, train=train)["group mean"].value == rmse(test, guess)
