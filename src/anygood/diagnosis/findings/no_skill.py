"""The model does no better than a guess that needs no model."""

import numpy as np

from anygood.diagnosis.evidence import CannotRun, Evidence, Symptom
from anygood.diagnosis.findings import outliers
from anygood.formatting import number
from anygood.measures.metrics import METRICS
from anygood.result import Baseline, Estimate, Finding, Severity

USEFUL_GAIN = 0.05
# A gain this small is rounding, however sure.
SURE_GAIN = 1e-6


def has_skill(gain: Estimate) -> bool:
    return gain.low is not None and gain.low > SURE_GAIN


def lacks_skill(gain: Estimate) -> bool:
    return gain.high is not None and gain.high < USEFUL_GAIN and not has_skill(gain)


def find(evidence: Evidence) -> Finding | None:
    baseline = evidence.baseline
    if lacks_skill(baseline.gain) or (baseline.value == 0 and not evidence.exact and evidence.scores.n >= 5):
        if _hidden_by_wild_actuals(evidence):
            raise Symptom("outliers")
        step = "Do not rely on it. Check that the right columns are paired, then look for features that carry signal."
        return _finding(baseline, "serious", "", step)
    for other in (each for each in evidence.baselines if lacks_skill(each.gain)):
        if other.fair:
            step = "Shift the predictions to the cheaper side, or train the model on your cost."
            return _finding(other, "warning", " It has signal, but does not aim at your cost.", step)
        step = "If that value is known when you predict, use it as a feature. Give --horizon for a fair test."
        return _finding(other, "info", " That value may not be known in time, so this does not count.", step)
    if baseline.gain.low is None:
        raise CannotRun(baseline.gain.reason)
    return None


def _hidden_by_wild_actuals(evidence: Evidence) -> bool:
    """A wrong cell such as −9999 swamps model and baseline alike. A wild prediction is the model's own fault."""
    try:
        far = outliers.far_rows(evidence)
    except CannotRun:
        return False
    test = evidence.test
    ours = test.weight * (test.actual - test.predicted(evidence.model)) ** 2
    theirs = test.weight * (test.actual - np.average(test.actual[~far], weights=test.weight[~far])) ** 2
    wild = far.any() and evidence.baseline.name == "mean" and theirs[far].sum() > ours[far].sum() / 2
    return bool(wild and ours[~far].sum() < 0.8 * theirs[~far].sum())


def _finding(baseline: Baseline, severity: Severity, caveat: str, step: str) -> Finding:
    worse = baseline.gain.value is None or (baseline.gain.high or 0) < -SURE_GAIN
    label = "cost" if baseline.metric == "cost" else METRICS[baseline.metric].label
    sign = "%" if METRICS[baseline.metric].unit == "percent" else ""
    text = (
        f"{'Worse' if worse else 'Not clearly better'} than {baseline.text}: "
        f"{label} {number(baseline.model_value)}{sign} against {number(baseline.value)}{sign}.{caveat}"
    )
    data = {"baseline": baseline.name, "metric": baseline.metric, "gain": baseline.gain}
    return Finding("no_skill", severity, text, step, data, float(baseline.fair))
