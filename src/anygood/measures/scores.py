"""One model's scores with their intervals."""

from dataclasses import replace

import numpy as np

from anygood.formatting import percent
from anygood.measures.intervals import Blocks
from anygood.measures.quantiles import quantile
from anygood.measures.ranking_power import gini
from anygood.measures.sample import Sample
from anygood.metrics.bounds import Tolerance
from anygood.metrics.catalogue import METRICS
from anygood.metrics.metric import Metric
from anygood.metrics.pairs import Pairs
from anygood.metrics.plain import ABSOLUTE
from anygood.metrics.scaled import MASE, RMSSE, SERIES_WAPE
from anygood.metrics.sums import Sums
from anygood.metrics.terms import Count
from anygood.result import Estimate, Scores, Within
from anygood.tally.plan import Plan

# An actual value is near zero below this share of the median size.
NEAR_ZERO = 0.1
# MAPE gets a remark once such values make up this share of it.
DISTORTED = 0.5
# Where all misses are equal, their mean may lie this share below them through rounding.
MEAN_ROUNDING = 1e-12
# An error under this share of another is rounding.
NO_ERROR = 1e-9


def score_part(model: str, sums: Sums, sample: Sample, largest_miss: float) -> Scores:
    plan, total = sample.plan, sums.total()
    blocks = Blocks.of(plan, sums.n)
    values = {name: estimate_of(metric, sums, total, blocks) for name, metric in plan.metrics.items()}
    values["largest_miss"] = Estimate(largest_miss)
    if not (known := np.isfinite(sample.predicted(model))).all():
        sample = sample.where(known)
    if sample.rows.height:
        pairs = sample.pairs(model)
        values |= _from_sample(sample, pairs, total[ABSOLUTE] / total.weight)
        values["gini"] = gini(sample, model) or values["gini"]
        if values["mape"].value and (remark := _near_zero(sample, pairs)):
            values["mape"] = replace(values["mape"], reason=remark)
    for loss in (each for each in (MASE, RMSSE, SERIES_WAPE) if each.name in values):
        estimate = values[loss.name]
        if estimate.value is not None and (covered := total[Count(loss.counted)] / total.n) < 1:
            estimate = replace(estimate, reason=f"It covers the {percent(covered)} of rows whose series has a scale.")
        values[loss.name] = replace(estimate, approximate=bool(plan.history and not plan.history.exact))
    applies = {name: each for name, each in values.items() if each.value is not None or not METRICS[name].optional}
    return Scores(int(total.n), applies)


def estimate_of(metric: Metric, sums: Sums, total: Sums, blocks: Blocks) -> Estimate:
    if metric.formula is None:
        return Estimate(None, reason=metric.undefined(total) or "Too few rows have a prediction.")
    value, reason = metric.value(total)
    if value is None or metric.scale is None:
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
        # The uncertainty of the share below the median, read back through the quantiles (Woodruff, 1952).
        half_width = (below.high - below.low) / 2
        low, high = quantile(pairs.miss, weight, np.array([0.5 - half_width, 0.5 + half_width]))
        median = replace(median, low=float(low), high=float(high))
    within_mae = Tolerance("MAE", mae * (1 + MEAN_ROUNDING))(pairs)
    estimates = {"median_miss": median, "share_within_mae": blocks.share(sample.by_block(weight * within_mae), whole)}
    return {name: replace(estimate, approximate=not sample.complete) for name, estimate in estimates.items()}


def _near_zero(sample: Sample, pairs: Pairs) -> str | None:
    tiny = pairs.size < NEAR_ZERO * np.median(pairs.size)
    relative = sample.weight * pairs.miss / pairs.size
    rows, share = sample.weight[tiny].sum() / sample.weight.sum(), relative[tiny].sum() / relative.sum()
    if share > DISTORTED:
        return f"Actual values near zero, {percent(rows)} of the rows, make up {percent(share)} of it. Prefer WAPE."
    return None


def relative_change(before: Estimate, after: Estimate, why_none: str) -> Estimate:
    """Give one error over another, less 1. The two sides are separate rows, so their half-widths add in squares."""
    if not before.value or after.value is None or before.value < NO_ERROR * after.value:
        return Estimate(None, reason=why_none)
    ratio = after.value / before.value
    if not (before.low and before.high and after.low and after.high):
        return Estimate(ratio - 1, reason=after.reason or before.reason)
    below = np.hypot(np.log(after.value / after.low), np.log(before.high / before.value))
    above = np.hypot(np.log(after.high / after.value), np.log(before.value / before.low))
    return Estimate(ratio - 1, float(ratio * np.exp(-below) - 1), float(ratio * np.exp(above) - 1))


def train_test_gap(train: Estimate, test: Estimate) -> Estimate:
    return relative_change(train, test, "The training error is zero, or all but.")


def shares_within(plan: Plan, sums: Sums) -> list[Within]:
    found = []
    for tolerance in plan.tolerances:
        share = Blocks.of(plan, sums.n).share(sums[tolerance], sums.weight)
        outside = int(sums.n.sum() - sums[Count(tolerance)].sum())
        found.append(Within(tolerance.given, share=share.value or 0.0, outside=outside, low=share.low, high=share.high))
    return found
