"""The three questions behind a verdict, each answered from the same signs, so that a report gives one account."""

from dataclasses import replace

from anygood.diagnosis.contest.remedies import with_interval
from anygood.diagnosis.contest.trees import why_no_trees
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import RULES, headroom, no_skill, related_rows, small_sample
from anygood.diagnosis.rule import Sign
from anygood.diagnosis.skill import Skill, Standing
from anygood.formatting import capitalised, listing, number, percent
from anygood.measures.baselines import toughest
from anygood.metrics.catalogue import METRICS
from anygood.result import Answer, Baseline, Estimate, Headroom

# A gain that rounds to 0% is told as none.
NO_GAIN = 0.005


def trust(evidence: Evidence, signs: dict[str, Sign]) -> Answer:
    doubts = _warnings(signs, "trust")
    texts = [capitalised(listing(signs[code].headline or RULES[code].headline for code in doubts)) + "."]
    if evidence.training.split == "none":
        return Answer("trust", "no", "It was judged on the rows that it was fitted to.")
    if not doubts and (evidence.fit or evidence.train):
        texts = ["Tested on other rows than it was trained on."]
    elif not doubts:
        texts = ["If it was not trained on these rows, which a table of predictions cannot show."]
    if related := signs.get(related_rows.RULE.code):
        texts.append(related.text)
    serious = any(signs[code].severity == "serious" for code in doubts)
    return Answer("trust", "no" if serious else "unsure" if doubts else "yes", " ".join(texts))


def beats_a_rule(evidence: Evidence, skill: Skill, signs: dict[str, Sign]) -> Answer:
    text, sign = _gains(evidence.baselines, skill), signs.get(no_skill.RULE.code)
    if skill.ruled_out and (sign is None or sign.severity == "serious"):
        hidden = sign is None and not evidence.exact and "outliers" in signs
        return Answer("skill", "unsure" if hidden else "no", text)
    return Answer("skill", "yes" if skill.shown and sign is None else "unsure", text)


def room_to_improve(evidence: Evidence, signs: dict[str, Sign]) -> Headroom | None:
    """Give the best gain on offer, the challenger's or a remedy's. Keeping the model gains 0, so none is less."""
    if evidence.why_no_search or (gain := evidence.challenger.gain).value is None:
        return None
    flaws = [sign.remedy.gain for sign in signs.values() if sign.remedy and sign.severity != "info"]
    best = max([gain, *flaws], key=lambda each: each.value or 0)
    name = "cost" if evidence.loss.name == "cost" else evidence.loss.metric.in_sentence
    if flaws or evidence.challenger.wins:
        text = f"A better model has {with_interval(best)} less {name}."
    elif (gain.value or 0) < NO_GAIN:
        text = "A challenger did no better."
    else:
        text = f"A challenger has only {with_interval(gain)} less {name}."
    if evidence.challenger.only_recalibrates:
        text += " With no other columns, it could only recalibrate."
    elif evidence.challenger.wants_trees and (reason := why_no_trees()):
        text += f" It was only a line, because {reason}"
    return Headroom(_not_below_zero(best), text)


def is_best(evidence: Evidence, room: Headroom | None, signs: dict[str, Sign]) -> Answer:
    flaws = _warnings(signs, "flaw")
    if room is None:
        reason = evidence.why_no_search or evidence.challenger.gain.reason
        return Answer("best", "no" if flaws else "yes" if evidence.exact else "unsure", f"No challenger ran. {reason}")
    if evidence.challenger.wins or any(signs[code].remedy for code in flaws):
        only_likely = set(flaws) <= {headroom.RULE.code} and not evidence.challenger.gain.excludes(0)
        return Answer("best", "unsure" if only_likely else "no", room.text)
    if flaws:
        return Answer("best", "no", capitalised(signs[flaws[0]].headline or RULES[flaws[0]].headline) + ".")
    if small_sample.RULE.code in signs:
        return Answer("best", "unsure", "These rows cannot rank models.")
    return Answer("best", "yes", room.text)


def _warnings(signs: dict[str, Sign], kind: str) -> list[str]:
    return [code for code, sign in signs.items() if sign.severity != "info" and (sign.kind or RULES[code].kind) == kind]


def _not_below_zero(gain: Estimate) -> Estimate:
    value, low, high = (None if each is None else max(0.0, each) for each in (gain.value, gain.low, gain.high))
    return replace(gain, value=value, low=low, high=high)


def _gains(baselines: list[Baseline], skill: Skill) -> str:
    """Compare with the rule that decides, and with a naive one: any that wins, or else last season's."""
    deciding = skill.baseline
    naive = [each for each in baselines if not each.fair and each.covers_enough and each.name != "others"]
    beaten_by = [
        each for each in baselines if not each.fair and each.covers_enough and (each.gain.value or 0) < NO_GAIN
    ]
    other = beaten_by or [each for each in baselines if each.name == "season" and each.covers_enough] or naive
    shown = {each.name: each for each in (deciding, *([toughest(other)] if other else []))}
    parts = [_gain(each, sure=each is deciding and skill.shown) for each in shown.values()]
    text = f"{'The cost' if deciding.metric == 'cost' else METRICS[deciding.metric].label} is {', and '.join(parts)}."
    if skill.standing is Standing.HAS_SIGNAL:
        return f"{text} That is little, but the actual value surely rises with the prediction."
    if skill.standing is Standing.WINS and not deciding.gain.excludes(0):
        return f"{text} The margin is uncertain, but it wins nearly everywhere."
    return text


def _gain(baseline: Baseline, sure: bool) -> str:
    gain = baseline.gain
    if gain.value is None:
        return f"{number(baseline.model_value)}, where {baseline.text} has {number(baseline.value)}"
    if abs(gain.value) < NO_GAIN and not sure:
        return f"the same as that of {baseline.text}"
    if gain.value <= -1:
        return f"{number(1 - gain.value, 2)} times that of {baseline.text}"
    settled = sure or gain.excludes(0) or gain.low is None or baseline.nearly_everywhere
    text = f"{percent(abs(gain.value))} {'below' if gain.value > 0 else 'above'} that of {baseline.text}"
    return text if settled else f"{text}, which could be chance"
