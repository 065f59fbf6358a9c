import numpy as np
import polars as pl
import pytest

from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.derived_columns import made_from_answer, reproducing

ROWS = 500
RNG = np.random.default_rng(0)
PREDICTED = RNG.uniform(50, 150, ROWS)
ERROR = RNG.normal(0, 10, ROWS)
ACTUAL = PREDICTED + ERROR
OTHERS = dict(zip("abcdefg", RNG.uniform(1, 9, (7, ROWS)), strict=True))

DERIVED = {
    "residual": -ERROR,
    "rounded squared error": (ERROR**2).round(1),
    "percent error": 100 * np.abs(ERROR) / ACTUAL,
    "logarithm of the actual": np.log(ACTUAL),
    "flag of large misses": np.abs(ERROR) > 15,
    "flag of high actuals": ACTUAL > 100,
}
INNOCENT = {
    "noise": OTHERS["a"],
    "rescaled prediction": PREDICTED / 7,
    "strong but noisy predictor of the error": ERROR + OTHERS["a"] * 3,
}


def is_derived(values, actual=ACTUAL):
    return bool(made_from_answer([Column.of(pl.Series("x", values))], actual, [PREDICTED]))


@pytest.mark.parametrize("values", DERIVED.values(), ids=DERIVED)
def test_a_column_made_from_the_answer_is_spotted(values):
    assert is_derived(values)


@pytest.mark.parametrize("values", INNOCENT.values(), ids=INNOCENT)
def test_other_columns_are_not(values):
    assert not is_derived(values)


def test_a_segment_that_is_far_off_is_no_flag():
    segment = np.arange(ROWS) % 5 == 0
    assert not is_derived(segment, actual=ACTUAL + 300 * segment)


def test_tied_answers_do_not_follow_the_column_that_a_file_is_sorted_by():
    assert not is_derived(np.arange(ROWS), actual=np.zeros(ROWS))


def reproducers(actual, **columns):
    table = pl.DataFrame({**OTHERS, **columns, "actual": actual})
    return reproducing(table, "actual", table.columns[:-1])


def test_a_sum_or_a_product_is_traced_to_its_columns():
    assert reproducers(3 + OTHERS["b"] - 2 * OTHERS["e"]) == ["b", "e"]
    assert reproducers(OTHERS["a"] * OTHERS["c"] / OTHERS["g"]) == ["a", "c", "g"]


def test_a_sum_is_traced_through_rounding():
    net, tax = 100 * OTHERS["a"] ** 2, 20 * OTHERS["b"] ** 2
    assert reproducers((net + tax).round(2), net=net.round(2), tax=tax.round(2)) == ["net", "tax"]


def test_a_close_fit_or_one_of_many_columns_is_no_formula():
    assert reproducers(OTHERS["a"] + OTHERS["b"] + ERROR / 1e4) == []
    assert reproducers(sum(OTHERS.values())) == []
