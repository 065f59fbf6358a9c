import numpy as np
import pandas as pd
import pytest

import anygood
from benchmarks.backtests import FIRST_DAY


def stores(seed=0):
    """`noisy` is right on average, and `steady` is close but always 12% too high."""
    random = np.random.default_rng(seed)
    store, product, week = (each.ravel() for each in np.meshgrid(range(8), range(10), range(52)))
    mean = 20 + 2.0 * product
    sales = random.poisson(mean).astype(float)
    columns = {"store": [f"S{each}" for each in store], "product": product, "date": FIRST_DAY + 7 * week}
    return pd.DataFrame(
        columns | {"sales": sales, "steady": 1.12 * mean, "noisy": mean * random.gamma(5, 0.2, len(mean))}
    )


def judge(table, predicted=("steady", "noisy"), **options):
    return anygood.check(table, actual="sales", predicted=list(predicted), group="store,product", **options)


def test_totals_match_a_group_by():
    table = stores().assign(w=lambda t: 1.0 + t["product"] % 2)
    report = judge(table, total=["store,month", "quarter", ["store", "product"]], weight="w")
    month, quarter = (table["date"].dt.to_period(each) for each in "MQ")
    for level, keys in {
        "store,month": ["store", month],
        "quarter": [quarter],
        "store,product": ["store", "product"],
    }.items():
        sums = table.assign(**{name: table[name] * table["w"] for name in ("sales", "noisy")})
        sums = sums.groupby(keys)[["sales", "noisy"]].sum()
        error, found = sums["sales"] - sums["noisy"], report.to_dict()["models"]["noisy"]["totals"][level]
        assert found["n"] == len(sums)
        assert found["wape"]["value"] == pytest.approx(100 * error.abs().sum() / sums["sales"].sum())
        assert found["rmse"]["value"] == pytest.approx((error**2).mean() ** 0.5)
        assert found["r2"]["value"] == pytest.approx(1 - (error**2).mean() / sums["sales"].var(ddof=0))


def test_a_ranking_that_flips_is_told(tmp_path):
    report = judge(stores(), total="store,month")
    [level] = report.result.levels
    assert (report.best, level.flips, level.winner) == ("steady", True, "noisy")
    assert "The ranking flips" in " ".join(repr(report).partition("Scores")[0].split())
    assert anygood.load(report.save(tmp_path / "report.json")).totals.equals(report.totals)
    assert not judge(stores(), ["steady"], total="store,month").result.levels[0].flips


def test_the_interval_of_a_total_holds():
    reports = [judge(stores(seed).query("product < 3"), ["noisy"], total="store,month") for seed in range(25)]
    scores = [report.result.models["noisy"].totals["store,month"]["wape"] for report in reports]
    truth = np.mean([each.value for each in scores])
    assert sum(each.excludes(truth) for each in scores) <= 3
    assert np.median([each.high / each.low for each in scores]) < 2


def test_forecasts_of_one_period_from_several_cutoffs_are_not_added():
    table = stores()
    twice = pd.concat(table.assign(lag=lag) for lag in (1, 2))
    once, both = (
        judge(each, total="store,month", **more).totals for each, more in ((table, {}), (twice, {"horizon": "lag"}))
    )
    assert both["value"].to_list() == pytest.approx(once["value"].to_list())


def test_a_fiscal_month_is_the_users_own_and_a_month_number_is_not():
    table = stores().assign(date=lambda t: FIRST_DAY + 2 * (t["date"] - FIRST_DAY))
    fiscal = table.assign(month=(table["date"] - FIRST_DAY).dt.days // 28)
    assert judge(fiscal, total="month").totals["n"][0] == 26
    assert judge(table.assign(month=table["date"].dt.month), total="month").totals["n"][0] == 24


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"total": "stor"}, "store"),
        ({"total": "sales"}, "is summed"),
        ({"total": "month", "time": "none"}, "needs a column of dates"),
        ({"total": [3]}, "takes the names"),
    ],
)
def test_a_level_that_cannot_be_is_explained(options, message):
    with pytest.raises(anygood.InputError, match=message):
        judge(stores(), **options)
