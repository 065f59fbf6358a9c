"""The actual values stop at a cap or a floor."""

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Rule, Sign, Skipped
from anygood.formatting import cell, percent
from anygood.measures.limits import FEWEST_VALUES, MOST_STEPS, is_scale, known_values

# A floor is common, so it is named only with this share of the rows on it.
MIN_FLOOR_SHARE = 0.05
# Counts are often commonest at their floor. It stands apart only with this many times the rows of the next value.
APART = 10


def find(evidence: Evidence) -> Sign | Skipped | None:
    if len(actual := known_values(evidence.test, evidence.train)) < FEWEST_VALUES:
        return Skipped(f"It needs at least {FEWEST_VALUES} actual values to tell their limits.")
    floor, cap = evidence.limits.floor, evidence.limits.cap
    at_floor, at_cap = _share_at(evidence, floor), _share_at(evidence, cap)
    if cap is None and at_floor < MIN_FLOOR_SHARE:
        return None
    values, rows = np.unique(actual, return_counts=True)
    # Yes or no is not an amount that was cut short.
    if len(values) <= 2:
        return None
    on_a_scale = cap is not None and floor == values[0] and is_scale(values)
    if not (on_a_scale or (at_floor >= MIN_FLOOR_SHARE and _floor_stands_apart(rows))):
        floor = None
    if floor is None and cap is None:
        return None
    text = f"{evidence.roles.actual} {_extent(evidence, floor, cap)}."
    return Sign(
        severity="info",
        text=text,
        gist=text,
        next_step="Read a prediction near a limit as an average: misses there fall mostly on one side.",
        data={
            "floor": floor,
            "cap": cap,
            "share_at_floor": None if floor is None else at_floor,
            "share_at_cap": None if cap is None else at_cap,
        },
    )


def _share_at(evidence: Evidence, limit: float | None) -> float:
    test = evidence.test
    return 0.0 if limit is None else float(np.average(test.actual == limit, weights=test.weight))


def _floor_stands_apart(rows: Array) -> bool:
    """Tell a pile below amounts, such as no claim, from the lowest of some counts."""
    return len(rows) > MOST_STEPS and bool(rows[0] >= APART * rows[1])


def _extent(evidence: Evidence, floor: float | None, cap: float | None) -> str:
    low, high = (evidence.unit.attach(cell(limit)) for limit in (floor, cap))
    at_floor, at_cap = _share_at(evidence, floor), _share_at(evidence, cap)
    if floor is None:
        return f"is capped at {high}" + (f": {percent(at_cap)} of the rows are there" if at_cap else "")
    if cap is None:
        return f"has a floor at {low}: {percent(at_floor)} of the rows are there"
    shares = f"{percent(at_floor)} of the rows are at the floor, and {percent(at_cap)} at the cap"
    return f"runs from {low} to {high}: {shares}"


RULE = Rule(
    "capped",
    find,
    kind="trait",
    title="A cap or a floor",
    headline="its target is capped",
    figure="predicted_vs_actual",
    sampled=True,
)
