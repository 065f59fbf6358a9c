"""The benchmark on real models, and the search for contradictions that it uses."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import anygood
from anygood.result import Estimate, Finding, Remedy
from benchmarks import field
from benchmarks.account import contradictions
from benchmarks.field_cases import FIELD, Case
from benchmarks.field_remedies import future_gain


@pytest.fixture(scope="module")
def case():
    """A model that is 5 too low in one shop, and one that lacks a curve."""
    random = np.random.default_rng(0)
    x, shop = random.uniform(-3, 3, 3000), random.choice(list("abcd"), 3000)
    mean = 20 + x**2 + 5 * (shop == "a")
    split = np.repeat(["train", "test", "future"], 1000)
    rows = pd.DataFrame({"x": x, "shop": shop, "actual": mean + random.normal(size=3000), "split": split})
    predictions = pd.DataFrame({"true": mean, "no shop": 20 + x**2, "no curve": mean - x**2 + 3})
    return Case("made/up", rows, predictions, pd.Series(dtype=float))


def test_two_real_tables_are_judged_and_reported_apart(need, tmp_path, capsys, monkeypatch):
    need(FIELD.is_dir(), "the real models in ../shared/field")
    monkeypatch.setattr(field, "single_threaded", lambda: None)
    only = ["--only", "TenMileRace", "elecdemand", "--settings", "train-300"]
    field.main(["--cache", str(tmp_path), *only, "--no-skore", "--list", *field.LISTS])
    printed = capsys.readouterr().out
    assert "| given | train-300 |" in printed
    assert "| further | train-300 |" in printed
    assert "Unread." not in printed
    assert "| any | " in printed


@pytest.mark.parametrize(
    ("model", "action", "low", "high"),
    [
        ("no shop", "Raising the predictions by 5 where shop is a", 0.55, 0.7),
        ("no shop", "Lowering the predictions by 25% where shop is a", -2, -0.5),
        ("no curve", "Adding a curve in x", 0.6, 0.7),
        ("no curve", "Adding a second model, fitted to the errors of this one,", 0.55, 0.7),
        ("true", "Adding a curve in x", -0.02, 0.005),
    ],
)
def test_a_remedy_is_applied_as_it_is_written(case, model, action, low, high):
    evidence = {"where": [{"column": "shop", "values": ["a"]}], "terms": ["a curve in x"]}
    finding = SimpleNamespace(evidence=evidence, remedy=Remedy(f"{action} cuts RMSE by 9%.", Estimate(0.09)))
    assert low < future_gain(case, model, "train-1500", finding) < high


def test_planted_contradictions_are_found(case):
    report = case.check("true", "test-300")
    assert contradictions(report) == []
    model = report.result.models[report.best]
    findings = [
        Finding("spread", "warning", "", "", {}, kind="trait", caption="errors fan out"),
        Finding("bias", "info", "", "Raise.", {}, kind="flaw", remedy=Remedy("Raise.", Estimate(0.5))),
        Finding("shape", "info", "", "Bend.", {}, kind="flaw", remedy=Remedy("Bend.", Estimate(0.0))),
    ]
    planted = anygood.Report(replace(report.result, models={report.best: replace(model, findings=findings)}))
    assert {each.kind for each in contradictions(planted)} >= {
        "good beside a warning",
        "a trait that is not a note",
        "a remedy gains more than the headroom",
        "a remedy with no gain",
        "both a finding and a check",
        "a figure's title denies a finding",
    }
