"""Everything that a finding may look at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.search import Search
from anygood.diagnosis.patterns.search_space import SearchSpace
from anygood.diagnosis.simpler import Simpler, fit_simpler
from anygood.formatting import Unit
from anygood.measures.baselines import toughest
from anygood.measures.sample import Sample
from anygood.result import Baseline, Fit, Scores
from anygood.roles import Roles
from anygood.tally.tally import Tally
from anygood.tally.terms import Sums
from anygood.training import Training

FEWEST_TO_SEARCH = 8
# A ratio of test to training error, either way round, that is large enough to matter.
GAP = 1.3


class CannotRun(Exception):
    """A check has nothing to go on. The message says why."""


class Symptom(Exception):
    """What a check saw comes from another finding. The message says which."""


@dataclass(frozen=True)
class Gap:
    train: float
    test: float
    # Test over training error: the milder of the ratios of RMSE and of MAE, so that no single row decides.
    ratio: float
    # How many standard errors it lies from 1.
    z: float


@dataclass(frozen=True)
class Evidence:
    model: str
    tally: Tally
    total: Sums
    test: Sample
    train: Sample | None
    scene: SearchSpace
    scores: Scores
    train_scores: Scores | None
    baselines: list[Baseline]
    training: Training
    unit: Unit

    @property
    def roles(self) -> Roles:
        return self.tally.plan.roles

    @property
    def fit(self) -> Fit | None:
        return self.training.fits.get(self.model)

    @property
    def baseline(self) -> Baseline:
        """The baseline that decides. A model with signal need only be shifted to beat the cheapest fixed guess."""
        signal = (self.scores["explained_variance"].low or 0) > 1e-6
        return toughest([each for each in self.baselines if each.fair and not (signal and each.name == "constant")])

    def value(self, metric: str) -> float:
        return self.scores[metric].value or 0.0

    @cached_property
    def exact(self) -> bool:
        """Whether the errors are no more than rounding."""
        return self.value("rmse") <= self._rounding

    @cached_property
    def _rounding(self) -> float:
        weight = self.total.weight
        return float(max(1e-9 * (self.value("tss") / weight) ** 0.5, 1e-14 * self.total.size / weight))

    @cached_property
    def predicted(self) -> Array:
        return self.scene.sample.predicted(self.model)

    @cached_property
    def error(self) -> Array:
        if self.exact:
            raise CannotRun("The predictions are exact, so there is no error to examine.")
        if self.scores["rmse"].value is None or self.value("rmse") > 1e70:
            raise CannotRun("The errors are too large to compute with.")
        error: Array = self.scene.sample.actual - self.predicted
        return error

    @cached_property
    def search(self) -> Search:
        if len(self.error) < FEWEST_TO_SEARCH:
            raise CannotRun(f"It needs at least {FEWEST_TO_SEARCH} rows.")
        if np.ptp(self.error) <= 4 * self._rounding:
            raise CannotRun("Every error is the same.")
        prediction = Column.of(pl.Series("the prediction", self.predicted))
        return Search(self.error, prediction, self.scene.scanner, self.scene.chance)

    @property
    def pooled(self) -> str:
        """Words to add where a finding rests on training rows too."""
        return " (training and test rows together)" if self.scene.pooled else ""

    @cached_property
    def gap(self) -> Gap:
        if self.train_scores is None:
            raise CannotRun("It needs predictions for the training rows too.")
        if not len(self.error) or min(self.scores.n, self.train_scores.n) < 5:
            raise CannotRun("It needs at least 5 rows on each side of the split.")
        logs, sure = [], []
        for train, test in ((self.train_scores[metric], self.scores[metric]) for metric in ("rmse", "mae")):
            if train.value is None or test.value is None:
                raise CannotRun("The errors are too large to compute with.")
            logs.append(np.log(test.value / max(train.value, 1e-9 * test.value)))
            low, high = (train, test) if logs[-1] > 0 else (test, train)
            if low.high is None or not high.low or not high.value:
                raise CannotRun(test.reason or train.reason or "It needs intervals.")
            reach = np.hypot(np.log(low.high / low.value) if low.value else 0, np.log(high.value / high.low))
            sure.append(abs(logs[-1]) / max(reach / 1.96, 1e-9))
        ratio = float(np.exp(min(logs, key=abs))) if logs[0] * logs[1] > 0 else 1.0
        return Gap(self.train_scores["rmse"].value or 0.0, self.value("rmse"), ratio, float(max(sure)))

    @property
    def fits_training_closely(self) -> bool:
        """Whether the training error is so far below the test error that the model cannot be too simple."""
        train = self.train_scores["rmse"].value if self.train_scores else None
        return train is not None and self.value("rmse") > GAP**2 * train

    @cached_property
    def simpler(self) -> Simpler | None:
        usable = {column.name for column in self.scene.columns} | set(self.roles.time)
        features = [name for name in (self.fit.features if self.fit else self.roles.features) if name in usable]
        return None if self.train is None else fit_simpler(self.train, self.test, self.model, features)

    @property
    def harder_test_rows(self) -> bool:
        """Whether a real gap comes from the test rows, since a plain model has it too."""
        gap = self.gap
        return (
            gap.ratio >= GAP
            and gap.z > 3
            and bool(self.simpler and gap.ratio / self.simpler.hardship < GAP <= 1.1 * self.simpler.hardship)
        )

    def direction(self, error: float) -> str:
        return f"{self.unit(abs(error))} too {'low' if error > 0 else 'high'}"
