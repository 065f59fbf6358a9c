"""Each step of the interval, against a plain loop or a library."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import proportion_confint

from anygood.measures import bootstrap
from anygood.measures.intervals import wilson
from tests.reports import scores


def log_ratio(totals):
    return np.log(totals[0] / totals[1])


def plain(blocks):
    """The statistic, and its standard error from each block's influence."""
    top, bottom = blocks
    influence = top / top.sum() - bottom / bottom.sum()
    return log_ratio(blocks.sum(axis=1)), influence.std(ddof=1) * len(top) ** 0.5


@pytest.fixture
def blocks():
    return np.random.default_rng(0).lognormal(size=(2, 30))


def test_slopes_are_the_derivatives():
    assert bootstrap.slopes(log_ratio, np.array([[4.0], [1e-9]]))[:, 0] == pytest.approx([0.25, -1e9], rel=1e-13)


def test_the_first_draw_is_the_data_and_all_are_as_large():
    draws = bootstrap.draws(30)
    assert (draws[0] == 1).all()
    assert (draws.sum(axis=1) == 30).all()
    assert (draws[1:] == 0).mean() == pytest.approx((29 / 30) ** 30, abs=0.01)


def test_the_limits_are_those_of_a_bootstrap_written_as_a_loop(blocks):
    values, errors = np.array([plain(blocks.repeat(draw.astype(int), axis=1)) for draw in bootstrap.draws(30)]).T
    assert np.array(bootstrap.resampled(log_ratio, blocks)) == pytest.approx(np.array([values, errors]))
    t = np.sort((values[1:] - values[0]) / errors[1:])
    found = bootstrap.half_widths(log_ratio, blocks, floor=0, stretch=np.ones(2), comparisons=1)
    assert found == pytest.approx(errors[0] * np.array([t[974], -t[24]]))


def test_more_comparisons_widen_by_bonferronis_rule(blocks):
    one, ten = (bootstrap.half_widths(log_ratio, blocks, 1, np.ones(2), comparisons) for comparisons in (1, 10))
    # The 0.25% and 2.5% points of Student's t with 29 degrees of freedom.
    assert ten / one == pytest.approx(3.0380 / 2.0452, rel=1e-4)


def test_carry_over_is_the_long_run_factor_of_an_ar1():
    series = sm.tsa.ArmaProcess([1, -0.5]).generate_sample(50_000, distrvs=np.random.default_rng(0).standard_normal)
    assert bootstrap.carry_over(series) == pytest.approx(3**0.5, rel=0.02)
    assert bootstrap.carry_over(np.tile([1.0, -1.0], 10)) == 1


@pytest.mark.parametrize("inside", [0, 3, 25, 50])
def test_wilsons_interval(inside):
    assert wilson(inside / 50, 50, 1.959963985) == pytest.approx(proportion_confint(inside, 50, method="wilson"))


def test_groups_give_the_cluster_robust_interval():
    random, group = np.random.default_rng(0), np.arange(2_000) % 40
    error = random.normal(size=40)[group] + random.normal(size=2_000)
    robust = sm.OLS(error, np.ones(2_000)).fit(cov_type="cluster", cov_kwds={"groups": group}, use_t=True)
    bias = scores(error, np.zeros(2_000), group=group)["bias"]
    assert bias.high - bias.low == pytest.approx(np.ptp(robust.conf_int()), rel=0.1)
