"""A model's main results, as a few sentences."""

from collections.abc import Callable, Iterator

from anygood.diagnosis.evidence import Evidence
from anygood.formatting import Unit, count, listing, near, percent
from anygood.judging.forecasts import fix_first
from anygood.judging.margin_sentences import at_prediction, in_general
from anygood.options import Options
from anygood.result import Costs, Estimate, ModelResult

# A bias under this share of the average miss is not worth a sentence.
NOTICEABLE_BIAS = 0.1
# An explained variance surely under this explains nothing.
NO_R2 = 0.01
# A gap of over 200% is clearer from the two numbers alone.
HUGE_GAP = 2
TOLD_QUANTILES = 3


def summarise(model: ModelResult, evidence: Evidence, options: Options) -> Iterator[str]:
    if model.scores["mae"].value is None:
        return
    if any(each.code == "wrong_scale" for each in model.findings):
        return
    if evidence.exact:
        yield "Every prediction is exact. Make sure that they are not a copy of the answers, or made on training rows."
    else:
        skill = next(each for each in model.answers if each.question == "skill")
        if evidence.level in (None, 0.5):
            yield _misses(evidence)
        if model.quantiles:
            yield _quantiles(model, evidence.unit)
        if options.undo and options.undo.is_logarithm and evidence.level is None:
            yield from _after_logarithm(model.scores.get("actual_to_expected"))
        yield skill.text
        if skill.answer == "yes" and _gains_by_level_alone(model):
            yield "Its gain is all in the overall level: it explains none of the differences between these rows."
        if evidence.roles.current:
            yield from _setbacks(model, evidence)
        if model.value_added:
            yield model.value_added.text
        if first := fix_first(model.series, model.baselines, Unit(options.currency)):
            yield first
        yield from in_general(model.margin, evidence.unit)
    if model.change and not any(each.code == "worse" and each.severity != "info" for each in model.findings):
        yield model.change.text
    yield from (each.text for each in model.own_intervals if each.level and each.coverage.excludes(each.level))
    if options.at and model.margin.reason:
        yield model.margin.reason
    yield from (at_prediction(each, model.margin, evidence.unit) for each in model.ranges)
    if model.costs:
        yield _cost(model.costs, Unit(options.currency))
    if model.fix and not model.moving_remedy:
        yield model.fix.text
    if model.gap and model.gap.value is not None and not evidence.exact:
        yield _train_and_test(model, model.gap.value, evidence.unit)


def _setbacks(model: ModelResult, evidence: Evidence) -> Iterator[str]:
    places = [
        f"where {each.label} ({percent(-(each.gain.value or 0))} more {evidence.loss.metric.in_sentence}, "
        f"on {count(each.n, 'row')})"
        for each in model.setbacks
    ]
    if places:
        yield f"It is worse than {evidence.roles.current} {listing(places)}."
    elif evidence.space.columns and not evidence.why_no_search:
        yield f"No single segment is clearly worse than with {evidence.roles.current}."


def _gains_by_level_alone(model: ModelResult) -> bool:
    explained, gains = model.scores["explained_variance"], [each.gain.low or 0 for each in model.baselines if each.fair]
    return explained.high is not None and explained.high < NO_R2 and min(gains) > NO_R2


def _misses(evidence: Evidence) -> str:
    mae, bias, unit = evidence.value("mae"), evidence.scores["bias"], evidence.unit
    text = f"Predictions miss by {unit(mae)} on average{_interval(evidence.scores['mae'], unit.brief)}."
    if (
        evidence.level is None
        and bias.value
        and abs(bias.value) >= NOTICEABLE_BIAS * mae
        and (bias.excludes(0) or bias.low is None)
    ):
        text += f" They are {evidence.direction(bias.value)} on average."
    return text


def _quantiles(model: ModelResult, unit: Unit) -> str:
    every = model.quantiles
    told = every if len(every) <= TOLD_QUANTILES else [every[0], every[len(every) // 2], every[-1]]
    levels, shares = (
        listing(map(percent, each)) for each in zip(*((q.level, q.share_below) for q in told), strict=True)
    )
    text = f"Its {levels} quantile{'s have' if len(told) > 1 else ' has'} {shares} of the actual values at or below"
    pinball = model.scores.get("pinball")
    return f"{text}. The pinball loss is {unit(pinball.value or 0)}{_interval(pinball, unit.brief)}."


def _after_logarithm(ratio: Estimate) -> Iterator[str]:
    if ratio.value is None:
        return
    text = "Undoing a logarithm aims at the median, so totals tend to come out too low."
    if ratio.value > 1:
        doubt = "" if ratio.excludes(1) else ", which could be chance"
        yield (
            f"{text} Here the actual values add up to {percent(ratio.value - 1)} more{doubt}. "
            f"For totals, multiply the predictions by {near(ratio.value, ratio.value - 1)}."
        )
    else:
        yield f"{text} Here they do not."


def _train_and_test(model: ModelResult, gap: float, unit: Unit) -> str:
    train, test = (unit(scores["rmse"].value or 0) for scores in (model.metrics["train"], model.scores))
    text = f"RMSE is {train} in training and {test} in test"
    text += "." if gap > HUGE_GAP else f", {percent(abs(gap))} {'higher' if gap >= 0 else 'lower'}."
    if model.fit and (repeats := model.fit.repeated_splits):
        text += " " + repeats.text
    return text


def _cost(costs: Costs, money: Unit) -> str:
    text = f"The misses cost {money(costs.per_row.value or 0)} a row{_interval(costs.per_row, money.brief)}"
    text += f", {money(costs.total)} in all"
    if (low := costs.share_too_low) is not None:
        text += f"; {percent(max(low, 1 - low))} of that is from predicting too {'low' if low >= 0.5 else 'high'}"
    return text + "."


def _interval(estimate: Estimate, write: Callable[[float], str]) -> str:
    if estimate.low is None or estimate.high is None or write(estimate.low) == write(estimate.high):
        return ""
    return f" ({write(estimate.low)} to {write(estimate.high)})"
