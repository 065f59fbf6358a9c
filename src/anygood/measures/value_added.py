"""Whether the changes to the predictions in use helped: overall, upward and downward."""

import numpy as np

from anygood.formatting import count, percent
from anygood.measures.baselines import saving
from anygood.measures.intervals import Blocks
from anygood.metrics.overrides import DIRECTIONS, Direction, OverrideTerms
from anygood.metrics.sums import Sums
from anygood.result import Overrides, Series, ValueAdded
from anygood.tally.plan import Plan


def value_added(plan: Plan, sums: Sums, series: list[Series]) -> ValueAdded | None:
    if plan.current is None or not (rows := int(sums[plan.current.contest(plan.loss).n].sum())):
        return None
    baseline, gains = str(plan.current.guess), [each.value_added or 0 for each in series]
    changed, upward, downward = (_overrides(plan, sums, each) for each in (DIRECTIONS, (1,), (-1,)))
    text = f"It is the same as {baseline} on every row."
    if changed:
        metric = "the cost" if plan.loss == plan.cost else plan.loss.metric.in_sentence
        text = (
            f"It changes {percent(changed.n / rows)} of the rows of {baseline}. "
            f"Of those changes {percent(changed.share_helped.value or 0)} helped, and together they "
            f"{_effect(changed, metric)} on those rows."
        )
        if upward and downward:
            text += f" The {count(upward.n, 'change')} upward {_effect(upward, 'it')}, "
            text += f"and the {downward.n:,} downward {_effect(downward, 'it')}."
    return ValueAdded(
        baseline=baseline,
        n=rows,
        changed=changed,
        upward=upward,
        downward=downward,
        series_helped=sum(gain > 0 for gain in gains) if series else None,
        series_hurt=sum(gain < 0 for gain in gains) if series else None,
        text=text,
    )


def _overrides(plan: Plan, sums: Sums, directions: tuple[Direction, ...]) -> Overrides | None:
    keys = [vars(OverrideTerms.of(plan.loss, str(plan.roles.current), each)).values() for each in directions]
    n, helped, weight, before, after = (np.sum([sums[key] for key in same], axis=0) for same in zip(*keys, strict=True))
    if not n.any():
        return None
    blocks = Blocks.of(plan, n)
    return Overrides(int(n.sum()), blocks.share(helped, n), saving(blocks, plan.loss, before, after, weight))


def _effect(overrides: Overrides, metric: str) -> str:
    if (gain := overrides.gain.value) is None:
        return f"had no measurable effect on {metric}"
    effect = f"{'cut' if gain >= 0 else 'raised'} {metric} by {percent(abs(gain))}"
    return effect if overrides.gain.excludes(0) else f"{effect} (which could be chance)"
