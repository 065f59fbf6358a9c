"""Advice is tried before it is given. Each function tries one kind of change, and says what it gained."""

from dataclasses import replace

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.contest.holdout import FoldMasks, Holdout
from anygood.formatting import Unit, percent, rough_percent
from anygood.measures.fix import Move, best_move
from anygood.measures.intervals import NORMAL_LIMIT
from anygood.metrics.loss import Loss
from anygood.metrics.plain import SQUARED
from anygood.result import Estimate, Remedy

# A gain is worth a change from about this share of the deciding metric.
MATERIAL_GAIN = 0.05
# A pattern that is already beyond chance counts from this estimate, if its interval reaches a material gain.
NEARLY_MATERIAL = 0.03
# A smaller gain is not offered, however sure.
NOTICEABLE_GAIN = 0.005
# A gain is likely from this many standard errors: about five times in six.
LIKELY = 1


def is_material(gain: Estimate) -> bool:
    if gain.value is None or not is_likely(gain):
        return False
    return gain.value >= NEARLY_MATERIAL and (gain.high or gain.value) >= MATERIAL_GAIN


def is_likely(gain: Estimate) -> bool:
    """Without an interval there is only the estimate to go by."""
    if gain.value is None or gain.low is None:
        return (gain.value or 0) > 0
    return gain.value > LIKELY / NORMAL_LIMIT * (gain.value - gain.low)


def helps(gain: Estimate) -> bool:
    return is_material(gain) or ((gain.value or 0) >= NOTICEABLE_GAIN and (gain.low or 0) > 0)


def with_interval(gain: Estimate) -> str:
    text = percent(gain.value or 0)
    if gain.low is None or gain.high is None or percent(gain.low) == percent(gain.high):
        return text
    return f"{text} ({percent(gain.low)} to {percent(gain.high)})"


def share_in_words(share: float, corrected: Remedy, loss: Loss) -> str:
    """The search clips large errors. Where correcting for a pattern surely removes more than its share, say that."""
    removed = 1 - (1 - max(0, corrected.gain.low or 0)) ** 2 if loss == SQUARED else 0
    return f"at least {percent(removed)}" if removed > share else percent(share)


def roughly(gain: Estimate) -> str:
    return rough_percent(gain.value or 0, gain.low, gain.high)


def at_stake(loss: Loss) -> str:
    """Name the deciding metric for a reader who knows none."""
    return "cost of misses" if loss.name == "cost" else "error"


def remedy(action: str, gain: Estimate, loss: Loss, plainly: str | None = None) -> Remedy:
    """`action` starts a sentence, as in "Adding a curve in age". `plainly` stands in for one with technical terms."""
    metric = "the cost" if loss.name == "cost" else loss.metric.in_sentence
    plainly = plainly or action[0].lower() + action[1:].removesuffix(",")
    gist = f"Try {plainly}. In a test, that cut the {at_stake(loss)} by about {roughly(gain)}"
    return Remedy(
        text=f"{action} cuts {metric} by {with_interval(gain)}.",
        gain=gain,
        gist=gist + ("." if gain.excludes(0) else ", which could be chance."),
    )


def moving(trial: Holdout, unit: Unit, inside: Array | None = None, where: str = "") -> Remedy:
    """Shift or scale all predictions, or those of some rows, which `where` names."""
    pairs, weight = trial.pairs, trial.sample.weight * (True if inside is None else inside)

    def change_for(fold: FoldMasks) -> Array:
        if not (weight * fold.learn).any():
            return np.zeros(fold.score.sum())
        change: Array = best_move(trial.loss, pairs, weight * fold.learn).change(pairs.predicted) * (weight > 0)
        return change[fold.score]

    move = best_move(trial.loss, pairs, weight) if weight.any() else Move()
    tried = remedy(f"{move.describe(unit)} {where}".strip(), trial.gain(trial.held_out(change_for)), trial.loss)
    return replace(tried, move=move.kind, amount=move.amount) if inside is None else tried


def adding(trial: Holdout, action: str, terms: list[Array], plainly: str | None = None) -> Remedy:
    """Correct the predictions by a regression of their errors on these terms."""
    return remedy(action, trial.gain(trial.regression(np.array(terms, float))), trial.loss, plainly)


def replacing(trial: Holdout, action: str, predicted: Array, plainly: str | None = None) -> Remedy:
    """Use other predictions, which were not fitted to these rows."""
    everywhere = np.ones(len(predicted), bool)
    return remedy(action, trial.gain_on(everywhere, predicted - trial.pairs.predicted), trial.loss, plainly)
