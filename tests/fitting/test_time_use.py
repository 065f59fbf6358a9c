import numpy as np
import polars as pl
import pytest

import anygood
from anygood.fitting.cases import every_row
from anygood.fitting.splits import windows_ahead
from anygood.roles import Roles
from benchmarks.backtests import FIRST_DAY, products


def shops(growth=0.0):
    """143 weeks, with a peak in the 48th and the 51st of each year."""
    random = np.random.default_rng(0)
    shop, week = np.divmod(np.arange(20 * 143), 143)
    peak = 1 + 0.4 * (week % 52 == 47) + 0.7 * (week % 52 == 50)
    sales = random.uniform(3e5, 2e6, 20)[shop] * peak * (1 + growth * week) * random.normal(1, 0.06, len(week))
    return pl.DataFrame({"shop": shop.astype(str), "date": FIRST_DAY + 7 * week, "sales": sales})


def rmse(table, **options):
    report = anygood.fit(table, "sales", model="boosting", **options)
    return report.result.models["boosting"].scores["rmse"].value


@pytest.mark.parametrize("training_weeks", [100, 103])
def test_a_holiday_at_the_end_of_training_is_not_carried_forward(training_weeks):
    split = {"test_size": 1 - training_weeks / 143}
    assert rmse(shops(), **split) <= rmse(shops(), features="shop", **split) * 1.001


def test_a_real_trend_is_still_used():
    assert rmse(shops(0.01)) < 0.8 * rmse(shops(0.01), features="shop")


@pytest.mark.parametrize(
    ("reach", "size", "starts"), [(0.05, 5, [75, 80, 85, 90, 95]), (0.42, 42, [50, 52, 54, 56, 58]), (2, 50, [50])]
)
def test_validation_looks_as_far_ahead_as_the_test(reach, size, starts):
    cases = every_row(pl.DataFrame({"t": range(100), "y": 1.0}), Roles("y", time=("t",)))
    windows = windows_ahead(cases, 5, gap=0, reach=reach, least_history=0.5)
    assert [(len(each.train), len(each.test)) for each in windows] == [(start, size) for start in starts]


def test_the_metric_rules_the_choice():
    table = products(sizes=[*[10] * 39, 50_000])
    big = table["unique_id"] == "P39"
    table = table.assign(for_big=table["y"].where(big, 0), for_small=table["y"].where(~big, 0) * 3)
    table = table.assign(for_big=table["for_big"] + np.arange(len(table)) % 3)
    sets = [["unique_id", "for_big"], ["unique_id", "for_small"]]
    assert "for_big" in anygood.fit(table, "y", features=sets, metric="rmse").best
    assert "for_small" in anygood.fit(table, "y", features=sets, metric="mase").best
    assert "for_small" in anygood.fit(table, "y", features=sets).best
