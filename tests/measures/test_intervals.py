import numpy as np
import pytest
from scipy import stats

from anygood.measures.distributions import f_tail, t_limit
from benchmarks import calibration
from tests.reports import sales, scores


@pytest.mark.parametrize("freedom", [1, 2.5, 19, 255, 100_000])
def test_tails_agree_with_scipy(freedom):
    for terms in (1, 3, 60):
        for statistic in (0.01, 1, 4, 30):
            assert f_tail(statistic, terms, freedom) == pytest.approx(stats.f.sf(statistic, terms, freedom), rel=1e-7)
    assert t_limit(0.05, freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-7)


def test_the_interval_of_the_bias_is_close_to_students():
    y, p = sales(0, 64)
    bias, expected = scores(y, p)["bias"], stats.ttest_1samp(y - p, 0).confidence_interval()
    assert bias.low <= expected.low + 1e-9 < expected.high - 1e-9 <= bias.high
    assert bias.high - bias.low < 1.1 * (expected.high - expected.low)


def test_under_five_blocks_there_is_no_interval():
    y, p = sales(0)
    for found in (scores(y[:4], p[:4]), scores(y, p, group=np.arange(300) % 4), scores(y, p, time=np.arange(300) % 4)):
        assert found["mae"].low is None
        assert "at least 5" in found["mae"].reason


@pytest.mark.parametrize("name", list(calibration.ERRORS)[:7])
def test_intervals_cover(name):
    assert 0.88 <= calibration.rates(calibration.covered, name, range(40)).mean() <= 0.995


def test_ranges_hold_in_each_third_where_errors_fan_out():
    assert calibration.rates(calibration.held, ("gamma", 500), range(25)) == pytest.approx([0.8] * 3, abs=0.04)


def test_only_a_better_model_wins():
    assert calibration.rates(calibration.won, ("grouped", 2, 0), range(50))[0] <= 0.12
    assert calibration.rates(calibration.won, ("independent", 2, 0.1), range(20))[1] >= 0.9
