from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

import anygood
from anygood.measures import curves


def test_a_local_average_finds_the_mean_and_the_band():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 5, 50_000)
    found = curves.local_average(x, 2 * x + rng.normal(0, x), np.ones(len(x)))
    assert found.mean == pytest.approx(2 * found.x, rel=0.05)
    assert found.high - found.low == pytest.approx(2 * stats.norm.ppf(0.9) * found.x, rel=0.08)


def test_ties_stay_in_one_bin_and_weights_count_as_repeats():
    rng = np.random.default_rng(1)
    x, y, weight = np.repeat([0.0, 1, 5], [500, 30, 30]), rng.normal(size=560), rng.integers(1, 4, 560)
    weighted = curves.local_average(x, y, weight.astype(float))
    repeated = curves.local_average(x.repeat(weight), y.repeat(weight), np.ones(weight.sum()))
    assert weighted.x.tolist() == [0, 1, 5]
    for part in ("mean", "low", "high"):
        assert getattr(weighted, part) == pytest.approx(getattr(repeated, part))


def test_few_rows_get_no_local_average():
    assert curves.local_average(np.arange(30.0), np.arange(30.0), np.ones(30)) is None


def test_density_matches_numpys_histogram():
    x, y, weight = np.random.default_rng(2).uniform(1, 2, (3, 5000))
    cells, sides = curves.density(x, y, weight)
    expected = np.histogram2d(y, x, curves.GRID, weights=weight)[0]
    assert cells == pytest.approx(expected / expected.max())
    assert sides == (x.min(), x.max(), y.min(), y.max())


def test_the_histogram_accounts_for_every_row():
    error = np.r_[np.random.default_rng(3).normal(size=999), 1000]
    edges, shares, beyond = curves.miss_sizes(error, np.ones(1000), reach=32)
    assert (shares.sum(), beyond) == pytest.approx((0.999, 0.001))
    assert 32 < edges[-1] < 1000


@pytest.mark.parametrize("rows", [40, 5000])
def test_normal_quantiles_match_scipy_and_keep_the_ends(rows):
    error = np.random.default_rng(4).laplace(3, 2, rows)
    expected, seen = curves.against_normal(error, np.ones(rows))
    rank = np.searchsorted(np.sort(error), seen)
    assert rank[[0, -1]].tolist() == [0, rows - 1]
    assert expected == pytest.approx(stats.norm.ppf((rank + 0.5) / rows, error.mean(), error.std()))


def test_many_hours_are_averaged_over_whole_days():
    hours = np.arange(24 * 30)
    actual = 100.0 + 50 * np.sin(hours * 2 * np.pi / 24) + hours // 24
    when = [datetime(2024, 1, 1) + timedelta(hours=int(hour)) for hour in hours]
    for columns, time in (({"time": when}, "time"), ({"day": hours // 24, "hr": hours % 24}, "day,hr")):
        table = pl.DataFrame({"y": actual, "p": actual - 2, **columns}).sample(fraction=1, shuffle=True, seed=0)
        line = curves.timeline(anygood.check(table, actual="y", predicted="p", time=time)._judged.test, "p")
        assert line.stretch == "day"
        assert line.actual == pytest.approx(100 + np.arange(30))
        assert line.predicted == pytest.approx(98 + np.arange(30))
        assert np.diff(line.x) == pytest.approx(1)


@pytest.mark.parametrize("scale", [False, True])
def test_the_cost_curve_passes_through_the_score_and_its_cheapest_point(forecast, scale):
    shifts, costs, best = curves.cost_curve(forecast._judged.test, forecast.best, scale)
    assert costs[shifts == 0] == pytest.approx(forecast.result.models[forecast.best].scores["cost"].value)
    assert best > 0
    assert costs[shifts == best] == pytest.approx(costs.min())
