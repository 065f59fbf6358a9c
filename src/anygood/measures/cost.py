"""What the misses cost, and whether moving the predictions would cost less."""

import numpy as np

from anygood.arrays import Array
from anygood.formatting import Unit, count, number, percent
from anygood.measures.baselines import saving
from anygood.measures.sample import Sample
from anygood.result import Baseline, Costs, Estimate, Fix
from anygood.tally.terms import Sums

FEWEST_ROWS, WORTHWHILE, SIZEABLE = 15, 0.02, 0.05


def costs(sums: Sums, per_row: Estimate, baseline: Baseline) -> Costs:
    total = sums.total()
    too_high = float(total.cost_too_high / total.cost) if total.cost else None
    saved = float(total[f"{baseline.name}_cost"] - total[f"{baseline.name}_model"])
    return Costs(per_row, float(total.cost), too_high, None if too_high is None else 1 - too_high, saved, baseline.name)


def proven_fix(sample: Sample, model: str, unit: Unit) -> Fix | None:
    """Choose a shift or a scale on half of the rows, and give it only if it saves on the other half."""
    pricing, first = sample.plan.pricing, sample.first_half
    if min(first.sum(), (~first).sum()) < FEWEST_ROWS:
        return None
    early, late = sample.where(first), sample.where(~first)

    def cost(part: Sample, factor: float, shift: float) -> Array:
        cost: Array = part.weight * pricing.cost(part.rows, part.actual, part.predicted(model) * factor + shift)
        return cost

    predicted = early.predicted(model)
    shift, stretch = (
        pricing.cheapest(early.rows, early.actual, early.weight, early.actual - predicted, lever)
        for lever in (np.ones(len(predicted)), predicted)
    )
    scales = stretch > -1 and cost(early, 1 + stretch, 0).sum() < cost(early, 1, shift).sum()
    before, after = cost(late, 1, 0), cost(late, 1 + stretch, 0) if scales else cost(late, 1, shift)
    sums = Sums({"before": late.by_block(before), "after": late.by_block(after)})
    metric = "cost" if pricing.given else "rmse"
    saved = saving(late.blocks, sums, metric)
    if saved.value is None or saved.low is None or saved.high is None or saved.value < WORTHWHILE:
        return None
    # Unequal costs call for a move in theory too, so there a sizeable saving is worth telling before it is sure.
    if saved.low <= 0 and not (pricing.metric == "cost" and saved.value >= SIZEABLE):
        return None
    change = stretch if scales else shift
    what = "the cost" if pricing.given else "RMSE"
    amount = 1 + stretch if scales else shift
    verb, size = "Raising" if change > 0 else "Lowering", percent(abs(change)) if scales else unit(abs(change))
    if scales and stretch >= 1:
        verb, size = "Multiplying", number(amount)
    text = (
        f"{verb} the predictions by {size} would have cut {what} by "
        f"{percent(saved.value)} ({percent(saved.low)} to {percent(saved.high)}) "
        f"on {count(late.total_rows, 'later row' if sample.ticks is not None else 'row')} not used to choose it."
        + " That could be chance."
        * (saved.low <= 0)
    )
    was, now = (float(c.sum() / late.weight.sum()) ** (1 if pricing.given else 0.5) for c in (before, after))
    return Fix("scale" if scales else "shift", amount, metric, was, now, saved, early.total_rows, late.total_rows, text)
