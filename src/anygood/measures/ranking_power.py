"""How well predictions of amounts sort the rows: the Gini index, and the totals by tenth of the prediction."""

from dataclasses import replace

import numpy as np

from anygood.arrays import Array
from anygood.measures.sample import Sample
from anygood.metrics.sums import WEIGHT, Sums
from anygood.result import Estimate, Tenth

TENTHS = 10
# With fewer rows, a tenth has too few for a total.
FEWEST_ROWS = 100


def _places(predicted: Array, weight: Array) -> tuple[Array, Array]:
    """Number the distinct predictions, and give each the share of the weight below it. Ties count half."""
    tie = np.unique(predicted, return_inverse=True)[1]
    shares = np.bincount(tie, weight) / weight.sum()
    return tie, shares.cumsum() - shares / 2


def gini(sample: Sample, model: str) -> Estimate | None:
    """Give twice the area between the diagonal and the Lorenz curve of the actual values, in order of prediction."""
    weight = sample.weight / sample.weight.sum()
    if not sample.never_negative or not (mean := weight @ sample.actual) > 0:
        return None
    tie, below = _places(sample.predicted(model), weight)
    actual = sample.actual / mean
    amounts = np.bincount(tie, weight * actual)
    value = float(amounts @ (2 * below - 1))
    # A row counts through its own amount, and by moving up every row that is predicted higher.
    above = (1 - amounts.cumsum() + amounts / 2)[tie]
    influence = actual * (2 * below[tie] - 1 - value) + 2 * (above - weight @ above)
    sums = Sums({"sum": sample.by_block(weight * (value + influence)), WEIGHT: sample.by_block(weight)})
    found = sample.blocks.estimate(lambda s: s["sum"] / s.weight, sums, "plain")
    return replace(found, approximate=not sample.complete)


def tenths(sample: Sample, model: str) -> list[Tenth]:
    """Equal predictions stay together, so there may be fewer than ten."""
    predicted, actual, weight = sample.predicted(model), sample.actual, sample.weight
    if not sample.never_negative or len(actual) < FEWEST_ROWS or not actual.any():
        return []
    tie, below = _places(predicted, weight)
    tenth, overall = (below * TENTHS).astype(int)[tie], np.average(actual, weights=weight)
    found = []
    for rows in (tenth == each for each in np.unique(tenth)):
        sums = Sums(
            {name: sample.by_block(weight * rows * v) for name, v in (("actual", actual), ("predicted", predicted))}
        )
        means = [float(each.sum() / weight[rows].sum()) for each in sums.terms.values()]
        ratio = Estimate(None, reason="The predictions do not add up to more than zero.")
        if means[1] > 0:
            ratio = sample.blocks_of(rows).estimate(lambda s: s["actual"] / s["predicted"], sums, "log")
        found.append(
            Tenth(
                low=float(predicted[rows].min()),
                high=float(predicted[rows].max()),
                n=sample.count(rows),
                actual=means[0],
                predicted=means[1],
                actual_to_expected=replace(ratio, approximate=not sample.complete),
                lift=float(means[0] / overall),
            )
        )
    return found
