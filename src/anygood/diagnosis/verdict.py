"""The conclusion that a manager can act on."""

from collections.abc import Sequence

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import RULES, no_skill, small_sample
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.diagnosis.skill import deciding_baseline, has_skill, lacks_skill
from anygood.formatting import listing, percent
from anygood.result import Verdict

# A model that predicts this much less than all the rows may have skipped the hard ones.
MANY_UNPREDICTED = 0.1
# A sentence that names more flaws is not read.
NAMED_FLAWS = 2
# The gap between training and test says nothing from under this many test rows.
FEWEST_TEST_ROWS = 10


def verdict(evidence: Evidence, signs: dict[str, Sign], has_standard: bool, muted: Sequence[str]) -> Verdict:
    """`signs` come most important first."""
    baseline = deciding_baseline(evidence)
    warned = [RULES[code] for code, sign in signs.items() if sign.severity != "info"]
    fault = _fault_of_fit(evidence, warned)
    if warned and (first := signs[warned[0].code]).severity == "serious":
        return Verdict("poor", _sentences(first.in_verdict, None if warned[0].bearing is Bearing.IN_DOUBT else fault))
    fit = _soundness_of_fit(evidence, warned, muted) if fault is None else fault
    flaws = [rule.headline for rule in warned[:NAMED_FLAWS]]
    if evidence.unpredicted_share >= MANY_UNPREDICTED:
        flaws.insert(0, f"it has no usable prediction for {percent(evidence.unpredicted_share)} of the rows")
    besides = listing(flaw for flaw in flaws if flaw != small_sample.RULE.headline)
    if not has_skill(baseline.gain):
        text = f"These rows cannot show whether it beats {baseline.text}."
        if lacks_skill(baseline.gain) and no_skill.RULE.code in muted:
            text = f"It does not beat {baseline.text}, but that check is muted."
        elif few := signs.get(small_sample.RULE.code):
            text = f"Too few {few.data['of']} to tell whether it beats {baseline.text}."
        return Verdict("unclear", _sentences(text, f"Also, {besides}." if besides else None, fit))
    if evidence.training.split == "none":
        text = "It was judged on its own training rows, so expect larger errors on new ones."
        return Verdict("caution", _sentences(text, f"Even there, {besides}." if besides else None))
    if flaws:
        return Verdict("caution", _sentences(f"It beats {baseline.text}, but {listing(flaws)}.", fit))
    text = f"It beats {baseline.text}, and no flaw was found{' in the checks that are not muted' if muted else ''}."
    caveats = [sign.in_verdict for sign in signs.values() if sign.in_verdict]
    if not caveats and not has_standard:
        caveats = ["Whether it is accurate enough depends on what a miss costs."]
    return Verdict("good", _sentences(text, fit, *caveats))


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


def _soundness_of_fit(evidence: Evidence, warned: list[Rule], muted: Sequence[str]) -> str | None:
    trained = evidence.train_scores.n if evidence.train_scores else 0
    if evidence.scores.n + trained < small_sample.ENOUGH_ROWS or evidence.scores.n < FEWEST_TEST_ROWS:
        return "The gap between training and test says little at this size."
    in_doubt = any(rule.bearing is Bearing.IN_DOUBT for rule in warned)
    unchecked = any(RULES[code].bearing in (Bearing.TOO_SIMPLE, Bearing.TOO_FLEXIBLE) for code in muted)
    if in_doubt or unchecked or not has_skill(deciding_baseline(evidence).gain):
        return None
    return "It is a good fit: no sign that it is too simple or too flexible."
