"""The few sentences that open a report."""

from collections.abc import Callable, Iterator

from anygood.diagnosis.evidence import Evidence
from anygood.measures.baselines import toughest
from anygood.measures.metrics import METRICS
from anygood.options import Options
from anygood.result import Baseline, Estimate, ModelResult, Range
from anygood.words import Unit, near, number, percent


def summarise(model: ModelResult, evidence: Evidence, options: Options) -> Iterator[str]:
    unit, mae, bias = evidence.unit, model.scores["mae"], model.scores["bias"]
    if mae.value is None:
        return
    if evidence.exact:
        yield "Every prediction is exact."
    else:
        lean = ""
        if bias.value and abs(bias.value) >= 0.1 * mae.value and (bias.excludes(0) or bias.low is None):
            lean = f" They are {evidence.direction(bias.value)} on average."
        yield f"Predictions miss by {unit(mae.value)} on average{_interval(mae, number)}.{lean}"
        yield from _gains(model.baselines, evidence.baseline)
        yield from _margin(model, unit)
    if options.at and model.margin.reason:
        yield model.margin.reason
    yield from (_range_at(each, unit) for each in model.ranges)
    if model.costs and model.costs.per_row.value is not None:
        money, costs = Unit(options.currency), model.costs
        text = f"The misses cost {money(model.costs.per_row.value)} a row{_interval(costs.per_row, number)}, {money(costs.total)} in all"
        if costs.share_too_low is not None:
            side = "low" if costs.share_too_low >= 0.5 else "high"
            text += (
                f"; {percent(max(costs.share_too_low, 1 - costs.share_too_low))} of that is from predicting too {side}"
            )
        yield text + "."
    if model.fix:
        yield model.fix.text
    if evidence.train_scores and model.gap and model.gap.value is not None and not evidence.exact:
        change = f"{percent(abs(model.gap.value))} {'higher' if model.gap.value >= 0 else 'lower'}"
        repeats = model.fit.repeated_splits if model.fit else None
        yield (
            f"RMSE is {number(evidence.train_scores['rmse'].value or 0)} in training and "
            f"{unit(evidence.value('rmse'))} in test, {change}.{' ' + repeats.text if repeats else ''}"
        )


def _interval(estimate: Estimate, write: Callable[[float], str]) -> str:
    if estimate.low is None or estimate.high is None or write(estimate.low) == write(estimate.high):
        return ""
    return f" ({write(estimate.low)} to {write(estimate.high)})"


def _gains(baselines: list[Baseline], deciding: Baseline) -> Iterator[str]:
    """Compare with the baseline that decides, and with last season's value, which people ask about."""
    seasonal = [each for each in baselines if each.name == "season"]
    unfair = [each for each in baselines if not each.fair]
    shown = {each.name: each for each in (deciding, *(seasonal or ([toughest(unfair)] if unfair else [])))}
    parts = []
    for baseline in shown.values():
        gain = baseline.gain
        if gain.value is None:
            continue
        if abs(gain.value) < 0.005:
            parts.append(f"the same as that of {baseline.text}")
        elif gain.value <= -1:
            parts.append(f"{number(1 - gain.value, 2)} times that of {baseline.text}")
        else:
            doubt = "" if gain.excludes(0) or gain.low is None else ", which could be chance"
            parts.append(
                f"{percent(abs(gain.value))} {'below' if gain.value > 0 else 'above'} that of {baseline.text}{doubt}"
            )
    if parts:
        yield f"Its {'cost' if deciding.metric == 'cost' else METRICS[deciding.metric].label} is {', and '.join(parts)}."


def _margin(model: ModelResult, unit: Unit) -> Iterator[str]:
    margin = model.margin
    if not margin.typical:
        return
    low, middle, high = margin.typical

    def reach(each: Range) -> str:
        below, above = each.low - each.at, each.high - each.at
        return f"{number(abs(below), 2)} {'below' if below <= 0 else 'above'} and {unit(abs(above), 2)} {'above' if above >= 0 else 'below'}"

    text = f"{round(10 * middle.level)} in 10 actual values fall between "
    if margin.widens:
        at = [near(each.at, high.at - low.at) for each in (low, high)]
        text += f"{reach(low)} a prediction of {at[0]}, and between {reach(high)} one of {at[1]}."
    else:
        text += f"{reach(middle)} the prediction."
    if margin.later_coverage is not None:
        text += f" Ranges made from the earlier rows held {percent(margin.later_coverage)} of the later ones."
    yield text


def _range_at(each: Range, unit: Unit) -> str:
    width = each.high - each.low
    low, high = (near(end, width / 5) for end in (each.low, each.high))
    text = f"For a prediction of {unit(each.at, 12)}, {round(10 * each.level)} in 10 actual values fall between {low} and {unit.attach(high)}."
    if each.mape_in_units is not None:
        text += f" MAPE there is about {unit(each.mape_in_units)}."
    return text + (" No judged prediction was that far out, so this is a guess." if each.extrapolated else "")
