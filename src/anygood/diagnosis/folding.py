"""Folds symptoms into their causes, so that one fault gives one finding. Nothing else does."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from anygood.diagnosis.findings import RULES
from anygood.diagnosis.rule import Cause, Sign

SEVERITIES = ("serious", "warning", "info")
# A pattern is slight if it is under this share of the squared error, and under this share of the strongest pattern.
SLIGHT_SHARE = 0.1
SLIGHT_BESIDE_STRONGEST = 1 / 6


@dataclass(frozen=True)
class Folded:
    # The signs that stay, most important first.
    signs: dict[str, Sign]
    # For each symptom, the code of the finding that accounts for it.
    into: dict[str, str]


def fold(signs: dict[str, Sign], muted: Collection[str]) -> Folded:
    """A muted finding takes its symptoms with it."""
    for code, sign in signs.items():
        if sign.voids_everything and code not in muted:
            return Folded({code: sign}, dict.fromkeys(signs.keys() - {code}, code))
    into: dict[str, str] = {}
    # Causes that hold at any severity come first, as the others ask what is left in the report.
    for strict in (False, True):
        for code, sign in signs.items():
            causes = [cause for cause in sign.causes if not cause.keep and (cause.least != "info") == strict]
            if code not in into and (root := _first_that_fired(code, causes, signs, muted, into)):
                into = {symptom: root if cause == code else cause for symptom, cause in into.items()} | {code: root}
    kept = {}
    for code, sign in signs.items():
        if code not in into and code not in muted:
            explained = _first_that_fired(code, [c for c in sign.causes if c.keep], signs, muted, into)
            kept[code] = replace(sign, severity="info") if explained else sign
    return Folded(dict(sorted(_without_slight_warnings(kept).items(), key=lambda item: _importance(item[1]))), into)


def _first_that_fired(
    code: str, causes: list[Cause], signs: dict[str, Sign], muted: Collection[str], into: dict[str, str]
) -> str | None:
    """Name the finding that accounts for a sign: its cause, or what that cause was folded into."""
    for cause in causes:
        name = _code_of(cause)
        if name not in signs or into.get(name, name) == code:
            continue
        unseen = name in into or (name in muted and not cause.even_muted)
        severity = "info" if unseen else signs[name].severity
        grave_enough = SEVERITIES.index(severity) <= SEVERITIES.index(cause.least)
        if grave_enough and (cause.most_share is None or signs[code].share < cause.most_share * signs[name].share):
            return into.get(name, name)
    return None


def _code_of(cause: Cause) -> str:
    if isinstance(effect := cause.finding, str):
        return effect
    return next(code for code, rule in RULES.items() if rule.reports(effect))


def _without_slight_warnings(signs: dict[str, Sign]) -> dict[str, Sign]:
    """Make a note of each warning from the sample that has no meaning, or that is slight beside the strongest."""
    strongest = max((sign.share for code, sign in signs.items() if _is_pattern(code, sign)), default=0)
    slight = min(SLIGHT_SHARE, SLIGHT_BESIDE_STRONGEST * strongest)
    void = any(sign.voids_patterns for sign in signs.values())

    def is_minor(code: str, sign: Sign) -> bool:
        return sign.severity == "warning" and RULES[code].from_sample and (void or sign.share < slight)

    return {code: replace(sign, severity="info") if is_minor(code, sign) else sign for code, sign in signs.items()}


def _is_pattern(code: str, sign: Sign) -> bool:
    """A trait holds much of the error, but overshadows nothing that can be mended."""
    return RULES[code].pattern is not None and (sign.kind or RULES[code].kind) != "trait"


def _importance(sign: Sign) -> tuple[int, float]:
    return SEVERITIES.index(sign.severity), -sign.importance
