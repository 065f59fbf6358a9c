"""Each series' scores, and how much of its error was avoidable."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.measures.distributions import t_limits
from anygood.metrics.loss import Loss, OfGuess
from anygood.metrics.plain import ABSOLUTE, SQUARED
from anygood.metrics.sums import Sums
from anygood.metrics.terms import error, size
from anygood.result import Series
from anygood.tally.plan import Plan
from anygood.tally.series_sizes import INTERMITTENT, NEGATIVES, SUM_ACTUAL, SUM_PREDICTED
from anygood.tally.series_tally import SERIES_METRICS, UNBIASED, SquaredExcess, series_rules
from anygood.tally.simple_rules import SimpleRule

# The two-sided chance at which a saving counts: for one series, and for all of them together.
CHANCE = 0.05
# A rule is held against a series only if it has a guess for this share of its rows.
RULE_COVERAGE = 0.5
# A series is named only if this share of its own error was avoidable.
WORTH_NAMING = 0.1
# The bias is the cause if taking it out saves this share of what the best rule does.
BIAS_EXPLAINS = 0.5


@dataclass(frozen=True)
class Alternative:
    """What each series would have saved by some other prediction."""

    # The share of its score, on the rows that the other prediction covers, and the t statistic of that.
    share: Array
    t: Array
    rows: Array

    def surely(self, chance: float, dependence: float) -> Array:
        """Give the saving's lower bound. `dependence` is how many rows are worth one independent row."""
        limit = t_limits(chance, np.maximum(self.rows - 1, 1)) * dependence**0.5
        return np.where((self.t > limit) & (self.share > 0) & (self.rows > 1), self.share * (1 - limit / self.t), 0.0)


def series_scores(
    plan: Plan, model: str, table: pl.DataFrame, sums: Sums, labels: list[str], fair: set[str], dependence: float
) -> list[Series]:
    """List the series in the order to fix them. `table`, `sums` and `labels` have an entry for each."""
    loss, metrics = plan.objective.unscaled, plan.metrics
    rules = [rule for rule in series_rules(plan) if rule.name in fair]
    gains = np.array([_gain_over(rule, loss, sums) for rule in rules]).reshape(len(rules), table.height)
    others = [_without_bias(loss, sums), *(_by_rule(rule, loss, sums) for rule in rules)]
    saved, sure = (
        np.array([each.surely(chance / len(others), dependence) for each in others])
        for chance in (CHANCE, CHANCE / table.height)
    )
    share = saved.max(axis=0)
    actual, predicted = table[SUM_ACTUAL].to_numpy(), table[SUM_PREDICTED + model].to_numpy()
    volume = np.maximum(sums[size], np.abs(predicted))
    formulas = {name: metrics[name].formula if name in metrics else None for name in SERIES_METRICS}
    unknown = np.full(table.height, np.nan)
    columns = {name: formula(sums) if formula else unknown for name, formula in formulas.items()} | {
        "gain": np.fmin.reduce(gains, axis=0, initial=np.nan),
        "avoidable": np.where(share > 0, 100 * share * sums[ABSOLUTE] / volume, 0.0),
        "avoidable_cost": share * sums[loss] if plan.cost else unknown,
        "too_high": np.where(table[NEGATIVES].to_numpy() == 0, predicted / actual - 1, np.nan),
        "total_cost": sums[loss] if plan.cost else unknown,
        "value_added": _gain_over(plan.current, loss, sums) if plan.current else unknown,
    }
    names = pl.Series([rule.name for rule in rules] + [None], dtype=pl.String)
    toughest = np.vstack([np.nan_to_num(gains, nan=np.inf), np.full(table.height, np.finfo(float).max)]).argmin(axis=0)
    found = pl.DataFrame(columns).select(pl.when(pl.all().is_finite()).then(pl.all()))
    found = found.with_columns(
        label=pl.Series(labels),
        n=pl.Series(sums.n.astype(int)),
        rule=names.gather(toughest),
        cause=pl.Series([None, "bias", "rule"]).gather(np.where(share > 0, 1 + _rule_saves_more(saved), 0)),
        sure=pl.Series((sure.max(axis=0) > 0) & (share >= WORTH_NAMING)),
        intermittent=table[INTERMITTENT],
    )
    order = ["sure", "avoidable_cost" if plan.cost else "avoidable", "gain"]
    found = found.sort(order, descending=[True, True, False], nulls_last=True, maintain_order=True)
    return [Series(*row) for row in found.select(Series.__slots__).iter_rows()]


def _rule_saves_more(saved: Array) -> Array:
    """A biased forecast also loses to the rules, but the bias is then what to fix."""
    more: Array = saved[0] < BIAS_EXPLAINS * saved.max(axis=0)
    return more


def _score(loss: Loss, total: Array, weight: Array) -> Array:
    score: Array = loss.from_mean(total / weight)
    return score


def _gain_over(rule: SimpleRule, loss: Loss, sums: Sums) -> Array:
    terms = rule.contest(loss)
    ours, theirs = (_score(loss, sums[each], sums[terms.weight]) for each in (terms.model_loss, terms.rule_loss))
    return np.where(sums[terms.n] >= RULE_COVERAGE * sums.n, np.where(ours == theirs, 0, 1 - ours / theirs), np.nan)


def _by_rule(rule: SimpleRule, loss: Loss, sums: Sums) -> Alternative:
    terms = rule.contest(loss)
    rows, weight = sums[terms.n], sums[terms.weight]
    excess = (sums[terms.model_loss] - sums[terms.rule_loss]) / weight
    t = _t_statistic(excess, sums[SquaredExcess(loss, str(rule.guess))] / weight, rows)
    return Alternative(1 - 1 / (1 - _gain_over(rule, loss, sums)), t, rows)


def _without_bias(loss: Loss, sums: Sums) -> Alternative:
    """The correction was taken from these same rows, so what is tested is the bias itself."""
    share = 1 - _score(loss, sums[OfGuess(loss, UNBIASED)], sums.weight) / _score(loss, sums[loss], sums.weight)
    return Alternative(share, abs(_t_statistic(sums[error] / sums.weight, sums[SQUARED] / sums.weight, sums.n)), sums.n)


def _t_statistic(mean: Array, mean_square: Array, rows: Array) -> Array:
    t: Array = mean / np.sqrt((mean_square - mean**2).clip(0) / (rows - 1))
    return t


def series_won(losses: dict[str, Array]) -> dict[str, int]:
    """Count the series in which each model has less loss than every other."""
    table = np.array(list(losses.values()))
    least = table == table.min(axis=0)
    return dict(zip(losses, (least & (least.sum(axis=0) == 1)).sum(axis=1).tolist(), strict=True))
