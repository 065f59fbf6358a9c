"""Scores of the totals at a level, and whether the models rank differently there."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.formatting import listing, number
from anygood.measures.baselines import USEFUL_GAIN
from anygood.measures.comparison import difference_of, rank
from anygood.measures.intervals import FEWEST_BLOCKS, Blocks, numbered
from anygood.measures.scores import estimate_of
from anygood.metrics.catalogue import METRICS
from anygood.metrics.pairs import Pairs, centre_of
from anygood.metrics.sums import WEIGHT, N, Sums
from anygood.result import LevelDecision, Scores
from anygood.tally.levels import TOTAL_ACTUAL, TOTAL_CURRENT, TOTAL_PREDICTED, Summing
from anygood.tally.plan import TIME_BLOCKS, Plan, distinct_terms

LEVEL_METRICS = ("mae", "rmse", "bias", "r2", "mape", "wape")
TERMS = distinct_terms(term for name in LEVEL_METRICS for term in METRICS[name].terms)


@dataclass(frozen=True)
class LevelScores:
    """Each total counts as one row."""

    level: Summing
    blocks: Blocks
    sums: dict[str, Sums]
    scores: dict[str, Scores]
    # Of the predictions in use, if they cover every row.
    current: Scores | None

    @classmethod
    def of(cls, level: Summing, table: pl.DataFrame, plan: Plan) -> "LevelScores":
        blocks, actual = _blocks(level, table), table[TOTAL_ACTUAL].to_numpy()
        sums = {model: _sums(actual, table[TOTAL_PREDICTED + model].to_numpy()) for model in plan.roles.predicted}
        current = None
        if plan.roles.current and table[TOTAL_CURRENT].is_finite().all():
            current = _scores(_sums(actual, table[TOTAL_CURRENT].to_numpy()), blocks)
        return cls(level, blocks, sums, {model: _scores(each, blocks) for model, each in sums.items()}, current)

    def decision(self, plan: Plan, leader: str, by_row: dict[str, Scores]) -> LevelDecision:
        """`leader` is the model that the verdict is about, and `by_row` holds the scores before summing."""
        metric = METRICS[plan.loss.unscaled.name if plan.loss.unscaled.name in ("rmse", "mape") else "wape"]
        if self.scores[leader][metric.name].value is None:
            metric = METRICS["mae"]
        ranking, text = rank(self.scores, metric.name), self._how_far_off(leader, by_row[leader])
        first = ranking[0]
        ahead, behind = (self.scores[name][metric.name].value or 0.0 for name in (first, leader))
        gap = difference_of(self.blocks, metric, self.sums[first], self.sums[leader], max(1, len(ranking) - 1))
        sure = ahead < behind and gap.excludes(0)
        if flips := sure or ahead < (1 - USEFUL_GAIN) * behind:
            sign = "%" if metric.unit == "percent" else ""
            text += f" The ranking flips there: {first} has {metric.label} {number(ahead)}{sign} against "
            text += f"{number(behind)}{sign} for {leader}{'' if sure else ', which could be chance'}."
            if rank({name: by_row[name] for name in (leader, first)}, metric.name)[0] == first:
                text += f" By {metric.label} it also leads by row."
        return LevelDecision(self.level.name, metric.name, ranking, first if sure else None, flips, text)

    def _how_far_off(self, model: str, by_row: Scores) -> str:
        apart = f" within each {self.level.apart}" if self.level.apart else ""
        summed, wape = f"Summed by {listing(self.level.keys)}{apart}", self.scores[model]["wape"]
        if wape.value is None:
            return f"{summed}, it misses by {number(self.scores[model]['mae'].value or 0)} on average."
        interval = "" if wape.low is None or wape.high is None else f" ({_off(wape.low)} to {_off(wape.high)})"
        text = f"{summed}, it is {_off(wape.value)} off{interval}, against {_off(by_row['wape'].value or 0)} by row."
        if self.current:
            text += f" What is in use is {_off(self.current['wape'].value or 0)} off there."
        return text


def _off(wape: float) -> str:
    return f"{number(wape, 2)}%"


def _sums(actual: Array, predicted: Array) -> Sums:
    """Give each total's own terms."""
    centre, ones = centre_of(actual), np.ones(len(actual))
    pairs = Pairs.of(actual, predicted, centre=centre)
    terms = [(term, 0 * ones if (values := term(pairs)) is None else values * ones) for term in TERMS]
    return Sums(dict([(N, ones), (WEIGHT, ones), *terms]), centre)


def _scores(sums: Sums, blocks: Blocks) -> Scores:
    total = sums.total()
    return Scores(int(total.n), {name: estimate_of(METRICS[name], sums, total, blocks) for name in LEVEL_METRICS})


def _blocks(level: Summing, table: pl.DataFrame) -> Blocks:
    """Resample stretches of time and labels. Where both are too few, they are held fixed and the totals are drawn."""
    period, label = (_ranks(table, list(columns)) for columns in (level.times, level.labels))
    periods, cells = period.max() + 1, np.arange(table.height)
    stretch, lot = numbered(period * min(periods, TIME_BLOCKS) // periods), numbered(label)
    if stretch is None and lot is None and table.height >= FEWEST_BLOCKS:
        lot = numbered(cells)
    return Blocks(cells=cells, stretch=stretch, lot=lot, rows=table.height, kind="totals")


def _ranks(table: pl.DataFrame, columns: list[str]) -> Array:
    if not columns:
        return np.zeros(table.height, int)
    return table.select(pl.struct(columns).rank("dense") - 1).to_series().to_numpy().astype(int)
