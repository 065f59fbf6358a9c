"""Runs every rule, and reports what each came to."""

from collections.abc import Sequence
from dataclasses import dataclass

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import RULES
from anygood.diagnosis.folding import fold
from anygood.diagnosis.rule import Rule, Sign, Skipped
from anygood.diagnosis.verdict import verdict
from anygood.result import Check, Finding, Verdict


@dataclass(frozen=True)
class Diagnosis:
    verdict: Verdict
    findings: list[Finding]
    checks: list[Check]


def diagnose(evidence: Evidence, muted: Sequence[str], has_standard: bool) -> Diagnosis:
    """`has_standard` says that a cost, a tolerance or a gate tells what is accurate enough."""
    outcomes = {code: rule.run(evidence) for code, rule in RULES.items()}
    folded = fold({code: outcome for code, outcome in outcomes.items() if isinstance(outcome, Sign)}, muted)
    checks = []
    for code, outcome in outcomes.items():
        if code in muted:
            checks.append(Check(code, "muted"))
        elif code in folded.into:
            checks.append(Check(code, "folded", f"What it shows comes from {folded.into[code]}."))
        elif isinstance(outcome, Skipped):
            checks.append(Check(code, "skipped", outcome.reason))
        elif outcome is None:
            checks.append(Check(code, "passed"))
    return Diagnosis(
        verdict=verdict(evidence, folded.signs, has_standard, muted),
        findings=[_finding(RULES[code], sign, evidence) for code, sign in folded.signs.items()],
        checks=checks,
    )


def _finding(rule: Rule, sign: Sign, evidence: Evidence) -> Finding:
    approximate = rule.from_sample and not evidence.test.complete
    return Finding(
        code=rule.code,
        severity=sign.severity,
        text=sign.text,
        next_step=sign.next_step,
        evidence=sign.data | {"approximate": True} if approximate else sign.data,
        share=sign.share,
        figure=sign.figure or rule.figure,
        caption=sign.caption,
    )
