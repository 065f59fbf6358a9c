"""The size of the error changes along the prediction."""

from dataclasses import replace

import numpy as np

from anygood.diagnosis import needs
from anygood.diagnosis.contest.remedies import is_material
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.patterns.candidates import Aspect, PatternForm, PatternKind
from anygood.diagnosis.patterns.selection import MIN_SIZE_RATIO
from anygood.diagnosis.rule import Rule, Sign
from anygood.formatting import supported
from anygood.result import Bar

# A fan shows in the errors as they are if their misses differ by this factor.
VISIBLE_RATIO = 1.25
# A low prediction is easily read as one that is too low.
PLAINLY = {"low": "small", "middling": "middling", "high": "large"}
# What is seen, by where the misses are largest.
FORMS = {"high": "fan out", "middling": "are largest in the middle", "low": "narrow as the prediction rises"}


def find(evidence: Evidence) -> Sign | None:
    search, unit = evidence.search, evidence.unit
    if not (effects := search.found(PatternKind.PREDICTION, Aspect.SIZE)):
        return None
    effect, sides = effects[0], search.sides(effects[0].pattern)
    lead, misses = "The errors", [search.mean(np.abs(evidence.error), side) for side in sides]
    if max(misses) < VISIBLE_RATIO * min(misses):
        lead = "Apart from their other patterns, the errors"
        misses = [search.mean(np.abs(search.rest - search.weight @ search.rest), side) for side in sides]
    names = ["low", "middling", "high"] if len(sides) == 3 else ["low", "high"]
    least, most = int(np.argmin(misses)), int(np.argmax(misses))
    if effect.pattern.form is PatternForm.LINE and "middling" in (names[least], names[most]):
        # The test was of a steady change, so a few far rows in the middle must not speak for it.
        least, most = sorted((0, len(misses) - 1), key=misses.__getitem__)
        if misses[most] < VISIBLE_RATIO * misses[least]:
            return None
    both_ends = names[least] == "middling" and min(misses[0], misses[-1]) >= VISIBLE_RATIO * misses[least]
    form = "are largest at both ends" if both_ends else FORMS[names[most]]
    small, large = (unit(supported(misses[place])) for place in (least, most))
    sizes = f"about {small} at {names[least]} predictions, and {large} at {names[most]} ones"
    sign = Sign(
        severity="info",
        text=f"{lead} {form}: misses are {sizes}{evidence.pooled}.",
        gist=f"It misses by about {small} for {PLAINLY[names[least]]} predictions, "
        f"and {large} for {PLAINLY[names[most]]} ones.",
        bars=[
            Bar(f"At {name} predictions", miss, f"misses by {unit(supported(miss))}", place == most)
            for place, (name, miss) in enumerate(zip(names, misses, strict=True))
        ],
        next_step="Quote a range for each prediction, not one ± for all.",
        data={"mae": dict(zip(names, misses, strict=True)), "chance": effect.chance},
        share=effect.share,
        caption="the size of the misses changes with the prediction",
    )
    if evidence.cost and evidence.cost.shape == "percent" and evidence.predicted.min() > 0:
        relative = [search.mean(np.abs(evidence.error) / evidence.predicted, side) for side in sides]
        if max(relative) < MIN_SIZE_RATIO * min(relative):
            text = sign.text + " In percent, which your cost follows, they are even."
            sign = replace(sign, text=text, share=0.0)
    return _with_logarithm(evidence, sign) if form == FORMS["high"] else sign


def _with_logarithm(evidence: Evidence, fan: Sign) -> Sign:
    """A fan is what to expect, unless a model of the logarithm is clearly better. It is then a flaw."""
    along = evidence.search.along_prediction
    if along and along.pattern.form is PatternForm.CURVE:
        # The logarithm is then tried as a remedy for the bend.
        return fan
    remedy = evidence.refits.logarithm()
    if remedy is None or not is_material(remedy.gain) or not remedy.gain.excludes(0):
        return fan
    return replace(fan, kind="flaw", share=1 - (1 - (remedy.gain.value or 0)) ** 2).with_remedy(remedy)


RULE = Rule(
    "spread",
    find,
    kind="trait",
    title="Misses that vary with the prediction",
    headline="its misses grow with the prediction",
    figure="residuals",
    needs=(needs.varied_predictions,),
    pattern=PatternKind.PREDICTION,
    aspect=Aspect.SIZE,
)
