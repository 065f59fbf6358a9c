"""Rows that belong together are found from the data, and the intervals then hold."""

import numpy as np
import pytest
from scipy import stats

import anygood
from anygood.diagnosis.relations import design_effect
from benchmarks.calibration_related import CASES, covered
from tests.reports import finding, model_of, sales

DAYS = np.datetime64("2024-01-01") + np.arange(600)


def test_the_design_effect_is_the_f_of_an_analysis_of_variance():
    random = np.random.default_rng(0)
    codes = random.integers(30, size=200)
    values = random.normal(size=200) + random.normal(0, 0.5, 30)[codes]
    expected = stats.f_oneway(*(values[codes == each] for each in range(30)))
    assert design_effect(codes, values) == pytest.approx((expected.statistic, expected.pvalue))


@pytest.mark.parametrize("name", CASES)
def test_intervals_hold_with_no_flag(name):
    assert np.mean([covered(name, seed) for seed in range(15)]) >= 0.85


@pytest.mark.parametrize(
    ("name", "column", "switch"), [("customers", "customer_id", "group"), ("orders", "order_date", "time")]
)
def test_the_first_screen_names_the_column_and_none_switches_it_off(name, column, switch):
    table = CASES[name](np.random.default_rng(0))
    report, off = anygood.check(table), anygood.check(table, **{switch: "none"})
    assert column in str(report).partition("Beats a rule")[0]
    assert finding(off, "related_rows") is None
    wide, narrow = (model_of(each).scores["bias"] for each in (report, off))
    assert wide.high - wide.low > 1.5 * (narrow.high - narrow.low)


def test_a_name_alone_relates_nothing():
    y, p = sales(0, 600)
    report = anygood.check({"actual": y, "predicted": p, "customer_id": np.arange(600) // 6, "order_date": DAYS})
    assert finding(report, "related_rows") is None
    assert report.result.about.columns.time == ()


def test_a_missed_effect_of_a_whole_number_is_a_flaw_and_no_label():
    (y, p), age = sales(0, 2_000), np.arange(2_000) % 60 + 18
    report = anygood.check({"actual": y + ((age - 48) / 10) ** 2 - 3, "predicted": p, "age": age})
    assert [each.code for each in report.findings] == ["underfit"]


def test_series_are_recognised_and_no_rule_averages_them():
    random = np.random.default_rng(0)
    day, shop = np.divmod(np.arange(600), 10)
    p = 100 * (1 + shop) + random.normal(0, 20, 600)
    table = {"date": DAYS[day], "actual": p + random.normal(0, 5, 600), "predicted": p}
    found, named = (anygood.check(table | {"shop": shop}, group=group) for group in (None, "shop"))
    assert model_of(found).baselines == model_of(named).baselines
    assert {each.name for each in model_of(anygood.check(table)).baselines} == {"mean", "season mean"}
