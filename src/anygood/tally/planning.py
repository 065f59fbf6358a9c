"""Makes the plan, with a first pass over the rows only if time, a loss or bands call for one."""

from dataclasses import replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.formatting import number
from anygood.metrics.deciding import cost_of, why_it_decides
from anygood.metrics.loss import Loss
from anygood.metrics.pairs import Pairs
from anygood.metrics.pinball import Pinball
from anygood.metrics.plain import SQUARED
from anygood.metrics.scaled import MASE, RMSSE, SERIES_WAPE
from anygood.options import Options
from anygood.roles import ORDER, OWN, ROW, SCALE, SERIES, Roles
from anygood.tally.bottom_k import KEY
from anygood.tally.choice import Panel, choose_loss
from anygood.tally.first_pass import FirstPass
from anygood.tally.history import history_of
from anygood.tally.levels import keys_of, summing
from anygood.tally.magnitudes import refuse_tiny
from anygood.tally.plan import TIME_BLOCKS, Plan
from anygood.tally.reducer import LocalReducer, Reducer
from anygood.tally.screen import TEST, TRAIN, weights
from anygood.tally.segments import Segmenter
from anygood.tally.selections import WORST_ROWS, Selections
from anygood.tally.series_sizes import JUDGED, SUM_SQUARED
from anygood.tally.simple_rules import SimpleRule, mean_rule
from anygood.tally.totals import ActualTotals

# A stretch of time should hold this many periods, but a bootstrap of under USUAL_STRETCHES is unsteady.
PERIODS_A_STRETCH = 10
USUAL_STRETCHES = 8
# Forecasts overlap for a horizon, so a stretch spans this many, as long as enough are left for an interval.
HORIZONS_A_STRETCH = 2
FEWEST_STRETCHES = 5


def make_plan(reducer: Reducer, roles: Roles, options: Options) -> tuple[Plan, Selections | None]:
    """Also give the rows that a first pass has selected."""
    cost = cost_of(roles, options.cost_shape)
    names = [name for name in reducer.schema if not name.startswith(OWN)]
    levels = list(dict.fromkeys(keys_of(level, names) for level in options.total))
    plan = Plan(
        roles=roles,
        why=why_it_decides(SQUARED, None),
        cost=cost,
        tolerances=options.tolerance,
        segmenters=tuple(Segmenter(name, pl.col(name)) for name in roles.by),
        rules=(mean_rule(roles.baseline),) if roles.baseline else (),
        summed_by=tuple(key for keys in levels for key in keys if key in names),
        numbered=isinstance(reducer, LocalReducer),
    )
    ordered = [name for name in roles.by if reducer.schema[name].is_numeric() or reducer.schema[name].is_temporal()]
    banded = [name for name in ordered if name not in roles.group]
    if not (roles.time or banded or cost or options.metric or levels or roles.quantiles):
        return plan, None
    first = reducer.survey(FirstPass(no_selections(reducer, roles, options)), plan.narrow, last=False)
    return _settled(plan, first, banded, levels, options), first.selections


def no_selections(reducer: Reducer, roles: Roles, options: Options) -> Selections:
    """Give them empty. A backtest's history holds its judged periods by right, so no twins are sought there."""
    trained = set(reducer.trained_columns)
    features = tuple(name for name in roles.features if name in trained)
    twin_columns = features or tuple(name for name in roles.predicted.values() if name in trained)
    return Selections(roles, max(WORST_ROWS, options.worst), twin_columns if roles.split and not roles.backtest else ())


def _settled(plan: Plan, first: FirstPass, banded: list[str], levels: list[tuple[str, ...]], options: Options) -> Plan:
    roles = plan.roles
    kept = {part: each.rows() for part, each in first.selections.samples.items()}
    samples = {part: plan.narrow(rows).sort(ROW) for part, rows in kept.items() if rows.height}
    if TEST not in samples:
        return replace(plan, roles=replace(roles, time=(), group=(), related=None))
    for rows in samples.values():
        refuse_tiny(rows, roles)
    bands = {name: Segmenter.of(samples[TEST][name], options.bands) for name in banded}
    plan = replace(plan, segmenters=tuple(bands.get(each.name, each) for each in plan.segmenters))
    if roles.time:
        plan = _with_time(plan, first, samples, options)
    overlapping = bool(plan.history and plan.roles.backtest and plan.history.overlaps > 1)
    plan = replace(plan, levels=tuple(summing(keys, plan.roles, samples[TEST], overlapping) for keys in levels))
    plan = _with_loss(plan, first, options.metric)
    return plan if plan.loss == plan.objective == SQUARED else _with_fixed_guesses(plan, first, samples)


def _with_loss(plan: Plan, first: FirstPass, metric: str | None) -> Plan:
    cost, totals = plan.cost, first.totals[TEST]
    if cost and cost.shape == "percent":
        cost = replace(cost, percent_base=totals.percent_base)
    if metric in (MASE.name, RMSSE.name, SERIES_WAPE.name) and not (
        metric in plan.metrics and plan.metrics[metric].formula
    ):
        needs = "--time and --group" if metric == SERIES_WAPE.name else "training rows, and --time or --season"
        raise InputError(f"--metric {metric} needs {needs}. Give them, or choose another metric.")
    if metric == Pinball.name and not plan.shared_levels:
        raise InputError("--metric pinball needs quantiles that all the models give. Say which with --quantile.")
    choice = choose_loss(metric, cost, totals, _panel(plan, first), plan.roles.level)
    plan = replace(plan, cost=cost, loss=choice.loss, why=choice.why)
    if metric == Pinball.name or (len(plan.shared_levels) > 1 and not (metric or cost)):
        why = f"The quantiles go by their mean pinball loss, and the point forecast by {plan.loss.metric.in_sentence}."
        return replace(plan, by_quantiles=True, why=why)
    return plan


def _panel(plan: Plan, first: FirstPass) -> Panel | None:
    if plan.history is None or plan.sizes is None or not plan.roles.group:
        return None
    sizes = plan.sizes.filter(pl.col(JUDGED) > 0)
    squared_error = np.sum([sizes[SUM_SQUARED + model].to_numpy() for model in plan.roles.predicted], axis=0)
    scaled_share = 0.0
    if plan.history.scales is not None:
        # Of a large table, only the series below every part's limit are remembered whole.
        limits = [kept.limit for kept in first.history.values() if kept.limit is not None]
        cells = plan.history.cells.filter(*(pl.col(KEY) <= pl.lit(limit, pl.UInt64) for limit in limits), True)
        scales = plan.history.with_scales(cells.rename({KEY: SERIES}))[SCALE]
        scaled_share = scales.count() / max(1, len(scales))
    return Panel(sizes=sizes, squared_error=squared_error, scaled_share=scaled_share)


def _with_fixed_guesses(plan: Plan, first: FirstPass, samples: dict[str, pl.DataFrame]) -> Plan:
    part = TRAIN if TRAIN in samples else TEST
    mean = first.totals[part].mean
    if part == TRAIN and plan.roles.backtest:
        known = plan.trained_on(samples[TRAIN])
        part, samples = (TRAIN, samples | {TRAIN: known}) if known.height else (TEST, samples)
        mean = ActualTotals.of(samples[part], plan.roles).mean
    rules = plan.rules or (mean_rule(mean),)
    if plan.loss not in (SQUARED, MASE, RMSSE, SERIES_WAPE):
        # The mean is a poor guess under most losses, so a model must also beat the best single number.
        rows = samples[part].filter(plan.loss.covers(_predicting_zero(samples[part], plan.roles)))
        best = _best_constant(plan.loss, rows if rows.height else samples[TEST], plan.roles)
        rules += (
            SimpleRule("constant", f"the {'cheapest' if plan.cost else 'best'} fixed guess of {number(best)}", best),
        )
    return replace(plan, rules=rules)


def _predicting_zero(rows: pl.DataFrame, roles: Roles) -> Pairs:
    return Pairs.of(rows[roles.actual].to_numpy(), np.zeros(rows.height), rows)


def _best_constant(loss: Loss, rows: pl.DataFrame, roles: Roles) -> float:
    with np.errstate(all="ignore"):
        return loss.best_move(_predicting_zero(rows, roles), weights(rows, roles), np.ones(rows.height))


def _with_time(plan: Plan, first: FirstPass, samples: dict[str, pl.DataFrame], options: Options) -> Plan:
    roles = plan.roles
    inferred = options.columns.time is None and ORDER not in roles.time
    if inferred and not roles.group and pl.concat(samples.values())[roles.time[0]].n_unique() == 1:
        # One date on every row says when the file was made, and orders nothing.
        return replace(plan, roles=replace(roles, time=(), cutoff=None, lead=None))
    history = history_of(first, options)
    timing, overlap = history.timing, 1 if roles.backtest else options.horizon or 1
    edges = {part: _time_edges(timing.origins(rows), overlap) for part, rows in samples.items()}
    plan = replace(plan, history=history, sizes=first.sizes.table(), time_edges=edges, time_inferred=inferred)
    if not roles.backtest:
        return plan
    ahead = (
        Segmenter(roles.lead, pl.col(roles.lead))
        if roles.lead
        else Segmenter(_horizon_name(roles), timing.since_cutoff)
    )
    others = (each for each in plan.segmenters if each.name != ahead.name)
    return replace(plan, segmenters=(*others, ahead), horizons=ahead.name)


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
