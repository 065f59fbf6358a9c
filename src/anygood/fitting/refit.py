"""Fits a model again with one change, on the run's own split, and writes the flags that make that change."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from anygood.errors import InputError
from anygood.fitting.basis import learn_basis
from anygood.fitting.cases import Cases, Floats
from anygood.fitting.encoding import learn_encoding
from anygood.fitting.features import FeatureChoices, FeatureSet
from anygood.fitting.learners import Learner, learner_for
from anygood.fitting.split_plan import SplitPlan
from anygood.fitting.splits import Partition
from anygood.fitting.threads import thread_limit
from anygood.fitting.trial import Trial
from anygood.roles import ROW
from anygood.training import Alteration, Refit

# The training rows of one refit, over all its folds. Past this it takes a sample, and so understates its gain.
MAX_ROWS = 200_000
# Boosting costs about the same for a small fold as for a large one, so its folds are counted too.
MAX_COSTLY_FOLDS = 10
# Rows times squared terms, over all folds: about the arithmetic of a second or two.
MAX_WORK = 20_000_000_000
# What a shell still reads inside double quotes.
LIVE_IN_QUOTES = re.compile(r'["$`\\!]')


@dataclass(frozen=True, kw_only=True)
class Refitter:
    plan: SplitPlan
    # For the choices that the changed model would make inside the training rows.
    trial: Trial
    choices: FeatureChoices
    # By the model's name: what was fitted, and the rung of its ladder that clearly beat it.
    learners: dict[str, Learner]
    better_rungs: dict[str, Learner]
    # Whether the run had one model and one set of features, so that flags need name only what changes.
    one_model: bool
    one_set: bool
    _done: dict[Learner, Floats | None] = field(default_factory=dict, init=False)

    def __call__(self, name: str, change: Alteration) -> Refit | None:
        """Give None where the change is none, cannot be made or asked for, or is over the budget."""
        own = self.learners[name]
        changed = self._changed(name, change)
        if changed is None or changed == own or (flags := self._flags(own, changed)) is None:
            return None
        if changed not in self._done:
            self._done[changed] = None
            with suppress(InputError):
                self._done[changed] = self._predictions(changed)
        if (predicted := self._done[changed]) is None:
            return None
        return Refit(rows=self.plan.train.source.frame[ROW].to_numpy(), predicted=predicted, flags=flags)

    def _changed(self, name: str, change: Alteration) -> Learner | None:
        own = self.learners[name]
        if change.better_rung:
            return self._as_asked_for(rung) if (rung := self.better_rungs.get(name)) else None
        if own.kind == "estimator":
            return None
        if change.model:
            other = learner_for(change.model, own.features)
            return own.as_kind(other.kind, other.degree)
        if change.log:
            return replace(own, log=True)
        chosen = FeatureSet(own.features, own.products).adding(change.terms)
        if own.kind == "boosting" and chosen.products:
            return None
        return replace(own, features=chosen.columns, products=chosen.products)

    def _as_asked_for(self, rung: Learner) -> Learner | None:
        """No `--model` names the mean, or a line with squares or interactions. Those two can be spelled out."""
        if rung.kind in ("crossed", "quick trees"):
            return rung.as_kind("poly" if rung.kind == "crossed" else "boosting")
        if rung.kind != "squares":
            return None if rung.kind == "baseline" else rung
        numbers = learn_encoding(self.plan.train, rung.features).numbers
        chosen = FeatureSet(rung.features, rung.products).adding((each.column,) * 2 for each in numbers)
        return replace(rung.as_kind("poly"), products=chosen.products)

    def _flags(self, own: Learner, changed: Learner) -> str | None:
        flags = []
        if changed.name != own.name or not self.one_model:
            flags.append(f"--model {changed.name}")
        gains_terms = changed.features != own.features or not set(changed.products) <= set(own.products)
        if gains_terms or not self.one_set:
            if (text := self.choices.write(FeatureSet(changed.features, changed.products))) is None:
                return None
            # After a space, a leading dash would be read as another flag.
            flags.append(f"--features{'=' if text.startswith('-') else ' '}{quoted(text)}")
        if changed.log and not own.log:
            flags.append("--log")
        return " ".join(flags)

    def _predictions(self, learner: Learner) -> Floats | None:
        plan = self.plan
        folds = plan.folds or ([Partition(plan.train, plan.test)] if plan.test else [])
        trains = [_sampled(fold.train, MAX_ROWS // len(folds), plan.seed) for fold in folds]
        if not folds or not _affordable(learner, trains):
            return None
        predicted = np.full(plan.train.source.frame.height, np.nan)
        with thread_limit([learner], MAX_ROWS), np.errstate(over="ignore", invalid="ignore"):
            for fold, train in zip(folds, trains, strict=True):
                settled = learner if learner.time_use else self.trial.within(train).settle(learner)
                predicted[fold.test.rows] = settled.fit(train, plan.seed).predict(fold.test)
        return predicted


def quoted(text: str) -> str:
    """Double quotes serve in every shell, unless the text holds something that they leave live."""
    return shlex.quote(text) if LIVE_IN_QUOTES.search(text) else f'"{text}"'


def _sampled(cases: Cases, most: int, seed: int) -> Cases:
    if len(cases) <= most:
        return cases
    return cases[np.sort(np.random.default_rng(seed).choice(len(cases), most, replace=False))]


def _affordable(learner: Learner, trains: list[Cases]) -> bool:
    if learner.costly:
        return len(trains) <= MAX_COSTLY_FOLDS
    largest = max(trains, key=len)
    terms = len(learn_basis(largest, learn_encoding(largest, learner.features), learner.degree, extra=learner.products))
    determined = learner.kind == "ridge" or terms <= min(map(len, trains))
    return determined and terms**2 * sum(max(len(train), terms) for train in trains) <= MAX_WORK
