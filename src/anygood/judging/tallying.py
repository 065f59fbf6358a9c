"""Tallies the rows, and does so again if they prove to be related in a way that no option named."""

import math
from dataclasses import replace
from functools import partial
from importlib import import_module

import numpy as np

from anygood.diagnosis.contest.arena import can_grow_trees
from anygood.diagnosis.relations import find_relations
from anygood.errors import InputError
from anygood.measures.sample import Sample
from anygood.options import Options
from anygood.reading import Input
from anygood.roles import ORDER, Roles
from anygood.tally.plan import Plan
from anygood.tally.planning import make_plan, no_selections
from anygood.tally.reducer import LocalReducer, Reducer
from anygood.tally.relations import Relations
from anygood.tally.screen import TEST
from anygood.tally.series_sizes import MOST_SERIES, ROWS
from anygood.tally.tally import Tally
from anygood.tally.whole_series import WholeSeries

# A shard is held in memory with its history. It has about so many rows, but no series can be parted.
SHARD_ROWS = 300_000
LONGEST_SERIES = 1_500_000


def tally_tables(given: Input, options: Options) -> tuple[Tally, LocalReducer]:
    """Tally in this process. The reducer holds the tables, with all that reading them met."""
    given = given.in_original_units(options.undo)
    roles = _in_order(given.roles, options)
    if given.train is not None:
        roles = replace(roles, split=True)
    # The plan rests on the columns' types, so it is made again if a late cell corrects them.
    while True:
        reducer = LocalReducer(
            roles=roles, table=given.table, train=given.train, meanwhile=partial(_load_libraries, given)
        )
        tally = tally_rows(reducer, roles, options)
        if not reducer.retyped:
            return tally, reducer
        given = Input(reducer.table, roles, reducer.train)


def _load_libraries(given: Input) -> None:
    """Import what judging will need: the tail areas, and boosting if there are rows enough for it."""
    import_module("scipy.special")
    can_grow_trees(max(table.head.height for table in (given.table, given.train or given.table)))


def _in_order(roles: Roles, options: Options) -> Roles:
    """Let the order of the rows stand for time, where a season or a horizon comes without a time column."""
    if roles.time or not (options.season or options.horizon):
        return roles
    if roles.group:
        raise InputError("--season and --horizon need --time when there are several series.")
    return replace(roles, time=(ORDER,))


def tally_rows(reducer: Reducer, roles: Roles, options: Options) -> Tally:
    tally = _tallied(reducer, roles, Relations(), options)
    if not tally.rows[TEST]:
        return tally
    given = options.columns
    with np.errstate(all="ignore"):
        relations = find_relations(
            Sample.of(tally, TEST), seek_time=given.time is None, seek_group=given.group is None and not roles.group
        )
    return _tallied(reducer, relations.applied_to(tally.plan.roles), relations, options) if relations else tally


def _tallied(reducer: Reducer, roles: Roles, relations: Relations, options: Options) -> Tally:
    """Where the first pass could not remember the whole history, a pass over whole series comes next."""
    plan, selections = make_plan(reducer, roles, options)
    plan = replace(plan, relations=relations)
    if selections is None:
        return reducer.survey(Tally(plan, no_selections(reducer, roles, options)), plan.narrow, last=True)
    if shards := _shards(plan):
        whole = reducer.reduce(WholeSeries(plan), plan.narrow, shards)
        tally = reducer.reduce(Tally(replace(plan, history=whole.history())), plan.narrow)
        tally.series = whole.tally
    else:
        tally = reducer.reduce(Tally(plan), plan.narrow)
    tally.selections = selections
    return tally


def _shards(plan: Plan) -> int:
    if plan.history is None or plan.history.complete or plan.sizes is None:
        return 0
    rows = plan.sizes[ROWS].to_numpy()
    return 0 if rows.max() > LONGEST_SERIES or len(rows) >= MOST_SERIES else math.ceil(rows.sum() / SHARD_ROWS)
