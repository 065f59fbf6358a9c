import numpy as np
import pytest

import anygood
from anygood.metrics import terms
from anygood.metrics.catalogue import METRICS
from anygood.metrics.formula import trace
from anygood.metrics.metric import Metric
from anygood.metrics.plain import ABSOLUTE
from tests.reports import sales, scores

ROUGH = {
    "absolute": lambda s: np.abs(s[terms.error]) / s.weight,
    "maximum": lambda s: np.maximum(s[terms.error], 0) / s.weight,
    "where": lambda s: np.where(s.weight, s[terms.error], 0),
    "clip": lambda s: np.clip(s[terms.error], 0, None) / s.weight,
    "a condition": lambda s: s[terms.error] / s.weight if s.weight else 0,
}


def declare(monkeypatch, formula, **more):
    monkeypatch.setitem(METRICS, "new", Metric("new", "New", "a trial", "target", formula, **more))


def test_a_formula_names_its_own_terms():
    assert trace(METRICS["wape"].formula).terms == (ABSOLUTE, terms.size)


@pytest.mark.parametrize("operation", ROUGH)
def test_a_formula_without_a_slope_gets_no_silent_interval(operation, monkeypatch):
    declare(monkeypatch, ROUGH[operation])
    y, p = sales(0)
    with pytest.raises(TypeError, match=f"uses {operation} on its sums"):
        anygood.check(actual=y, predicted=p)


def test_such_a_formula_can_have_a_value_alone(monkeypatch):
    declare(monkeypatch, ROUGH["absolute"], scale=None)
    y, p = sales(0)
    found = scores(y, p + 5)["new"]
    assert (found.value, found.low) == (pytest.approx(abs(np.mean(y - p - 5))), None)


def test_a_metric_brings_its_own_term(monkeypatch):
    def too_low(pairs):
        return pairs.error > 0

    declare(monkeypatch, lambda s: s[too_low] / s.weight)
    y, p = sales(0)
    found = scores(y, p)["new"]
    assert found.low < found.value == pytest.approx(np.mean(y > p))
