"""Makes the plan, with a first pass over the rows only if time, a loss or bands call for one."""

from dataclasses import replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.formatting import number
from anygood.metrics.catalogue import SQUARED
from anygood.metrics.deciding import cost_of, deciding_loss
from anygood.metrics.loss import Loss
from anygood.metrics.pairs import Pairs
from anygood.options import Options
from anygood.roles import ORDER, ROW, Roles
from anygood.tally.first_pass import FirstPass
from anygood.tally.history import history_of, periods_ahead
from anygood.tally.magnitudes import refuse_tiny
from anygood.tally.plan import TIME_BLOCKS, WORST_ROWS, Plan
from anygood.tally.reducer import LocalReducer, Reducer
from anygood.tally.screen import TEST, TRAIN, weights
from anygood.tally.segments import Segmenter
from anygood.tally.simple_rules import SimpleRule, mean_rule

# A stretch of time should hold this many periods, but a bootstrap of under USUAL_STRETCHES is unsteady.
PERIODS_A_STRETCH = 10
USUAL_STRETCHES = 8
# Forecasts overlap for a horizon, so a stretch spans this many, as long as enough are left for an interval.
HORIZONS_A_STRETCH = 2
FEWEST_STRETCHES = 5


def make_plan(reducer: Reducer, roles: Roles, options: Options) -> Plan:
    cost = cost_of(roles, options.cost_shape)
    plan = Plan(
        roles=roles,
        loss=deciding_loss(cost),
        cost=cost,
        tolerances=options.tolerance,
        worst=max(WORST_ROWS, options.worst),
        segmenters=tuple(Segmenter(name, pl.col(name)) for name in roles.by),
        rules=(mean_rule(roles.baseline, trained=True),) if roles.baseline else (),
        twin_columns=_twin_columns(reducer, roles),
        numbered=isinstance(reducer, LocalReducer),
    )
    ordered = [name for name in roles.by if reducer.schema[name].is_numeric() or reducer.schema[name].is_temporal()]
    banded = [name for name in ordered if name not in roles.group]
    if not (roles.time or banded or plan.objective != SQUARED):
        return plan
    first = FirstPass(roles)
    first = reducer.reduce(first, first.columns)
    samples = {part: rows.sort(ROW) for part, kept in first.samples.items() if (rows := kept.rows()).height}
    if TEST not in samples:
        return replace(plan, roles=replace(roles, time=()))
    for rows in samples.values():
        refuse_tiny(rows, roles)
    bands = {name: Segmenter.of(samples[TEST][name], options.bands) for name in banded}
    plan = replace(plan, segmenters=tuple(bands.get(each.name, each) for each in plan.segmenters))
    if plan.objective != SQUARED:
        plan = _with_fixed_guesses(plan, first, samples)
    return _with_time(plan, first, samples, options) if roles.time else plan


def _twin_columns(reducer: Reducer, roles: Roles) -> tuple[str, ...]:
    features = tuple(name for name in roles.features if name in reducer.trained_columns)
    return features or tuple(name for name in roles.predicted.values() if name in reducer.trained_columns)


def _with_fixed_guesses(plan: Plan, first: FirstPass, samples: dict[str, pl.DataFrame]) -> Plan:
    if plan.cost and plan.cost.shape == "percent":
        cost = replace(plan.cost, percent_base=first.totals[TEST].percent_base)
        plan = replace(plan, cost=cost, loss=deciding_loss(cost))
    part = TRAIN if TRAIN in samples else TEST
    rules = plan.rules or (mean_rule(first.totals[part].mean, trained=part == TRAIN),)
    if plan.loss != SQUARED:
        # The mean is a poor guess under most losses, so a model must also beat the best single number.
        rows = samples[part].filter(plan.objective.covers(_predicting_zero(samples[part], plan.roles)))
        best = _best_constant(plan.objective, rows if rows.height else samples[TEST], plan.roles)
        rules += (SimpleRule("constant", f"the cheapest fixed guess ({number(best)})", best),)
    return replace(plan, rules=rules)


def _predicting_zero(rows: pl.DataFrame, roles: Roles) -> Pairs:
    return Pairs.of(rows[roles.actual].to_numpy(), np.zeros(rows.height), rows)


def _best_constant(loss: Loss, rows: pl.DataFrame, roles: Roles) -> float:
    return loss.best_move(_predicting_zero(rows, roles), weights(rows, roles), np.ones(rows.height))


def _with_time(plan: Plan, first: FirstPass, samples: dict[str, pl.DataFrame], options: Options) -> Plan:
    roles = plan.roles
    inferred = options.columns.time is None and ORDER not in roles.time
    if inferred and not roles.group and pl.concat(samples.values())[roles.time[0]].n_unique() == 1:
        # One date on every row says when the file was made, and orders nothing.
        return replace(plan, roles=replace(roles, time=(), cutoff=None))
    history = history_of(first, options)
    overlap = 1 if roles.cutoff else options.horizon or 1
    edges = {part: _time_edges(history.clock.ticks(rows, roles.cutoff), overlap) for part, rows in samples.items()}
    segmenters = plan.segmenters
    if roles.cutoff:
        segmenters += (Segmenter(_horizon_name(roles), periods_ahead(history.clock, roles.cutoff)),)
    return replace(
        plan,
        history=history,
        rules=plan.rules + history.rules,
        time_edges=edges,
        time_inferred=inferred,
        segmenters=segmenters,
    )


def _horizon_name(roles: Roles) -> str:
    """Name the segments by periods ahead. A column that the user asked for keeps its own name."""
    name = "horizon"
    while name in roles.by:
        name += f" from {roles.cutoff}"
    return name


def _time_edges(ticks: Array, horizon: int) -> Array:
    """Cut time into stretches with about equal numbers of rows."""
    periods = np.unique(ticks)
    by_length = int(np.clip(len(periods) // PERIODS_A_STRETCH, USUAL_STRETCHES, TIME_BLOCKS))
    stretches = min(by_length, max(FEWEST_STRETCHES, len(periods) // (HORIZONS_A_STRETCH * horizon)))
    if len(periods) <= max(stretches, USUAL_STRETCHES):
        return periods[1:]
    return np.unique(np.sort(ticks)[np.arange(1, stretches) * len(ticks) // stretches])
