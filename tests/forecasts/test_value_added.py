import numpy as np
import pytest

import anygood
from benchmarks.backtests import products


@pytest.fixture(scope="module")
def plan():
    """Planners know when a fifth of the days will be halved, and add hope to another tenth."""
    table, random = products(sizes=[200] * 40), np.random.default_rng(1)
    kind = random.choice(["same", "down", "up"], len(table), p=[0.7, 0.2, 0.1])
    return table.rename(columns={"mean": "statistical"}).assign(
        y=table["y"] * np.where(kind == "down", 0.5, 1),
        final=table["mean"] * np.select([kind == "down", kind == "up"], [0.5, 1.25], 1),
        lag=1 + np.arange(len(table)) % 2,
    )


def test_overrides_are_scored_by_direction_horizon_and_series(plan):
    report = anygood.check(plan, predicted="final", baseline="statistical", horizon="lag", metric="mae")
    model = report.result.models["final"]
    added, change = model.value_added, plan["final"] - plan["statistical"]
    ours, theirs = ((plan["y"] - plan[name]).abs() for name in ("final", "statistical"))
    for found, rows in ((added.changed, change != 0), (added.upward, change > 0), (added.downward, change < 0)):
        assert found.n == rows.sum()
        assert found.share_helped.value == pytest.approx((ours < theirs)[rows].mean())
        assert found.gain.value == pytest.approx(1 - ours[rows].sum() / theirs[rows].sum())
    assert added.upward.gain.high < 0 < added.downward.gain.low
    for column, parts in (("lag", model.segments["lag"]), ("unique_id", sorted(model.series, key=lambda s: s.label))):
        gains = 1 - ours.groupby(plan[column]).sum() / theirs.groupby(plan[column]).sum()
        assert [each.value_added for each in parts] == pytest.approx(list(gains))
    assert (added.series_helped, added.series_hurt) == (40, 0)
    assert "upward raised it" in " ".join(repr(report).partition("Scores")[0].split())


def test_the_baseline_is_a_fair_rule_and_no_candidate_or_feature(plan):
    report = anygood.check(plan, predicted=["statistical", "final"], baseline="final")
    assert list(report.result.models) == ["statistical"]
    assert "final" not in report.result.about.columns.features
    assert report.verdict.level == "poor"
    assert "worse than what is in use (final)" in report.verdict.text
    fitted = anygood.fit(plan.drop(columns="statistical"), "y", baseline="final")
    assert "final" not in fitted.model.features
    assert fitted.baselines.filter(name="current")["fair"].item()


def test_a_baseline_needs_no_time_and_may_have_blanks(plan):
    before = np.where(np.arange(len(plan)) % 4, plan["statistical"], np.nan)
    report = anygood.check(actual=plan["y"], predicted=plan["final"], baseline=before)
    assert report.result.rows.used == len(plan)
    assert report.result.models[report.best].value_added.n == 0.75 * len(plan)
    same = anygood.check(actual=plan["y"], predicted=plan["final"], baseline=plan["final"].to_numpy())
    assert "the same as baseline on every row" in same.result.models[same.best].value_added.text


@pytest.mark.parametrize(
    ("baseline", "message"),
    [("final", "only prediction"), ("y", "actual values and the baseline"), (np.full(5_600, np.nan), "has no number")],
)
def test_a_baseline_that_cannot_serve_is_refused(plan, baseline, message):
    with pytest.raises(anygood.InputError, match=message):
        anygood.check(plan, actual="y", predicted="final", baseline=baseline)
