"""Runs every check, and puts the findings in order."""

from collections.abc import Sequence
from dataclasses import replace

from anygood.diagnosis.evidence import CannotRun, Evidence, Symptom
from anygood.diagnosis.findings import (
    autocorrelation,
    bias,
    drift,
    impossible,
    leakage,
    lucky_split,
    no_skill,
    outliers,
    overfit,
    shape,
    small_sample,
    spread,
    underfit,
    weak_segment,
)
from anygood.result import Check, Finding

CHECKS = {
    module.__name__.rpartition(".")[2]: module.find
    for module in (
        *(no_skill, bias, shape, spread, outliers, weak_segment, underfit),
        *(overfit, lucky_split, leakage, drift, autocorrelation, impossible, small_sample),
    )
}
# A finding, the findings that tend to follow from it, and the most that they may explain beside it to count as such.
SYMPTOMS = {"overfit": (("shape", "underfit", "weak_segment"), 0.5), "impossible": (("shape",), 2.0)}
SLIGHT_SHARE = 0.1
SEVERITIES = ("serious", "warning", "info")
FROM_SAMPLE = ("shape", "spread", "outliers", "weak_segment", "underfit", "drift")


def diagnose(evidence: Evidence, mute: Sequence[str]) -> tuple[list[Finding], list[Check]]:
    found: dict[str, Finding] = {}
    checks: dict[str, Check] = {}
    causes: dict[str, str] = {}
    for code, find in CHECKS.items():
        try:
            if finding := find(evidence):
                found[code] = finding
            else:
                checks[code] = Check(code, "passed")
        except CannotRun as reason:
            checks[code] = Check(code, "skipped", str(reason))
        except Symptom as symptom:
            causes[code] = str(symptom)
    warned = {code for code, finding in found.items() if finding.severity != "info" and code not in mute}
    for cause, (codes, most) in SYMPTOMS.items():
        if cause in warned:
            causes |= {code: cause for code in codes if code in found and found[code].share < most * found[cause].share}
    if "no_skill" in warned and found["no_skill"].severity == "serious" and abs(_correlation(evidence)) < 0.3:
        # Predictions without signal always tilt, and leave every useful column in the error.
        if "shape" in found and found["shape"].evidence["form"] == "tilt":
            causes["shape"] = "no_skill"
        for code in ("underfit", "weak_segment"):
            if code in found and not found[code].evidence.get("nonlinear"):
                found[code] = replace(found[code], severity="info")
    if "shape" in found and "underfit" in found and not found["underfit"].evidence["terms"]:
        causes["underfit"] = "shape"
    for code, cause in causes.items():
        found.pop(code, None)
        checks[code] = Check(
            code, "folded", f"What it shows comes from {cause}." if cause in found else "Nothing sure on its own."
        )
    for code in mute:
        found.pop(code, None)
        checks[code] = Check(code, "muted")
    findings = [
        replace(finding, evidence=finding.evidence | {"approximate": True})
        if code in FROM_SAMPLE and not evidence.test.complete
        else finding
        for code, finding in found.items()
    ]
    findings = [_illustrated(finding) for finding in findings]
    return _in_order(findings), [checks[code] for code in CHECKS if code in checks]


def _in_order(findings: list[Finding]) -> list[Finding]:
    """Rank by severity, then by the error explained. A pattern that is slight beside the first one becomes info."""

    def weight(finding: Finding) -> float:
        if finding.code == "leakage" and finding.severity == "serious":
            return 2.0
        # Uneven errors can be planned for but not removed, so they count half.
        uneven = finding.code == "spread" or (finding.code == "weak_segment" and finding.evidence["kind"] == "size")
        return finding.share / 2 if uneven else finding.share

    patterns = [finding for finding in findings if finding.code in FROM_SAMPLE and finding.code != "outliers"]
    slight = min(SLIGHT_SHARE, max((finding.share for finding in patterns), default=0) / 6)
    # Where the features hold the answer, patterns in what is left of the error mean nothing.
    answered = any(f.severity == "serious" and f.evidence.get("kind") == "features" for f in findings)
    findings = [
        replace(f, severity="info")
        if f.severity == "warning" and f.code in FROM_SAMPLE and (answered or f.share < slight)
        else f
        for f in findings
    ]
    return sorted(findings, key=lambda finding: (SEVERITIES.index(finding.severity), -weight(finding)))


def _correlation(evidence: Evidence) -> float:
    actual, predicted = (values - values.mean() for values in (evidence.scene.sample.actual, evidence.predicted))
    return float(actual @ predicted / ((actual @ actual) * (predicted @ predicted)) ** 0.5) if actual.any() else 0.0


FIGURE_OF_FINDING = {
    "no_skill": "baselines",
    "bias": "residuals",
    "shape": "residuals",
    "spread": "residuals",
    "outliers": "worst",
    "weak_segment": "weak_segment",
    "underfit": "underfit",
    "overfit": "train_and_test",
    "lucky_split": "train_and_test",
    "drift": "error_over_time",
    "autocorrelation": "error_over_time",
    "impossible": "predicted_vs_actual",
}


def _illustrated(finding: Finding) -> Finding:
    figure, seen, caption = FIGURE_OF_FINDING.get(finding.code), finding.evidence, None
    if finding.code == "bias":
        caption = f"predictions run too {'low' if seen['bias'].value > 0 else 'high'}"
    elif finding.code == "shape":
        caption = "the average error moves with the prediction"
    elif finding.code == "spread":
        caption = "the size of the misses changes with the prediction"
    elif finding.code == "impossible" and not seen["limit"]:
        caption = "some predictions are below zero, and no actual value is"
    elif finding.code == "drift":
        caption = "the error changes over time"
    elif finding.code == "autocorrelation":
        caption = "errors persist from one period to the next"
    elif finding.code == "weak_segment" and seen["kind"] == "bias":
        caption = f"predictions run too {'low' if seen['bias'] > 0 else 'high'} where {seen['label']}"
    elif finding.code == "weak_segment":
        caption = f"misses are larger where {seen['label']}"
    elif finding.code == "underfit" and not seen["columns"]:
        figure = "ladder"
    return replace(finding, figure=figure, caption=caption)
