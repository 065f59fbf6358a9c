"""The size of the error changes along the prediction."""

import numpy as np

from anygood.diagnosis.evidence import CannotRun, Evidence
from anygood.diagnosis.patterns.search import RATIO
from anygood.result import Finding


def find(evidence: Evidence) -> Finding | None:
    search, unit = evidence.search, evidence.unit
    if search.prediction is None:
        raise CannotRun("Every prediction is the same.")
    if not (effects := search.found("spread")):
        return None
    sides = search.sides(effects[0].pattern)
    misses = [search.mean(np.abs(evidence.error), side) for side in sides]
    lead = "The errors fan out: misses"
    if max(misses) < 1.25 * min(misses):
        # Other patterns hide it in the raw errors.
        misses = [search.mean(np.abs(search.rest - search.weight @ search.rest), side) for side in sides]
        lead = "Apart from their other patterns, the errors fan out: misses"
    names = ["low", "middling", "high"] if len(sides) == 3 else ["low", "high"]
    least, most = int(np.argmin(misses)), int(np.argmax(misses))
    text = (
        f"{lead} grow from {unit(misses[least], 2)} at {names[least]} predictions "
        f"to {unit(misses[most], 2)} at {names[most]} ones{evidence.pooled}."
    )
    step = "Quote a range for each prediction, not one ± for all."
    if most > least and evidence.scene.sample.actual.min() > 0:
        step += " Modelling the logarithm of the target often evens it out."
    data = {"mae": dict(zip(names, misses, strict=True)), "chance": effects[0].chance}
    if evidence.tally.plan.pricing.shape == "percent" and evidence.predicted.min() > 0:
        relative = [search.mean(np.abs(evidence.error) / evidence.predicted, side) for side in sides]
        if max(relative) < RATIO * min(relative):
            return Finding("spread", "info", text + " In percent, which your cost follows, they are even.", step, data)
    return Finding("spread", "warning", text, step, data, effects[0].share)
