"""The model does no better than a guess that needs no model."""

from dataclasses import replace

import numpy as np

from anygood.diagnosis.contest import remedies
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import outliers
from anygood.diagnosis.rule import Cause, Rule, Sign, Skipped
from anygood.diagnosis.skill import Standing, skill_of, standing_against
from anygood.formatting import number, percent, rough_percent
from anygood.measures.baselines import USEFUL_GAIN, toughest
from anygood.metrics.catalogue import METRICS
from anygood.result import Baseline

# Far rows are the data's fault, not the model's, if the mean has this share of the model's squared error there.
SWAMPED_ALIKE = 0.5
# They hide skill if, on the other rows, the model has under this share of the mean's squared error.
SKILL_ELSEWHERE = 0.8
# From this ratio a loss is told as a multiple, and not in percent.
MANY_TIMES = 2
# A rule that may be unfair ranks like a remedy with this gain.
DOUBTFUL_RANK = 0.1


def find(evidence: Evidence) -> Sign | Skipped | None:
    skill = skill_of(evidence)
    if skill.ruled_out:
        return _unskilled(evidence, skill.baseline, skill.standing)
    if not skill.shown:
        return Skipped(skill.baseline.gain.reason or "These rows cannot show whether it beats the simple rules.")
    if doubtful := [each for each in evidence.baselines if _may_be_enough(each)]:
        return _perhaps_unskilled(toughest(doubtful))
    fixed = next((each for each in evidence.baselines if each.name == "constant"), None)
    if fixed and standing_against(fixed) in (Standing.TIES, Standing.LOSES):
        sign = _beaten(fixed, "", caveat=" It has signal, but does not aim at your cost.")
        return sign.with_remedy(remedies.moving(evidence.trial, evidence.unit), warn=True)
    return None


def _unskilled(evidence: Evidence, baseline: Baseline, standing: Standing) -> Sign:
    how = f"it does not clearly beat {baseline.text}, and any gain is under {percent(USEFUL_GAIN)}"
    if standing is Standing.LOSES:
        how = f"it is {_how_much(baseline)}worse than {baseline.text}"
    step = "Check that the right columns are paired, and that its inputs say anything about the outcome."
    if baseline.name == "current":
        step = f"Keep {evidence.roles.current} until something beats it."
    elif baseline.name not in ("mean", "constant"):
        step = f"Until a model beats it, use this rule: {baseline.text}."
    return replace(
        _beaten(baseline, step, worse=standing is Standing.LOSES),
        severity="serious",
        causes=[Cause(outliers.RULE.code)] if _hidden_by_wild_actuals(evidence, baseline) else [],
        in_verdict=f"Do not rely on it: {how}.",
    )


def _how_much(baseline: Baseline) -> str:
    if baseline.gain.value is None:
        return ""
    gain, ratio = baseline.gain, 1 - baseline.gain.value
    return (
        f"{number(ratio, 2)} times "
        if ratio >= MANY_TIMES
        else f"about {rough_percent(ratio - 1, gain.low, gain.high)} "
    )


def _may_be_enough(baseline: Baseline) -> bool:
    """Whether a rule that may not have been available ties or wins."""
    if baseline.fair or not baseline.covers_enough:
        return False
    standing = standing_against(baseline)
    if baseline.name == "others":
        # A group may be new in use, and then has no other rows.
        return standing is Standing.LOSES
    return standing is not Standing.WINS and (baseline.gain.value or 0) < USEFUL_GAIN


def _perhaps_unskilled(baseline: Baseline) -> Sign:
    doubt, step = "may not be known in time", "For a fair test, say how far ahead it predicts, with --horizon."
    if baseline.name == "others":
        doubt, step = "may not be known in use", "For a fair test, give the rows that it learned from, with --train."
    sign = _beaten(baseline, step, f" That value {doubt}.", worse=standing_against(baseline) is Standing.LOSES)
    return replace(sign, headline=f"not {baseline.text}, which {doubt}", rank=DOUBTFUL_RANK)


def _hidden_by_wild_actuals(evidence: Evidence, baseline: Baseline) -> bool:
    """A wrong cell such as −9999 swamps model and baseline alike. A wild prediction is the model's own fault."""
    if baseline.name != "mean" or evidence.why_no_search or not (far := outliers.far_rows(evidence)).any():
        return False
    test = evidence.test
    ours = test.weight * (test.actual - test.predicted(evidence.model)) ** 2
    theirs = test.weight * (test.actual - np.average(test.actual[~far], weights=test.weight[~far])) ** 2
    swamped = theirs[far].sum() > SWAMPED_ALIKE * ours[far].sum()
    return bool(swamped and ours[~far].sum() < SKILL_ELSEWHERE * theirs[~far].sum())


def _beaten(baseline: Baseline, step: str, caveat: str = "", worse: bool = False) -> Sign:
    metric = METRICS[baseline.metric]
    unit = "%" if metric.unit == "percent" else ""
    return Sign(
        text=f"{'Worse' if worse else 'Not clearly better'} than {baseline.text}: "
        f"{metric.in_sentence} {number(baseline.model_value)}{unit} against {number(baseline.value)}{unit}.{caveat}",
        next_step=step,
        data={"baseline": baseline.name, "metric": baseline.metric, "gain": baseline.gain},
        gist=f"It is {'worse' if worse else 'not clearly better'} than {baseline.text}.",
        caption=f"it is {'worse' if worse else 'not clearly better'} than {baseline.text}",
        share=1.0,
        rank=1.0,
    )


RULE = Rule(
    "no_skill",
    find,
    kind="skill",
    title="No better than a simple rule",
    headline="a well-chosen fixed guess costs no more",
    figure="baselines",
)
