"""Where the parts of a report disagree: its verdict, answers, findings, checks, headroom and figure titles."""

from typing import NamedTuple

from anygood.rendering.elements import Slot
from anygood.rendering.figures.catalogue import chart_for
from anygood.rendering.figures.chart import ModelView

# Gains that differ by less than half a point read as the same.
ROUNDING = 0.005
MATERIAL_GAIN = 0.05
# The words with which a figure's title denies a pattern, and the findings that claim one.
DENIALS = {
    "residuals": ("No bend or fan", {"shape", "spread"}),
    "error_over_time": ("No lasting change", {"drift"}),
    "cost": ("No shift", {"bias"}),
}


class Contradiction(NamedTuple):
    model: str
    # The same words for each of its kind, so that they can be counted.
    kind: str
    detail: str


def contradictions(report):
    result, found = report.result, []
    for name, model in result.models.items():
        parts = [each(model) for each in (_level, _fit, _answers, _findings, _shares, _checks, _headroom, _losses)]
        parts.append(_titles(result, name))
        found += [Contradiction(name, *each) for part in parts for each in part]
    if report.verdict.level != (level := result.models[report.best].verdict.level):
        found.append(Contradiction(report.best, "the report's level is not its best model's", level))
    return found


def _warnings(model, kind=None):
    return [each for each in model.findings if each.severity != "info" and kind in (None, each.kind)]


def _answer(model, question):
    return next(each for each in model.answers if each.question == question)


def _level(model):
    level, text = model.verdict.level, model.verdict.text
    doubts = [each for each in model.answers if each.answer != "yes"]
    serious = [each for each in model.findings if each.severity == "serious"]
    if level == "good":
        yield from (("good beside a warning", each.code) for each in _warnings(model))
        yield from (("good beside an answer that is not yes", f"{each.question}: {each.text}") for each in doubts)
    elif not doubts:
        yield "three times yes, but not good", text
    if level == "poor" and not serious:
        yield "poor without a serious finding", text
    if level != "poor" and serious:
        yield "a serious finding, but not poor", serious[0].code
    if text.startswith("It beats") and _answer(model, "skill").answer == "no":
        yield "it beats a rule, but the answer is no", text
    if "whether it beats" in text and _answer(model, "skill").answer != "unsure":
        yield "skill is both settled and open", text


def _fit(model):
    text, warned = model.verdict.text, {each.code for each in _warnings(model)}
    passed = {each.code for each in model.checks if each.status == "passed"}
    for code in ("underfit", "overfit"):
        if code in text and code in passed:
            yield f"called {code}, but that check passed", text
    if "good fit" in text:
        if "underfit" in text or "overfit" in text or warned & {"underfit", "overfit", "shape"}:
            yield "a good fit that is underfit or overfit", text
        yield from (
            ("a good fit beside a note of a missed pattern", each.text)
            for each in model.findings
            if each.code == "underfit" and each.severity == "info"
        )
        if _answer(model, "best").answer == "no" and _room(model) >= MATERIAL_GAIN:
            yield "a good fit that could be clearly better", f"{text} {model.headroom.text}"


def _answers(model):
    for question, kind in (("trust", "trust"), ("skill", "skill"), ("best", "flaw")):
        if _answer(model, question).answer == "yes":
            yield from ((f"{question} is yes beside a {kind} warning", each.code) for each in _warnings(model, kind))
    best = _answer(model, "best")
    if best.answer == "no" and ("did no better" in best.text or "has only" in best.text):
        yield "best is no, but its text says that nothing did better", best.text
    if best.answer == "no" and not _warnings(model):
        yield "best is no, but no finding warns", best.text
    if best.answer == "yes" and _answer(model, "skill").answer == "no" and _loses(model):
        yield "the best it can be, but it loses to a rule", best.text


def _findings(model):
    for each in model.findings:
        if each.kind == "trait" and each.severity != "info":
            yield "a trait that is not a note", each.code
        if each.kind == "trait" and each.remedy:
            yield "a trait with a remedy", each.code
        if each.remedy and (each.remedy.gain.value or 0) <= 0:
            yield "a remedy with no gain", f"{each.code}: {each.remedy.text}"
        if each.remedy and each.next_step != each.remedy.text:
            yield "a next step that is not the remedy", each.code
    ranks = [("serious", "warning", "info").index(each.severity) for each in model.findings]
    if ranks != sorted(ranks):
        yield "a lesser finding before a graver one", ", ".join(each.code for each in model.findings)


def _shares(model):
    """Removing a share s of the squared error cuts RMSE by 1 − √(1 − s)."""
    for each in model.findings:
        # A refit, which ends in its flags, may mend more than the pattern.
        corrects = each.remedy and "cuts RMSE" in each.remedy.text and ": --" not in each.remedy.text
        if corrects and "of the squared error" in each.text:
            most = 1 - (1 - min(each.share, 1)) ** 0.5
            if (each.remedy.gain.low or 0) > most + ROUNDING and "at least" not in each.text:
                yield "a remedy surely gains more than its pattern explains", f"{each.text} {each.remedy.text}"


def _checks(model):
    found = {each.code for each in model.findings}
    muted = {each.code for each in model.checks if each.status == "muted"}
    for each in model.checks:
        if each.code in found:
            yield "both a finding and a check", each.code
        if each.status == "folded" and each.reason.rstrip(".").split()[-1] not in found | muted:
            yield "folded into a finding that is not there", f"{each.code}: {each.reason}"
        if each.status == "passed" and each.code == "no_skill" and _answer(model, "skill").answer == "no":
            yield "no_skill passed, but the answer is no", _answer(model, "skill").text
        if each.status == "passed" and each.code == "headroom" and _is_surely_material(model):
            yield "headroom passed beside a clear gain", model.headroom.text


def _room(model):
    return (model.headroom and model.headroom.gain.value) or 0


def _is_surely_material(model):
    return _room(model) >= MATERIAL_GAIN and model.headroom.gain.excludes(0)


def _headroom(model):
    if not model.headroom:
        return
    text, gain = model.headroom.text, model.headroom.gain
    for each in model.findings:
        if (
            each.remedy
            and each.kind == "flaw"
            and each.code != "miscalibrated"
            and (each.remedy.gain.value or 0) > _room(model) + ROUNDING
        ):
            yield "a remedy gains more than the headroom", f"{each.code}: {each.remedy.text} {text}"
    if _is_surely_material(model) and _answer(model, "best").answer == "yes":
        yield "the best it can be, beside a clear gain", text
    if "did no better" in text and _room(model) >= ROUNDING:
        yield "the headroom's text denies its gain", text
    if "has only" in text and _room(model) >= 2 * MATERIAL_GAIN:
        yield "a tenth or more is called only", text
    if None not in (gain.value, gain.low, gain.high) and not gain.low <= gain.value <= gain.high:
        yield "the headroom lies outside its interval", text


def _loses(model):
    """List the fair rules that surely win. A model with signal need only be shifted to beat the fixed guess."""
    fair = [each for each in model.baselines if each.fair and each.name != "constant"]
    return [each for each in fair if each.gain.high is not None and each.gain.high < -ROUNDING]


def _losses(model):
    if any(each.code == "no_skill" and each.status == "muted" for each in model.checks):
        return
    if (rules := _loses(model)) and not (model.verdict.level == "poor" and "worse" in model.verdict.text):
        yield "a sure loss is not called worse", f"{rules[0].name}: {model.verdict.text}"
    skill = _answer(model, "skill")
    behind = [each for each in model.baselines if each.covers_enough and (each.gain.value or 0) < -MATERIAL_GAIN]
    if model.verdict.level == "good" and any(each.text in skill.text for each in behind):
        yield "good, but its answer names a rule with less error", skill.text


def _titles(result, name):
    model = result.models[name]
    if model.figures is None:
        return
    view = ModelView.of(result, name)
    for figure, (denial, codes) in DENIALS.items():
        claims = [each for each in model.findings if each.code in codes and each.caption]
        if claims and (chart := chart_for(view, Slot(figure))) and chart.title.startswith(denial):
            yield "a figure's title denies a finding", f"{claims[0].code}: {chart.title}"
    if chart := chart_for(view, Slot("baselines")):
        skill = _answer(model, "skill")
        if (skill.answer == "yes" and " above " in chart.title) or (_loses(model) and " below " in chart.title):
            yield "the figure of the rules denies the answer", f"{chart.title}. {skill.text}"
