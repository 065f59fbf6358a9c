"""Where the error lies: the scores of each segment, and the worst rows."""

from typing import Any

import numpy as np
import polars as pl

from anygood.formatting import cell, span
from anygood.metrics.pairs import Pairs
from anygood.metrics.terms import error, size, zero_actual
from anygood.result import Miss, Segment
from anygood.roles import ROW
from anygood.tally.bottom_k import KEY
from anygood.tally.plan import SEGMENT_METRICS, Plan
from anygood.tally.segments import SegmentSums


def segment_table(plan: Plan, segments: SegmentSums, banded: bool, amounts: bool) -> list[Segment]:
    frame, sums = segments.in_order()
    scores = {name: metric.formula(sums) for name, metric in plan.segment_metrics.items() if metric.formula}
    scores["mape"][sums[zero_actual] > 0] = np.nan
    columns = {name: scores[name] for name in SEGMENT_METRICS} | {"loss": scores[plan.loss.name]}
    # Weights count as repeats, unless they are too small to be counts.
    freedom = sums.weight - np.minimum(1, sums.weight / sums.n)
    columns["spread"] = np.sqrt(frame["scatter"].to_numpy() / freedom)
    if plan.cost:
        columns |= {"cost": scores["cost"], "total_cost": sums[plan.cost]}
    if amounts:
        expected = sums[size] - sums[error]
        columns["actual_to_expected"] = np.where(expected > 0, sums[size] / expected, np.nan)
    if plan.current:
        terms, score = plan.current.contest(plan.loss), plan.loss.from_mean
        ours, theirs = (score(sums[each] / sums[terms.weight]) for each in (terms.model_loss, terms.rule_loss))
        columns["value_added"] = 1 - ours / theirs
    finite = pl.DataFrame(columns).select(pl.when(pl.all().is_finite()).then(pl.all()))
    return [
        Segment(span(low, high), int(n), **values, low=low, high=high)
        if banded
        else Segment(_label(low), int(n), **values)
        for low, high, n, values in zip(frame["low"], frame["high"], sums.n, finite.iter_rows(named=True), strict=True)
    ]


def _label(value: Any) -> str:
    return cell(value) if not isinstance(value, float) or value.is_integer() else repr(value)


def worst_rows(plan: Plan, model: str, rows: pl.DataFrame, most: int, shown: list[str]) -> list[Miss]:
    roles, rows = plan.roles, rows.sort(KEY, ROW).head(most)
    pairs = Pairs.of(rows[roles.actual].to_numpy(), rows[roles.predicted[model]].to_numpy(), rows)
    costs = plan.cost(pairs) if plan.cost else None
    return [
        Miss(
            row=row[ROW] if plan.numbered else None,
            actual=float(pairs.actual[place]),
            predicted=float(pairs.predicted[place]),
            error=float(pairs.error[place]),
            columns={name: row[name] for name in shown},
            id=row[roles.id] if roles.id else None,
            line=plan.lines.of(row[ROW]) if plan.lines else None,
            cost=None if costs is None else float(costs[place]),
        )
        for place, row in enumerate(rows.iter_rows(named=True))
    ]
