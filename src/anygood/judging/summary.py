"""The few sentences that open a report."""

from collections.abc import Callable, Iterator

from anygood.diagnosis.evidence import Evidence
from anygood.formatting import Unit, near, percent
from anygood.options import Options
from anygood.result import Costs, Estimate, ModelResult, Range

# A bias under this share of the average miss is not worth a sentence.
NOTICEABLE_BIAS = 0.1
# An explained variance surely under this explains nothing.
NO_R2 = 0.01
# A gap of over 200% is clearer from the two numbers alone.
HUGE_GAP = 2
# A margin is not given if it held under this share of what it claims on later rows.
UNRELIABLE = 0.75
MOVING = ("bias", "headroom", "no_skill")


def summarise(model: ModelResult, evidence: Evidence, options: Options) -> Iterator[str]:
    if model.scores["mae"].value is None:
        return
    if evidence.exact:
        yield "Every prediction is exact. Make sure that they are not a copy of the answers, or made on training rows."
    else:
        skill = next(each for each in model.answers if each.question == "skill")
        yield _misses(evidence)
        yield skill.text
        if skill.answer == "yes" and _gains_by_level_alone(model):
            yield "Its gain is all in the overall level: it explains none of the differences between these rows."
        yield from _margin(model, evidence.unit)
    yield from (each.text for each in model.own_intervals if each.level and each.coverage.excludes(each.level))
    if options.at and model.margin.reason:
        yield model.margin.reason
    yield from (_range_at(each, evidence.unit) for each in model.ranges)
    if model.costs:
        yield _cost(model.costs, Unit(options.currency))
    # A finding that moves the predictions has tried that on more rows.
    if model.fix and not any(each.remedy and each.code in MOVING for each in model.findings):
        yield model.fix.text
    if model.gap and model.gap.value is not None and not evidence.exact:
        yield _train_and_test(model, model.gap.value, evidence.unit)


def _gains_by_level_alone(model: ModelResult) -> bool:
    explained, gains = model.scores["explained_variance"], [each.gain.low or 0 for each in model.baselines if each.fair]
    return explained.high is not None and explained.high < NO_R2 and min(gains) > NO_R2


def _misses(evidence: Evidence) -> str:
    mae, bias, unit = evidence.value("mae"), evidence.scores["bias"], evidence.unit
    text = f"Predictions miss by {unit(mae)} on average{_interval(evidence.scores['mae'], unit.brief)}."
    if bias.value and abs(bias.value) >= NOTICEABLE_BIAS * mae and (bias.excludes(0) or bias.low is None):
        text += f" They are {evidence.direction(bias.value)} on average."
    return text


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


def _margin(model: ModelResult, unit: Unit) -> Iterator[str]:
    margin = model.margin
    if not margin.typical:
        return
    if margin.later_coverage is not None and margin.later_coverage < UNRELIABLE * margin.typical[0].level:
        held = percent(margin.later_coverage)
        yield f"No margin of error can be relied on: ranges made from the earlier rows held {held} of the later ones."
        return
    low, middle, high = margin.typical

    text = f"{round(10 * middle.level)} in 10 actual values fall "
    if margin.widens:
        at = [unit.brief.attach(near(each.at, high.at - low.at)) for each in (low, high)]
        text += f"{_between(low, unit)} when it predicts {at[0]}, "
        text += f"and {_between(high, unit.brief)} when it predicts {at[1]}."
    else:
        below, above = middle.low - middle.at, middle.high - middle.at
        text += f"between {unit(abs(below), 2)} {'below' if below <= 0 else 'above'} "
        text += f"and {unit(abs(above), 2)} {'above' if above >= 0 else 'below'} the prediction."
    if margin.later_coverage is not None:
        text += f" Ranges made from the earlier rows held {percent(margin.later_coverage)} of the later ones."
    yield text


def _between(each: Range, unit: Unit) -> str:
    low, high = (near(end, each.high - each.low) for end in (each.low, each.high))
    return f"between {unit.brief.attach(low)} and {unit.attach(high)}"


def _range_at(each: Range, unit: Unit) -> str:
    text = f"For a prediction of {unit(each.at, 12)}, {round(10 * each.level)} in 10 actual values fall "
    text += _between(each, unit) + "."
    if each.mape_in_units is not None:
        text += f" MAPE there is about {unit(each.mape_in_units)}."
    return text + (" No judged prediction was that far out, so this is a guess." if each.extrapolated else "")
