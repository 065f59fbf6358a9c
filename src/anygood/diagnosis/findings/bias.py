"""Predictions run too high or too low throughout."""

from dataclasses import replace

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis import needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.patterns.candidates import Aspect, PatternKind
from anygood.diagnosis.patterns.search import Effect
from anygood.diagnosis.patterns.significance import ALPHA
from anygood.diagnosis.patterns.totals import MATERIAL_MISS
from anygood.diagnosis.rule import Bearing, Cause, Rule, Sign, Skipped
from anygood.formatting import capitalised, percent
from anygood.metrics.plain import SQUARED
from anygood.result import Bar

# In units of the RMSE. Removing a smaller bias would lower that by under 2%.
MATERIAL_BIAS = 0.2
# The clipped errors must show this share of it too, so that no handful of rows makes a bias.
IN_TYPICAL_ROWS = 0.75
# A bias that makes up this much of the user's cost is worse to miss, so it needs less certainty.
DEAR_SHARE = 0.15
DEAR_ALPHA = 0.03
# A bias lives in one place if the other rows have under the first share of it. Up to the second, it does so if that
# place explains more of the error than the bias does.
ABSENT_ELSEWHERE = 0.15
FAINT_ELSEWHERE = 0.4
# One percentage accounts for a bias and a tilt if it explains this share of what the two do.
AS_GOOD = 0.85
THIRDS = ("Low", "Middling", "High")


def find(evidence: Evidence) -> Sign | Skipped | None:
    bias, space, totals = evidence.scores["bias"], evidence.space, evidence.totals
    if bias.low is None or bias.value is None:
        return Skipped(bias.reason)
    error, weight = evidence.scale.standardised(evidence.error), space.significance.weight
    typical = float(np.average(error, weights=weight * space.judged))
    material = MATERIAL_BIAS * np.sqrt(weight @ error**2)
    in_rows = abs(bias.value) >= material and typical * np.sign(bias.value) >= IN_TYPICAL_ROWS * material
    in_total = totals is not None and totals.are_off and typical * bias.value > 0
    if not (in_rows or in_total):
        return None
    extra_cost = _extra_cost(evidence)
    chance = space.significance.of(space.judged * 1.0, error, error - weight @ error, 1)
    sign = Sign(
        text=_text(evidence, in_total),
        next_step=f"Allow for it being {evidence.direction(bias.value)} a row in any total.",
        data={"bias": bias, "proportion": proportion(evidence), "actual_to_predicted": totals and totals.ratio()},
        share=max(bias.value**2 / evidence.value("mse"), extra_cost or 0),
        causes=_one_place(evidence, error, typical, in_total_only=not in_rows),
        headline=f"it runs too {'low' if bias.value > 0 else 'high'} overall",
        caption=f"predictions run too {'low' if bias.value > 0 else 'high'}",
        bars=[evidence.leaning("All rows", bias.value), *_by_third(evidence)],
    )
    if not bias.excludes(0) or chance >= (DEAR_ALPHA if (extra_cost or 0) > DEAR_SHARE else ALPHA):
        return (
            _unproven(sign, bias.excludes(0))
            if in_rows
            else Skipped("Its total is a tenth off or more, but that could be chance.")
        )
    if extra_cost is None or extra_cost > 0:
        return sign.with_remedy(remedies.moving(evidence.trial, evidence.unit), warn=in_total)
    return replace(
        sign,
        severity="info",
        text=sign.text + f" That is the cheaper side to err on, going by {evidence.loss.metric.in_sentence}.",
        next_step="Keep it, but do not read the predictions as averages, or add them up.",
    )


def _by_third(evidence: Evidence) -> list[Bar]:
    pairs, weight = evidence.test.pairs(evidence.model), evidence.test.weight
    third = np.searchsorted(np.quantile(pairs.predicted, [1 / 3, 2 / 3]), pairs.predicted)
    if len(np.unique(third)) < len(THIRDS):
        return []
    means = np.bincount(third, weight * pairs.error) / np.bincount(third, weight)
    return [
        evidence.leaning(f"{name} predictions", mean, marked=False) for name, mean in zip(THIRDS, means, strict=True)
    ]


def _unproven(sign: Sign, interval_excludes_zero: bool) -> Sign:
    """A steady change of the error makes its mean uncertain, however plain the bias is."""
    causes = [*sign.causes, Cause("drift", least="warning"), Cause("shape", least="warning")]
    doubt = "Among so many checks, that" if interval_excludes_zero else "That"
    text = f"{sign.text} {doubt} could be chance."
    gist = f"{capitalised(str(sign.headline))}, but that could be chance."
    return replace(
        sign, severity="info", text=text, gist=gist, next_step="See whether it lasts.", causes=causes, caption=None
    )


def _text(evidence: Evidence, in_total: bool) -> str:
    text = f"Predicts {evidence.direction(evidence.value('bias'))} on average"
    if in_total and evidence.totals and (ratio := evidence.totals.ratio()):
        return f"{text}: its total is {percent(abs(1 / ratio - 1))} {'below' if ratio > 1 else 'above'} the actual one."
    if (factor := proportion(evidence)) is not None:
        text += f": actual values run about {percent(abs(factor))} {'above' if factor > 0 else 'below'} the predictions"
    return text + "."


def _one_place(evidence: Evidence, error: Array, typical: float, in_total_only: bool) -> list[Cause]:
    """Find a segment or a period outside which there is little bias."""
    if evidence.why_no_search:
        return []
    search, causes = evidence.search, []
    # Only the first effect of a finding is spelled out, so only that can stand in for the bias.
    for effect in search.found(PatternKind.SLICE, Aspect.DIRECTION)[:1] + search.found(PatternKind.TIME)[:1]:
        if effect.aspect is Aspect.DIRECTION:
            elsewhere = min(search.mean(error, side) / typical for side in search.sides(effect.pattern))
            explains_more = effect.share > typical**2 / evidence.value("mse")
            faint = elsewhere < (FAINT_ELSEWHERE if explains_more else ABSENT_ELSEWHERE)
            if faint or (in_total_only and _adds_up_elsewhere(evidence, effect)):
                causes.append(Cause(effect))
    return causes


def _adds_up_elsewhere(evidence: Evidence, effect: Effect) -> bool:
    _, outside = evidence.search.sides(effect.pattern)
    ratio = evidence.totals.ratio(outside) if evidence.totals else None
    return ratio is not None and abs(ratio - 1) < MATERIAL_MISS


def proportion(evidence: Evidence) -> float | None:
    """Give the one percentage that accounts for both the bias and a tilt along the prediction, if there is one."""
    if evidence.why_no_search or not (tilt := evidence.search.along_prediction):
        return None
    weight, predicted, error = evidence.search.weight, evidence.predicted, evidence.error
    if predicted.min() < 0 < predicted.max() and abs(weight @ predicted) < predicted.std():
        # A percentage of values around zero means nothing.
        return None
    factor = (weight @ (predicted * error)) / (weight @ predicted**2)
    both = (weight @ error) ** 2 + weight @ tilt.fitted**2
    return float(factor) if factor**2 * (weight @ predicted**2) > AS_GOOD * both else None


def _extra_cost(evidence: Evidence) -> float | None:
    """Give the share of the loss that the bias causes, which is negative if it saves. None where RMSE decides."""
    if evidence.loss == SQUARED:
        return None
    pairs, weight = evidence.test.pairs(evidence.model), evidence.test.weight
    now, unbiased = evidence.loss(pairs), evidence.loss(pairs.predicting(pairs.predicted + evidence.value("bias")))
    return float(1 - (weight @ unbiased) / (weight @ now)) if now.any() else 0.0


RULE = Rule(
    "bias",
    find,
    kind="flaw",
    title="Too high or too low overall",
    headline="it runs too high or too low overall",
    figure="residuals",
    needs=(
        needs.mean,
        needs.errors,
    ),
    bearing=Bearing.IN_DOUBT,
)
