"""Each scan's best candidate, against a search that fits every pattern to the rows."""

from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from anygood.diagnosis.patterns.candidates import Aspect, PatternForm
from anygood.diagnosis.patterns.changes import changes
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.scanner import Scanner

ROWS = 240


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture(params=["equal", "unequal"])
def weight(request):
    weight = np.ones(ROWS) if request.param == "equal" else np.random.default_rng(9).uniform(0.5, 2, ROWS)
    return weight / weight.sum()


def scanner_of(table, weight, **options):
    return Scanner([Column.of(series) for series in pl.DataFrame(table)], weight, **options)


def weighted(error, weight):
    return weight * (error - weight @ error)


def explained(error, weight, *terms):
    return sm.WLS(error, np.column_stack([np.ones(ROWS), *terms]), weight).fit().ess


def slices_of(scanner, error, mean_error):
    weighted_error = weighted(error, scanner.weight)
    return scanner.slices(weighted_error, scanner.column_sums(weighted_error), mean_error)


def ranges(values):
    distinct = np.unique(values)
    return [(low <= values) & (values <= high) for low, high in product(distinct, distinct) if low <= high]


def worst_by_brute_force(masks, error, weight, size=abs):
    def mean(rows):
        return np.average(error[rows], weights=weight[rows])

    allowed = [rows for rows in masks if 12 <= rows.sum() <= ROWS - 12 and weight[rows].sum() < 0.65]
    worse = [rows for rows in allowed if size(mean(rows)) >= size(mean(~rows))]
    return max(worse, key=lambda rows: explained(error, weight, rows))


def test_the_worst_level_range_and_pair_are_those_of_a_brute_force_search(rng, weight):
    kind, size = rng.choice(list("abcd"), ROWS), rng.integers(0, 4, ROWS)
    error = rng.normal(0.2, 1, ROWS)
    levels = [kind == level for level in "abcd"]
    # A pair may not take every value of a column, or it would be a slice of the other alone.
    pairs = [level & span for level in levels for span in ranges(size) if not span.all()]

    found = slices_of(scanner_of({"kind": kind, "size": size}, weight), error, mean_error=weight @ error)

    for candidate, masks in zip(found, (levels, ranges(size), pairs), strict=True):
        expected = worst_by_brute_force(masks, error, weight)
        assert np.array_equal(candidate.inside, expected)
        assert candidate.gain == pytest.approx(explained(error, weight, expected))


def test_a_slice_of_sizes_is_one_with_larger_misses_and_never_one_with_smaller(rng, weight):
    hour = rng.integers(0, 10, ROWS)
    sizes = np.abs(rng.normal(size=ROWS)) * np.where(hour == 4, 0.01, 1)

    (found,) = slices_of(scanner_of({"hour": hour}, weight), sizes, mean_error=None)

    assert np.array_equal(found.inside, worst_by_brute_force(ranges(hour), sizes, weight, size=float))


def test_the_step_is_the_least_squares_change_point(rng, weight):
    periods = rng.permutation(np.arange(ROWS) // 6)
    error = rng.normal(size=ROWS) + 0.3 * (periods > 25)

    step, trend = changes(periods, weighted(error, weight), weight, Aspect.DIRECTION, min_rows=12)

    later = max((periods > cut for cut in range(periods.max())), key=lambda rows: explained(error, weight, rows))
    assert np.array_equal(step.inside, later)
    assert step.gain == pytest.approx(explained(error, weight, later))
    assert trend.gain == pytest.approx(explained(error, weight, periods))


def test_a_change_of_size_needs_more_rows_than_a_change_of_direction(weight):
    periods = np.arange(ROWS)
    error = weighted(1.0 * (periods >= ROWS - 6), weight)
    rows = {aspect: changes(periods, error, weight, aspect, min_rows=12)[0].inside.sum() for aspect in Aspect}
    assert rows == {Aspect.DIRECTION: 6, Aspect.SIZE: 12}


def test_the_best_product_and_the_mix_are_those_of_least_squares(rng, weight):
    scanner = scanner_of({name: rng.uniform(size=ROWS) for name in "abcde"}, weight)
    values = {column.name: column.values.astype(float) for column in scanner.columns}
    error = rng.normal(size=ROWS) + 0.2 * values["a"]

    best, mix = scanner.across_columns(weighted(error, weight))

    gains = {(a, b): explained(error, weight, values[a] * values[b]) for a, b in combinations(values, 2)}
    assert tuple(column.name for column in best.columns) == max(gains, key=gains.get)
    assert best.gain == pytest.approx(max(gains.values()), rel=1e-4)
    # The terms are centred without the weights, which leaves a little of the intercept in them.
    assert mix.gain == pytest.approx(explained(error, weight, *values.values()), rel=0.01)
    assert mix.terms == 5


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_a_curve_has_the_degree_that_pays_for_its_terms(rng, weight, degree):
    x = rng.integers(-3, 4, ROWS)
    error = 3 * (x / 3) ** degree + rng.normal(0, 0.1, ROWS)
    scanner = scanner_of({"x": x}, weight)

    (curve,) = scanner.along_columns(scanner.column_sums(weighted(error, weight)), penalty=0.01)

    assert len(curve.basis) == degree
    assert curve.gain == pytest.approx(explained(error, weight, *(x**power for power in range(1, degree + 1))))


def test_the_levels_of_a_category_explain_their_between_groups_variance_unless_they_are_groups(rng, weight):
    kind, error = rng.choice(list("abcd"), ROWS), rng.normal(size=ROWS)
    scanner = scanner_of({"kind": kind}, weight)
    grouped = scanner_of({"kind": kind}, weight, group_names=["kind"])

    (levels,) = scanner.along_columns(scanner.column_sums(weighted(error, weight)), penalty=0)

    assert (levels.form, levels.terms) == (PatternForm.LEVELS, 3)
    assert levels.gain == pytest.approx(explained(error, weight, *(kind == level for level in "abc")))
    assert grouped.along_columns(grouped.column_sums(weighted(error, weight)), penalty=0) == []
