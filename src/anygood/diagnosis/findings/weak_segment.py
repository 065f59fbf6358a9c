"""Errors are larger, or one-sided, in a slice of one or two columns."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np

from anygood.diagnosis import causes, needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.patterns.candidates import Aspect, PatternKind
from anygood.diagnosis.patterns.search import Effect
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.formatting import number, percent, supported
from anygood.result import Bar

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
    total_is_off: bool
    mae: float
    mae_elsewhere: float
    chance: float

    @property
    def shows(self) -> bool:
        """A slice that stands out only once other patterns are taken away would mislead if it were named."""
        if self.kind == "size":
            return self.mae >= VISIBLE_RATIO * self.mae_elsewhere
        stands_out = abs(self.bias) > abs(self.bias_elsewhere) and abs(self.bias) >= VISIBLE_BIAS * self.mae
        return stands_out or self.total_is_off


def find(evidence: Evidence) -> Sign | None:
    found = [(effect, _measured(evidence, effect)) for effect in evidence.search.found(PatternKind.SLICE)]
    if not (slices := [(effect, weak) for effect, weak in found if weak.shows]):
        return None
    signs = [(_biased if weak.kind == "bias" else _noisy)(evidence, effect, weak) for effect, weak in slices]
    # What can be mended comes before what to expect.
    sign = next((each for each in signs if each.severity != "info"), signs[0])
    others = [weak for _, weak in slices if asdict(weak) != sign.data]
    if elsewhere := [other for other in others if other.label != sign.data["label"]]:
        sign = replace(sign, text=f"{sign.text} Also weak where {elsewhere[0].label}.")
    return replace(
        sign,
        data=sign.data | {"others": [asdict(other) for other in others]},
        bars=[bar for weak in (WeakSlice(**sign.data), *elsewhere[:1]) for bar in _bars(evidence, weak)],
        causes=[*causes.lack_of_signal(evidence, keep=True), causes.LEARNED_NOISE],
    )


def _bars(evidence: Evidence, weak: WeakSlice) -> list[Bar]:
    if weak.kind == "bias":
        return [
            evidence.leaning(f"Where {weak.label}", weak.bias),
            evidence.leaning("Elsewhere", weak.bias_elsewhere, False),
        ]
    return [evidence.missing(f"Where {weak.label}", weak.mae), evidence.missing("Elsewhere", weak.mae_elsewhere, False)]


def _biased(evidence: Evidence, effect: Effect, weak: WeakSlice) -> Sign:
    inside = effect.pattern.inside
    assert inside is not None
    relative = f" ({percent(abs(weak.relative_bias))})" if weak.relative_bias else ""
    sign = Sign(
        text=f"Runs {evidence.direction(weak.bias)}{relative} where {weak.label}, {_extent(evidence, weak)}.",
        next_step=f"In any total, make an allowance where {weak.label}." if weak.total_is_off else "",
        data=asdict(weak),
        share=effect.share,
        headline=f"it runs too {'low' if weak.bias > 0 else 'high'} where {weak.label}",
        caption=f"predictions run too {'low' if weak.bias > 0 else 'high'} where {weak.label}",
    )
    remedy = remedies.moving(evidence.trial, evidence.unit, inside[evidence.tried_rows], f"where {weak.label}")
    return sign.with_remedy(remedy, warn=weak.total_is_off)


def _noisy(evidence: Evidence, effect: Effect, weak: WeakSlice) -> Sign:
    times = f"{number(weak.mae / weak.mae_elsewhere, 2)} times as much as" if weak.mae_elsewhere else "and not"
    about = evidence.unit(supported(weak.mae))
    return Sign(
        kind="trait",
        severity="info",
        text=f"Worst where {weak.label}: it misses by {evidence.unit(weak.mae)}, {times} elsewhere, "
        f"{_extent(evidence, weak)}.",
        gist=f"Where {weak.label}, it misses by about {about}, {times} elsewhere.",
        next_step="Allow a wider margin for these rows.",
        data=asdict(weak),
        share=effect.share,
        caption=f"misses are larger where {weak.label}",
    )


def _extent(evidence: Evidence, weak: WeakSlice) -> str:
    return f"on {percent(weak.share_of_rows)} of the rows{evidence.pooled}"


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
        total_is_off=effect.aspect is Aspect.DIRECTION and search.searcher.is_off_in(pattern),
        mae=search.mean(np.abs(error), inside),
        mae_elsewhere=search.mean(np.abs(error), outside),
        chance=effect.chance,
    )


def _columns(evidence: Evidence) -> str | None:
    return None if evidence.space.columns else "There are no other columns to slice by."


RULE = Rule(
    "weak_segment",
    find,
    kind="flaw",
    title="A weak spot",
    headline="it has a weak segment",
    figure="weak_segment",
    needs=(needs.central, _columns, needs.search),
    bearing=Bearing.IN_DOUBT,
    pattern=PatternKind.SLICE,
)
