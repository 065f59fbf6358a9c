"""Sums that need a series' past: the contests with its simple rules, and each series' own scores."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.metrics.loss import Loss, OfGuess
from anygood.metrics.pairs import Pairs
from anygood.metrics.plain import ABSOLUTE, SQUARED
from anygood.metrics.sums import WEIGHT, N, Sums
from anygood.metrics.terms import Term, error, size, weighted
from anygood.roles import OWN, SERIES
from anygood.tally.actuals import run_starts
from anygood.tally.bottom_k import BottomK
from anygood.tally.plan import BLOCK, Plan, distinct_terms
from anygood.tally.screen import weights
from anygood.tally.series_sizes import JUDGED, MOST_SERIES, SUM_ACTUAL, SUM_PREDICTED
from anygood.tally.simple_rules import SimpleRule

# The predictions with their series' own bias taken out.
UNBIASED = OWN + "unbiased"
# Each term of these many rows is held at once.
SLICE_ROWS = 100_000
SERIES_METRICS = ("bias", "mae", "rmse", "wape", "mase", "rmsse")


@dataclass(frozen=True)
class SquaredExcess:
    """A term: the square of what the model loses to a guess, from which the variance of that follows."""

    loss: Loss
    guess: str

    def __call__(self, pairs: Pairs) -> Array:
        excess = pairs.once(self.loss) - pairs.once(OfGuess(self.loss, self.guess))
        return np.where(np.isfinite(pairs.column(self.guess)), excess**2, 0.0)


def series_rules(plan: Plan) -> list[SimpleRule]:
    """List the rules that follow each series."""
    assert plan.history is not None
    return [*([plan.current] if plan.current else []), *plan.history.rules]


def _corrections(model: str, sizes: pl.DataFrame) -> tuple[Array, Array]:
    """Give the factor, or else the shift, that makes each series' predictions add up to its actual values."""
    actual, predicted, judged = (sizes[name].to_numpy() for name in (SUM_ACTUAL, SUM_PREDICTED + model, JUDGED))
    amounts = (actual >= 0) & (predicted > 0)
    return np.where(amounts, actual / predicted, 1.0), np.where(amounts, 0.0, (actual - predicted) / judged)


@dataclass(frozen=True, eq=False)
class Runs:
    """Neighbouring rows of one series and block. A term is summed over each run once, and the runs then both ways."""

    rows: pl.DataFrame
    blocks: int
    # The distinct series. For each run: its first row, its length, its place among those series, and its block.
    keys: Array
    starts: Array
    lengths: Array
    series: Array
    block: Array

    @classmethod
    def of(cls, rows: pl.DataFrame, blocks: int) -> "Runs":
        key, block = rows[SERIES].to_numpy(), rows[BLOCK].to_numpy()
        starts = run_starts(key, block)
        keys, series = np.unique(key[starts], return_inverse=True)
        return cls(rows, blocks, keys, starts, np.diff(starts, append=len(key)), series, block[starts])

    def sums(self, values: Array | None) -> Array:
        return np.zeros(len(self.starts)) if values is None else np.add.reduceat(values, self.starts, dtype=float)


class SeriesTally:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        # By model: each block's sums for the contests with the history's rules.
        self.contests: dict[str, dict[Hashable, Array]] = {model: {} for model in plan.roles.predicted}
        self.by_series = BottomK(MOST_SERIES, [SERIES])

    def add(self, judged: pl.DataFrame) -> None:
        """The rows have their SERIES, BLOCK, scales and guesses."""
        assert self.plan.sizes is not None
        for rows in judged.iter_slices(SLICE_ROWS):
            runs = Runs.of(rows.rechunk(), int(np.prod(self.plan.shape)))
            sizes = pl.DataFrame({SERIES: runs.keys}).join(self.plan.sizes, SERIES, "left", maintain_order="left")
            columns = {SERIES: runs.keys}
            for model in self.plan.roles.predicted:
                with np.errstate(all="ignore"):
                    sums = self._add_model(model, runs, sizes)
                columns |= {f"{OWN}{place} {model}": values for place, values in enumerate(sums)}
            self.by_series.offer(pl.DataFrame(columns), runs.keys)

    def _add_model(self, model: str, runs: Runs, sizes: pl.DataFrame) -> list[Array]:
        """Add to the contests, and give each series' sums in the order of `sums_of`."""
        roles, rows = self.plan.roles, runs.rows
        predicted, weight = rows[roles.predicted[model]].to_numpy(), weights(rows, roles) if roles.weight else None
        factor, shift = (np.repeat(each[runs.series], runs.lengths) for each in _corrections(model, sizes))
        rows = rows.hstack([pl.Series(UNBIASED, predicted * factor + shift)])
        pairs = Pairs.of(rows[roles.actual].to_numpy(), predicted, rows)
        sums = {term: runs.sums(weighted(term, pairs, weight)) for term in {*self._contest_terms, *self._series_terms}}
        self._add_contests(
            model, {term: np.bincount(runs.block, sums[term], runs.blocks) for term in self._contest_terms}
        )
        counts = [runs.lengths, runs.lengths if weight is None else runs.sums(weight)]
        return [np.bincount(runs.series, each) for each in (*counts, *(sums[term] for term in self._series_terms))]

    @cached_property
    def _contest_terms(self) -> tuple[Term, ...]:
        rules = self.plan.history.rules if self.plan.history else ()
        return distinct_terms(term for rule in rules for term in vars(rule.contest(self.plan.loss)).values())

    @cached_property
    def _series_terms(self) -> tuple[Term, ...]:
        plan, metrics = self.plan, self.plan.metrics
        loss = plan.objective.unscaled
        needed: list[Hashable] = [error, size, ABSOLUTE, SQUARED, plan.loss.unscaled, loss, OfGuess(loss, UNBIASED)]
        needed += [term for name in SERIES_METRICS if name in metrics for term in metrics[name].formula_terms]
        for rule in series_rules(plan):
            needed += [*vars(rule.contest(loss)).values(), SquaredExcess(loss, str(rule.guess))]
        return distinct_terms(needed)

    def _add_contests(self, model: str, sums: dict[Hashable, Array]) -> None:
        self.contests[model] |= {term: values + self.contests[model].get(term, 0) for term, values in sums.items()}

    def merge(self, other: "SeriesTally") -> None:
        for model, sums in other.contests.items():
            self._add_contests(model, sums)
        self.by_series.merge(other.by_series)

    def table(self) -> pl.DataFrame:
        """Give a row for each judged series, in order of their labels, with its sizes and every model's sums."""
        assert self.plan.sizes is not None
        table = self.plan.sizes.join(self.by_series.rows(), on=SERIES, suffix=" again")
        return table.sort(*self.plan.roles.group, SERIES)

    def sums_of(self, model: str, table: pl.DataFrame) -> Sums:
        terms = (N, WEIGHT, *self._series_terms)
        return Sums({term: table[f"{OWN}{place} {model}"].to_numpy() for place, term in enumerate(terms)})
