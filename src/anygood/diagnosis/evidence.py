"""Everything that a finding may look at. It holds measurements, and not the tally that they came from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.contest.arena import Arena, linear_terms
from anygood.diagnosis.contest.challenger import Challenger
from anygood.diagnosis.contest.holdout import Holdout
from anygood.diagnosis.contest.refits import Refits
from anygood.diagnosis.contest.simpler import Simpler, fit_simpler
from anygood.diagnosis.gap import MATERIAL_GAP, TOO_LARGE, Gap, gap_between, why_no_gap
from anygood.diagnosis.patterns.candidates import PatternForm
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.scale import ErrorScale
from anygood.diagnosis.patterns.search import Effect, Patterns, find_patterns
from anygood.diagnosis.patterns.search_space import SearchSpace
from anygood.diagnosis.patterns.selection import Searcher
from anygood.diagnosis.patterns.totals import Totals
from anygood.formatting import Unit
from anygood.measures.limits import Limits, find_limits, known_values
from anygood.measures.overlap import Overlap
from anygood.measures.sample import Sample
from anygood.measures.series import ErrorSeries
from anygood.metrics.cost import Cost
from anygood.metrics.loss import Loss
from anygood.result import Bar, Baseline, Change, Fit, Scores, Series
from anygood.roles import Roles
from anygood.tally.relations import Relations
from anygood.training import Training

# This many rows pin a gain to a few tenths of a percent.
MOST_TRIED_ROWS = 20_000
# A pattern with no more terms than this is tried both in amounts and in proportion to the errors' natural size.
FEW_TERMS = 12
# Fewer rows show no pattern beyond chance.
FEWEST_TO_SEARCH = 8
# The search takes fourth powers of the errors, which overflow past this.
LARGEST_ERROR = 1e70
# Errors are all the same if they span no more than this many roundings.
SAME_ERRORS = 4


@dataclass(frozen=True, kw_only=True)
class Evidence:
    model: str
    roles: Roles
    unit: Unit
    training: Training
    # The loss that decides, and the user's cost.
    loss: Loss
    cost: Cost | None

    # From all rows.
    scores: Scores
    train_scores: Scores | None
    baselines: list[Baseline]
    # The size of an error that is only rounding.
    rounding: float
    negative_share: float
    # The rows that could have been judged, had the model predicted them, and their share.
    unpredicted_rows: int
    unpredicted_share: float
    overlap: Overlap | None
    # With time: the first judged time, the most periods ahead if that is known, and each series' errors.
    first_time: object
    horizon: int | None
    series: ErrorSeries | None
    by_series: list[Series]
    change: Change | None

    # The rows in memory. `space` holds those that are searched, and their columns.
    test: Sample
    train: Sample | None
    space: SearchSpace
    arena: Arena
    relations: Relations

    @property
    def fit(self) -> Fit | None:
        return self.training.fits.get(self.model)

    def value(self, metric: str) -> float:
        return self.scores[metric].value or 0.0

    @property
    def level(self) -> float | None:
        """The quantile that the predictions claim to be, if they do."""
        return self.roles.level_of(self.model)

    @property
    def exact(self) -> bool:
        return self.value("rmse") <= self.rounding

    @cached_property
    def limits(self) -> Limits:
        return find_limits(known_values(self.test, self.train), self.test.never_negative)

    @cached_property
    def predicted(self) -> Array:
        """The predictions of the searched rows."""
        return self.space.sample.predicted(self.model)

    @cached_property
    def error(self) -> Array:
        """The errors of the searched rows."""
        error: Array = self.space.sample.actual - self.predicted
        return error

    @property
    def why_no_errors(self) -> str | None:
        if self.exact:
            return "The predictions are exact, so there is no error to examine."
        return TOO_LARGE if self.scores["rmse"].value is None or self.value("rmse") > LARGEST_ERROR else None

    @cached_property
    def why_no_search(self) -> str | None:
        if self.why_no_errors:
            return self.why_no_errors
        if len(self.error) < FEWEST_TO_SEARCH:
            return f"It needs at least {FEWEST_TO_SEARCH} rows."
        return "Every error is the same." if np.ptp(self.error) <= SAME_ERRORS * self.rounding else None

    @cached_property
    def search(self) -> Patterns:
        assert self.why_no_search is None
        prediction = Column.of(pl.Series("the prediction", self.predicted))
        searcher = Searcher(
            error=self.error,
            prediction=prediction,
            scanner=self.space.scanner,
            significance=self.space.significance,
            scale=self.scale,
            totals=self.totals,
        )
        return find_patterns(searcher)

    @cached_property
    def scale(self) -> ErrorScale:
        return ErrorScale.of(self.space.sample.actual, self.predicted)

    @cached_property
    def totals(self) -> Totals | None:
        """Quantiles, the median too, need not add up."""
        if self.level is not None:
            return None
        return Totals.of(self.space.sample.actual, self.predicted, self.space.significance.weight)

    @cached_property
    def challenger(self) -> Challenger:
        return Challenger(self.arena, self.model)

    @cached_property
    def tried_rows(self) -> Array:
        """Mark the searched rows on which remedies are tried."""
        return self.space.sample.some(MOST_TRIED_ROWS)

    @cached_property
    def trial(self) -> Holdout:
        return Holdout(self.space.sample.where(self.tried_rows), self.model, self.loss)

    @cached_property
    def refits(self) -> Refits:
        return Refits(Holdout(self.test, self.model, self.loss), self.fit, self.training.refit)

    def terms_of(self, effect: Effect) -> list[Array]:
        """Give the terms from which a pattern is fitted afresh, for the tried rows."""
        pattern, rows = effect.pattern, self.tried_rows
        terms = [term[rows] for term in pattern.basis]
        if pattern.form in (PatternForm.LEVELS, PatternForm.MIX, PatternForm.PRODUCT):
            # The first two bases were themselves fitted to the errors, and a product needs its factors beside it.
            named = self.space.columns if pattern.form is PatternForm.MIX else pattern.columns
            parts = linear_terms([part for column in named if (part := Column.of(column.series.filter(rows)))])
            terms = [*parts, *(terms if pattern.form is PatternForm.PRODUCT else [])]
        if not self.scale.is_even and pattern.form is not PatternForm.MIX:
            size = self.scale.size[rows]
            terms = [*(term * size for term in terms), *(terms if len(terms) <= FEW_TERMS else [])]
        return terms or [np.zeros(rows.sum())]

    @property
    def why_no_gap(self) -> str | None:
        if self.train_scores is None:
            return "It needs predictions for the training rows too."
        return self.why_no_errors or why_no_gap(self.train_scores, self.scores)

    @cached_property
    def gap(self) -> Gap:
        assert self.train_scores is not None
        return gap_between(self.train_scores, self.scores, amounts=self.test.never_negative)

    @property
    def fits_training_closely(self) -> bool:
        """Whether the training error is so far below the test error that the model cannot be too simple."""
        train = self.train_scores["rmse"].value if self.train_scores else None
        return train is not None and self.value("rmse") > MATERIAL_GAP**2 * train

    @cached_property
    def simpler(self) -> Simpler | None:
        usable = {column.name for column in self.space.columns} | set(self.roles.time)
        features = [name for name in (self.fit.features if self.fit else self.roles.features) if name in usable]
        return None if self.train is None else fit_simpler(self.train, self.test, self.model, features)

    @property
    def pooled(self) -> str:
        """Words to add where a finding rests on training rows too."""
        return " (training and test rows together)" if self.space.pooled else ""

    def leaning(self, label: str, error: float, marked: bool = True) -> Bar:
        return Bar(label, float(error), self.direction(error), marked)

    def missing(self, label: str, miss: float, marked: bool = True) -> Bar:
        return Bar(label, float(miss), f"misses by {self.unit(miss)}", marked)

    def direction(self, error: float) -> str:
        return f"{self.unit(abs(error))} too {'low' if error > 0 else 'high'}"
