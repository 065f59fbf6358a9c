"""Sums that need a series' past: the contests with its simple rules, and each series' own scores."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.metrics.loss import Loss, OfGuess
from anygood.metrics.pairs import Pairs
from anygood.metrics.plain import ABSOLUTE, SQUARED
from anygood.metrics.sums import WEIGHT, N, Sums
from anygood.metrics.terms import Term, error, size, weighted
from anygood.roles import OWN, SERIES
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


class SeriesTally:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        # By model: each block's sums for the contests with the history's rules.
        self.contests: dict[str, dict[Hashable, Array]] = {model: {} for model in plan.roles.predicted}
        self.by_series = BottomK(MOST_SERIES, [SERIES])

    def add(self, judged: pl.DataFrame) -> None:
        """The rows have their SERIES, BLOCK, scales and guesses."""
        for rows in judged.iter_slices(SLICE_ROWS):
            keys, series = np.unique(rows[SERIES].to_numpy(), return_inverse=True)
            columns = {SERIES: keys}
            for model in self.plan.roles.predicted:
                with np.errstate(all="ignore"):
                    sums = self._add_model(model, rows, keys, series)
                columns |= {f"{OWN}{place} {model}": values for place, values in enumerate(sums)}
            self.by_series.offer(pl.DataFrame(columns), keys)

    def _add_model(self, model: str, rows: pl.DataFrame, keys: Array, series: Array) -> list[Array]:
        """Add to the contests, and give each series' sums in the order of `sums_of`."""
        plan, roles = self.plan, self.plan.roles
        predicted, weight = rows[roles.predicted[model]].to_numpy(), weights(rows, roles) if roles.weight else None
        factor, shift = (each[series] for each in self._corrections(model, keys))
        rows = rows.with_columns(pl.Series(UNBIASED, predicted * factor + shift))
        pairs = Pairs.of(rows[roles.actual].to_numpy(), predicted, rows)

        def summed(term: Term, place: Array, places: int) -> Array:
            values = weighted(term, pairs, weight)
            return np.zeros(places) if values is None else np.bincount(place, values, places)

        block, blocks = rows[BLOCK].to_numpy().astype(np.intp), int(np.prod(plan.shape))
        self._add_contests(model, {term: summed(term, block, blocks) for term in self._contest_terms})
        counts = [np.bincount(series).astype(float), np.bincount(series, weight).astype(float)]
        return counts + [summed(term, series, len(keys)) for term in self._series_terms]

    def _corrections(self, model: str, keys: Array) -> tuple[Array, Array]:
        """Give the factor, or else the shift, that makes each series' predictions add up to its actual values."""
        assert self.plan.sizes is not None
        sizes = pl.DataFrame({SERIES: keys}).join(self.plan.sizes, on=SERIES, how="left", maintain_order="left")
        actual, predicted, judged = (sizes[name].to_numpy() for name in (SUM_ACTUAL, SUM_PREDICTED + model, JUDGED))
        amounts = (actual >= 0) & (predicted > 0)
        return np.where(amounts, actual / predicted, 1.0), np.where(amounts, 0.0, (actual - predicted) / judged)

    @property
    def _contest_terms(self) -> tuple[Term, ...]:
        rules = self.plan.history.rules if self.plan.history else ()
        return distinct_terms(term for rule in rules for term in vars(rule.contest(self.plan.loss)).values())

    @property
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
