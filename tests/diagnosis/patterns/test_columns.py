from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
from scipy import stats

from anygood.diagnosis.patterns.columns import Column, calendar, design


def column_of(values):
    return Column.of(pl.Series("x", values))


def test_many_numbers_fall_into_twelve_bins_of_equal_counts():
    values = np.random.default_rng(0).lognormal(size=1_200)
    assert np.array_equal(column_of(values).codes, (stats.rankdata(values) - 1) // 100)


def test_the_bins_of_a_large_column_are_nearly_equal():
    column = column_of(np.random.default_rng(0).normal(size=60_000))
    assert column.counts[:-1] == pytest.approx(5_000, rel=0.15)


def test_a_few_numbers_get_a_bin_each_and_blanks_get_the_last():
    column = column_of([5.0, 1.0, None, 3.0, 1.0, np.inf, np.nan])
    assert column.codes.tolist() == [2, 0, 3, 1, 0, 3, 3]
    assert column.values[[2, 5, 6]].tolist() == [0, 0, 0]


def test_one_wild_value_does_not_set_the_scale():
    values = np.random.default_rng(0).normal(50, 5, 1_000)
    column = column_of(np.r_[values, 1e12])
    assert column.values[:-1] == pytest.approx(stats.zscore(values), abs=0.05)
    assert column.values[-1] == 6


def test_levels_come_commonest_first_then_blanks_then_the_rare_ones():
    column = column_of([None] * 6 + ["b"] * 5 + ["a"] * 3 + ["rare", "rarer"])
    assert column.levels == ("b", "a", None)
    assert column.codes.tolist() == [2] * 6 + [0] * 5 + [1] * 3 + [3, 3]


def test_only_the_commonest_of_very_many_levels_are_kept():
    column = column_of([f"level {code}" for code in range(300) for _ in range(3)])
    assert column.counts.tolist() == [3] * 250 + [150]


@pytest.mark.parametrize("values", [[7.0] * 9, ["a"] * 9, [np.nan] * 9, [f"row {place}" for place in range(9)]])
def test_a_column_that_is_constant_or_names_each_row_is_not_searched(values):
    assert column_of(values) is None


def test_the_slices_of_numbers_are_every_range_but_the_whole_and_the_blanks():
    column = column_of([1, 2, 3, None])
    described = [column.describe(chosen)[1] for chosen in column.slices if chosen.any()]
    assert [(each["low"], each["high"]) for each in described[:-1]] == [(1, 1), (1, 2), (2, 2), (2, 3), (3, 3)]
    assert described[-1] == {"column": "x", "values": [None]}


def test_a_level_is_named_in_words_and_as_data():
    column = column_of(["west"] * 4 + ["east"] * 3)
    assert column.describe(column.slices[1]) == ("x is east", {"column": "x", "values": ["east"]})


def test_a_date_gives_the_cycles_that_it_can_show():
    one_year = pl.Series("day", [date(2024, 1, 1), date(2024, 7, 2)])
    three_years = pl.Series("at", [datetime(year, 3, 1, 17) for year in (2022, 2023, 2024)])
    assert [part.to_list() for part in calendar(one_year)] == [["Monday", "Tuesday"]]
    assert {part.name: part[0] for part in calendar(three_years)} == {
        "weekday of at": "Tuesday",
        "hour of at": 17,
        "month of at": "March",
    }


def test_the_design_has_a_standardised_line_for_each_number_and_all_levels_but_one():
    kind = np.repeat(["a", "b", "c"], [5, 4, 3])
    number, category = column_of(np.arange(12.0)), column_of(kind)
    lines, owners = design([number, category], max_levels=4)
    assert owners == [number, category, category]
    assert lines == pytest.approx(stats.zscore([np.arange(12), kind == "a", kind == "b"], axis=1), abs=1e-6)
