"""The error changes over time."""

from dataclasses import replace

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis import causes, needs
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.patterns.candidates import Aspect, PatternForm, PatternKind
from anygood.diagnosis.patterns.search import Effect
from anygood.diagnosis.rule import Bearing, Rule, Sign, Skipped
from anygood.diagnosis.skill import lacks_skill
from anygood.formatting import moment
from anygood.measures.baselines import saving
from anygood.roles import SERIES

STEP = "Find out what changed around {}. Until you know, go by the later rows."
CAPTION = "the error changes over time"
# A change shows in the errors as they are if its square is this share of their variance, or misses differ this much.
VISIBLE_SHIFT = 0.1
VISIBLE_RATIO = 1.25
# On each side of a change, this share of the rows must belong to series that are on the other side too.
CONTINUING = 0.5
# A recent change spans too few stretches of time for an interval, so the loss to the mean must be this plain.
PLAIN_LOSS = 0.25


def find(evidence: Evidence) -> Sign | Skipped | None:
    search, ticks, column = evidence.search, evidence.test.ticks, evidence.roles.time[0]
    if evidence.space.significance.periods is None or ticks is None:
        return Skipped("There are too few periods.")
    if not (effects := [effect for effect in search.found(PatternKind.TIME) if _shows(evidence, effect)]):
        return _since_training(evidence)
    effect = effects[0]
    later, earlier = search.sides(effect.pattern)
    at = evidence.test.rows[column][int(np.flatnonzero(later)[ticks[later].argmin()])]
    bias, miss = ([search.mean(v, side) for side in (earlier, later)] for v in (evidence.error, np.abs(evidence.error)))
    before_then = f"Before {moment(column, at)}"
    if effect.aspect is Aspect.DIRECTION:
        kind, change = "bias", "shifted: predictions were"
        before, after = map(evidence.direction, bias)
        bars = [evidence.leaning(before_then, bias[0], marked=False), evidence.leaning("From then on", bias[1])]
    else:
        kind, change = "size", f"{'grew' if miss[1] > miss[0] else 'shrank'}: the average miss was"
        before, after = map(evidence.unit, miss)
        bars = [evidence.missing(before_then, miss[0], marked=False), evidence.missing("From then on", miss[1])]
    if effect.pattern.form is PatternForm.LINE:
        change = f"steadily {change}"
    sign = Sign(
        text=f"The error {change} {before} before {moment(column, at)}, and {after} from then on.",
        next_step=STEP.format(moment(column, at)),
        bars=bars,
        data={"kind": kind, "at": at, "bias": bias, "mae": miss, "chance": effect.chance},
        share=sum(each.share for each in effects),
        caption=CAPTION,
    )
    if miss[1] <= miss[0] or not _lost_skill(evidence, later):
        return sign
    return replace(
        sign,
        severity="serious",
        text=sign.text + " Since then the model is no better than guessing the average.",
        in_verdict="Do not rely on it: it has stopped working on recent rows.",
    )


def _shows(evidence: Evidence, effect: Effect) -> bool:
    """Whether the errors as they are have the change, and not only what other patterns leave of them."""
    search, sides = evidence.search, evidence.search.sides(effect.pattern)
    if evidence.roles.group:
        # Series that start or end at different times change the mix of rows, and no error.
        series = evidence.space.sample.rows[SERIES].to_numpy()
        on_both = np.isin(series, np.intersect1d(series[sides[0]], series[sides[1]]))
        if any(on_both[side].mean() < CONTINUING for side in sides):
            return False
        sides = [side & on_both for side in sides]
    if effect.aspect is Aspect.DIRECTION:
        after, before = (search.mean(evidence.error, side) for side in sides)
        return (after - before) ** 2 >= VISIBLE_SHIFT * search.variance
    # Misses that only keep pace with a growing series are no change.
    for sizes in (np.abs(evidence.error), np.abs(evidence.error) / evidence.scale.size):
        misses = [search.mean(sizes, side) for side in sides]
        if max(misses) < VISIBLE_RATIO * min(misses):
            return False
    return True


def _lost_skill(evidence: Evidence, later: Array) -> bool:
    known, rows, loss = evidence.train or evidence.test, evidence.test.where(later), evidence.loss
    model = rows.pairs(evidence.model)
    mean = model.predicting(float(np.average(known.actual, weights=known.weight)))
    before, after = (rows.by_block(rows.weight * loss(pairs)) for pairs in (mean, model))
    gain = saving(rows.blocks, loss, before, after, rows.by_block(rows.weight))
    if gain.high is None and gain.value is not None:
        return gain.value < -PLAIN_LOSS
    return lacks_skill(gain)


def _since_training(evidence: Evidence) -> Sign | None:
    if evidence.why_no_gap or not causes.harder_test_rows(evidence):
        return None
    gap, at = evidence.gap, evidence.first_time
    return Sign(
        text=f"RMSE rose from {evidence.unit(gap.train)} in training to {evidence.unit(gap.test)} from "
        f"{moment(evidence.roles.time[0], at)} on. A plain model suffers alike, so the later rows are harder.",
        next_step=STEP.format(moment(evidence.roles.time[0], at)),
        figure="train_and_test",
        data={"kind": "size", "at": at, "rmse": [gap.train, gap.test]},
        share=gap.share,
        causes=causes.of_harder_test_rows(evidence),
        caption=CAPTION,
    )


RULE = Rule(
    "drift",
    find,
    kind="trust",
    title="A change over time",
    headline="its error changes over time",
    figure="error_over_time",
    needs=(needs.time, needs.search),
    bearing=Bearing.IN_DOUBT,
    pattern=PatternKind.TIME,
)
