"""Whether a model's error has risen since the reference."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

from anygood.diagnosis.mix import Period, main_shift
from anygood.formatting import capitalised, number, percent
from anygood.measures.sample import Sample
from anygood.measures.scores import relative_change
from anygood.metrics.catalogue import METRICS
from anygood.metrics.metric import Metric
from anygood.result import Change, Estimate, Scores

# A smaller rise is no cause to act, however sure.
MATERIAL_RISE = 0.05
MOSTLY = 0.5
# A mix that accounts for less than this is not worth naming.
SLIGHT_MIX = 0.1


@dataclass(frozen=True, kw_only=True)
class Reference:
    name: str
    scores: dict[str, Scores]
    # The model that stands for any whose name is not here.
    best: str
    # The metrics that mean the same then and now, the preferred one first.
    metrics: list[str]
    # None for a saved report.
    sample: Sample | None = None


def is_worse(difference: Estimate) -> bool:
    return difference.excludes(0) and (difference.value or 0) >= MATERIAL_RISE


def is_only_mix(change: Change) -> bool:
    return change.like_for_like is not None and (change.mix or 0) >= MOSTLY and not is_worse(change.like_for_like)


def change_since(reference: Reference, now: Period, scores: Scores, left_out: Collection[str]) -> Change:
    """`left_out` are the columns that give the actual value away."""
    model = now.model if now.model in reference.scores else reference.best
    earlier = reference.scores[model]
    defined = (name for name in reference.metrics if None not in (earlier.get(name).value, scores.get(name).value))
    name = next(defined, reference.metrics[-1])
    before, after = earlier.get(name), scores.get(name)
    difference = relative_change(before, after, "The error in the reference is zero, or undefined.")
    where = reference.name if model == now.model or len(reference.scores) == 1 else f"{reference.name} ({model})"
    change = Change(
        metric=name,
        before=before.value,
        now=after.value,
        difference=difference,
        worse=is_worse(difference),
        text=_told(METRICS[name], before, after, difference, where),
    )
    if not change.worse or reference.sample is None:
        return change
    return _split(change, Period(reference.sample, model), now, left_out)


def _told(metric: Metric, before: Estimate, now: Estimate, difference: Estimate, where: str) -> str:
    if before.value is None or now.value is None or difference.value is None:
        return f"It cannot be compared with {where}. {difference.reason}"
    sign = "%" if metric.unit == "percent" else ""
    text = f"{metric.label} is {number(now.value)}{sign}, against {number(before.value)}{sign} in {where}"
    if difference.low is None or difference.high is None:
        return f"{text}. Whether that is chance cannot be told. {difference.reason or ''}".strip()
    moved = f"{percent(abs(difference.value))} {'higher' if difference.value > 0 else 'lower'}"
    if not difference.excludes(0):
        seen = f"{moved}, which could be chance" if abs(difference.value) >= MATERIAL_RISE else "no clear change"
        return f"{text}: {seen} (from {percent(-difference.low)} lower to {percent(difference.high)} higher)."
    ends = " to ".join(map(percent, sorted((abs(difference.low), abs(difference.high)))))
    return f"{text}: {moved} ({ends})."


def _split(change: Change, before: Period, now: Period, left_out: Collection[str]) -> Change:
    total = change.difference
    assert total.value is not None and total.low is not None and total.high is not None  # noqa: PT018
    shift = main_shift(before, now, now.sample.plan.metrics[change.metric], left_out)
    mix = min(1.0, max(0.0, 1 - math.log(shift.ratio) / math.log1p(total.value))) if shift else 0.0
    if shift is None or mix < SLIGHT_MIX:
        return replace(change, mix=mix, text=f"{change.text} No change in the mix of a column accounts for it.")
    # The interval of the whole change, moved in proportion.
    low, high = (shift.ratio * (1 + end) / (1 + total.value) - 1 for end in (total.low, total.high))
    left = Estimate(shift.ratio - 1, low, high)
    alike = f"{percent(shift.ratio - 1)} higher" if left.excludes(0) and shift.ratio > 1 else "not clearly higher"
    text = (
        f"{change.text} {capitalised(percent(mix))} of that is a change in the mix: {shift.text}. "
        f"For the same {shift.column}, it is {alike}."
    )
    return replace(change, mix=mix, column=shift.column, like_for_like=left, text=text)
