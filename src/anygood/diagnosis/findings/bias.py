"""Predictions run too high or too low throughout."""

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.evidence import CannotRun, Evidence, Symptom
from anygood.diagnosis.patterns.significance import ALPHA, clipped
from anygood.formatting import percent
from anygood.result import Finding

# In units of the RMSE.
MATERIAL_BIAS = 0.2
# A bias that makes up this much of the user's cost is worse to miss, so it needs less certainty.
DEAR, DEAR_ALPHA = 0.15, 0.03


def find(evidence: Evidence) -> Finding | None:
    bias, scene, error = evidence.scores["bias"], evidence.scene, clipped(evidence.error)
    if bias.low is None or bias.value is None:
        raise CannotRun(bias.reason)
    weight = scene.chance.weight * scene.judged
    typical, clipped_rmse = weight @ error / weight.sum(), np.sqrt(scene.chance.weight @ error**2)
    if abs(bias.value) < MATERIAL_BIAS * clipped_rmse or not bias.excludes(0):
        return None
    if typical * np.sign(bias.value) < MATERIAL_BIAS * 0.75 * clipped_rmse:
        return None
    after = error - (typical if not scene.pooled else scene.chance.weight @ error)
    extra_cost = _extra_cost(evidence)
    if scene.chance.of(scene.judged * 1.0, error, after, 1) >= (DEAR_ALPHA if (extra_cost or 0) > DEAR else ALPHA):
        return None
    _rule_out_one_place(evidence, error, typical)
    text = f"Predicts {evidence.direction(bias.value)} on average"
    factor = proportion(evidence)
    if factor is not None:
        text += f": actual values run about {percent(abs(factor))} {'above' if factor > 0 else 'below'} the predictions"
    share, data = bias.value**2 / evidence.value("mse"), {"bias": bias, "proportion": factor}
    if extra_cost is not None and extra_cost <= 0:
        text += ". Under your cost that is the cheaper side to err on."
        return Finding("bias", "info", text, "Keep it, but do not read the predictions as averages.", data, share)
    step = f"{'Raise' if bias.value > 0 else 'Lower'} the predictions, or retrain on rows more like these."
    return Finding("bias", "warning", text + ".", step, data, max(share, extra_cost or 0))


def _rule_out_one_place(evidence: Evidence, error: Array, typical: float) -> None:
    try:
        search = evidence.search
    except CannotRun:
        return
    # Only the first effect of a finding is spelled out, so only that can stand in for the bias.
    for effect in search.found("weak_segment")[:1] + search.found("drift")[:1]:
        if effect.kind == "bias" and (inside := effect.pattern.inside) is not None:
            least = min(search.mean(error, side) / typical for side in (inside, ~inside))
            if least < 0.4 and (least < 0.15 or effect.share > typical**2 / evidence.value("mse")):
                raise Symptom(effect.pattern.code)


def proportion(evidence: Evidence) -> float | None:
    """Give the one percentage that accounts for both the bias and a tilt along the prediction, if there is one."""
    try:
        tilt = evidence.search.shape
    except CannotRun:
        return None
    weight, predicted, error = evidence.scene.chance.weight, evidence.predicted, evidence.error
    if not tilt or (predicted.min() < 0 < predicted.max() and abs(weight @ predicted) < predicted.std()):
        return None
    factor = (weight @ (predicted * error)) / (weight @ predicted**2)
    both = (weight @ error) ** 2 + weight @ tilt.fitted**2
    return float(factor) if factor**2 * (weight @ predicted**2) > 0.85 * both else None


def _extra_cost(evidence: Evidence) -> float | None:
    """Give the share of the cost that the bias causes, which is negative if it saves. None where RMSE decides."""
    pricing, test = evidence.tally.plan.pricing, evidence.test
    if pricing.metric == "rmse":
        return None
    predicted = test.predicted(evidence.model)
    now, unbiased = (pricing.cost(test.rows, test.actual, predicted + shift) for shift in (0, evidence.value("bias")))
    return float(1 - (test.weight @ unbiased) / (test.weight @ now)) if now.any() else 0.0
