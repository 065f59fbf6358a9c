"""What to tally, settled before the rows are counted."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.options import Options, Tolerance
from anygood.roles import ROW, Roles
from anygood.tally.bottom_k import fingerprint
from anygood.tally.clock import ORDER
from anygood.tally.first_pass import FirstPass
from anygood.tally.history import History, periods_ahead, recall
from anygood.tally.pricing import Pricing
from anygood.tally.reducer import LocalReducer, Reducer
from anygood.tally.screen import TEST, TRAIN, weights
from anygood.tally.segments import Segmenter

ROW_BLOCKS, GROUP_BLOCKS, TIME_BLOCKS = 256, 1024, 20
# So many first rows get a block each, so that a small table loses none to chance. Any more would spread the extremes
# of a sorted file too evenly, and make its intervals too narrow.
OWN_BLOCKS = 64
# Outliers are sought among this many of the worst rows.
WORST_ROWS = 200


@dataclass(frozen=True)
class Plan:
    roles: Roles
    pricing: Pricing
    tolerances: tuple[Tolerance, ...] = ()
    worst: int = WORST_ROWS
    cuts: tuple[Segmenter, ...] = ()
    # Baselines that predict one number.
    constants: dict[str, float] = field(default_factory=dict)
    history: History | None = None
    time_inferred: bool = False
    # For each part, the ticks at which a new block of time starts. Forecasts from one cutoff stay in one block.
    time_edges: dict[str, Array] = field(default_factory=dict)
    # The columns by which a test row is the same case as a training row.
    twin_columns: tuple[str, ...] = ()
    # Whether ROW is a row's place in the input, and not just a unique number.
    numbered: bool = True

    @property
    def shape(self) -> tuple[int, int]:
        """Blocks form a grid: stretches of time by groups, or by random lots of rows where there is neither."""
        roles = self.roles
        return TIME_BLOCKS if roles.time else 1, GROUP_BLOCKS if roles.group else 1 if roles.time else ROW_BLOCKS

    def blocks(self, rows: pl.DataFrame, part: str, scrambled: Array) -> Array:
        across = self.shape[1]
        if self.roles.group:
            scrambled = fingerprint(rows, self.roles.group)
        block: Array = (scrambled & np.uint64(across - 1)).view(np.int64)
        if self.history:
            block += across * np.searchsorted(
                self.time_edges[part], self.history.clock.ticks(rows, self.roles.cutoff), "right"
            )
        elif not self.roles.group and (row := rows[ROW].to_numpy()).min() < OWN_BLOCKS:
            block = np.where(row < OWN_BLOCKS, row, block)
        return block


def make_plan(source: Reducer, roles: Roles, options: Options) -> Plan:
    """Make the plan, with a pass over the rows only if time, a cost or bands call for one."""
    pricing = Pricing.of(roles, options.cost_shape)
    banded = [
        name
        for name in roles.by
        if (source.schema[name].is_numeric() or source.schema[name].is_temporal()) and name not in roles.group
    ]
    cuts = {name: Segmenter(name, pl.col(name)) for name in roles.by}
    twins = [name for name in roles.features if name in source.trained_columns]
    twins = twins or [column for column in roles.predicted.values() if column in source.trained_columns]
    worst = max(WORST_ROWS, options.worst)
    plan = Plan(roles, pricing, options.tolerance, worst, tuple(cuts.values()), twin_columns=tuple(twins))
    plan = replace(plan, numbered=isinstance(source, LocalReducer))
    if not (roles.time or banded or pricing.given):
        return plan
    survey = FirstPass(roles)
    survey = source.reduce(survey, survey.columns)
    samples = {part: rows.sort(ROW) for part, kept in survey.samples.items() if (rows := kept.rows()).height}
    if TEST not in samples:
        return replace(plan, roles=replace(roles, time=()))
    cuts |= {name: Segmenter.of(samples[TEST][name], options.bands) for name in banded}
    inferred = options.columns.time is None and ORDER not in roles.time
    if inferred and roles.time and not roles.group and pl.concat(samples.values())[roles.time[0]].n_unique() == 1:
        # One date on every row says when the file was made, and orders nothing.
        plan = replace(plan, roles=replace(roles, time=(), cutoff=None))
    elif roles.time:
        history = recall(survey, options)
        memory = 1 if roles.cutoff else options.horizon or 1
        edges = {part: _time_edges(history.clock.ticks(rows, roles.cutoff), memory) for part, rows in samples.items()}
        plan = replace(plan, history=history, time_edges=edges, time_inferred=inferred)
        if roles.cutoff:
            cuts["horizon"] = Segmenter("horizon", periods_ahead(history.clock, roles.cutoff))
    if pricing.given:
        plan = _price(plan, survey, samples)
    return replace(plan, cuts=tuple(cuts.values()))


def _time_edges(ticks: Array, horizon: int) -> Array:
    # Few periods, or a long horizon, make few blocks, so that a block outlasts the errors' memory.
    periods = np.unique(ticks)
    blocks = min(int(np.clip(len(periods) // 10, 8, TIME_BLOCKS)), max(5, len(periods) // (2 * horizon)))
    if len(periods) <= max(blocks, 8):
        return periods[1:]
    return np.unique(np.sort(ticks)[np.arange(1, blocks) * len(ticks) // blocks])


def _price(plan: Plan, survey: FirstPass, samples: dict[str, pl.DataFrame]) -> Plan:
    totals, pricing, roles = survey.totals, plan.pricing, plan.roles
    if pricing.shape == "percent" and totals[TEST, "zero"]:
        pricing = replace(pricing, percent_base=totals[TEST, "size"] / totals[TEST, "weight"] or 1.0)
    part = TRAIN if TRAIN in samples else TEST
    constants = {"mean": totals[part, "actual"] / totals[part, "weight"]}
    # The mean is a poor guess under most costs, so a model must also beat the cheapest single number.
    usable = [pl.col(name).is_finite() for name in pricing.columns]
    if pricing.shape == "percent" and not pricing.percent_base:
        usable.append(pl.col(roles.actual) != 0)
    rows = samples[part].filter(True, *usable)
    if pricing.metric != "rmse":
        rows = rows if rows.height else samples[TEST]
        actual = rows[roles.actual].to_numpy()
        constants["constant"] = pricing.cheapest(rows, actual, weights(rows, roles), actual, np.ones(rows.height))
    return replace(plan, pricing=pricing, constants=constants)
