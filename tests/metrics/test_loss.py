"""One declaration of a loss reaches every part of a report."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize_scalar
from sklearn.metrics import mean_pinball_loss

import anygood
from anygood.metrics.catalogue import METRICS
from anygood.metrics.cost import Cost
from anygood.metrics.loss import Loss
from anygood.metrics.pairs import Pairs
from anygood.metrics.plain import SQUARED
from tests.reports import model_of, sales


@dataclass(frozen=True)
class Lopsided(Loss):
    name = "lopsided"
    label = "Lopsided loss"
    meaning = "the miss, weighted by its side"
    unit = "target"

    level: float = 0.5

    def __call__(self, pairs):
        return np.maximum(self.level * pairs.error, (self.level - 1) * pairs.error)


def pinball(y, p):
    return pytest.approx(mean_pinball_loss(y, np.broadcast_to(p, y.shape), alpha=0.9))


@pytest.fixture
def declared(monkeypatch):
    monkeypatch.setitem(METRICS, "lopsided", Lopsided().metric.unavailable("No quantile was given."))


def test_a_declared_loss_reaches_scores_segments_baselines_comparison_and_gates(declared, monkeypatch):
    monkeypatch.setattr("anygood.tally.choice.named_loss", lambda name, size: Lopsided(0.9))
    (y, p), side = sales(0, 600), np.arange(600) % 2
    models = {"middle": p, "upper": p + 3.5}
    gates = ["best.lopsided<0.7", "best.lopsided<0.1"]
    report = anygood.check(actual=y, predicted=models, by=side, time=np.arange(600), require=gates, metric="mae")
    model, (pair,) = model_of(report), report.result.comparison

    assert (report.best, pair.winner, pair.metric) == ("upper", "upper", "lopsided")
    assert model.scores["lopsided"].value == pinball(y, p + 3.5)
    assert model.scores["lopsided"].low < model.scores["lopsided"].value < model.scores["lopsided"].high
    assert pair.difference.value + model.scores["lopsided"].value == pinball(y, p)
    assert [each.loss for each in model.segments["by"]] == [pinball(y[s::2], p[s::2] + 3.5) for s in (0, 1)]
    assert {each.name: each.value for each in model.baselines} == {
        "mean": pinball(y, y.mean()),
        "constant": pinball(y, np.quantile(y, 0.9)),
        "last": pinball(y[1:], y[:-1]),
    }
    assert [gate.passed for gate in report.result.gates] == [True, False]
    assert model_of(report, "middle").fix.metric == "lopsided"
    assert "Lopsided loss" in report.to_markdown().partition("## Segments")[2].partition("##")[0]
    assert "Lopsided loss" in report.to_html()


def test_a_run_computes_no_loss_that_it_does_not_need(declared, monkeypatch):
    for loss in (Lopsided, Cost):
        monkeypatch.setattr(loss, "__call__", lambda *_: pytest.fail("computed"))
    y, p = sales(0)
    scores = model_of(anygood.check(actual=y, predicted=p, by=p > 50)).scores
    assert (scores["lopsided"].value, scores["lopsided"].reason) == (None, "No quantile was given.")


@pytest.mark.parametrize(
    "loss", [SQUARED, Lopsided(0.8), *(Cost(shape, 1.0, 4.0) for shape in ("linear", "quadratic", "percent"))], ids=str
)
def test_the_best_move_agrees_with_a_numerical_search(loss):
    y, p = sales(0)
    weight, lever = np.random.default_rng(0).uniform(1, 3, 300), p - 40

    def total(t):
        return weight @ loss(Pairs.of(y, p + t * lever, pl.DataFrame()))

    assert total(loss.best_move(Pairs.of(y, p), weight, lever)) <= minimize_scalar(total).fun * (1 + 1e-9)
