"""The error bends or tilts along the prediction."""

import numpy as np

from anygood.diagnosis.evidence import CannotRun, Evidence, Symptom
from anygood.diagnosis.findings import bias
from anygood.diagnosis.patterns.search import Effect
from anygood.formatting import near, percent
from anygood.result import Finding


def only_column(evidence: Evidence) -> str | None:
    """Name the one column that a model with a split is a line in. A bend is then a term that the model lacks."""
    search = evidence.search
    if not (evidence.fit or evidence.train) or search.prediction is None or search.prediction.values is None:
        return None
    for column in evidence.scene.columns:
        if (
            column.values is not None
            and column.values.any()
            and abs(np.corrcoef(column.values, search.prediction.values)[0, 1]) > 0.9999
        ):
            return column.name
    return None


def bend(evidence: Evidence) -> tuple[Effect, str] | None:
    effect = evidence.search.shape
    name = only_column(evidence) if effect and effect.pattern.form == "curve" else None
    return (effect, name) if effect and name else None


def find(evidence: Evidence) -> Finding | None:
    search = evidence.search
    if search.prediction is None:
        raise CannotRun("Every prediction is the same.")
    if not (effect := search.shape):
        return None
    if bend(evidence):
        raise Symptom("underfit")
    if bias.proportion(evidence) is not None and bias.find(evidence):
        raise Symptom("bias")
    column, share = search.prediction, effect.share
    mass = search.scanner.mass(column)
    filled = mass > 0
    at, means = (
        search.scanner.sums(column, search.weight * values)[filled] / mass[filled]
        for values in (evidence.predicted, effect.fitted + search.weight @ evidence.error)
    )
    curved = effect.pattern.form == "curve"
    turn = int(np.abs(means - np.interp(at, at[[0, -1]], means[[0, -1]])).argmax())
    points = sorted({0, turn if curved else 0, len(at) - 1})
    places = [f"{evidence.direction(means[i])} around {near(at[i], at[-1] - at[0])}" for i in points]
    text = (
        f"The error {'bends' if curved else 'tilts'} along the prediction: {', '.join(places)}. "
        f"That is {percent(share)} of the squared error{evidence.pooled}."
    )
    step = "Add curved terms, model the logarithm of the target, or try a more flexible model."
    if not curved:
        remedy = "much: shrink them towards" if means[-1] < means[0] else "little: stretch them from"
        step = f"The predictions vary too {remedy} their mean."
    data = {
        "form": "bend" if curved else "tilt",
        "at": at.tolist(),
        "bias": means.tolist(),
        "chance": effect.chance,
    }
    return Finding("shape", "warning", text, step, data, share)
