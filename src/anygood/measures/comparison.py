"""Which model the deciding metric picks, and whether it is clearly ahead."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from anygood.arrays import Array
from anygood.formatting import Unit, listing, number, percent
from anygood.measures.baselines import nearly_everywhere
from anygood.measures.intervals import Blocks
from anygood.measures.series_scores import series_won
from anygood.metrics.catalogue import METRICS
from anygood.metrics.metric import Metric
from anygood.metrics.plain import ABSOLUTE
from anygood.metrics.sums import Sums
from anygood.result import Decision, Difference, Estimate, OtherPick, Scores
from anygood.tally.plan import Plan

# A difference under this share of the score is rounding, however sure.
ROUNDING = 1e-9
# Two models are compared if either is among so many of the best.
LEADERS = 20
# What people go by when they have no cost, and so may be misled by.
USUAL_METRICS = ("r2", "rmse", "mae", "mape")


@dataclass(frozen=True)
class Domain:
    """The R² that is usual in a field."""

    name: str
    low: float
    high: float


DOMAINS = {
    "finance": Domain("financial markets", 0.1, 0.3),
    "marketing": Domain("marketing", 0.5, 0.8),
    "manufacturing": Domain("manufacturing", 0.9, 1.0),
}


def rank(scores: dict[str, Scores], metric: str) -> list[str]:
    sign = -1 if METRICS[metric].better == "higher" else 1
    values = {name: each[metric].value for name, each in scores.items()}
    return sorted(values, key=lambda name: math.inf if (value := values[name]) is None else sign * value)


def compare(plan: Plan, sums: dict[str, Sums], by_series: dict[str, Array] | None) -> list[Difference]:
    """Give each pair's difference on the same rows. The intervals hold together, at 95% for all possible pairs."""
    loss = plan.ranking
    metric, pairs, found = loss.metric, list(combinations(sums, 2)), []
    blocks = Blocks.of(plan, next(iter(sums.values())).n)
    values = {name: metric.value(each.total())[0] for name, each in sums.items()}
    sizes = {name: abs(value or 0) for name, value in values.items()}
    leaders = sorted(sums, key=lambda name: math.inf if (value := values[name]) is None else value)[:LEADERS]
    for a, b in (pair for pair in pairs if not set(pair).isdisjoint(leaders)):
        difference, winner = difference_of(blocks, metric, sums[a], sums[b], len(pairs)), None
        if difference.value is not None and difference.excludes(0) and abs(difference.value) > ROUNDING * sizes[a]:
            winner = a if difference.value < 0 else b
        elif sizes[b] and (sign := nearly_everywhere(blocks, sums[b][loss] - sums[a][loss], 1 - sizes[a] / sizes[b])):
            winner = a if sign == "wins" else b
        won = series_won({a: by_series[a], b: by_series[b]}) if by_series else {}
        found.append(Difference(a, b, metric.name, difference, winner, won.get(a), won.get(b)))
    return found


def difference_of(blocks: Blocks, metric: Metric, a: Sums, b: Sums, comparisons: int) -> Estimate:
    formula = metric.formula
    assert formula is not None
    # An exact model has no error to resample, and a square root has no slope at zero.
    if a[ABSOLUTE].any() and not b[ABSOLUTE].any():
        return blocks.estimate(formula, a, "plain")
    if b[ABSOLUTE].any() and not a[ABSOLUTE].any():
        return blocks.estimate(lambda s: -formula(s), b, "plain")

    def of_side(both: Sums, side: str) -> Any:
        return formula(Sums({term: both[side, term] for term in metric.formula_terms}))

    both = Sums({(side, term): sums[term] for side, sums in (("a", a), ("b", b)) for term in metric.formula_terms})
    return blocks.estimate(lambda s: of_side(s, "a") - of_side(s, "b"), both, "plain", comparisons)


def decide(
    plan: Plan,
    scores: dict[str, Scores],
    differences: list[Difference],
    chosen: str | None,
    domain: str | None,
    currency: Unit,
    series: int,
) -> Decision:
    """Rank the models. `chosen` is the one that cross-validation picked, where they were fitted here.

    `series` counts those that the differences cover, and is 0 without any.
    """
    metric = plan.ranking.metric
    ranking = rank(scores, metric.name)
    first, by = ranking[0], metric.in_sentence
    rivals = [d.b if d.a == first else d.a for d in differences if first in (d.a, d.b) and d.winner != first]
    text = None
    if rivals:
        others = listing(rivals, last="or")
        text = f"Too close to call: {first} has the lowest {by}, but is not clearly ahead of {others}."
    elif differences:
        ahead, behind = (scores[name][metric.name].value or 0.0 for name in ranking[:2])
        text = f"{first} wins: its {by} is {percent(1 - ahead / behind)} below that of the next best, {ranking[1]}."
    if text and series:
        pair = next(d for d in differences if {d.a, d.b} == set(ranking[:2]))
        won = (pair.series_won_by_a if pair.a == first else pair.series_won_by_b) or 0
        text += f" It is better than {ranking[1]} on {won:,} of {series:,} series ({percent(won / series)})."
    if text and chosen and chosen != first:
        text += f" The verdict is about {chosen}, which did best in cross-validation on the training rows."
    return Decision(
        metric=metric.name,
        why=plan.why,
        ranking=ranking,
        winner=first if differences and not rivals else None,
        text=text,
        other_picks=_other_picks(scores, first, currency) if plan.cost else [],
        context=_context(DOMAINS[domain], scores[chosen or first]["r2"].value) if domain else None,
    )


def _other_picks(scores: dict[str, Scores], first: str, currency: Unit) -> list[OtherPick]:
    picks = []
    for metric in USUAL_METRICS:
        pick = rank(scores, metric)[0]
        cost, least = scores[pick]["cost"].value or 0.0, scores[first]["cost"].value or 0.0
        if scores[pick][metric].value != scores[first][metric].value and cost > least:
            more = f" ({percent(cost / least - 1)})" if least else ""
            label, extra = METRICS[metric].label, currency(cost - least)
            text = f"{label} would have picked {pick}, which costs {extra}{more} more a row."
            picks.append(OtherPick(metric=metric, model=pick, loss=cost - least, text=text))
    return picks


def _context(domain: Domain, r2: float | None) -> str | None:
    if r2 is None:
        return None
    place = "below" if r2 < domain.low else "above" if r2 > domain.high else "within"
    usual = f"{domain.low} and up" if domain.high == 1 else f"{domain.low} to {domain.high}"
    text = f"An R² of {number(r2, 2)} is {place} what is usual in {domain.name} ({usual})."
    return text + " That is context, not a verdict."
