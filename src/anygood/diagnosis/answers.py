"""The three questions behind a verdict, each answered from the same signs, so that a report gives one account."""

import math
from dataclasses import replace

from anygood.diagnosis.contest.remedies import at_stake, is_material, roughly
from anygood.diagnosis.contest.trees import why_no_trees
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import RULES, headroom, no_skill, related_rows, small_sample
from anygood.diagnosis.gap import TOO_LARGE
from anygood.diagnosis.rule import Sign
from anygood.diagnosis.skill import Skill, Standing, standing_against
from anygood.formatting import capitalised, listing, number, rough_percent
from anygood.measures.baselines import toughest
from anygood.result import Answer, Baseline, Estimate, Headroom

# A gain that rounds to 0% is told as none.
NO_GAIN = 0.005
# From fewer judged rows alone, a challenger misses much of the headroom.
FEW_TO_LEARN = 1_000


def trust(evidence: Evidence, signs: dict[str, Sign]) -> Answer:
    doubts = _warnings(signs, "trust")
    texts = [capitalised(listing(signs[code].headline or RULES[code].headline for code in doubts)) + "."]
    if evidence.training.split == "none":
        return Answer("trust", "no", "It was judged on the rows that it was fitted to.")
    if not doubts and (evidence.fit or evidence.train):
        texts = ["Tested on rows that it had not seen."]
    elif not doubts:
        texts = ["Provided that it was not trained on these rows, which was not checked."]
    if (related := signs.get(related_rows.RULE.code)) and related.severity == "info":
        texts.append(str(related.gist))
    serious = any(signs[code].severity == "serious" for code in doubts)
    return Answer("trust", "no" if serious else "unsure" if doubts else "yes", " ".join(texts))


def voided() -> list[Answer]:
    text = "It cannot be told until that is put right."
    return [Answer("skill", "unsure", text), Answer("best", "unsure", text)]


def beats_a_rule(evidence: Evidence, skill: Skill, signs: dict[str, Sign]) -> Answer:
    text, sign = _gains(evidence.baselines, skill), signs.get(no_skill.RULE.code)
    if skill.ruled_out and (sign is None or sign.severity == "serious"):
        hidden = sign is None and not evidence.exact and "outliers" in signs
        return Answer("skill", "unsure" if hidden else "no", text)
    return Answer("skill", "yes" if skill.shown and sign is None else "unsure", text)


def room_to_improve(evidence: Evidence, skill: Skill, signs: dict[str, Sign]) -> Headroom | None:
    """Give the best gain on offer, of the challenger, a remedy or a rule. Keeping the model gains 0."""
    if evidence.why_no_search or (gain := evidence.challenger.gain).value is None:
        return None
    signs = {code: sign for code, sign in signs.items() if not sign.own_metric}
    flaws = [sign.remedy.gain for sign in signs.values() if sign.remedy and sign.severity != "info"]
    best = max([gain, *(sign.remedy.gain for sign in signs.values() if sign.remedy)], key=lambda each: each.value or 0)
    name = at_stake(evidence.loss)
    if (by_rule := _gain_of_rule(skill)) and (by_rule.value or 0) > (best.value or 0):
        return Headroom(_not_below_zero(by_rule), f"That rule would cut the {name} by about {roughly(by_rule)}.")
    if evidence.challenger.wins or any(map(is_material, flaws)):
        doubt = "" if best.excludes(0) else ", which could be chance"
        text = f"The best change that was tried cut the {name} by about {roughly(best)}{doubt}."
    elif (best.value or 0) < NO_GAIN:
        text = "Other models were tried, and did no better."
    else:
        text = f"The best change that was tried cut the {name} by only about {roughly(best)}."
    if evidence.challenger.only_recalibrates:
        text += " With no other columns, only corrections to it could be tried."
    elif not evidence.arena.rivals and evidence.scores.n < FEW_TO_LEARN and not evidence.challenger.wins:
        text += " There were few rows to learn from" + ("." if evidence.fit else ": give its own with --train.")
    elif evidence.challenger.wants_trees and (reason := why_no_trees()):
        text += f" Only a simple one was tried, because {reason}"
    return Headroom(_not_below_zero(best), text)


def is_best(evidence: Evidence, skill: Skill, room: Headroom | None, signs: dict[str, Sign]) -> Answer:
    flaws = _warnings(signs, "flaw")
    if room is None:
        reason = evidence.why_no_search or evidence.challenger.gain.reason
        return Answer(
            "best", "no" if flaws else "yes" if evidence.exact else "unsure", f"No other model was tried. {reason}"
        )
    if skill.standing is Standing.LOSES or any(
        _has_material_remedy(signs[code]) for code in flaws if code != headroom.RULE.code
    ):
        return Answer("best", "no", room.text)
    if evidence.challenger.wins:
        return Answer("best", "no" if evidence.challenger.gain.excludes(0) else "unsure", room.text)
    if flaws:
        return Answer("best", "no", capitalised(signs[flaws[0]].headline or RULES[flaws[0]].headline) + ".")
    if small_sample.RULE.code in signs:
        return Answer("best", "unsure", "These rows cannot rank models.")
    return Answer("best", "yes", room.text)


def _has_material_remedy(sign: Sign) -> bool:
    return sign.remedy is not None and not sign.own_metric and is_material(sign.remedy.gain)


def _gain_of_rule(skill: Skill) -> Estimate | None:
    """Turn the model's loss to a rule into the rule's gain over the model."""
    gain = skill.baseline.gain
    if skill.standing is not Standing.LOSES:
        return None
    if gain.value is None:
        return Estimate(1.0)
    value, high, low = (None if each is None else 1 - 1 / (1 - each) for each in (gain.value, gain.low, gain.high))
    return Estimate(value, low, high)


def _warnings(signs: dict[str, Sign], kind: str) -> list[str]:
    return [code for code, sign in signs.items() if sign.severity != "info" and (sign.kind or RULES[code].kind) == kind]


def _not_below_zero(gain: Estimate) -> Estimate:
    value, low, high = (None if each is None else max(0.0, each) for each in (gain.value, gain.low, gain.high))
    return replace(gain, value=value, low=low, high=high)


def _gains(baselines: list[Baseline], skill: Skill) -> str:
    """Compare with the rule that decides, and then with a naive one, if it wins or only the mean was fair."""
    deciding = skill.baseline
    if not math.isfinite(deciding.value + deciding.model_value):
        return TOO_LARGE
    text = _gain(deciding)
    if skill.standing is Standing.HAS_SIGNAL:
        text += ": little, but the actual value surely rises with the prediction"
    elif skill.shown and not deciding.gain.excludes(0):
        text += ", and it wins nearly everywhere"
    elif not skill.shown:
        text += _doubt(deciding)
    unfair = [each for each in baselines if not each.fair and each.covers_enough and math.isfinite(each.value)]
    # A group's other rows count only where they surely win, as in the verdict.
    unfair = [each for each in unfair if each.name != "others" or standing_against(each) is Standing.LOSES]
    if deciding.name not in ("mean", "constant"):
        unfair = [each for each in unfair if (each.gain.value or 0) < NO_GAIN]
    if not unfair:
        return f"{text}."
    rival = toughest(unfair)
    caveat = ", which may not be known in time" if (rival.gain.value or 0) < NO_GAIN else _doubt(rival)
    return f"{text}. {_gain(rival)}{caveat}."


def _gain(baseline: Baseline) -> str:
    gain, rule = baseline.gain, baseline.text
    if gain.value is None:
        how, than = "more" if baseline.model_value else "no more", "than"
    elif abs(gain.value) < NO_GAIN and not gain.excludes(0):
        how, than = "about as much", "as"
    elif gain.value <= -1:
        how, than = f"{number(1 - gain.value, 2)} times as much", "as"
    else:
        how, than = (
            f"about {rough_percent(abs(gain.value), gain.low, gain.high)} {'less' if gain.value > 0 else 'more'}",
            "than",
        )
    return (
        f"Its misses cost {how} {than} with {rule}"
        if baseline.metric == "cost"
        else f"It has {how} error {than} {rule}"
    )


def _doubt(baseline: Baseline) -> str:
    gain = baseline.gain
    settled = gain.low is None or gain.excludes(0) or baseline.nearly_everywhere or abs(gain.value or 0) < NO_GAIN
    return "" if settled else ", which could be chance"
