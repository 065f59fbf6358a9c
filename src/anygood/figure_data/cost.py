"""What a row would have cost, had every prediction been moved."""

import numpy as np

from anygood.figure_data.coordinates import rounded
from anygood.measures.sample import Sample
from anygood.result.figures import CostCurve, Points

# Enough for a smooth curve. Each takes a pass over the rows.
SHIFTS = 31
# The curve runs on past no change and past the cheapest one, by this share of their distance or by an average miss.
OVERRUN = 0.8


def cost_curve(sample: Sample, model: str, scale: bool) -> CostCurve:
    """Give the mean cost at shifts of the predictions, which with `scale` are shares of them."""
    loss, pairs, weight = sample.plan.objective, sample.pairs(model), sample.weight
    lever = pairs.predicted if scale else np.ones(len(weight))
    cheapest = loss.best_move(pairs, weight, lever)
    average_miss = (weight * pairs.miss).sum() / (weight * np.abs(lever)).sum()
    overrun = max(OVERRUN * abs(cheapest), average_miss)
    even = rounded(np.linspace(min(0, cheapest) - overrun, max(0, cheapest) + overrun, SHIFTS))
    shifts = sorted({0.0, cheapest, *even})
    totals = [(weight * loss(pairs.predicting(pairs.predicted + shift * lever))).sum() for shift in shifts]
    return CostCurve(scale=scale, points=Points(shifts, (np.array(totals) / weight.sum()).tolist()), cheapest=cheapest)
