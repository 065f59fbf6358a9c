"""The conclusion that a manager can act on. `good` means that all three questions have the right answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import RULES, no_skill, small_sample
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.diagnosis.skill import Skill
from anygood.formatting import listing
from anygood.result import Level, Verdict

# A sentence that names more flaws is not read.
NAMED_FLAWS = 2
# The gap between training and test says nothing from under this many test rows.
FEWEST_TEST_ROWS = 10


@dataclass(frozen=True)
class Conclusion:
    level: Level
    # The first screen has only this, so it holds no term of statistics.
    plain: str
    remarks: str | None = None

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.level, _sentences(self.plain, self.remarks))


def conclude(
    evidence: Evidence, skill: Skill, signs: dict[str, Sign], has_standard: bool, muted: Sequence[str]
) -> Conclusion:
    """`signs` come most important first."""
    rule, warned = skill.baseline.text, [RULES[code] for code, sign in signs.items() if sign.severity != "info"]
    fault = _fault_of_fit(evidence, warned)
    if warned and (first := signs[warned[0].code]).severity == "serious":
        return Conclusion("poor", str(first.in_verdict), None if warned[0].bearing is Bearing.IN_DOUBT else fault)
    fit = _soundness_of_fit(evidence, skill, warned, muted) if fault is None else fault
    headlines = [signs[each.code].headline or each.headline for each in warned]
    flaws = headlines[:NAMED_FLAWS]
    besides = listing(flaw for flaw in flaws if flaw != small_sample.RULE.headline)
    mendable = any(signs[each.code].remedy for each in warned)
    if fault is None and (mendable or any(RULES[code].bearing is Bearing.TOO_SIMPLE for code in signs)):
        fit = None
    if not skill.shown:
        text = f"Do not rely on it yet: these rows cannot show whether it beats {rule}."
        if skill.ruled_out and no_skill.RULE.code in muted:
            text = f"It does not beat {rule}, but that check is muted."
        elif (few := signs.get(small_sample.RULE.code)) and few.data["of"] != "misses":
            text = f"Do not rely on it yet: there are too few {few.data['of']} to tell whether it beats {rule}."
        return Conclusion("unclear", _sentences(text, f"Also, {besides}." if besides else None), fit)
    if evidence.training.split == "none":
        text = "It was judged on the rows that it was fitted to, so expect larger errors on new ones."
        return Conclusion("caution", _sentences(text, f"Even there, {besides}." if besides else None))
    if (rival := signs.get(no_skill.RULE.code)) and rival.headline:
        others = listing([flaw for flaw in headlines if flaw != rival.headline][:NAMED_FLAWS])
        text = f"It beats {rule}, but {rival.headline}."
        return Conclusion("caution", _sentences(text, f"Also, {others}." if others else None), fit)
    if flaws:
        return Conclusion("caution", f"It beats {rule}, but {listing(flaws)}.", fit)
    text = f"It beats {rule}, and no clearly better model was found."
    if muted:
        text = f"It beats {rule}, and no flaw was found in the checks that are not muted."
    caveat = None if has_standard else "Whether it is accurate enough depends on what a miss costs."
    return Conclusion("good", text, _sentences(fit, caveat))


def _sentences(*texts: str | None) -> str:
    return " ".join(filter(None, texts))


def _fault_of_fit(evidence: Evidence, warned: list[Rule]) -> str | None:
    """Say underfit or overfit. The text is empty where a warning bears on that, but the training error gainsays it."""
    bearings = {rule.bearing for rule in warned}
    if evidence.train_scores is None:
        return ""
    if Bearing.TOO_FLEXIBLE in bearings:
        return f"The model {'is' if evidence.simpler else 'may be'} overfit."
    if Bearing.TOO_SIMPLE in bearings:
        return "" if evidence.fits_training_closely else "The model is underfit."
    return None


def _soundness_of_fit(evidence: Evidence, skill: Skill, warned: list[Rule], muted: Sequence[str]) -> str | None:
    trained = evidence.train_scores.n if evidence.train_scores else 0
    if evidence.scores.n + trained < small_sample.ENOUGH_ROWS or evidence.scores.n < FEWEST_TEST_ROWS:
        return "The gap between training and test says little at this size."
    in_doubt = any(rule.bearing is Bearing.IN_DOUBT for rule in warned)
    unchecked = any(RULES[code].bearing in (Bearing.TOO_SIMPLE, Bearing.TOO_FLEXIBLE) for code in muted)
    if in_doubt or unchecked or not skill.shown or evidence.fits_training_closely:
        return None
    return "It is a good fit: no sign that it is too simple or too flexible."
