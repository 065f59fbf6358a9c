"""The model does no better than a guess that needs no model."""

from dataclasses import replace

import numpy as np

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import outliers
from anygood.diagnosis.rule import Cause, Rule, Sign, Skipped
from anygood.diagnosis.skill import SURE_GAIN, USEFUL_GAIN, deciding_baseline, lacks_skill
from anygood.formatting import number, percent
from anygood.measures.intervals import FEWEST_BLOCKS
from anygood.metrics.catalogue import METRICS
from anygood.result import Baseline

# Far rows are the data's fault, not the model's, if the mean has this share of the model's squared error there.
SWAMPED_ALIKE = 0.5
# They hide skill if, on the other rows, the model has under this share of the mean's squared error.
SKILL_ELSEWHERE = 0.8


def find(evidence: Evidence) -> Sign | Skipped | None:
    baseline = deciding_baseline(evidence)
    rule_is_exact = baseline.value == 0 and not evidence.exact and evidence.scores.n >= FEWEST_BLOCKS
    if lacks_skill(baseline.gain) or rule_is_exact:
        step = "Do not rely on it. Check that the right columns are paired, then look for features that carry signal."
        return replace(
            _beaten(baseline, "", step),
            severity="serious",
            causes=[Cause(outliers.RULE.code)] if _hidden_by_wild_actuals(evidence, baseline) else [],
            in_verdict=f"Do not rely on it: it does not clearly beat {baseline.text}, "
            f"and any gain is under {percent(USEFUL_GAIN)}.",
        )
    other = next((each for each in evidence.baselines if lacks_skill(each.gain)), None)
    if other is None:
        return Skipped(baseline.gain.reason) if baseline.gain.low is None else None
    if other.fair:
        step = "Shift the predictions to the cheaper side, or train the model on your cost."
        return _beaten(other, " It has signal, but does not aim at your cost.", step)
    step = "If that value is known when you predict, use it as a feature. Give --horizon for a fair test."
    return replace(
        _beaten(other, " That value may not be known in time, so this does not count.", step),
        severity="info",
        in_verdict="But a naive forecast does as well, if its value is known in time.",
    )


def _hidden_by_wild_actuals(evidence: Evidence, baseline: Baseline) -> bool:
    """A wrong cell such as −9999 swamps model and baseline alike. A wild prediction is the model's own fault."""
    if baseline.name != "mean" or evidence.why_no_search or not (far := outliers.far_rows(evidence)).any():
        return False
    test = evidence.test
    ours = test.weight * (test.actual - test.predicted(evidence.model)) ** 2
    theirs = test.weight * (test.actual - np.average(test.actual[~far], weights=test.weight[~far])) ** 2
    swamped = theirs[far].sum() > SWAMPED_ALIKE * ours[far].sum()
    return bool(swamped and ours[~far].sum() < SKILL_ELSEWHERE * theirs[~far].sum())


def _beaten(baseline: Baseline, caveat: str, step: str) -> Sign:
    worse = baseline.gain.value is None or (baseline.gain.high or 0) < -SURE_GAIN
    metric = METRICS[baseline.metric]
    unit = "%" if metric.unit == "percent" else ""
    return Sign(
        text=f"{'Worse' if worse else 'Not clearly better'} than {baseline.text}: "
        f"{metric.in_sentence} {number(baseline.model_value)}{unit} against {number(baseline.value)}{unit}.{caveat}",
        next_step=step,
        data={"baseline": baseline.name, "metric": baseline.metric, "gain": baseline.gain},
        share=float(baseline.fair),
    )


RULE = Rule("no_skill", find, headline="a well-chosen fixed guess costs no more", figure="baselines")
