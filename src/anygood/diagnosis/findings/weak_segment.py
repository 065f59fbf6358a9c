"""Errors are larger, or one-sided, in a slice of one or two columns."""

from typing import Any

import numpy as np

from anygood.diagnosis.evidence import CannotRun, Evidence
from anygood.diagnosis.patterns.search import Effect
from anygood.formatting import number, percent
from anygood.result import Finding


def find(evidence: Evidence) -> Finding | None:
    if not evidence.scene.columns:
        raise CannotRun("There are no other columns to slice by.")
    described = [(effect, _describe(evidence, effect)) for effect in evidence.search.found("weak_segment")]
    # A slice that stands out only once other patterns are taken away would mislead if it were named.
    described = [(effect, data) for effect, data in described if _shows(data)]
    if not described:
        return None
    effect, data = described[0]
    rows = f"on {percent(data['share_of_rows'])} of the rows{evidence.pooled}"
    if effect.kind == "bias":
        relative = f" ({percent(abs(data['relative_bias']))})" if data["relative_bias"] else ""
        text = f"Runs {evidence.direction(data['bias'])}{relative} where {data['label']}, {rows}."
        step = "Give the model what sets these rows apart, or correct them separately."
    else:
        times = (
            f"{number(data['mae'] / data['mae_elsewhere'], 2)} times as much as" if data["mae_elsewhere"] else "and not"
        )
        text = f"Worst where {data['label']}: it misses by {evidence.unit(data['mae'])}, {times} elsewhere, {rows}."
        step = "Allow a wider margin for these rows, and look for what drives them."
    others = [other for _, other in described[1:] if other["label"] != data["label"]]
    if others:
        text += f" Also weak where {others[0]['label']}."
    return Finding("weak_segment", "warning", text, step, data | {"others": others}, effect.share)


def _shows(data: dict[str, Any]) -> bool:
    if data["kind"] == "size":
        return bool(data["mae"] >= 1.25 * data["mae_elsewhere"])
    return bool(abs(data["bias"]) > abs(data["bias_elsewhere"]) and abs(data["bias"]) >= 0.25 * data["mae"])


def _describe(evidence: Evidence, effect: Effect) -> dict[str, Any]:
    pattern, search, error, sample = effect.pattern, evidence.search, evidence.error, evidence.scene.sample
    inside = pattern.inside
    assert inside is not None
    parts = [column.describe(bins) for column, bins in zip(pattern.columns, pattern.chosen, strict=True)]
    bias, level = search.mean(error, inside), search.mean(sample.actual, inside)
    return {
        "kind": effect.kind,
        "label": " and ".join(words for words, _ in parts),
        "where": [where for _, where in parts],
        "n": sample.count(inside),
        "share_of_rows": float(search.weight @ inside),
        "bias": bias,
        "bias_elsewhere": search.mean(error, ~inside),
        "relative_bias": bias / level if level > 0 and sample.actual.min() >= 0 else None,
        "mae": search.mean(np.abs(error), inside),
        "mae_elsewhere": search.mean(np.abs(error), ~inside),
        "chance": effect.chance,
    }
