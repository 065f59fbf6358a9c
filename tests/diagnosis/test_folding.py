import numpy as np
import pytest

import anygood
from anygood.diagnosis.findings import RULES
from anygood.diagnosis.folding import fold
from anygood.diagnosis.rule import Cause, Rule, Sign
from tests.reports import model_of, sales, warnings


def sign(*causes, share=0.3, **more):
    return Sign(text="", next_step="", data={}, share=share, causes=causes, **more)


def test_a_symptom_folds_only_into_a_cause_that_fired():
    assert list(fold({"overfit": sign(Cause("bias"))}, []).signs) == ["overfit"]
    folded = fold({"overfit": sign(Cause("drift"), Cause("bias")), "bias": sign()}, [])
    assert (list(folded.signs), folded.into) == (["bias"], {"overfit": "bias"})


def test_a_chain_of_symptoms_names_the_finding_that_is_shown():
    folded = fold({"shape": sign(Cause("bias")), "bias": sign(Cause("drift")), "drift": sign()}, [])
    assert folded.into == {"shape": "drift", "bias": "drift"}


def test_signs_that_blame_each_other_do_not_both_vanish():
    folded = fold({"shape": sign(Cause("bias")), "bias": sign(Cause("shape"))}, [])
    assert len(folded.signs) == 1
    assert set(folded.into.values()) == set(folded.signs)


@pytest.mark.parametrize(
    ("cause", "muted", "folds"),
    [(sign(share=0.8), [], True), (sign(share=0.5), [], False), (sign(share=0.8), ["overfit"], False)],
)
def test_a_cause_may_have_to_be_large_and_in_the_report(cause, muted, folds):
    symptom = sign(Cause("overfit", least="warning", most_share=0.5))
    assert ("shape" in fold({"shape": symptom, "overfit": cause}, muted).into) == folds


def test_a_symptom_may_stay_as_a_note():
    signs = {"underfit": sign(Cause("no_skill", least="serious", keep=True)), "no_skill": sign(severity="serious")}
    assert [(code, each.severity) for code, each in fold(signs, []).signs.items()] == [
        ("no_skill", "serious"),
        ("underfit", "info"),
    ]


@pytest.mark.parametrize("seed", range(40))
def test_what_is_folded_is_accounted_for_by_a_finding_in_the_report(seed):
    random, (y, p) = np.random.default_rng(seed), sales(seed, 240)
    test = np.arange(240) >= 200
    error = (y - p) * np.where(test, random.uniform(1, 3), 1) + test * random.uniform(0, 4)
    table = {"actual": p + error, "predicted": p, "split": np.where(test, "test", "train"), "x": p}
    model = model_of(anygood.check(table, time=np.arange(240) if seed % 2 else None))
    causes = {check.reason.split()[-1].rstrip(".") for check in model.checks if check.status == "folded"}
    assert causes <= {finding.code for finding in model.findings}


def test_a_new_rule_reaches_the_verdict_the_page_and_mute(monkeypatch):
    def find(evidence):
        return Sign(text="Every prediction is round.", next_step="Keep the decimals.", data={}, caption="it is round")

    monkeypatch.setitem(
        RULES, "rounded", Rule("rounded", find, "flaw", title="Rounding", headline="it rounds", figure="residuals")
    )
    y, p = sales(0)
    report = anygood.check(actual=y, predicted=p + 0.3)
    assert (warnings(report), report.verdict.level) == (["rounded"], "caution")
    assert "but it rounds" in report.verdict.text
    assert 'data-figure="residuals"' in report.to_html().partition("Every prediction is round.")[2].partition("<h2")[0]
    assert "It is round" in report.to_html()
    assert anygood.check(actual=y, predicted=p + 0.3, mute="rounded").verdict.level == "good"
