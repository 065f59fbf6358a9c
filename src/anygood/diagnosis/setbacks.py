"""Finds the segments in which a candidate does worse than what is in use."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.patterns.columns import Column
from anygood.measures.baselines import USEFUL_GAIN, saving
from anygood.result import Setback

FEWEST_ROWS = 20
# Only the slices that look worst get an interval, and only the first few of those are named.
TESTED = 12
NAMED = 3
# A slice repeats those already named if this share of its extra loss lies in them.
REPEATED = 0.5


@dataclass(frozen=True)
class Suspect:
    column: Column
    bins: Array
    # Its extra loss in standard errors, were the rows independent.
    z: float


def setbacks(evidence: Evidence) -> list[Setback]:
    """The intervals hold together, at 95% for all the slices that were searched."""
    test, loss, current = evidence.test, evidence.loss, evidence.roles.current
    if current is None or evidence.why_no_search:
        return []
    pairs = test.pairs(evidence.model)
    theirs, ours = loss(pairs.predicting(pairs.column(current))), loss(pairs)
    known = np.isfinite(pairs.column(current) + theirs + ours)
    theirs, ours, weight = (np.where(known, test.weight * each, 0) for each in (theirs, ours, 1))
    extra, judged = ours - theirs, evidence.space.judged
    suspects = [each for column in evidence.space.columns for each in _suspects(column, judged, extra, known)]
    found, named = [], np.zeros(len(extra), bool)
    for suspect in sorted(suspects, key=lambda each: -each.z)[:TESTED]:
        rows = known & (suspect.bins[suspect.column.codes[judged]] > 0)
        if suspect.z <= 0 or extra[rows & named].sum() >= REPEATED * extra[rows].sum():
            continue
        before, after, counted = (test.by_block(each * rows) for each in (theirs, ours, weight))
        gain = saving(test.blocks_of(rows), loss, before, after, counted, comparisons=len(suspects))
        if gain.excludes(0) and (gain.value or 0) <= -USEFUL_GAIN:
            label, where = suspect.column.describe(suspect.bins)
            found.append(Setback(label=label, where=where, n=test.count(rows), gain=gain))
            named |= rows
    return found[:NAMED]


def _suspects(column: Column, judged: Array, extra: Array, known: Array) -> Iterator[Suspect]:
    slices = column.slices if column.values is None else np.vstack([column.broad_slices, column.slices[-1]])
    rows, total, squares = (
        slices @ np.bincount(column.codes[judged], each, column.bins) for each in (known, extra, extra**2)
    )
    for place in np.flatnonzero((rows >= FEWEST_ROWS) & (squares > 0)):
        yield Suspect(column, slices[place], float(total[place] / squares[place] ** 0.5))
