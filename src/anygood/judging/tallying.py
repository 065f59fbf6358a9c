"""Tallies the rows, and does so again if they prove to be related in a way that no option named."""

import math
from dataclasses import replace

import numpy as np

from anygood.diagnosis.relations import find_relations
from anygood.errors import InputError
from anygood.measures.sample import Sample
from anygood.options import Options
from anygood.reading import Input
from anygood.roles import ORDER, Roles
from anygood.tally.first_pass import needed_columns, scored_columns
from anygood.tally.plan import Plan
from anygood.tally.planning import make_plan
from anygood.tally.reducer import LocalReducer, Reducer
from anygood.tally.screen import TEST
from anygood.tally.series_sizes import MOST_SERIES, ROWS
from anygood.tally.shards import Sharding
from anygood.tally.tally import Tally
from anygood.tally.whole_series import WholeSeries

# A shard is held in memory with its history. It has about so many rows, but no series can be parted.
SHARD_ROWS = 500_000
LONGEST_SERIES = 1_500_000


def tally_tables(given: Input, options: Options) -> tuple[Tally, LocalReducer]:
    """Tally in this process. The reducer holds the tables, with all that reading them met."""
    given = given.in_original_units(options.undo)
    roles = _in_order(given.roles, options)
    if given.train is not None:
        roles = replace(roles, split=True)
    # The plan rests on the columns' types, so it is made again if a late cell corrects them.
    while True:
        reducer = LocalReducer(roles=roles, table=given.table, train=given.train)
        tally = tally_rows(reducer, roles, options)
        if not reducer.retyped:
            return tally, reducer
        given = Input(reducer.table, roles, reducer.train)


def _in_order(roles: Roles, options: Options) -> Roles:
    """Let the order of the rows stand for time, where a season or a horizon comes without a time column."""
    if roles.time or not (options.season or options.horizon):
        return roles
    if roles.group:
        raise InputError("--season and --horizon need --time when there are several series.")
    return replace(roles, time=(ORDER,))


def tally_rows(reducer: Reducer, roles: Roles, options: Options) -> Tally:
    tally = _tallied(reducer, make_plan(reducer, roles, options))
    if not tally.rows[TEST]:
        return tally
    given = options.columns
    with np.errstate(all="ignore"):
        relations = find_relations(
            Sample.of(tally, TEST), seek_time=given.time is None, seek_group=given.group is None and not roles.group
        )
    if not relations:
        return tally
    plan = make_plan(reducer, relations.applied_to(tally.plan.roles), options)
    return _tallied(reducer, replace(plan, relations=relations))


def _tallied(reducer: Reducer, plan: Plan) -> Tally:
    """Where the first pass could not remember the whole history, a pass over whole series comes first."""
    if (sharding := _sharding(plan)) is None:
        return reducer.reduce(Tally(plan))
    whole = reducer.reduce(WholeSeries(plan), needed_columns(plan.roles), sharding)
    tally = reducer.reduce(Tally(replace(plan, history=whole.history())))
    tally.series = whole.tally
    return tally


def _sharding(plan: Plan) -> Sharding | None:
    if plan.history is None or plan.history.complete or plan.sizes is None:
        return None
    rows = plan.sizes[ROWS].to_numpy()
    if rows.max() > LONGEST_SERIES or len(rows) >= MOST_SERIES:
        return None
    return Sharding(plan.roles, tuple(scored_columns(plan.roles)), math.ceil(rows.sum() / SHARD_ROWS))
