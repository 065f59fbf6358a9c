"""The scores of a model's own prediction intervals and quantiles."""

from anygood.formatting import Unit, count, percent
from anygood.measures.intervals import Blocks
from anygood.metrics.bounds import IntervalTerms
from anygood.metrics.pinball import AtOrBelow, PinballOf
from anygood.metrics.sums import Sums
from anygood.result import Estimate, OwnInterval, QuantileScore
from anygood.roles import OWN, Bounds
from anygood.tally.plan import Plan


def own_intervals(plan: Plan, model: str, sums: Sums, unit: Unit) -> list[OwnInterval]:
    given = plan.roles.bounds.get(model, ())
    return [_scored(plan, bounds, sums, unit) for bounds in given if sums[IntervalTerms.of(bounds).n].any()]


def _scored(plan: Plan, bounds: Bounds, sums: Sums, unit: Unit) -> OwnInterval:
    terms, level = IntervalTerms.of(bounds), bounds.level
    blocks = Blocks.of(plan, sums[terms.n])
    coverage = blocks.share(sums[terms.held], sums[terms.weight])
    width = blocks.estimate(lambda s: s[terms.width] / s[terms.weight], sums, "log")
    score = Estimate(None, reason="It needs the interval's level: give --level.")
    if level:
        # The interval score of Gneiting and Raftery (2007).
        penalty = 2 / (1 - level)
        score = blocks.estimate(lambda s: (s[terms.width] + penalty * s[terms.outside]) / s[terms.weight], sums, "log")
    if unbounded := int(sums[terms.unbounded].sum()):
        # Means over the other rows would reward a model for giving up on the hard ones.
        width = score = Estimate(None, reason=f"It is infinite, as an end is infinite in {count(unbounded, 'row')}.")
    return OwnInterval(
        lower=bounds.lower,
        upper=bounds.upper,
        level=level,
        n=blocks.rows,
        coverage=coverage,
        width=width,
        interval_score=score,
        text=_text(level, coverage, _width_in_words(width, unbounded, unit), int(sums[terms.crossed].sum())),
    )


def _width_in_words(width: Estimate, unbounded: int, unit: Unit) -> str:
    if unbounded:
        return f"unbounded in {count(unbounded, 'row')}"
    return "too wide to measure" if width.value is None else f"{unit(width.value)} wide on average"


def _text(level: float | None, coverage: Estimate, width: str, crossed: int) -> str:
    name, held = f"{percent(level)} interval" if level else "interval", coverage.value or 0
    text = f"The model's own {name} holds {percent(held)} of the actual values, and is {width}"
    if level and coverage.excludes(level):
        text += ": too narrow" if held < level else ": wider than it needs to be"
    elif level and coverage.low is not None:
        text += ": in line with its claim"
    if crossed:
        text += f". Its ends were the wrong way round in {crossed:,} of the rows, and were swapped"
    return text + "."


def quantile_scores(plan: Plan, model: str, sums: Sums) -> list[QuantileScore]:
    found = []
    for each in plan.roles.quantiles.get(model, ()):
        below = Blocks.of(plan, sums.n).share(sums[AtOrBelow(each.column)], sums.weight)
        pinball = float(sums[PinballOf(each)].sum() / sums.weight.sum())
        found.append(
            QuantileScore(
                each.level,
                model if each.column.startswith(OWN) else each.column,
                below.value or 0.0,
                below.low,
                below.high,
                pinball,
            )
        )
    return found
