"""One model's scores with their intervals, and its tables of tolerances, segments and worst rows."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from anygood.formatting import cell, number, percent
from anygood.measures.intervals import Blocks
from anygood.measures.metrics import METRICS, Metric, quantile, value_of
from anygood.measures.sample import Sample
from anygood.result import Estimate, Miss, Scores, Segment, Within
from anygood.roles import OWN, ROW
from anygood.tally.bottom_k import KEY
from anygood.tally.plan import Plan
from anygood.tally.row_terms import within
from anygood.tally.terms import Pairs, Sums

# An actual value is near zero below this share of the median size.
NEAR_ZERO = 0.1


def score_part(model: str, sums: Sums, sample: Sample, largest_miss: float) -> Scores:
    blocks, total = Blocks(sample.plan, sums.n), sums.total()
    values = {name: _estimate(metric, sums, total, blocks) for name, metric in METRICS.items() if metric.formula}
    if not (known := np.isfinite(sample.predicted(model))).all():
        sample = sample.where(known)
    values["largest_miss"] = Estimate(largest_miss)
    if sample.rows.height:
        pairs = Pairs(sample.actual, sample.predicted(model), 0.0)
        values |= _from_sample(sample, pairs, total.miss / total.weight)
        if values["mape"].value and (warning := _near_zero(sample, pairs)):
            values["mape"] = replace(values["mape"], reason=warning)
    if values["mase"].value is not None and total.scaled_n < total.n:
        reason = f"It covers the {percent(total.scaled_n / total.n)} of rows whose series has a training scale."
        values["mase"] = replace(values["mase"], reason=reason)
    if sample.plan.history and not sample.plan.history.complete:
        values["mase"] = replace(values["mase"], approximate=True)
    missing = Estimate(None, reason="Too few rows have a prediction.")
    return Scores(int(total.n), {name: values.get(name, missing) for name in METRICS})


def _estimate(metric: Metric, sums: Sums, total: Sums, blocks: Blocks) -> Estimate:
    value, reason = value_of(metric, total)
    if value is None or metric.scale is None or metric.formula is None:
        return Estimate(value, reason=reason)
    found = blocks.estimate(metric.formula, sums, metric.scale)
    if found.low is None or found.high is None:
        return Estimate(value, reason=found.reason)
    # The blocks were added in another order, so near zero their total may differ by rounding.
    return Estimate(value, min(found.low, value), max(found.high, value))


def _from_sample(sample: Sample, pairs: Pairs, mae: float) -> dict[str, Estimate]:
    weight, blocks, whole = sample.weight, sample.blocks, sample.by_block(sample.weight)
    median = Estimate(float(quantile(pairs.miss, weight, 0.5)), reason=blocks.reason)
    below = blocks.share(sample.by_block(weight * (pairs.miss <= median.value)), whole)
    if below.value is not None and below.low is not None and below.high is not None:
        # Woodruff's method: the uncertainty of the share below the median, read back through the quantiles.
        half = (below.high - below.low) / 2
        low, high = quantile(pairs.miss, weight, np.array([0.5 - half, 0.5 + half]))
        median = replace(median, low=float(low), high=float(high))
    share = blocks.share(sample.by_block(weight * within(pairs, mae * (1 + 1e-12))), whole)
    estimates = {"median_miss": median, "share_within_mae": share}
    return {name: replace(estimate, approximate=not sample.complete) for name, estimate in estimates.items()}


def _near_zero(sample: Sample, pairs: Pairs) -> str | None:
    tiny = pairs.size < NEAR_ZERO * np.median(pairs.size)
    relative = sample.weight * pairs.miss / pairs.size
    rows, share = sample.weight[tiny].sum() / sample.weight.sum(), relative[tiny].sum() / relative.sum()
    if share > 0.5:
        return f"Actual values near zero, {percent(rows)} of the rows, make up {percent(share)} of it. Prefer WAPE."
    return None


def train_test_gap(train: Estimate, test: Estimate) -> Estimate:
    """Give test over training error, less 1. The two sides are separate rows, so their reaches add in squares."""
    if not train.value or test.value is None or train.value < 1e-9 * test.value:
        return Estimate(None, reason="The training error is zero, or all but.")
    ratio = test.value / train.value
    if not (train.low and train.high and test.low and test.high):
        return Estimate(ratio - 1, reason=test.reason or train.reason)
    below = np.hypot(np.log(test.value / test.low), np.log(train.high / train.value))
    above = np.hypot(np.log(test.high / test.value), np.log(train.value / train.low))
    return Estimate(ratio - 1, float(ratio * np.exp(-below) - 1), float(ratio * np.exp(above) - 1))


def shares_within(plan: Plan, sums: Sums) -> list[Within]:
    blocks, found = Blocks(plan, sums.n), []
    for index, tolerance in enumerate(plan.tolerances):
        share = blocks.share(sums[f"within{index}"], sums.weight)
        outside = int(sums.n.sum() - sums[f"within{index}_n"].sum())
        found.append(Within(tolerance.given, share.value or 0.0, outside, share.low, share.high))
    return found


def segment_table(sums: pl.DataFrame, banded: bool) -> list[Segment]:
    sums = sums.sort("label", nulls_last=True)
    s = Sums({name: sums[name].to_numpy() for name in sums.columns[3:]})
    columns: dict[str, Any] = {
        name: formula(s)
        for name in ("bias", "mae", "rmse", "mape", "wape", "cost")
        if (formula := METRICS[name].formula) and (name != "cost" or name in s.terms)
    }
    columns["mape"][s.zero_actual > 0] = np.nan
    # Weights count as repeats, unless they are too small to be counts.
    columns["spread"] = np.sqrt(s.scatter / (s.weight - np.minimum(1, s.weight / s.n)))
    if "cost" in s.terms:
        columns["total_cost"] = s.cost
    table = pl.DataFrame(columns).select(pl.when(pl.all().is_finite()).then(pl.all()))
    ends = zip(sums["low"], sums["high"], s.n, table.iter_rows(named=True), strict=True)
    return [
        Segment(span(low, high), int(n), **values, low=low, high=high)
        if banded
        else Segment(_label(low), int(n), **values)
        for low, high, n, values in ends
    ]


def _label(value: Any) -> str:
    return cell(value) if not isinstance(value, float) or value.is_integer() else repr(value)


def span(low: Any, high: Any) -> str:
    """Write a range of a column's values."""
    if low == high:
        return cell(low)
    if isinstance(low, float) and np.isfinite(high - low) and not (low.is_integer() and high.is_integer()):
        places = 2 - math.floor(math.log10(high - low))
        return f"{number(round(low, places), 15)} to {number(round(high, places), 15)}"
    return f"{cell(low)} to {cell(high)}"


def worst_rows(plan: Plan, model: str, rows: pl.DataFrame, most: int) -> list[Miss]:
    roles, rows = plan.roles, rows.sort(KEY, ROW).head(most)
    actual, predicted = rows[roles.actual].to_numpy(), rows[roles.predicted[model]].to_numpy()
    costs = plan.pricing.cost(rows, actual, predicted).tolist() if plan.pricing.given else [None] * rows.height
    answers = {roles.actual, *roles.predicted.values()}
    return [
        Miss(
            row[ROW] if plan.numbered else None,
            y,
            p,
            y - p,
            {name: value for name, value in row.items() if name not in answers and not name.startswith(OWN)},
            row[roles.id] if roles.id else None,
            cost,
        )
        for row, y, p, cost in zip(rows.iter_rows(named=True), actual.tolist(), predicted.tolist(), costs, strict=True)
    ]
