"""The challenger and the remedies, against models whose headroom is known."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import Ridge as Oracle

import anygood
from anygood.diagnosis.contest import trees
from anygood.diagnosis.contest.ridge import SHRINKAGES, Ridge
from benchmarks.simulate import FAULTS
from tests.reports import answers, finding, model_of, sales, warnings


def table(missed, rows=4_000, seed=0):
    """A model that lacks a step in two columns. The noise has deviation 1, so the best RMSE is 1."""
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows))
    predicted = 20 + 3 * a
    actual = predicted + missed * np.sign(b) * np.sign(np.abs(c) - 0.67) + random.normal(size=rows)
    split = np.where(np.arange(rows) < 0.6 * rows, "train", "test")
    return pl.DataFrame({"a": a, "b": b, "c": c, "actual": actual, "predicted": predicted, "split": split})


def headroom(rows, **options):
    return model_of(anygood.check(rows, **options)).headroom.gain


def test_the_ridge_is_scikit_learns_at_the_shrinkage_with_the_least_score():
    random = np.random.default_rng(0)
    terms, weight = random.normal(size=(6, 40)) * np.arange(1, 7)[:, None], np.ones(40)
    target = terms[0] + random.normal(0, 2, 40)
    x = ((terms - terms.mean(axis=1, keepdims=True)) / terms.std(axis=1, keepdims=True)).T
    fits = [Oracle(alpha=40 * each).fit(x, target).predict(x) for each in SHRINKAGES]
    spent = [1 + np.trace(x @ np.linalg.solve(x.T @ x + 40 * each * np.eye(6), x.T)) for each in SHRINKAGES]
    scores = [np.sqrt(np.mean((target - fit) ** 2)) / (1 - terms / 40) for fit, terms in zip(fits, spent, strict=True)]

    ridge = Ridge.fit(terms, target, weight)

    assert ridge.predict(terms) == pytest.approx(fits[np.argmin(scores)])
    assert ridge.expected_rmse == pytest.approx(min(scores))


@pytest.mark.parametrize("trained", [True, False])
def test_the_headroom_is_near_the_truth_and_never_far_above_it(trained):
    rows = table(missed=1) if trained else table(missed=1).drop("split")
    assert 0.7 * (1 - 0.5**0.5) < headroom(rows).value < 1.1 * (1 - 0.5**0.5)


@pytest.mark.parametrize("seed", range(3))
def test_the_true_mean_has_no_headroom(seed):
    report = anygood.check(table(missed=0, seed=seed))
    assert (report.verdict.level, answers(report)) == ("good", ["yes", "yes", "yes"])
    assert model_of(report).headroom.gain.value < 0.01


def test_the_same_rows_give_the_same_headroom_in_any_units():
    rows = table(missed=1, rows=1_500)
    assert headroom(rows) == headroom(rows)
    rescaled = headroom(rows.with_columns(pl.col("actual", "predicted") * 1e-9))
    assert rescaled.value == pytest.approx(headroom(rows).value, abs=0.005)


def test_a_column_made_from_the_answer_gives_no_headroom():
    rows = table(missed=0).with_columns(logged=pl.col("actual").log(), gap=pl.col("actual") - pl.col("predicted"))
    assert headroom(rows).value < 0.01


def test_a_column_that_the_model_may_not_have_had_is_named():
    rows, _ = FAULTS["missed_cube"][1](0, 600)
    assert "does better" in finding(anygood.check(rows), "headroom").text
    late = table(missed=0).with_columns(late=pl.col("b").sin()).with_columns(pl.col("actual") + 2 * pl.col("late"))
    assert "known when you predict" in str(anygood.check(late.drop("b")))


def test_folds_keep_a_group_whole():
    """Each patient's own columns give their level away, but tell nothing of a new patient."""
    random = np.random.default_rng(0)
    patient, (y, p) = np.repeat(np.arange(60), 15), sales(0, 900)
    columns = {name: random.normal(size=60)[patient] for name in ("height", "weight")}
    rows = {"actual": y + random.normal(0, 4, 60)[patient], "predicted": p, "patient": patient, **columns}
    assert headroom(rows, group="patient").value < 0.03
    assert headroom(rows, group="none").value > 0.15


def test_with_no_columns_it_says_that_it_can_only_recalibrate():
    y, p = sales(0)
    assert "only corrections to it" in model_of(anygood.check(actual=y, predicted=p)).headroom.text


def test_without_openmp_a_line_is_the_challenger_and_the_report_says_so(monkeypatch):
    for module in ("contest.arena", "answers"):
        monkeypatch.setattr(f"anygood.diagnosis.{module}.why_no_trees", lambda: "LightGBM needs OpenMP.")
    monkeypatch.setattr(trees.TreeInputs, "_dataset", lambda *_: pytest.fail("grew trees"))
    assert (
        "Only a simple one was tried, because LightGBM needs" in model_of(anygood.check(table(missed=0))).headroom.text
    )


def test_a_remedy_gains_what_it_would_on_new_rows():
    random = np.random.default_rng(0)
    p, west = random.uniform(20, 100, 5_000), random.random(5_000) < 0.25
    rows = {"actual": p + 3 * west + random.normal(0, 2, 5_000), "predicted": p, "region": np.where(west, "W", "E")}
    remedy = finding(anygood.check(rows), "weak_segment").remedy
    assert remedy.gain.low < 1 - (4 / (4 + 0.25 * 9)) ** 0.5 < remedy.gain.high
    assert remedy.text.startswith(("Raising the predictions by 2.9", "Raising the predictions by 3"))


def test_findings_rank_by_what_their_remedies_gain():
    random = np.random.default_rng(0)
    p, x = random.uniform(20, 100, 3_000), random.normal(size=3_000)
    for shift, slope, expected in ((3, 1.5, ["bias", "underfit"]), (1.5, 3, ["underfit", "bias"])):
        report = anygood.check({"actual": p + shift + slope * x + random.normal(size=3_000), "predicted": p, "x": x})
        assert warnings(report) == expected


def test_a_model_that_ignores_the_cost_has_headroom_in_it():
    y, p = sales(0, 2_000)
    report = anygood.check(actual=y, predicted=p, cost_over=1, cost_under=9)
    assert finding(report, "headroom").remedy.text.startswith("Raising the predictions")


def test_wild_predictions_are_a_flaw_and_a_heavy_tail_a_trait():
    (y, p), far = sales(0, 1_000), np.isin(np.arange(1_000), [3, 500]) * 150
    heavy, wild = anygood.check(actual=y + far, predicted=p), anygood.check(actual=y, predicted=p + far)
    assert (finding(heavy, "outliers").kind, heavy.verdict.level) == ("trait", "good")
    assert (finding(wild, "outliers").kind, wild.verdict.level) == ("flaw", "caution")


@pytest.mark.parametrize(("offset", "level"), [(0.4, "good"), (1.5, "caution")])
def test_each_series_own_offset_is_headroom_once_it_is_large(offset, level):
    random, (day, shop) = np.random.default_rng(0), np.divmod(np.arange(3_000), 50)
    p = random.normal(50, 10, 3_000)
    rows = {"actual": random.normal(p + random.normal(0, offset, 50)[shop]), "predicted": p, "shop": shop, "day": day}
    assert anygood.check(rows, time="day", group="shop", horizon=1).verdict.level == level
