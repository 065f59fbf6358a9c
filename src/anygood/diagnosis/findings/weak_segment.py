"""Errors are larger, or one-sided, in a slice of one or two columns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from anygood.diagnosis import causes, needs
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.patterns.candidates import Aspect, PatternKind
from anygood.diagnosis.patterns.search import Effect
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.formatting import number, percent

# A slice shows in the errors as they are if its misses are this much larger, or its bias is this share of its misses.
VISIBLE_RATIO = 1.25
VISIBLE_BIAS = 0.25


@dataclass(frozen=True, kw_only=True)
class WeakSlice:
    kind: Literal["bias", "size"]
    label: str
    where: list[dict[str, Any]]
    n: int
    share_of_rows: float
    bias: float
    bias_elsewhere: float
    relative_bias: float | None
    mae: float
    mae_elsewhere: float
    chance: float

    @property
    def shows(self) -> bool:
        """A slice that stands out only once other patterns are taken away would mislead if it were named."""
        if self.kind == "size":
            return self.mae >= VISIBLE_RATIO * self.mae_elsewhere
        return abs(self.bias) > abs(self.bias_elsewhere) and abs(self.bias) >= VISIBLE_BIAS * self.mae


def find(evidence: Evidence) -> Sign | None:
    slices = [(effect.share, _measured(evidence, effect)) for effect in evidence.search.found(PatternKind.SLICE)]
    if not (slices := [(share, weak) for share, weak in slices if weak.shows]):
        return None
    share, weak = slices[0]
    rows = f"on {percent(weak.share_of_rows)} of the rows{evidence.pooled}"
    if weak.kind == "bias":
        relative = f" ({percent(abs(weak.relative_bias))})" if weak.relative_bias else ""
        text = f"Runs {evidence.direction(weak.bias)}{relative} where {weak.label}, {rows}."
        step = "Give the model what sets these rows apart, or correct them separately."
        caption = f"predictions run too {'low' if weak.bias > 0 else 'high'} where {weak.label}"
    else:
        times = f"{number(weak.mae / weak.mae_elsewhere, 2)} times as much as" if weak.mae_elsewhere else "and not"
        text = f"Worst where {weak.label}: it misses by {evidence.unit(weak.mae)}, {times} elsewhere, {rows}."
        step = "Allow a wider margin for these rows, and look for what drives them."
        caption = f"misses are larger where {weak.label}"
    if others := [other for _, other in slices[1:] if other.label != weak.label]:
        text += f" Also weak where {others[0].label}."
    return Sign(
        text=text,
        next_step=step,
        data=asdict(weak) | {"others": [asdict(other) for other in others]},
        share=share,
        # Uneven errors can be planned for but not removed, so they count half.
        rank=share / 2 if weak.kind == "size" else share,
        causes=[*causes.lack_of_signal(evidence, keep=True), causes.LEARNED_NOISE],
        caption=caption,
    )


def _measured(evidence: Evidence, effect: Effect) -> WeakSlice:
    pattern, search, error, sample = effect.pattern, evidence.search, evidence.error, evidence.space.sample
    inside, outside = search.sides(pattern)
    parts = [column.describe(bins) for column, bins in zip(pattern.columns, pattern.chosen, strict=True)]
    bias, level = search.mean(error, inside), search.mean(sample.actual, inside)
    return WeakSlice(
        kind="bias" if effect.aspect is Aspect.DIRECTION else "size",
        label=" and ".join(words for words, _ in parts),
        where=[where for _, where in parts],
        n=sample.count(inside),
        share_of_rows=float(search.weight @ inside),
        bias=bias,
        bias_elsewhere=search.mean(error, outside),
        relative_bias=bias / level if level > 0 and sample.actual.min() >= 0 else None,
        mae=search.mean(np.abs(error), inside),
        mae_elsewhere=search.mean(np.abs(error), outside),
        chance=effect.chance,
    )


def _columns(evidence: Evidence) -> str | None:
    return None if evidence.space.columns else "There are no other columns to slice by."


RULE = Rule(
    "weak_segment",
    find,
    headline="it has a weak segment",
    figure="weak_segment",
    needs=(_columns, needs.search),
    bearing=Bearing.IN_DOUBT,
    kind=PatternKind.SLICE,
)
