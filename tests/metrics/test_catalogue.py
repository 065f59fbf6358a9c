"""Every metric against an independent oracle, and the invariants that all of them share."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

import anygood
from anygood.metrics.catalogue import METRICS
from anygood.options import parse_options
from anygood.reading import read_predictions
from anygood.tally.plan import Plan
from anygood.tally.selections import Selections
from anygood.tally.tally import Tally
from tests.reports import model_of, sales, scores, values

TRAINING = [50.0, 61, 48, 70, 55, 58]
OPTIONS = {"cost_over": 2, "cost_under": 5, "season": 1, "train": TRAINING}
SCALED = ("mase", "rmsse", "series_wape")
ORACLES = {
    "mae": sk.mean_absolute_error,
    "rmse": sk.root_mean_squared_error,
    "mse": sk.mean_squared_error,
    "r2": sk.r2_score,
    "explained_variance": sk.explained_variance_score,
    "rmsle": sk.root_mean_squared_log_error,
    "median_miss": sk.median_absolute_error,
    "largest_miss": sk.max_error,
    "mape": lambda y, p: 100 * sk.mean_absolute_percentage_error(y, p),
    "cost": lambda y, p: 7 * sk.mean_pinball_loss(y, p, alpha=5 / 7),
    "bias": lambda y, p: np.mean(y - p),
    "wape": lambda y, p: 100 * np.abs(y - p).sum() / np.abs(y).sum(),
    "smape": lambda y, p: 100 * np.mean(np.abs(y - p) / ((np.abs(y) + np.abs(p)) / 2)),
    "mase": lambda y, p: np.abs(y - p).mean() / np.abs(np.diff(TRAINING)).mean(),
    "rmsse": lambda y, p: np.sqrt(np.mean((y - p) ** 2) / np.mean(np.diff(TRAINING) ** 2)),
    "poisson": sk.mean_poisson_deviance,
    "gamma": sk.mean_gamma_deviance,
    "tweedie": lambda y, p: sk.mean_tweedie_deviance(y, p, power=1.5),
    "actual_to_expected": lambda y, p: y.sum() / p.sum(),
    "gini": lambda y, p: (np.sign(p[:, None] - p) * (y[:, None] - y)).mean() / (2 * y.mean()),
    "sse": lambda y, p: np.sum((y - p) ** 2),
    "tss": lambda y, p: len(y) * y.var(),
    "share_within_mae": lambda y, p: np.mean(np.abs(y - p) <= np.abs(y - p).mean()),
    "rmse_percent_of_mean": lambda y, p: 100 * sk.root_mean_squared_error(y, p) / y.mean(),
    "rmse_over_mae": lambda y, p: sk.root_mean_squared_error(y, p) / sk.mean_absolute_error(y, p),
}


def all_values(y, p, **options):
    return values(anygood.check(actual=y, predicted=p, **OPTIONS, **options))


@pytest.mark.parametrize("seed", range(3))
def test_every_metric_agrees_with_its_oracle(seed):
    y, p = sales(seed, 200 + seed)
    assert all_values(y, p) == pytest.approx(
        {name: ORACLES[name](y, p) for name in METRICS.keys() - {"series_wape", "pinball"}}, rel=1e-10
    )


def test_row_order_changes_no_value():
    y, p = sales(0)
    order = np.argsort(y)
    assert all_values(y[order], p[order]) == pytest.approx(all_values(y, p), rel=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_weights_are_repeats(seed):
    y, p = sales(seed, 60)
    weight = np.random.default_rng(seed).integers(0, 4, 60)
    assert all_values(y, p, weight=weight) == pytest.approx(all_values(y.repeat(weight), p.repeat(weight)), rel=1e-10)


def test_rescaling_the_weights_changes_no_interval():
    y, p = sales(0)
    weight = np.random.default_rng(0).uniform(0.1, 3, 300)
    small, large = (scores(y, p, weight=weight * factor) for factor in (1e-4, 1e5))
    for name in METRICS.keys() - {"sse", "tss", "largest_miss", "cost", "pinball", *SCALED}:
        assert (small[name].low, small[name].high) == pytest.approx((large[name].low, large[name].high), rel=1e-7)


@pytest.mark.parametrize("factor", [1e-12, 1e9])
def test_scores_and_intervals_follow_the_units(factor):
    y, p = sales(0)
    plain, scaled = scores(y, p), scores(y * factor, p * factor)
    for name in METRICS.keys() - {"rmsle", "cost", "pinball", *SCALED}:
        size = factor ** {"target": 1, "squared": 2}.get(
            METRICS[name].unit, {"poisson": 1, "tweedie": 0.5}.get(name, 0)
        )
        for end in ("value", "low", "high"):
            expected = getattr(plain[name], end)
            assert getattr(scaled[name], end) == (None if expected is None else pytest.approx(expected * size, 1e-8, 0))


@pytest.mark.parametrize("seed", range(4))
def test_any_batching_gives_the_same_tally(seed, monkeypatch):
    monkeypatch.setattr("anygood.tally.selections.SAMPLE_ROWS", 40)
    random, (y, p) = np.random.default_rng(seed), sales(seed, 600)
    given = read_predictions({"actual": y + 1e6, "predicted": p + 1e6}, parse_options({}))
    rows, plan = given.table.whole(), Plan(given.roles)
    whole, added, merged = (Tally(plan, Selections(given.roles, worst=5)) for _ in range(3))
    whole.add(rows)
    cuts = [0, *np.unique(random.integers(1, 600, 12)), 600]
    for index in random.permutation(len(cuts) - 1):
        batch, own = rows[int(cuts[index]) : int(cuts[index + 1])], Tally(plan, Selections(given.roles, worst=5))
        added.add(batch)
        own.add(batch)
        merged.merge(own)
    key = ("test", "predicted")
    for tally in (added, merged):
        for metric in plan.metrics.values():
            if metric.formula and not metric.undefined(whole.sums[key].total()):
                expected = metric.formula(whole.sums[key].total())
                assert metric.formula(tally.sums[key].total()) == pytest.approx(expected, rel=1e-10)
        assert np.array_equal(tally.sums[key].n, whole.sums[key].n)
        for ours, theirs in (
            (tally.selections.samples["test"], whole.selections.samples["test"]),
            (tally.selections.worst[key[1]], whole.selections.worst[key[1]]),
        ):
            assert ours.rows().sort(pl.all()).equals(theirs.rows().sort(pl.all()))


def test_a_large_table_is_scored_exactly_and_sampled_openly():
    y, p = sales(0, 600_000)
    report = anygood.check(actual=y, predicted=p)
    found = model_of(report).scores
    for name in ("rmse", "mae", "r2", "mape", "largest_miss"):
        assert found[name].value == pytest.approx(ORACLES[name](y, p), rel=1e-10)
        assert not found[name].approximate
    assert found["median_miss"].approximate
    assert found["median_miss"].low < sk.median_absolute_error(y, p) < found["median_miss"].high
    assert [miss.row for miss in model_of(report).worst] == np.argsort(-np.abs(y - p), kind="stable")[:8].tolist()


@pytest.mark.parametrize("rows", [1, 200, 700_001])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_fast_path_agrees_with_the_oracles(rows, weighted):
    y, p = sales(1, rows)
    weight = np.random.default_rng(0).integers(rows == 1, 3, rows) if weighted else np.ones(rows, int)
    found = anygood.score(y, p, weight if weighted else None)
    for name in ("sse", "mse", "rmse", "mae", "mape", "wape", "bias", *["r2"] * (rows > 1)):
        assert getattr(found, name) == pytest.approx(ORACLES[name](y.repeat(weight), p.repeat(weight)), rel=1e-10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, np.nan], [1, 2]), "missing"),
        (([1, None], [1, 2]), "missing"),
        (([1, 2], [1, np.inf]), "infinite"),
        ((np.ma.array([1, 2], mask=[0, 1]), [1, 2]), "missing"),
        (([1, 2, 3], [1, 2]), r"\(2,\).*\(3,\)"),
        ((np.ones((3, 2)), np.ones((3, 2))), r"\(3, 2\)"),
        (([1, 2, 3], [1, 2, 3], [1, -1, 1]), "Weights"),
        ((["a"], [1]), "numbers"),
        (([], []), "no rows"),
    ],
)
def test_the_fast_path_refuses_what_it_cannot_report(arguments, message):
    with pytest.raises(anygood.InputError, match=message):
        anygood.score(*arguments)
