"""What the misses cost."""

from anygood.metrics.cost import Cost, CostTooHigh
from anygood.metrics.loss import OfGuess
from anygood.metrics.sums import Sums
from anygood.result import Costs, Estimate
from anygood.tally.simple_rules import SimpleRule


def costs(cost: Cost, total: Sums, per_row: Estimate, rule: SimpleRule) -> Costs:
    """`rule` has a guess for every row, and is what the saving is measured against."""
    too_high = float(total[CostTooHigh(cost)] / total[cost]) if total[cost] else None
    return Costs(
        per_row=per_row,
        total=float(total[cost]),
        share_too_high=too_high,
        share_too_low=None if too_high is None else 1 - too_high,
        saving=float(total[OfGuess(cost, rule.guess)] - total[cost]),
        baseline=rule.name,
    )
