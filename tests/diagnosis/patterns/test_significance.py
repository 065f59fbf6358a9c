import numpy as np
import pytest
import statsmodels.api as sm
from scipy import signal, stats

from anygood.diagnosis.patterns.significance import Significance, clipped, robust_scale

ROWS = 400
RUNS = 600
INDEPENDENT = Significance.for_rows(np.ones(ROWS))


def chance(significance, error, *terms, even=False):
    design = np.column_stack([np.ones(len(error)), *terms])
    before = error - error.mean()
    fitted = design @ np.linalg.lstsq(design, before)[0]
    return significance.of(fitted, before, before - fitted, len(terms), even=even)


def rejected(significance, errors, term, level=0.05):
    return np.mean([chance(significance, error, term) < level for error in errors])


@pytest.mark.parametrize("terms", [1, 2, 5])
def test_independent_rows_get_the_f_test_of_a_regression(terms):
    rng = np.random.default_rng(terms)
    x = rng.normal(size=(terms, ROWS))
    error = 0.15 * x[0] + rng.normal(size=ROWS)
    expected = sm.OLS(error, sm.add_constant(x.T)).fit().f_pvalue
    assert chance(INDEPENDENT, error, *x, even=True) == pytest.approx(expected, rel=1e-6)


def test_a_slice_of_independent_rows_gets_students_test():
    inside = np.arange(ROWS) < 50
    error = np.random.default_rng(0).normal(size=ROWS) + 0.5 * inside
    expected = stats.ttest_ind(error[inside], error[~inside]).pvalue
    assert chance(INDEPENDENT, error, inside, even=True) == pytest.approx(expected, rel=1e-6)


def test_a_noisy_slice_gets_whites_test():
    inside = np.arange(ROWS) < 100
    error = np.random.default_rng(0).normal(size=ROWS) * np.where(inside, 4, 1) + 0.5 * inside
    white = sm.OLS(error, sm.add_constant(1.0 * inside)).fit(cov_type="HC1", use_t=True).pvalues[1]
    found = chance(INDEPENDENT, error, inside)
    # It has fewer degrees of freedom than statsmodels gives it.
    assert white < found < 1.1 * white
    assert chance(INDEPENDENT, error, inside, even=True) < white / 5


def shared_by_groups(rng):
    group = np.arange(ROWS) // 10
    return {"groups": group}, rng.normal(size=(RUNS, 40))[:, group] + rng.normal(size=(RUNS, ROWS))


def shared_by_periods(rng):
    time = np.arange(ROWS) // 5
    return {"times": time}, rng.normal(size=(RUNS, 80))[:, time] + rng.normal(size=(RUNS, ROWS))


def autocorrelated(rng):
    return {"times": np.arange(ROWS)}, signal.lfilter([1], [1, -0.7], rng.normal(size=(RUNS, ROWS)))


def wandering_series(rng):
    group, time = np.divmod(np.arange(ROWS), 40)
    errors = signal.lfilter([1], [1, -0.7], rng.normal(size=(RUNS, 10, 40)))
    return {"groups": group, "times": time}, errors.reshape(RUNS, ROWS)


@pytest.mark.parametrize("simulate", [shared_by_groups, shared_by_periods, autocorrelated, wandering_series])
def test_dependent_errors_raise_false_alarms_at_about_the_stated_rate(simulate):
    dependence, errors = simulate(np.random.default_rng(0))
    first_half = np.arange(ROWS) < ROWS // 2
    assert rejected(INDEPENDENT, errors, first_half) > 0.2
    # The rate has a standard error of 0.009.
    assert 0.01 < rejected(Significance.for_rows(np.ones(ROWS), **dependence), errors, first_half) < 0.075


def test_groups_cost_nothing_for_a_pattern_that_varies_within_each():
    dependence, errors = shared_by_groups(np.random.default_rng(0))
    alternate = np.arange(ROWS) % 2
    error = errors[0] + 0.4 * alternate
    grouped = Significance.for_rows(np.ones(ROWS), **dependence)
    assert chance(grouped, error, alternate) == pytest.approx(chance(INDEPENDENT, error, alternate))


def test_too_few_groups_or_periods_are_not_used():
    two = np.arange(ROWS) % 2
    significance = Significance.for_rows(np.ones(ROWS), groups=two, times=two)
    assert (significance.groups, significance.periods, significance.stretches) == (None, None, None)


def test_an_exact_pattern_is_sure_unless_it_uses_up_the_rows():
    pattern = np.array([-1.0, -1.0, 1.0, 1.0])
    significance = Significance.for_rows(np.ones(4))
    assert significance.of(pattern, pattern, np.zeros(4), terms=1) == 0
    assert significance.of(pattern, pattern, np.zeros(4), terms=2) == 1


def test_the_robust_scale_is_the_deviation_of_normal_errors_whatever_a_few_do():
    errors = np.random.default_rng(0).normal(0, 3, 50_000)
    errors[:100] = 1e9
    assert robust_scale(errors) == pytest.approx(3, rel=0.03)
    assert clipped(errors)[:100] == pytest.approx(15, rel=0.03)
    assert np.array_equal(clipped(errors)[100:], errors[100:])


def test_the_robust_scale_is_not_zero_when_most_errors_are():
    assert robust_scale(np.r_[np.zeros(98), 50, -50]) == 1
