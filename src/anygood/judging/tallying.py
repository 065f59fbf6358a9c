"""Tallies the rows, and does so again if they prove to be related in a way that no option named."""

from dataclasses import replace

import numpy as np

from anygood.diagnosis.relations import find_relations
from anygood.measures.sample import Sample
from anygood.options import Options
from anygood.roles import Roles
from anygood.tally.planning import make_plan
from anygood.tally.reducer import Reducer
from anygood.tally.screen import TEST
from anygood.tally.tally import Tally


def tally_rows(reducer: Reducer, roles: Roles, options: Options) -> Tally:
    tally = reducer.reduce(Tally(make_plan(reducer, roles, options)))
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
    return reducer.reduce(Tally(replace(plan, relations=relations)))
