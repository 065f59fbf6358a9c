"""How much better the model does than a guess that needs no model."""

import math
from dataclasses import replace

from anygood.arrays import Array
from anygood.measures.intervals import Blocks
from anygood.metrics.catalogue import SQUARED, mean_actual
from anygood.metrics.loss import Loss, OfGuess
from anygood.metrics.sums import WEIGHT, Sums
from anygood.result import Baseline, Estimate
from anygood.tally.plan import Plan
from anygood.tally.simple_rules import SimpleRule, mean_rule
from anygood.tally.tally import Tally

# A naive forecast that exists for fewer of the rows than this cannot decide the verdict.
FAIR_COVERAGE = 0.25
# Rounding can leave the mean of equal values this share of their size away from them.
ROUNDING = 1e-14


def saving(blocks: Blocks, loss: Loss, before: Array, after: Array, weight: Array) -> Estimate:
    """Give the share by which a score falls, from each block's sums of its loss and of the weights."""
    return blocks.estimate(
        lambda s: 1 - loss.from_mean(s["after"] / s.weight) / loss.from_mean(s["before"] / s.weight),
        Sums({"before": before, "after": after, WEIGHT: weight}),
        "log complement",
    )


def baselines(tally: Tally, sums: Sums) -> list[Baseline]:
    plan, rules = tally.plan, tally.plan.rules
    if all(rule.naive for rule in rules):
        trained = tally.trained.weight > 0
        mean = tally.trained.mean if trained else mean_actual(sums.total())
        rules = (mean_rule(mean, trained), *rules)
        sums = sums.holding(sums.terms | {OfGuess(SQUARED, mean): sums.squares_about(mean)})
    return [_against(rule, plan, sums) for rule in rules if sums[rule.contest(plan.loss).n].any()]


def _against(rule: SimpleRule, plan: Plan, sums: Sums) -> Baseline:
    loss, terms = plan.loss, rule.contest(plan.loss)
    n, weight, theirs, ours = sums[terms.n], sums[terms.weight], sums[terms.rule_loss], sums[terms.model_loss]
    gain = saving(Blocks.of(plan, n), loss, theirs, ours, weight)
    mean_loss = theirs.sum() / weight.sum()
    if mean_loss <= 0 or (loss == SQUARED and mean_loss**0.5 < ROUNDING * abs(sums.centre)):
        mean_loss, gain = 0.0, Estimate(None, reason="This baseline makes no error.")
    fair = True
    if rule.naive and (history := plan.history):
        gain = replace(gain, approximate=not history.complete)
        fair = history.horizon is not None and n.sum() >= FAIR_COVERAGE * min(sums.n.sum(), history.cells.height)
    return Baseline(
        name=rule.name,
        text=rule.text,
        metric=loss.name,
        n=int(n.sum()),
        value=float(loss.from_mean(mean_loss)),
        model_value=float(loss.from_mean(ours.sum() / weight.sum())),
        gain=gain,
        fair=bool(fair),
    )


def toughest(found: list[Baseline]) -> Baseline:
    """Pick the baseline over which the model gains least."""
    return min(found, key=lambda baseline: -math.inf if baseline.gain.value is None else baseline.gain.value)
