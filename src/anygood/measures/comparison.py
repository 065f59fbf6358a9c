"""Which metric decides, and which model it picks."""

from itertools import combinations

from anygood.formatting import Unit, listing, number, percent
from anygood.measures.intervals import Blocks
from anygood.measures.metrics import METRICS, terms_of
from anygood.options import one_of
from anygood.result import Decision, Difference, OtherPick, Scores
from anygood.tally.plan import Plan
from anygood.tally.pricing import Pricing
from anygood.tally.terms import Sums

# The R² that is usual in a field: its lowest and highest.
DOMAINS = {"finance": ("financial markets", 0.1, 0.3), "marketing": ("marketing", 0.5, 0.8)}
DOMAINS["manufacturing"] = ("manufacturing", 0.9, 1.0)
WHY = {
    "mae": "MAE decides, because every unit of error costs the same.",
    "rmse": "RMSE decides, because the cost grows with the square of the miss.",
    "mape": "MAPE decides, because the cost follows the miss in percent.",
    "wape": "WAPE decides, because the cost follows the miss in percent and some actual values are zero, "
    "so each miss is priced as a share of the mean.",
}


def why(pricing: Pricing) -> str:
    if not pricing.given:
        return "RMSE decides, because no cost was given."
    if pricing.metric != "cost":
        return WHY[pricing.metric]
    if isinstance(pricing.over, str) or isinstance(pricing.under, str):
        return f"The cost itself decides, because its rates differ from row to row ({listing(pricing.columns)})."
    dear, cheap = ("low", "high") if pricing.under > pricing.over else ("high", "low")
    least, most = sorted((pricing.over, pricing.under))
    ratio = (
        f"too {dear} costs {number(most / least)} times as much as too {cheap}" if least else f"only too {dear} costs"
    )
    point = pricing.under / (pricing.under + pricing.over)
    aim = {"linear": f"{percent(point)} quantile", "quadratic": f"{percent(point)} expectile"}.get(pricing.shape)
    return f"The cost itself decides, because {ratio}." + (f" The cheapest prediction is the {aim}." if aim else "")


def rank(scores: dict[str, Scores], metric: str) -> list[str]:
    sign = -1 if METRICS[metric].better == "higher" else 1
    values = {name: each[metric].value for name, each in scores.items()}
    return sorted(values, key=lambda name: float("inf") if (value := values[name]) is None else sign * value)


def compare(plan: Plan, sums: dict[str, Sums]) -> list[Difference]:
    """Give each pair's difference on the same rows. The intervals hold together, at 95% for all pairs."""
    metric, pairs = plan.pricing.metric, list(combinations(sums, 2))
    formula = METRICS[metric].formula
    assert formula is not None
    terms, found = terms_of(formula), []

    def difference(s: Sums) -> float:
        a, b = (formula(Sums({term: s[side + term] for term in terms})) for side in "ab")
        return a - b  # type: ignore[no-any-return]

    for a, b in pairs:
        both = Sums({side + term: sums[name][term] for side, name in (("a", a), ("b", b)) for term in terms})
        blocks = Blocks(plan, sums[a].n)
        exact = [name for name in (a, b) if not sums[name].miss.any()]
        # An exact model has no error to resample, and a square root has no slope at zero.
        if len(exact) == 1:
            other, sign = (b, -1) if exact == [a] else (a, 1)
            estimate = blocks.estimate(lambda s, sign=sign: sign * formula(s), sums[other], "plain")  # type: ignore[misc]
        else:
            estimate = blocks.estimate(difference, both, "plain", len(pairs))
        size = abs(formula(sums[a].total()))
        clear = estimate.value is not None and estimate.excludes(0) and abs(estimate.value) > 1e-9 * size
        found.append(Difference(a, b, metric, estimate, (a if (estimate.value or 0) < 0 else b) if clear else None))
    return found


def decide(
    pricing: Pricing,
    scores: dict[str, Scores],
    differences: list[Difference],
    chosen: str | None,
    domain: str | None,
    currency: Unit,
) -> Decision:
    """Rank the models. `chosen` is the one that cross-validation picked, where they were fitted here."""
    ranking = rank(scores, pricing.metric)
    first = ranking[0]
    rivals = [d.b if d.a == first else d.a for d in differences if first in (d.a, d.b) and d.winner != first]
    by = "cost" if pricing.metric == "cost" else METRICS[pricing.metric].label
    text = None
    if rivals:
        text = (
            f"Too close to call: {first} has the lowest {by}, but is not clearly ahead of {listing(rivals, last='or')}."
        )
    elif differences:
        ahead, behind = (scores[name][pricing.metric].value or 0.0 for name in ranking[:2])
        text = f"{first} wins: its {by} is {percent(1 - ahead / behind)} below that of the next best, {ranking[1]}."
    if text and chosen and chosen != first:
        text += f" The verdict is about {chosen}, which did best in cross-validation on the training rows."
    context = domain_context(domain, scores[chosen or first]["r2"].value)
    picks = _other_picks(scores, first, currency) if pricing.given else []
    winner = first if differences and not rivals else None
    return Decision(pricing.metric, why(pricing), ranking, winner, text, picks, context)


def _other_picks(scores: dict[str, Scores], first: str, currency: Unit) -> list[OtherPick]:
    picks = []
    for metric in ("r2", "rmse", "mae", "mape"):
        pick = rank(scores, metric)[0]
        cost, least = scores[pick]["cost"].value or 0.0, scores[first]["cost"].value or 0.0
        if scores[pick][metric].value != scores[first][metric].value and cost > least:
            more = f" ({percent(cost / least - 1)})" if least else ""
            label, extra = METRICS[metric].label, currency(cost - least)
            text = f"{label} would have picked {pick}, which costs {extra}{more} more a row."
            picks.append(OtherPick(metric, pick, cost - least, text))
    return picks


def domain_context(domain: str | None, r2: float | None) -> str | None:
    if domain is None:
        return None
    name, low, high = DOMAINS[one_of(domain, list(DOMAINS), "--domain")]
    if r2 is None:
        return None
    place = "below" if r2 < low else "above" if r2 > high else "within"
    usual = f"{low} and up" if high == 1 else f"{low} to {high}"
    return f"An R² of {number(r2, 2)} is {place} what is usual in {name} ({usual}). That is context, not a verdict."
