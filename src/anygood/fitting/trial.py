"""Cross-validation inside the training rows, within a fixed budget. Every choice of model is made here."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.fitting.basis import learn_basis
from anygood.fitting.cases import Cases, Floats, Index, joined
from anygood.fitting.encoding import learn_encoding
from anygood.fitting.learners import Learner
from anygood.fitting.split_plan import dated
from anygood.fitting.splits import Partition, Scheme, k_folds, units, windows_ahead

# Validation refits many times, so it takes a sample. This many rows rank models well enough.
MAX_ROWS = 20_000
# Each fit then sees four fifths of the rows.
FOLDS = 5
# Fewer rows do not fill the folds.
MIN_ROWS = FOLDS
# Rows times folds, once boosting or a user's estimator takes part.
COSTLY_BUDGET = 40_000
# Short histories would favour simple models, so windows of time start after this share of the periods.
MIN_HISTORY = 0.5
# A polynomial that nobody asked for must be quick, so it has at most this many terms.
MAX_UNASKED_TERMS = 200
# It must also have this many rows for each, or its errors would be its own noise.
MIN_ROWS_PER_TERM = 3
# Errors under this share of the target's deviation are rounding.
EXACT = 1e-9
# Enough blocks for a steady standard error. Stretches of time are fewer, as they must outlast the errors' memory.
BLOCKS = {"random": 100, "group": 100, "time": 20}


class LossFunction(Protocol):
    @property
    def name(self) -> str:
        """As it is called in a sentence."""

    @property
    def for_mean(self) -> bool:
        """Whether the loss is least at the mean, and not at a quantile."""

    def __call__(self, rows: pl.DataFrame, predicted: Floats) -> Floats:
        """Give each row's loss."""


@dataclass(frozen=True, kw_only=True)
class FoldRun:
    """One fit, to a share of a fold's training rows."""

    # Of the fold's test rows.
    predicted: Floats
    train_rows: int
    train_rmse: float


@dataclass(frozen=True)
class Validation:
    """A learner's record over some folds."""

    cases: Cases
    predicted: Floats
    # Per fold.
    train_rows: list[int]
    train_rmse: list[float]

    @cached_property
    def rmse(self) -> float:
        return self.cases.rmse(self.predicted)

    @property
    def exact(self) -> bool:
        return self.rmse <= EXACT * (self.cases.deviation or abs(self.cases.actual[0]))

    @property
    def error(self) -> Floats:
        return self.cases.actual - self.predicted

    @property
    def fitted_rmse(self) -> float:
        return math.sqrt(np.mean(np.square(self.train_rmse)))


@dataclass(kw_only=True)
class Trial:
    """Tries learners on the same folds of the training rows, each at most once."""

    train: Cases
    scheme: Scheme
    seed: int
    gap: int
    # With time: the test periods, as a share of the training periods. Validation looks as far ahead.
    reach: float | None
    costly: bool
    loss: LossFunction | None
    show: Callable[[str], None]
    failures: dict[Learner, str] = field(default_factory=dict, init=False)
    _done: dict[tuple[Learner, int, float], FoldRun] = field(default_factory=dict, init=False)

    def within(self, train: Cases) -> "Trial":
        """Give a fresh trial of the same kind on other training rows."""
        return replace(self, train=train)

    @cached_property
    def cases(self) -> Cases:
        cases = dated(self.train) if self.scheme == "time" else self.train
        if len(cases) <= MAX_ROWS:
            return cases
        return cases[np.sort(np.random.default_rng(self.seed).choice(len(cases), MAX_ROWS, replace=False))]

    @cached_property
    def folds(self) -> list[Partition]:
        """The last fold comes first, so that a budget keeps the latest windows of time."""
        if not (k := self._fold_count()):
            return []
        try:
            if self.scheme == "time":
                folds = windows_ahead(self.cases, k, self.gap, self.reach, MIN_HISTORY)
            else:
                folds = k_folds(self.cases, self.scheme, k, self.seed, self.gap)
        except InputError:
            return []
        affordable = COSTLY_BUDGET // len(self.cases) if self.costly else FOLDS
        return folds[::-1][:affordable]

    def _fold_count(self) -> int:
        if len(self.cases) < MIN_ROWS:
            return 0
        total = int(units(self.cases, self.scheme).max()) + 1
        if self.scheme == "time":
            return max(0, min(FOLDS, int(total * (1 - MIN_HISTORY)), total - self.gap - 1))
        return min(FOLDS, total) if total > 1 else 0

    def validate(self, learner: Learner, share: float = 1.0, folds: int = FOLDS) -> Validation | None:
        """Fit on a share of each fold's training rows. Give None where that cannot be done."""
        used = self.folds[:folds]
        if not used or learner in self.failures:
            return None
        try:
            runs = [self._run(learner, at, share) for at in range(len(used))]
        except InputError as error:
            if share == 1:
                self.failures[learner] = str(error)
            return None
        validation = Validation(
            cases=joined([fold.test for fold in used]),
            predicted=np.concatenate([run.predicted for run in runs]),
            train_rows=[run.train_rows for run in runs],
            train_rmse=[run.train_rmse for run in runs],
        )
        return validation if math.isfinite(validation.rmse) else None

    def block_sums(self, cases: Cases, values: Floats) -> Floats:
        """Add weighted values within blocks that are about independent: stretches of time, or dealt rows or groups."""
        unit, most = units(cases, self.scheme), BLOCKS[self.scheme]
        total = int(unit.max()) + 1
        block = unit * min(most, total) // total if self.scheme == "time" else unit % most
        return np.bincount(block, cases.weight * values).astype(np.float64)

    def standard_error(self, cases: Cases, values: Floats) -> float:
        """Give the cluster-robust standard error of the values' mean, with the blocks as clusters."""
        sums = self.block_sums(cases, values - cases.mean(values))
        return math.sqrt((sums**2).sum() * len(sums) / max(1, len(sums) - 1)) / len(cases)

    def affords(self, learner: Learner) -> int:
        """Count the terms of a polynomial, or give 0 where it is too large to try unasked."""
        try:
            encoding = learn_encoding(self.cases, learner.features)
            if len(encoding.numbers) > MAX_UNASKED_TERMS:
                return 0
            terms = len(learn_basis(self.cases, encoding, learner.degree, learner.kind != "squares", learner.products))
        except InputError:
            return 0
        return terms if terms <= min(MAX_UNASKED_TERMS, len(self.cases) / MIN_ROWS_PER_TERM) else 0

    def contenders(self, auto: Learner) -> list[Learner]:
        """List what `auto` chooses from, simplest first."""
        linear, square = (auto.as_kind("poly", degree) for degree in (1, 2))
        terms = self.affords(linear)
        found = [linear] if terms else []
        found.append(auto.as_kind("ridge"))
        if self.affords(square) > terms:
            found.append(square)
        return [*found, self.settle(auto.as_kind("boosting"))]

    def settle(self, learner: Learner) -> Learner:
        """Choose the model that `auto` stands for, and how much of the time boosting should use."""
        if learner.kind == "auto":
            if chosen := self._simplest_of(self.contenders(learner)):
                return chosen
            raise InputError("The training rows are too few for --model auto to compare models. Use --model linear.")
        if learner.kind == "boosting" and self.scheme == "time":
            return self._simplest_of(learner.by_use_of_time(self.train)) or learner
        return learner

    def _simplest_of(self, contenders: list[Learner]) -> Learner | None:
        """Give the first that is within a standard error of the best.

        This is the one-standard-error rule of Breiman, Friedman, Olshen and Stone (1984), on paired differences.
        """
        if len(contenders) == 1:
            return contenders[0]
        if not (tried := {each: record for each in contenders if (record := self.validate(each))}):
            return None
        if exact := [each for each, record in tried.items() if record.exact]:
            return exact[0]
        cases = next(iter(tried.values())).cases
        losses = {each: row_losses(cases, record.predicted, self.loss) for each, record in tried.items()}
        least = min(losses.values(), key=cases.mean)
        excess = {each: own - least for each, own in losses.items()}
        return next(each for each, more in excess.items() if cases.mean(more) <= self.standard_error(cases, more))

    def _run(self, learner: Learner, at: int, share: float) -> FoldRun:
        if (learner, at, share) not in self._done:
            self.show(f"Validating {learner.name}, fold {at + 1} of {len(self.folds)}")
            fold = self.folds[at]
            train = fold.train if share == 1 else fold.train[self._first(fold.train, share)]
            engine = learner.fit(train, self.seed)
            self._done[learner, at, share] = FoldRun(
                predicted=engine.predict(fold.test), train_rows=len(train), train_rmse=train.rmse(engine.predict(train))
            )
        return self._done[learner, at, share]

    def _first(self, cases: Cases, share: float) -> Index:
        """Pick a share of the rows: the latest, or random rows or groups. A larger share holds the smaller."""
        unit = units(cases, self.scheme)
        turn = -unit if self.scheme == "time" else np.random.default_rng(self.seed).permutation(unit.max() + 1)[unit]
        rows = math.ceil(share * len(cases))
        return np.flatnonzero(turn <= np.partition(turn, rows - 1)[rows - 1])


def row_losses(cases: Cases, predicted: Floats, loss: LossFunction | None) -> Floats:
    if loss is None:
        return (cases.actual - predicted) ** 2
    losses = np.asarray(loss(cases.source.frame[cases.rows], predicted), dtype=np.float64)
    # A cost that no model can change, such as a percentage of a zero actual, must not decide.
    return np.where(np.isfinite(losses) | ~np.isfinite(predicted), losses, 0.0)
