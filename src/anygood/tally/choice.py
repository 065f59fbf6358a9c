"""Chooses the loss that decides: the user's metric, their cost, or a scale-free one where a few series would."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.formatting import count, percent
from anygood.metrics.cost import Cost
from anygood.metrics.deciding import deciding_loss, named_loss, why_it_decides
from anygood.metrics.deviance import Tweedie
from anygood.metrics.loss import Loss
from anygood.metrics.pinball import Pinball
from anygood.metrics.plain import ABSOLUTE, SQUARED
from anygood.metrics.scaled import MASE, RMSSE, SERIES_WAPE
from anygood.roles import SIZE
from anygood.tally.series_sizes import INTERMITTENT
from anygood.tally.totals import ActualTotals

MEDIAN = 0.5
# A few series are this share of them, or one. They rule if they hold over half of the squared error.
FEW = 0.1
MOST = 0.5
# That must come from their size, at this multiple of the others' median, and not only from being badly forecast.
LARGER = 3
# A metric that is scaled by the past can decide if this share of the rows have a scale.
SCALED_ENOUGH = 0.9
# From this share of intermittent series, a metric of absolute misses would reward forecasts of zero.
MANY_INTERMITTENT = 0.25


@dataclass(frozen=True)
class Choice:
    loss: Loss
    why: str


@dataclass(frozen=True, kw_only=True)
class Panel:
    """What the choice needs to know of several series."""

    # A row for each, with its SIZE and whether it is INTERMITTENT.
    sizes: pl.DataFrame
    squared_error: Array
    # The share of the rows that have a scale from their past.
    scaled_share: float


def choose_loss(
    metric: str | None, cost: Cost | None, totals: ActualTotals, panel: Panel | None, level: float | None = None
) -> Choice:
    """`level` is the quantile that the predictions claim to be."""
    if metric == Cost.name and cost is None:
        raise InputError("--metric cost needs a cost. Give --cost-over and --cost-under.")
    if metric and metric != Pinball.name:
        loss = cost if cost and metric == Cost.name else named_loss(metric, totals.size / totals.weight)
        power = f" with power {loss.power:g}" if type(loss) is Tweedie else ""
        return Choice(loss, f"{loss.metric.label}{power} decides, as you asked.")
    if level not in (None, MEDIAN) and (metric or cost is None):
        return Choice(
            Pinball(level or MEDIAN), f"Pinball loss decides, because it predicts the {percent(level or 0)} quantile."
        )
    if cost is None and panel and (choice := _scale_free(panel)):
        return choice
    if level == MEDIAN and (metric or cost is None):
        return Choice(ABSOLUTE, "MAE decides, because it predicts the median.")
    loss = deciding_loss(cost)
    return Choice(loss, why_it_decides(loss, cost))


def _scale_free(panel: Panel) -> Choice | None:
    squared, size = panel.squared_error, panel.sizes[SIZE].fill_null(0).to_numpy()
    if len(squared) < 2 or not 0 < squared.sum() < np.inf:
        return None
    order = np.argsort(-squared)
    shares = np.cumsum(squared[order]) / squared.sum()
    fewest = int(np.argmax(shares > MOST)) + 1
    if fewest > max(1, FEW * len(squared)) or size[order[:fewest]].mean() <= LARGER * np.median(size[order[fewest:]]):
        return None
    held = f"{fewest:,} of the {len(squared):,} series hold{'s' if fewest == 1 else ''} {percent(shares[fewest - 1])}"
    because = f"decides, so that every series counts: {held} of the squared error."
    intermittent = int(panel.sizes[INTERMITTENT].sum())
    has_past = panel.scaled_share >= SCALED_ENOUGH
    if intermittent < MANY_INTERMITTENT * len(squared):
        loss = MASE if has_past else SERIES_WAPE
        return Choice(loss, f"{loss.label} {because}")
    zeros = f"{count(intermittent, 'intermittent one')}"
    if has_past:
        return Choice(RMSSE, f"RMSSE {because} MASE would reward forecasts of zero for the {zeros}.")
    text = f"RMSE decides, although {held} of the squared error. With {zeros}, a fair scale needs the history: --train."
    return Choice(SQUARED, text)
