"""What a row would have cost, had every prediction been moved."""

import numpy as np

from anygood.figure_data.coordinates import rounded
from anygood.measures.sample import Sample
from anygood.result import ModelResult
from anygood.result.figures import CostCurve, Points

# Enough for a smooth curve. Each takes a pass over the rows.
SHIFTS = 31
# The curve runs on past no change and past the cheapest one, by this share of their distance or by an average miss.
OVERRUN = 0.8


def cost_curve(sample: Sample, model: str, result: ModelResult) -> CostCurve:
    """Give the mean cost at shifts of the predictions. Those are shares of them if a factor is what is advised."""
    kind, amount = _advised(result)
    scale = kind == "scale"
    advised = amount - 1 if scale and amount is not None else amount
    loss, pairs, weight = sample.plan.objective, sample.pairs(model), sample.weight
    lever = pairs.predicted if scale else np.ones(len(weight))
    cheapest = loss.best_move(pairs, weight, lever)
    average_miss = (weight * pairs.miss).sum() / (weight * np.abs(lever)).sum()
    marked = np.array([0.0, cheapest, advised or 0.0])
    overrun = max(OVERRUN * np.ptp(marked), average_miss)
    shifts = sorted({*marked.tolist(), *rounded(np.linspace(marked.min() - overrun, marked.max() + overrun, SHIFTS))})
    totals = [(weight * loss(pairs.predicting(pairs.predicted + shift * lever))).sum() for shift in shifts]
    points = Points(shifts, (np.array(totals) / weight.sum()).tolist())
    return CostCurve(scale=scale, points=points, cheapest=cheapest, advised=advised)


def _advised(result: ModelResult) -> tuple[str | None, float | None]:
    if remedy := result.moving_remedy:
        return remedy.move, remedy.amount
    return (result.fix.kind, result.fix.amount) if result.fix else (None, None)
