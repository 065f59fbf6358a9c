import numpy as np
import pytest

import anygood
from tests.reports import finding, model_of, sales


def test_cost_by_direction():
    report = anygood.check(actual=[10, 20], predicted=[13, 19], cost_over=2, cost_under=5)
    costs = model_of(report).costs
    assert (costs.total, costs.per_row.value, costs.share_too_high) == (11, 5.5, 6 / 11)
    assert costs.saving == 5 * 2 + 5 * 5 - 11
    assert [miss.cost for miss in model_of(report).worst] == [6, 5]
    assert "1 too high on average" in " ".join(str(report).split())


@pytest.mark.parametrize(
    ("options", "metric", "total"),
    [
        ({"cost_over": 2, "cost_under": 2}, "mae", 8),
        ({"cost_over": 2, "cost_under": 2, "cost_shape": "quadratic"}, "rmse", 20),
        ({"cost_over": 2, "cost_under": 2, "cost_shape": "percent"}, "mape", 70),
        ({"cost_over": 1, "cost_under": "margin"}, "cost", 10),
    ],
)
def test_the_shape_of_the_cost_picks_the_metric(options, metric, total):
    report = anygood.check(
        {"actual": [10, 20], "predicted": [13, 19], "margin": [3, 7], "shop": ["a", "b"]}, by="shop", **options
    )
    assert report.result.decision.metric == metric
    assert model_of(report).costs.total == pytest.approx(total) == report.segments["total_cost"].sum()
    assert report.rows["cost"].sum() == pytest.approx(total)


def test_a_percent_cost_with_zero_actuals_follows_wape():
    report = anygood.check(actual=[0, 10, 20], predicted=[3, 11, 18], cost_shape="percent")
    assert (report.result.decision.metric, model_of(report).costs.per_row.value) == ("wape", pytest.approx(20))


def test_a_fix_is_chosen_on_earlier_rows_and_proven_on_later_ones():
    y, p = sales(0, 1_000)
    fix = model_of(anygood.check(actual=y, predicted=0.8 * p, time=np.arange(1_000))).fix
    factor = y[:500] @ p[:500] / (p[:500] @ p[:500]) / 0.8
    before, after = (np.sqrt(np.mean((y - f * 0.8 * p)[500:] ** 2)) for f in (1, factor))
    assert (fix.kind, fix.amount, fix.saving.value) == (
        "scale",
        pytest.approx(factor),
        pytest.approx(1 - after / before),
    )
    passing = np.where(np.arange(1_000) < 500, 0.8, 1) * p
    assert model_of(anygood.check(actual=y, predicted=passing, time=np.arange(1_000))).fix is None


def test_a_bias_that_the_cost_calls_for_is_no_flaw():
    y, p = sales(0, 1_000)
    assert finding(anygood.check(actual=y, predicted=p + 2.2), "bias").severity == "warning"
    assert finding(anygood.check(actual=y, predicted=p + 2.2, cost_over=1, cost_under=4), "bias").severity == "info"


def test_a_well_chosen_constant_has_no_skill():
    y = sales(0, 1_000)[0]
    report = anygood.check(actual=y, predicted=np.full(1_000, np.quantile(y, 0.8)), cost_over=1, cost_under=4)
    assert report.verdict.level == "poor"


def test_a_useful_model_that_aims_beside_the_cost_is_not_poor():
    random = np.random.default_rng(0)
    p = random.normal(50, 5, 1_000)
    report = anygood.check(actual=p + random.normal(0, 5, 1_000), predicted=p, cost_over=1, cost_under=9)
    assert (report.verdict.level, finding(report, "no_skill").severity) == ("caution", "warning")


def test_other_metrics_may_pick_a_dearer_model():
    y, p = sales(0, 1_000)
    report = anygood.check(actual=y, predicted={"centred": p, "generous": p + 2}, cost_over=1, cost_under=4)
    decision, (pair,) = report.result.decision, report.result.comparison
    assert report.best == decision.winner == pair.winner == "generous"
    assert {pick.metric: pick.model for pick in decision.other_picks} == dict.fromkeys(
        ["r2", "rmse", "mae", "mape"], "centred"
    )
    assert decision.other_picks[0].loss == pytest.approx(pair.difference.value)


def test_equal_and_exact_models():
    y, p = sales(0)
    assert "Too close to call" in anygood.check(actual=y, predicted={"a": p, "b": p}).result.decision.text
    assert anygood.check(actual=y, predicted={"a": p, "b": y}).result.decision.winner == "b"


def test_ranges_need_twenty_rows_and_reach_rows_without_an_actual_value():
    y, p = sales(0, 21)
    assert model_of(anygood.check(actual=y[:19], predicted=p[:19], at=50)).ranges == []
    report = anygood.check(actual=[*y[:20], None], predicted=p, at=[p[20], 500])
    near, far = model_of(report).ranges
    assert report.rows.row(20, named=True) | {"predicted": 0} == {
        **dict.fromkeys(["actual", "error", "squared_error"]),
        **{"predicted": 0, "range_low": near.low, "range_high": near.high},
    }
    assert far.extrapolated
    assert far.mape_in_units == pytest.approx(5 * model_of(report).scores["mape"].value)


def test_a_models_own_interval():
    y, p = sales(0, 500)
    (own,) = model_of(anygood.check(actual=y, predicted=p, lower=p - 1, upper=p + 1, level=0.9)).own_intervals
    outside = (np.abs(y - p) - 1).clip(0)
    assert (own.coverage.value, own.width.value) == pytest.approx((np.mean(outside == 0), 2))
    assert own.interval_score.value == pytest.approx(2 + 20 * outside.mean())
    assert "too narrow" in own.text


@pytest.mark.parametrize(
    ("gate", "passed"),
    [("mae<2", False), ("MAE <= 2", True), ("wape<21%", True), ("r2>=95%", False), ("r2>0.9", True),
     ("mape<1e9", False), ("mape>0", False), ("n>=3", True), ("verdict>=caution", False),
     ("verdict>poor", True), ("bias>-1", True)],
)  # fmt: skip
def test_gates(gate, passed):
    assert anygood.check(actual=[0, 10, 20], predicted=[3, 11, 18], require=gate).passed is passed


@pytest.mark.parametrize(
    "gate", ["rmes<3", "rmse", "rmse<3%", "rmse<nan", "rmse<3 or 1", "print(1)<3", "verdict>=fine"]
)
def test_a_gate_that_cannot_be_read_is_an_error(gate):
    with pytest.raises(anygood.InputError):
        anygood.check(actual=[1, 2], predicted=[1, 2], require=gate)


def test_a_domain_adds_context_and_leaves_the_verdict():
    y, p = sales(0)
    plain, report = (anygood.check(actual=y, predicted=p, domain=domain) for domain in (None, "marketing"))
    assert "above what is usual in marketing" in report.result.decision.context
    assert report.verdict == plain.verdict
