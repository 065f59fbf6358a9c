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
# What follows from a finding that is at least a warning, and would only repeat it.
SYMPTOMS = {"overfit": ("shape", "underfit")}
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
        except Symptom as cause:
            causes[code] = str(cause)
    warned = {code for code, finding in found.items() if finding.severity != "info"}
    for cause in warned & SYMPTOMS.keys():
        causes |= {
            code: cause for code in SYMPTOMS[cause] if code in found and found[code].share < found[cause].share / 2
        }
    if "no_skill" in warned and "shape" in found and found["shape"].evidence["form"] == "tilt":
        # Predictions without signal always tilt: the error is the prediction's own noise.
        if evidence.value("explained_variance") < 0.05 and abs(_correlation(evidence)) < 0.3:
            causes["shape"] = "no_skill"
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
    findings.sort(
        key=lambda f: (SEVERITIES.index(f.severity), f.code != "leakage" or f.severity != "serious", -f.share)
    )
    return findings, [checks[code] for code in CHECKS if code in checks]


def _correlation(evidence: Evidence) -> float:
    actual, predicted = (values - values.mean() for values in (evidence.scene.sample.actual, evidence.predicted))
    return float(actual @ predicted / ((actual @ actual) * (predicted @ predicted)) ** 0.5) if actual.any() else 0.0
