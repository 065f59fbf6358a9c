"""A model's ranges: at typical predictions and at those asked for, over all rows and in each weak segment."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import weak_segment
from anygood.measures.limits import Limits
from anygood.measures.quantiles import quantile
from anygood.measures.ranges import FEWEST_ROWS, LEVEL, ROUNDING, ConformalRange, Outcomes, learn_range
from anygood.measures.sample import Sample
from anygood.measures.segment_ranges import (
    FEWEST_IN_SEGMENT,
    Where,
    is_inside,
    learn_segment_ranges,
    opened,
    outcomes_of,
    places_of,
)
from anygood.result import Finding, Margin, Range

# The middles of the low, middle and high thirds of the predictions.
TYPICAL = np.array([1, 3, 5]) / 6
# Ranges that differ by less than this factor are told as one.
WIDENS = 1.4
# With this share of the rows exactly on an end, a range holds noticeably more than its level.
TIED_SHARE = 0.1
# This many rows pin that share to about a point.
TIED_ROWS = 2_000
# A range no wider than this share of its values is one value, but for rounding.
POINT = 4 * ROUNDING
ELSEWHERE = "elsewhere"


@dataclass(frozen=True)
class _Part:
    """Some of the judged rows, and their range."""

    rows: Outcomes
    learned: ConformalRange
    label: str | None = None


def margins(
    evidence: Evidence, findings: Sequence[Finding], at: Sequence[float], personal: Collection[str]
) -> tuple[list[Range], Margin]:
    """Give the range at each prediction in `at`, and the margin in general."""
    if reason := _why_no_range(evidence):
        return [], Margin([], reason=reason)
    test, limits, mape = evidence.test, evidence.limits, evidence.scores["mape"].value
    rows, segments = outcomes_of(test, evidence.model), _weak_segments(test, findings, personal)
    wheres = list(segments.values())
    places = places_of(test.rows, wheres)
    whole, parts = _Part(rows, learn_range(rows, limits)), []
    if segments:
        learned = learn_segment_ranges(rows, places, wheres, limits).ranges
        labels = [*(f"where {label}" for label in segments), ELSEWHERE]
        parts = [_Part(rows.where(places == place), learned[place], label) for place, label in enumerate(labels)]
    ranges = [
        replace(_range_at(whole, each, mape), segments=[_range_at(part, each, None) for part in parts]) for each in at
    ]
    return ranges, replace(
        _margin(whole),
        later_coverage=_later_coverage(test, evidence.model, places, wheres, limits),
        floor=limits.floor,
        cap=limits.cap,
        segments=[replace(_margin(part), where=where) for part, where in zip(parts, [*wheres, []], strict=False)],
    )


def flexible_and_seen(evidence: Evidence) -> bool:
    return evidence.training.split == "none" and bool(evidence.fit and evidence.fit.flexible)


def _why_no_range(evidence: Evidence) -> str | None:
    if flexible_and_seen(evidence):
        return "A flexible model's training errors are too small to give a range. Hold out some rows."
    if evidence.scores.n < FEWEST_ROWS:
        return f"A range needs at least {FEWEST_ROWS} judged rows."
    return evidence.scores["rmse"].reason if evidence.scores["rmse"].value is None else None


def _weak_segments(test: Sample, findings: Sequence[Finding], personal: Collection[str]) -> dict[str, Where]:
    """Give the flagged slices that have rows enough for a range, and leave enough. The worst claims its rows first."""
    flagged = [each.evidence for each in findings if each.code == weak_segment.RULE.code]
    slices = [weak for data in flagged for weak in (data, *data["others"])]
    segments, free = {}, np.ones(test.rows.height, bool)
    for weak in sorted(slices, key=lambda each: -each["mae"]):
        # People's names were replaced by numbers, which no row of the input would match.
        if any(part["column"] in personal for part in weak["where"]):
            continue
        where = opened(test.rows, weak["where"])
        inside = is_inside(test.rows, where)
        if (free & inside).sum() >= FEWEST_IN_SEGMENT and (free & ~inside).sum() >= FEWEST_ROWS:
            segments[weak["label"]] = where
            free &= ~inside
    return segments


def _range_at(part: _Part, at: float, mape: float | None) -> Range:
    (low,), (high,) = part.learned.around(np.array([at], float))
    if high - low <= POINT * (abs(at) + abs(low) + part.learned.magnitude):
        low = high = low + (high - low) / 2
    seen = part.rows.predicted
    return Range(
        at=float(at),
        low=float(low),
        high=float(high),
        level=LEVEL,
        mape_in_units=_in_units(mape, float(at)),
        extrapolated=not seen.min() <= at <= seen.max(),
        label=part.label,
    )


def _in_units(mape: float | None, predicted: float) -> float | None:
    if mape is None:
        return None
    miss = abs(predicted) * mape / 100
    return miss if np.isfinite(miss) else None


def _margin(part: _Part) -> Margin:
    typical = [_range_at(part, at, None) for at in quantile(part.rows.predicted, part.rows.weight, TYPICAL)]
    widths = [each.high - each.low for each in typical]
    return Margin(typical, widens=max(widths) > WIDENS * min(widths), label=part.label, at_least=_has_ties(part))


def _has_ties(part: _Part) -> bool:
    some = slice(None, None, len(part.rows.actual) // TIED_ROWS + 1)
    actual, (low, high) = part.rows.actual[some], part.learned.around(part.rows.predicted[some])
    gap = np.minimum(np.abs(actual - low), np.abs(actual - high))
    on_an_end = np.isclose(gap / np.where(high > low, high - low, 1), 0)
    # Each end is set on a row, so two always are.
    return bool(on_an_end.sum() - 2 > TIED_SHARE * len(actual))


def _later_coverage(test: Sample, model: str, places: Array, segments: Sequence[Where], limits: Limits) -> float | None:
    """Give the share of the later rows that fall inside ranges made from the earlier ones."""
    earlier = test.first_half
    if test.ticks is None or min(earlier.sum(), (~earlier).sum()) < FEWEST_ROWS:
        return None
    learned = learn_segment_ranges(outcomes_of(test.where(earlier), model), places[earlier], segments, limits)
    low, high = learned.around(test.predicted(model)[~earlier], places[~earlier])
    actual = test.actual[~earlier]
    return float(np.average((low <= actual) & (actual <= high), weights=test.weight[~earlier]))
