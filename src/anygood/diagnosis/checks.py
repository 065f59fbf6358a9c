"""Runs every rule, and reports what each came to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from anygood.diagnosis import answers
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import RULES
from anygood.diagnosis.folding import Folded, fold
from anygood.diagnosis.patterns.selection import MIN_SLICE_SHARE
from anygood.diagnosis.rule import Rule, Sign, Skipped
from anygood.diagnosis.skill import skill_of
from anygood.diagnosis.verdict import conclude
from anygood.formatting import capitalised
from anygood.result import Answer, Check, Finding, Headroom, Verdict


@dataclass(frozen=True)
class Diagnosis:
    verdict: Verdict
    conclusion: str
    answers: list[Answer]
    headroom: Headroom | None
    findings: list[Finding]
    checks: list[Check]


def diagnose(evidence: Evidence, muted: Sequence[str], has_standard: bool) -> Diagnosis:
    """`has_standard` says that a cost, a tolerance or a gate tells what is accurate enough."""
    outcomes = {code: rule.run(evidence) for code, rule in RULES.items()}
    seen = {code: outcome for code, outcome in outcomes.items() if isinstance(outcome, Sign)}
    folded = fold({code: sign for code, sign in seen.items() if not _is_negligible(RULES[code], sign)}, muted)
    signs, skill = folded.signs, skill_of(evidence)
    headroom, replies = None, answers.voided()
    if not any(sign.voids_everything for sign in signs.values()):
        headroom = answers.room_to_improve(evidence, skill, signs)
        replies = [answers.beats_a_rule(evidence, skill, signs), answers.is_best(evidence, skill, headroom, signs)]
    said = conclude(evidence, skill, signs, has_standard, muted)
    return Diagnosis(
        verdict=said.verdict,
        conclusion=said.plain,
        answers=[answers.trust(evidence, signs), *replies],
        headroom=headroom,
        findings=[_finding(RULES[code], sign, evidence) for code, sign in signs.items()],
        checks=[
            replace(_check(RULES[code], each, folded, muted), title=RULES[code].title)
            for code, each in outcomes.items()
            if code not in signs
        ],
    )


def _is_negligible(rule: Rule, sign: Sign) -> bool:
    """A pattern can be plain among the small errors, and yet be no part of the whole worth mending."""
    is_a_note = (sign.kind or rule.kind) == "flaw" and sign.severity == "info" and sign.remedy is None
    return rule.pattern is not None and is_a_note and sign.share < MIN_SLICE_SHARE


def _check(rule: Rule, outcome: Sign | Skipped | None, folded: Folded, muted: Sequence[str]) -> Check:
    if rule.code in muted:
        return Check(rule.code, "muted")
    if rule.code in folded.into:
        return Check(rule.code, "folded", f"What it shows comes from {folded.into[rule.code]}.")
    if isinstance(outcome, Skipped):
        return Check(rule.code, "skipped", outcome.reason)
    for code in rule.overlaps:
        if code in folded.signs and folded.signs[code].severity != "info":
            return Check(rule.code, "folded", f"It adds nothing to {code}.")
    return Check(rule.code, "passed")


def _finding(rule: Rule, sign: Sign, evidence: Evidence) -> Finding:
    approximate = rule.from_sample and not evidence.test.complete
    return Finding(
        code=rule.code,
        kind=sign.kind or rule.kind,
        severity=sign.severity,
        text=sign.text,
        next_step=sign.next_step,
        remedy=sign.remedy,
        evidence=sign.data | {"approximate": True} if approximate else sign.data,
        share=sign.share,
        figure=sign.figure or rule.figure,
        caption=sign.caption,
        title=rule.title,
        gist=sign.gist or f"{capitalised(sign.headline or rule.headline)}.",
        bars=list(sign.bars),
    )
