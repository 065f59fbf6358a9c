"""Tells a change in the mix of rows from a change in how well like rows are predicted."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.search_space import describing
from anygood.formatting import percent
from anygood.measures.distributions import chi_square_tail
from anygood.measures.sample import Sample
from anygood.metrics.metric import Metric
from anygood.metrics.sums import Sums

# The chance, for all columns together, that one seems to have changed its mix when none has.
ALPHA = 0.01
# Like can be set against like only if the two mixes have this share of their rows in common.
LEAST_OVERLAP = 0.2


@dataclass(frozen=True)
class Period:
    """One model's judged rows at one time."""

    sample: Sample
    model: str

    def terms(self, metric: Metric) -> dict[object, Array]:
        """Give each row's part in each of the sums that the metric is made of."""
        pairs, weight = self.sample.pairs(self.model), self.sample.weight
        return {term: weight * term(pairs) if callable(term) else weight for term in metric.formula_terms}


@dataclass(frozen=True)
class Shift:
    column: str
    # The metric now over before, with the same mix of this column on both sides.
    ratio: float
    text: str


def main_shift(before: Period, now: Period, metric: Metric, left_out: Collection[str]) -> Shift | None:
    """Of the columns whose mix has changed, find the one that leaves the least of the rise in the metric."""
    earlier, later = (
        {each.name: each for each in describing(side.sample.rows, side.sample.roles)} for side in (before, now)
    )
    names = [name for name in later if name in earlier and name not in left_out]
    terms, weights = [side.terms(metric) for side in (before, now)], [side.sample.weight for side in (before, now)]
    shifts = []
    for name in names:
        both = pl.concat([earlier[name].to_frame(), later[name].to_frame()], how="vertical_relaxed").to_series()
        if (column := Column.of(both)) is None:
            continue
        codes = np.split(column.codes, [len(earlier[name])])
        shares = [np.bincount(own, w / w.sum(), column.bins) for own, w in zip(codes, weights, strict=True)]
        if np.minimum(*shares).sum() >= LEAST_OVERLAP and _chance_of_same_mix(codes, column.bins) < ALPHA / len(names):
            # Mantel and Haenszel's weights: a bin counts by the side on which it is rarer.
            common = np.nan_to_num(shares[0] * shares[1] / (shares[0] + shares[1]))
            old, new = (
                _score(metric, terms[side], np.nan_to_num(common / shares[side])[codes[side]]) for side in (0, 1)
            )
            if old > 0 and new > 0:
                shifts.append(Shift(name, new / old, _largest_move(column, *shares)))
    return min(shifts, key=lambda each: each.ratio, default=None)


def _score(metric: Metric, terms: dict[object, Array], factor: Array) -> float:
    assert metric.formula is not None
    return float(metric.formula(Sums({term: values @ factor for term, values in terms.items()})))


def _chance_of_same_mix(codes: list[Array], bins: int) -> float:
    """Pearson's test on the counts of rows."""
    seen = np.array([np.bincount(each, minlength=bins) for each in codes])
    seen = seen[:, seen.any(axis=0)]
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
    return chi_square_tail(((seen - expected) ** 2 / expected).sum(), seen.shape[1] - 1)


def _largest_move(column: Column, before: Array, now: Array) -> str:
    """Name the slice that grew most. Rare labels have none of their own, and then it is the one that shrank most."""
    moves = column.slices @ (now - before)
    moved = column.slices[np.argmax(moves if moves.max() >= (now - before).max() else -moves)]
    return f"rows where {column.describe(moved)[0]} went from {percent(moved @ before)} to {percent(moved @ now)}"
