import pytest
from numpy import inf, nan

import anygood
from tests.reports import model_of


def interval(lower, upper):
    report = anygood.check(actual=[1, 5], predicted=[2, 3], lower=lower, upper=upper, level=0.8)
    return model_of(report).own_intervals[0]


@pytest.mark.parametrize(
    ("lower", "upper", "coverage", "unbounded"),
    [
        ([-inf, 2], [inf, 4], 0.5, "1 row"),
        ([-inf, -inf], [3, 4], 0.5, "2 rows"),
        ([0, 5], [inf, inf], 1, "2 rows"),
        ([inf, 2], [inf, 4], 0, "1 row"),
    ],
)
def test_an_infinite_end_counts_for_coverage_and_leaves_no_mean_width(lower, upper, coverage, unbounded):
    found = interval(lower, upper)
    assert (found.n, found.coverage.value) == (2, coverage)
    assert (found.width.value, found.interval_score.value) == (None, None)
    assert unbounded in found.width.reason
    assert f"is unbounded in {unbounded}" in found.text


def test_a_row_with_a_blank_end_is_left_out():
    found = interval([nan, 2], [inf, 4])
    assert (found.n, found.coverage.value, found.width.value) == (1, 0, 2)
    assert found.interval_score.value == pytest.approx(2 + 10 * 1)
