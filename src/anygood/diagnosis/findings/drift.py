"""The error changes over time."""

from typing import Any

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.evidence import CannotRun, Evidence
from anygood.diagnosis.findings.lucky_split import explained
from anygood.diagnosis.findings.no_skill import lacks_skill
from anygood.diagnosis.patterns.search import Effect
from anygood.measures.baselines import saving
from anygood.result import Finding
from anygood.tally.clock import moment
from anygood.tally.terms import Sums

STEP = "Find out what changed then, and retrain on recent rows."


def find(evidence: Evidence) -> Finding | None:
    if not evidence.roles.time:
        raise CannotRun("It needs a time column: give --time.")
    search, test, unit = evidence.search, evidence.test, evidence.unit
    if evidence.scene.chance.periods is None or test.ticks is None:
        raise CannotRun("There are too few periods.")
    if not (effects := [effect for effect in search.found("drift") if _shows(evidence, effect)]):
        return _since_training(evidence)
    effect = effects[0]
    later = effect.pattern.inside
    assert later is not None
    at: Any = test.rows[evidence.roles.time[0]][int(np.flatnonzero(later)[test.ticks[later].argmin()])]
    when = moment(evidence.roles.time[0], at)
    bias, miss = ([search.mean(v, side) for side in (~later, later)] for v in (evidence.error, np.abs(evidence.error)))
    slowly = "steadily " if effect.pattern.form == "line" else ""
    if effect.kind == "bias":
        change, (before, after) = "shifted: predictions were", map(evidence.direction, bias)
    else:
        change = f"{'grew' if miss[1] > miss[0] else 'shrank'}: the average miss was"
        before, after = map(unit, miss)
    text = f"The error {slowly}{change} {before} before {when}, and {after} from then on."
    lost = miss[1] > miss[0] and _lost_skill(evidence, later)
    if lost:
        text += " Since then the model is no better than predicting the mean."
    data = {"kind": effect.kind, "at": at, "bias": bias, "mae": miss, "chance": effect.chance}
    return Finding("drift", "serious" if lost else "warning", text, STEP, data, sum(each.share for each in effects))


def _shows(evidence: Evidence, effect: Effect) -> bool:
    """Whether the errors as they are have the change, and not only what other patterns leave of them."""
    search, error = evidence.search, evidence.error
    before, after = (
        search.mean(error if effect.kind == "bias" else np.abs(error), s) for s in search.sides(effect.pattern)
    )
    if effect.kind == "bias":
        return (after - before) ** 2 >= 0.1 * search.variance
    return max(before, after) >= 1.25 * min(before, after)


def _lost_skill(evidence: Evidence, later: Array) -> bool:
    known, rows, pricing = evidence.train or evidence.test, evidence.test.where(later), evidence.tally.plan.pricing
    mean = np.full(rows.rows.height, np.average(known.actual, weights=known.weight))
    guesses = {"before": mean, "after": rows.predicted(evidence.model)}
    costs = {name: rows.by_block(rows.weight * pricing.cost(rows.rows, rows.actual, p)) for name, p in guesses.items()}
    gain = saving(rows.blocks, Sums(costs), pricing.metric)
    if gain.high is None and gain.value is not None:
        # A recent change spans too few stretches of time for an interval, so the loss must be plain without one.
        return gain.value < -0.25
    return lacks_skill(gain)


def _since_training(evidence: Evidence) -> Finding | None:
    try:
        if not evidence.harder_test_rows:
            return None
    except CannotRun:
        return None
    explained(evidence)
    gap, at = evidence.gap, evidence.tally.period[0]
    text = (
        f"RMSE rose from {evidence.unit(gap.train)} in training to {evidence.unit(gap.test)} from "
        f"{moment(evidence.roles.time[0], at)} on. A plain model suffers alike, so the later rows are harder."
    )
    data = {"kind": "size", "at": at, "rmse": [gap.train, gap.test]}
    return Finding("drift", "warning", text, STEP, data, 1 - (gap.train / gap.test) ** 2)
