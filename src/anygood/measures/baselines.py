"""How much better the model does than a guess that needs no model."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from anygood.arrays import Array
from anygood.measures.distributions import sign_test
from anygood.measures.intervals import Blocks
from anygood.metrics.catalogue import mean_actual
from anygood.metrics.loss import Loss, OfGuess
from anygood.metrics.plain import SQUARED
from anygood.metrics.sums import WEIGHT, Sums
from anygood.result import Baseline, Estimate
from anygood.tally.plan import Plan
from anygood.tally.screen import TEST
from anygood.tally.simple_rules import SimpleRule, mean_rule
from anygood.tally.tally import Tally

# A model is called unskilled only if its interval rules out a gain this large.
USEFUL_GAIN = 0.05
# The sign test is a second chance beside the interval, so it is stricter. Eight blocks in eight pass it.
SIGN_CHANCE = 0.005
# A rule that exists for fewer of the rows than this cannot decide the verdict.
FAIR_COVERAGE = 0.25
# Rounding can leave the mean of equal values this share of their size away from them.
ROUNDING = 1e-14


@dataclass(frozen=True, kw_only=True)
class BlockLosses:
    """Each block's sums over the rows that a rule has a guess for."""

    n: Array
    weight: Array
    theirs: Array
    ours: Array


def saving(blocks: Blocks, loss: Loss, before: Array, after: Array, weight: Array, comparisons: int = 1) -> Estimate:
    """Give the share by which a score falls, from each block's sums of its loss and of the weights."""
    return blocks.estimate(
        lambda s: 1 - loss.from_mean(s["after"] / s.weight) / loss.from_mean(s["before"] / s.weight),
        Sums({"before": before, "after": after, WEIGHT: weight}),
        "log complement",
        comparisons,
    )


def baselines(tally: Tally, model: str, knows_last: bool) -> list[Baseline]:
    """`knows_last` says that the model may be held to the naive forecasts."""
    plan, sums = tally.plan, tally.sums[TEST, model]
    rules = (*plan.rules, *filter(None, [plan.current]), *(plan.history.rules if plan.history else ()))
    sums = sums.holding(sums.terms | tally.series.contests[model])
    if not any(rule.name == "mean" for rule in rules):
        mean = tally.trained.mean if tally.trained.weight > 0 else mean_actual(sums.total())
        rules = (mean_rule(mean), *rules)
        sums = sums.holding(sums.terms | {OfGuess(SQUARED, mean): sums.squares_about(mean)})
    return [_against(rule, plan, sums, knows_last) for rule in rules if sums[rule.contest(plan.loss).weight].any()]


def _against(rule: SimpleRule, plan: Plan, sums: Sums, knows_last: bool) -> Baseline:
    terms, history = rule.contest(plan.loss), plan.history
    n, weight, theirs, ours = sums[terms.n], sums[terms.weight], sums[terms.rule_loss], sums[terms.model_loss]
    baseline = contest(rule, plan, BlockLosses(n=n, weight=weight, theirs=theirs, ours=ours), level=sums.centre)
    rows, sampled = sums.n.sum(), False
    if history and rule in history.rules and not history.exact:
        rows, sampled = min(rows, history.cells.height), True
    covers_enough = bool(n.sum() >= FAIR_COVERAGE * rows)
    return replace(
        baseline,
        gain=replace(baseline.gain, approximate=sampled),
        fair=covers_enough and (knows_last or not rule.naive),
        covers_enough=covers_enough,
    )


def contest(rule: SimpleRule, plan: Plan, sums: BlockLosses, level: float) -> Baseline:
    """Set a model against a rule. `level` is a typical actual value."""
    loss, blocks = plan.loss, Blocks.of(plan, sums.n)
    gain = saving(blocks, loss, sums.theirs, sums.ours, sums.weight)
    mean_loss = sums.theirs.sum() / sums.weight.sum()
    if mean_loss <= 0 or (loss == SQUARED and mean_loss**0.5 < ROUNDING * abs(level)):
        mean_loss, gain = 0.0, Estimate(None, reason="This baseline makes no error.")
    return Baseline(
        name=rule.name,
        text=rule.text,
        metric=loss.name,
        n=int(sums.n.sum()),
        value=float(loss.from_mean(mean_loss)),
        model_value=float(loss.from_mean(sums.ours.sum() / sums.weight.sum())),
        gain=gain,
        fair=True,
        nearly_everywhere=nearly_everywhere(blocks, sums.theirs - sums.ours, gain.value or 0),
    )


def nearly_everywhere(blocks: Blocks, saved: Array, gain: float) -> Literal["wins", "loses"] | None:
    """A sign test on each block's paired difference of loss, which no bad month or far miss can sway."""
    if abs(gain) < USEFUL_GAIN or not blocks.ways:
        return None
    for way in blocks.ways:
        by_block = np.bincount(way, saved[blocks.cells]) * np.sign(gain)
        if sign_test(int((by_block > 0).sum()), int(np.count_nonzero(by_block))) > SIGN_CHANCE:
            return None
    return "wins" if gain > 0 else "loses"


def toughest(found: list[Baseline]) -> Baseline:
    """Pick the baseline over which the model gains least."""
    return min(found, key=lambda baseline: -math.inf if baseline.gain.value is None else baseline.gain.value)
