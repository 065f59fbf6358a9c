"""How much better the model does than a guess that needs no model."""

from dataclasses import replace

from anygood.formatting import number
from anygood.measures.intervals import Blocks
from anygood.measures.metrics import mean_actual
from anygood.result import Baseline, Estimate
from anygood.tally.screen import TRAIN
from anygood.tally.tally import Tally
from anygood.tally.terms import Sums

# A naive forecast that exists for fewer of the rows than this cannot decide the verdict.
FAIR_COVERAGE = 0.25


def saving(blocks: Blocks, sums: Sums, metric: str) -> Estimate:
    """Give the share by which the term `after` lies below the term `before`, in the deciding metric."""
    power = 0.5 if metric == "rmse" else 1
    return blocks.estimate(lambda s: 1 - (s.after / s.before) ** power, sums, "log complement")


def baselines(tally: Tally, sums: Sums) -> list[Baseline]:
    plan, history, trained = tally.plan, tally.plan.history, tally.totals[TRAIN, "weight"]
    texts = {"mean": f"always predicting the {'training ' if trained else ''}mean"}
    if "constant" in plan.constants:
        texts["constant"] = f"the cheapest fixed guess ({number(plan.constants['constant'])})"
    texts |= {name: f"repeating {words}" for name, words in history.naive.items()} if history else {}
    terms = sums.terms
    if "mean_cost" not in terms:
        # Squared errors about the mean follow from the sums, which saves a pass to find it.
        mean = tally.totals[TRAIN, "actual"] / trained if trained else mean_actual(sums.total())
        own = {"n": sums.n, "weight": sums.weight, "cost": sums.squares_about(mean), "model": sums.squared_error}
        terms = terms | {f"mean_{name}": values for name, values in own.items()}
    found = []
    for name, text in texts.items():
        n, weight, theirs, ours = (terms[f"{name}_{term}"] for term in ("n", "weight", "cost", "model"))
        if not n.any():
            continue
        gain = saving(Blocks(plan, n), Sums({"before": theirs, "after": ours}), plan.pricing.metric)
        # Rounding can leave the mean of equal values a hair away from them.
        if theirs.sum() <= 0 or (not plan.pricing.given and theirs.sum() < (1e-14 * sums.centre) ** 2 * weight.sum()):
            theirs, gain = 0 * theirs, Estimate(None, reason="This baseline makes no error.")
        fair = True
        if history and name in history.naive:
            gain = replace(gain, approximate=not history.complete)
            fair = history.horizon is not None and n.sum() >= FAIR_COVERAGE * min(sums.n.sum(), history.cells.height)
        values = (plan.pricing.in_metric(cost.sum() / weight.sum()) for cost in (theirs, ours))
        found.append(
            Baseline(name, text, plan.pricing.metric, int(n.sum()), next(values), next(values), gain, bool(fair))
        )
    return found


def toughest(found: list[Baseline]) -> Baseline:
    """Pick the baseline over which the model gains least."""
    return min(found, key=lambda baseline: -float("inf") if baseline.gain.value is None else baseline.gain.value)
