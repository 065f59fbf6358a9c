"""The error bends or tilts along the prediction."""

from collections.abc import Iterator

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis import causes, needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.contest.refits import as_good_as
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import bias
from anygood.diagnosis.patterns.candidates import Aspect, PatternForm, PatternKind
from anygood.diagnosis.patterns.search import Effect
from anygood.diagnosis.rule import Bearing, Cause, Rule, Sign
from anygood.formatting import near
from anygood.result import Remedy

# The prediction is a line in a column if they correlate this closely.
SAME_LINE = 0.9999
# Predictions past a limit bend the error there, and are the plainer thing to mend.
PAST_A_LIMIT = Cause("impossible", least="warning", most_share=2.0)


def find(evidence: Evidence) -> Sign | None:
    if not (effect := evidence.search.along_prediction):
        return None
    curved = effect.pattern.form is PatternForm.CURVE
    at, means = _profile(evidence, effect)
    turn = int(np.abs(means - np.interp(at, at[[0, -1]], means[[0, -1]])).argmax())
    points = sorted({0, turn if curved else 0, len(at) - 1})
    levels = {i: near(at[i], at[-1] - at[0]) for i in points}
    places = [f"{evidence.direction(means[i])} around {level}" for i, level in levels.items()]
    if curved:
        action = "Correcting each prediction by the usual error at its level"
    elif means[-1] < means[0]:
        action = "Shrinking the predictions towards their average"
    else:
        action = "Stretching the predictions from their average"
    corrected = remedies.adding(evidence.trial, action, evidence.terms_of(effect))
    remedy = as_good_as(corrected.gain, _refits(evidence, curved)) or corrected
    share = remedies.share_in_words(effect.share, corrected, evidence.loss)
    return Sign(
        text=f"The error {'bends' if curved else 'tilts'} along the prediction: {', '.join(places)}. "
        f"That is {share} of the squared error{evidence.pooled}.",
        data={"form": "bend" if curved else "tilt", "at": at.tolist(), "bias": means.tolist(), "chance": effect.chance},
        share=effect.share,
        causes=_causes(evidence, curved),
        caption="the average error moves with the prediction",
        bars=[evidence.leaning(f"Predictions around {level}", means[i]) for i, level in levels.items()],
    ).with_remedy(remedy)


def _refits(evidence: Evidence, curved: bool) -> Iterator[Remedy | None]:
    """A bend calls for another scale or for curves, and a tilt for shrinkage."""
    refits = evidence.refits
    yield refits.logarithm() if curved else refits.model("ridge")
    yield refits.better_rung()
    if curved:
        yield refits.model("poisson")
        yield refits.model("poly:2")


def _profile(evidence: Evidence, effect: Effect) -> tuple[Array, Array]:
    """Give the mean prediction, and the mean error that the effect puts there, in each bin of the predictions."""
    search = evidence.search
    column = effect.pattern.columns[0]
    mass = search.scanner.mass(column)
    at, means = (
        search.scanner.sums(column, search.weight * values)[mass > 0] / mass[mass > 0]
        for values in (evidence.predicted, effect.fitted + search.weight @ evidence.error)
    )
    return at, means


def _causes(evidence: Evidence, curved: bool) -> list[Cause]:
    found = [Cause("underfit")] if bend(evidence) else []
    if bias.proportion(evidence) is not None:
        found.append(Cause(bias.RULE.code))
    if not curved:
        found += causes.lack_of_signal(evidence, keep=False)
    return [*found, PAST_A_LIMIT, causes.LEARNED_NOISE]


def bend(evidence: Evidence) -> tuple[Effect, str] | None:
    """Give a bend, and the one column that a trained model is a line in. The bend is then a term that it lacks."""
    effect = evidence.search.along_prediction
    if not effect or effect.pattern.form is not PatternForm.CURVE or not (evidence.fit or evidence.train):
        return None
    prediction = effect.pattern.columns[0].values
    assert prediction is not None
    for column in evidence.space.columns:
        values = column.values
        if values is not None and values.any() and abs(np.corrcoef(values, prediction)[0, 1]) > SAME_LINE:
            return effect, column.name
    return None


RULE = Rule(
    "shape",
    find,
    kind="flaw",
    title="High at some levels, low at others",
    headline="it runs high at some levels and low at others",
    figure="residuals",
    needs=(
        needs.central,
        needs.varied_predictions,
    ),
    bearing=Bearing.TOO_SIMPLE,
    pattern=PatternKind.PREDICTION,
    aspect=Aspect.DIRECTION,
)
