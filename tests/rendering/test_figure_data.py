import json
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

import anygood
from anygood.figure_data import averages, scatter
from anygood.figure_data.coordinates import rounded
from anygood.figure_data.cost import cost_curve
from anygood.figure_data.distribution import miss_histogram, normal_quantiles
from anygood.figure_data.variable import DrawnVariable
from anygood.judging import assemble
from anygood.measures.quantiles import quantile
from anygood.result import Estimate, Fix


def variable(values, weight=None):
    return DrawnVariable(values, np.ones(len(values)) if weight is None else weight)


def local_average(x, y, weight):
    return averages.binned_average(variable(x, weight), variable(y, weight))


def figures(report):
    return report.result.models[report.best].figures


def test_a_local_average_finds_the_mean_and_the_band():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 5, 50_000)
    found = local_average(x, 2 * x + rng.normal(0, x), np.ones(len(x)))
    assert found.mean == pytest.approx(2 * np.array(found.x), rel=0.05)
    assert np.subtract(found.high, found.low) == pytest.approx(2 * stats.norm.ppf(0.9) * np.array(found.x), rel=0.08)


def test_ties_stay_in_one_bin_and_weights_count_as_repeats():
    rng = np.random.default_rng(1)
    x, y, weight = np.repeat([0.0, 1, 5], [500, 30, 30]), rng.normal(size=560), rng.integers(1, 4, 560)
    weighted = local_average(x, y, weight.astype(float))
    repeated = local_average(x.repeat(weight), y.repeat(weight), np.ones(weight.sum()))
    assert weighted.x == [0, 1, 5]
    for part in ("mean", "low", "high"):
        assert getattr(weighted, part) == pytest.approx(getattr(repeated, part))


def test_few_rows_get_no_local_average():
    assert local_average(np.arange(30.0), np.arange(30.0), np.ones(30)) is None


def test_density_matches_numpys_histogram():
    x, y, weight = np.random.default_rng(2).uniform(1, 2, (3, 5000))
    cells, sides = scatter.density(x, y, weight)
    expected = np.histogram2d(y, x, (scatter.GRID_ROWS, scatter.GRID_COLUMNS), weights=weight)[0]
    assert cells == pytest.approx(expected / expected.max())
    assert sides == (x.min(), x.max(), y.min(), y.max())


def test_the_histogram_accounts_for_every_row():
    error = np.r_[np.random.default_rng(3).normal(size=999), 1000]
    found = miss_histogram(variable(error), mark=32)
    assert (sum(found.shares), found.beyond) == pytest.approx((0.999, 0.001))
    assert 32 < found.edges[-1] < 1000
    assert found.shares == pytest.approx(np.histogram(np.abs(error), found.edges)[0] / 1000, abs=0.0015)


@pytest.mark.parametrize("rows", [40, 5000])
def test_normal_quantiles_match_scipy_and_keep_the_ends(rows):
    error = np.random.default_rng(4).laplace(3, 2, rows)
    # Steps of 0.001 survive the rounding of what is drawn, and distinct values keep their ranks.
    error = np.unique(error.round(3))
    rows, found = len(error), normal_quantiles(variable(error)).points
    expected, rank = found.x, np.searchsorted(error, found.y)
    assert rank[[0, -1]].tolist() == [0, rows - 1]
    assert expected == pytest.approx(stats.norm.ppf((rank + 0.5) / rows, error.mean(), error.std()), abs=5e-4)


def test_many_hours_are_averaged_over_whole_days():
    hours = np.arange(24 * 30)
    actual = 100.0 + 50 * np.sin(hours * 2 * np.pi / 24) + hours // 24
    when = [datetime(2024, 1, 1) + timedelta(hours=int(hour)) for hour in hours]
    for columns, time in (({"time": when}, "time"), ({"day": hours // 24, "hr": hours % 24}, "day,hr")):
        table = pl.DataFrame({"y": actual, "p": actual - 2, **columns}).sample(fraction=1, shuffle=True, seed=0)
        line = figures(anygood.check(table, actual="y", predicted="p", time=time)).timeline
        assert line.stretch == "day"
        assert line.actual == pytest.approx(100 + np.arange(30))
        assert line.predicted == pytest.approx(98 + np.arange(30))
        assert np.diff(line.x) == pytest.approx(1)


@pytest.mark.parametrize("scale", [False, True])
def test_the_cost_curve_passes_through_the_score_and_its_cheapest_point(forecast, scale, monkeypatch):
    samples = []
    monkeypatch.setattr(assemble, "with_figures", lambda result, test, *_: samples.append(test) or result)
    anygood.check(forecast.rows, actual="orders", predicted=forecast.best, cost_over=1, cost_under=4)
    fix = Fix("scale" if scale else "shift", 1.5, "cost", 0, 0, Estimate(None), 0, 0, "")
    curve = cost_curve(samples[0], forecast.best, replace(forecast.result.models[forecast.best], findings=[], fix=fix))
    assert curve.advised == (0.5 if scale else 1.5)
    shifts, costs, best = np.array(curve.points.x), np.array(curve.points.y), curve.cheapest
    assert costs[shifts == 0] == pytest.approx(forecast.result.models[forecast.best].scores["cost"].value)
    assert best > 0
    assert costs[shifts == best] == pytest.approx(costs.min())


def test_weighted_quantiles_are_those_of_repeated_values():
    rng = np.random.default_rng(5)
    values, shares = rng.normal(size=40), np.arange(65) / 64
    for repeats in (np.ones(40, int), rng.integers(1, 4, 40)):
        expected = np.quantile(np.repeat(values, repeats), shares, method="averaged_inverted_cdf")
        assert quantile(values, repeats * 0.1, shares) == pytest.approx(expected)


def test_the_worst_rows_are_the_earlier_of_a_tie():
    error = np.random.default_rng(6).integers(-9, 9, 500).astype(float)
    assert variable(error).furthest_from_zero(20).tolist() == np.argsort(-np.abs(error), kind="stable")[:20].tolist()


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e9, 1e-2), (-1e15, 1), (0, 1e-14), (0, 1e-310), (0, 1e200)])
def test_rounding_is_finer_than_the_eye_at_any_offset_and_unit(offset, unit):
    values = offset + unit * np.random.default_rng(7).normal(size=200)
    assert np.abs(rounded(values) - values).max() <= np.ptp(values) / 20_000


def test_a_small_error_survives_a_large_trend():
    predicted = 1e9 * np.arange(1, 61)
    error = np.random.default_rng(8).normal(size=60)
    line = figures(anygood.check(actual=predicted + error, predicted=predicted, time=np.arange(60))).timeline
    assert line.error == pytest.approx(error, abs=1e-4)


def test_figure_data_are_bounded_and_compact(large, forecast):
    assert len(json.dumps(large.to_dict()["models"]["p"]["figures"])) < 45_000
    assert all(model.figures.timeline for model in forecast.result.models.values())
    assert len(forecast.to_json().splitlines()) < 1000 * len(forecast.result.models)


def test_figure_data_hold_no_column_that_is_not_drawn():
    rng = np.random.default_rng(9)
    predicted = rng.uniform(0, 100, 300)
    table = {"y": predicted + rng.normal(size=300), "p": predicted, "note": rng.choice(["secret a", "secret b"], 300)}
    model = anygood.check(table, actual="y", predicted="p", show="note").to_dict()["models"]["p"]
    assert "secret" in json.dumps(model["worst"])
    assert "secret" not in json.dumps(model["figures"])
