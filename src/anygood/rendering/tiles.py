"""How far off a model is, in the user's units and money, with no more digits than the rows support."""

from collections.abc import Iterator

from anygood.formatting import Unit, cell, count, percent, rough_percent, supported
from anygood.rendering.elements import Tile
from anygood.result import About, Estimate, ModelResult, Result

# A bias under this share of the average miss is not worth telling.
NOTICEABLE_BIAS = 0.2
MOSTLY = 0.5
# These names say nothing of what is predicted.
NAMELESS = ("y", "actual", "actuals", "y_true", "y_test", "target", "label")


def tiles(result: Result, name: str) -> list[Tile]:
    model, about = result.models[name], result.about
    if model.scores.get("mae").value is None or model.finding("wrong_scale"):
        return []
    # An outer quantile does not aim at the actual value, so its average miss means nothing.
    central = about.columns.level_of(name) in (None, 0.5) if name in about.columns.predicted else True
    return [
        *([_miss(model, about)] if central else []),
        *_cost(model, result),
        *_claims(model),
        *_tolerance(model, Unit(about.unit)),
        *_change(model),
    ]


def _amount(estimate: Estimate, unit: Unit, factor: float = 1) -> str:
    value, low, high = (
        None if each is None else factor * each for each in (estimate.value, estimate.low, estimate.high)
    )
    return unit(supported(abs(value or 0), low, high))


def _share(estimate: Estimate) -> str:
    return rough_percent(abs(estimate.value or 0), estimate.low, estimate.high)


def _miss(model: ModelResult, about: About) -> Tile:
    unit, (mae, wape, bias) = Unit(about.unit), map(model.scores.get, ("mae", "wape", "bias"))
    target = None if about.columns.actual.lower() in NAMELESS else about.columns.actual
    detail, average = f"for {about.row}", f"the average {target or 'value'}"
    if wape.value and model.margin.floor is not None and model.margin.floor >= 0:
        share = rough_percent(wape.value / 100, wape.low and wape.low / 100, wape.high and wape.high / 100)
        detail += f", or {share} of {average}" if wape.value < 100 else f", which is more than {average} itself"
    detail += "."
    if bias.excludes(0) and abs(bias.value or 0) >= NOTICEABLE_BIAS * (mae.value or 0):
        detail += f" It tends to be too {'low' if (bias.value or 0) > 0 else 'high'}, by {_amount(bias, unit)}."
    if any(each.question == "trust" and each.answer == "no" for each in model.answers):
        detail += " In use, it may be far more."
    label = f"Average miss in {target}" if target and not about.unit else "Average miss"
    return Tile(label, f"about {_amount(mae, unit)}" if mae.value else "none", detail)


def _cost(model: ModelResult, result: Result) -> Iterator[Tile]:
    if costs := model.costs:
        money, each_row = Unit(result.about.currency), costs.per_row
        total = _amount(each_row, money, costs.total / each_row.value) if each_row.value else money(0)
        detail = f"for {result.about.row}, or {total} over these {count(model.scores.n, 'row')}. {cost_rates(result)}"
        yield Tile("Cost of misses", f"about {_amount(each_row, money)}", detail)


def cost_rates(result: Result) -> str:
    roles, shape, money = result.about.columns, (result.options or {}).get("cost_shape"), Unit(result.about.currency)
    over, under = (
        f"the row's {rate}" if isinstance(rate, str) else money.attach(cell(rate or 0))
        for rate in (roles.cost_over, roles.cost_under)
    )
    if shape == "quadratic":
        return f"A miss costs its square, times {over} if too high and {under} if too low."
    return f"Each {'percent' if shape == 'percent' else 'unit'} too high costs {over}, and too low {under}."


def _claims(model: ModelResult) -> Iterator[Tile]:
    """Tell how the widest interval, or the outermost quantiles, kept their claim."""
    if claimed := [each for each in model.own_intervals if each.level and each.coverage.value is not None]:
        widest = max(claimed, key=lambda each: each.level or 0)
        yield Tile(
            "Its range holds",
            _share(widest.coverage),
            f"of the actual values, and should hold {percent(widest.level or 0)}.",
        )
    elif len(model.quantiles) > 1:
        low, high = model.quantiles[0], model.quantiles[-1]
        claim = percent(high.level - low.level)
        detail = f"of the actual values, from {low.column} to {high.column}, and should hold {claim}."
        yield Tile("Its range holds", percent(high.share_below - low.share_below), detail)
    elif model.quantiles and (only := model.quantiles[0]).level != 0.5:
        held = _share(Estimate(only.share_below, only.low, only.high))
        yield Tile("It is at or above", held, f"of the actual values, and should be for {percent(only.level)}.")


def _tolerance(model: ModelResult, unit: Unit) -> Iterator[Tile]:
    for each in model.within[:1]:
        size = each.tolerance if isinstance(each.tolerance, str) else unit.attach(cell(each.tolerance))
        yield Tile(f"Within {size}", _share(Estimate(each.share, each.low, each.high)), "of the predictions.")


def _change(model: ModelResult) -> Iterator[Tile]:
    if (change := model.change) and change.difference.low is not None:
        moved, value, detail = change.difference, "no clear change", "in its error."
        if moved.excludes(0):
            value, detail = f"about {_share(moved)}", f"{'more' if (moved.value or 0) > 0 else 'less'} error."
        if (change.mix or 0) >= MOSTLY:
            detail += f" Most of that is a change in the mix of {change.column}."
        yield Tile("Since the earlier check", value, detail)
