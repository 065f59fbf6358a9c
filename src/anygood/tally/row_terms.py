"""Every term that a plan asks for, row by row, for one model."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.roles import OWN
from anygood.tally.history import SCALE
from anygood.tally.plan import Plan
from anygood.tally.terms import TERMS, Pairs

Terms = Iterator[tuple[str, Array | None]]


def row_terms(plan: Plan, model: str, rows: pl.DataFrame, pairs: Pairs, past: pl.DataFrame | None, test: bool) -> Terms:
    """Yield each term's name and unweighted values, or None where all are zero."""
    for name, term in TERMS.items():
        factors = term(pairs)
        yield name, reduce(np.multiply, factors) if factors else None
    if past is not None and SCALE in past.columns:
        scale = past[SCALE].to_numpy()
        yield from _where_known("scaled", np.isfinite(scale), miss=pairs.miss / scale)
    cost = plan.pricing.cost(rows, pairs.actual, pairs.predicted) if plan.pricing.given else None
    if cost is not None:
        yield "cost", cost
        yield "cost_too_high", cost * (pairs.error < 0)
    if test:
        yield from _baselines(plan, rows, pairs, past, cost)
        yield from _tolerances(plan, pairs)
        yield from _own_intervals(plan, model, rows, pairs.actual)


def _where_known(prefix: str, known: Array, **terms: Array) -> Terms:
    yield f"{prefix}_weight", known
    yield f"{prefix}_n", known
    for name, values in terms.items():
        yield f"{prefix}_{name}", np.where(known, values, 0.0)


def _baselines(plan: Plan, rows: pl.DataFrame, pairs: Pairs, past: pl.DataFrame | None, cost: Array | None) -> Terms:
    guesses: dict[str, Array | float] = {**plan.constants}
    if plan.roles.baseline:
        guesses["mean"] = rows[plan.roles.baseline].to_numpy()
    if plan.history and past is not None:
        guesses |= {name: past[OWN + name].to_numpy() for name in plan.history.naive}
    for name, guess in guesses.items():
        theirs = plan.pricing.cost(rows, pairs.actual, guess)
        yield from _where_known(name, ~np.isnan(theirs), cost=theirs, model=pairs.error**2 if cost is None else cost)


def within(pairs: Pairs, limit: Array | float) -> Array:
    # A miss of exactly the limit, such as 1.1 − 1.0 against 0.1, must not fall outside through rounding.
    inside: Array = pairs.miss <= limit + 2 * np.finfo(float).eps * (pairs.size + limit)
    return inside


def _tolerances(plan: Plan, pairs: Pairs) -> Terms:
    for index, tolerance in enumerate(plan.tolerances):
        inside = within(pairs, tolerance.size * pairs.size if tolerance.relative else tolerance.size)
        yield f"within{index}", inside
        yield f"within{index}_n", inside


def _own_intervals(plan: Plan, model: str, rows: pl.DataFrame, actual: Array) -> Terms:
    for index, bounds in enumerate(plan.roles.bounds.get(model, ())):
        ends = rows[bounds.lower].to_numpy(), rows[bounds.upper].to_numpy()
        lower, upper = np.minimum(*ends), np.maximum(*ends)
        outside = np.maximum(lower - actual, 0) + np.maximum(actual - upper, 0)
        known = np.isfinite(lower) & np.isfinite(upper)
        yield from _where_known(f"bounds{index}", known, held=outside == 0, width=upper - lower, outside=outside)
        yield f"bounds{index}_crossed_n", ends[0] > ends[1]
