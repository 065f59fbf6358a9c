"""In `fit`, a remedy is tried by fitting the model again, and comes with the flags that apply it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from anygood.diagnosis.contest import remedies
from anygood.diagnosis.contest.holdout import Holdout
from anygood.result import Estimate, Fit, Remedy
from anygood.roles import ROW
from anygood.training import Alteration, Product, Refit

# The plainer of two remedies will do if it gains this share of what the other does.
AS_GOOD = 0.8
MODELS = {
    "ridge": "ridge regression",
    "boosting": "boosted trees",
    "poisson": "Poisson regression",
    "poly:2": "all squares and products",
}


@dataclass(frozen=True, eq=False)
class Refits:
    """Each method gives None where no such refit applies, as for predictions from a file."""

    # Of the judged rows alone, none of which a refit was trained on.
    trial: Holdout
    fit: Fit | None
    refit: Callable[[str, Alteration], Refit | None] | None

    def adding(self, action: str, plainly: str, terms: Iterable[Product]) -> Remedy | None:
        return self._tried(action, Alteration(terms=tuple(terms)), plainly)

    def logarithm(self) -> Remedy | None:
        action = f"Modelling the logarithm of {self.trial.sample.roles.actual}"
        return self._tried(action, Alteration(log=True), "a model that works in percentages")

    def model(self, name: str) -> Remedy | None:
        return self._tried(f"Fitting {MODELS[name]} instead", Alteration(model=name))

    def better_rung(self) -> Remedy | None:
        if not self.fit or not self.fit.better_rung:
            return None
        return self._tried(f"Fitting {self.fit.better_rung} instead", Alteration(better_rung=True))

    def other_models(self) -> Iterator[Remedy | None]:
        """Try them one by one. Boosting is last, because loading scikit-learn takes longer than all the others."""
        yield self.better_rung()
        yield self.model("ridge")
        yield self.logarithm()
        yield self.model("boosting")

    def _tried(self, action: str, change: Alteration, plainly: str = "another kind of model") -> Remedy | None:
        if self.refit is None or (refit := self.refit(self.trial.model, change)) is None:
            return None
        predicted = refit.at(self.trial.sample.rows[ROW].to_numpy())
        if not np.isfinite(predicted).all():
            return None
        remedy = remedies.replacing(self.trial, action, predicted, plainly)
        return replace(remedy, text=f"{remedy.text.removesuffix('.')}: {refit.flags}", command=refit.flags)


def as_good_as(gain: Estimate, tried: Iterable[Remedy | None]) -> Remedy | None:
    """Give the first remedy that helps, and gains about as much. Later ones are not tried."""
    least = AS_GOOD * (gain.value or 0)
    return next((each for each in tried if each and remedies.helps(each.gain) and _gain(each) >= least), None)


def plainest(tried: Iterable[Remedy | None]) -> Remedy | None:
    """Of remedies listed plainest first, give the first that is about as good as the best."""
    found = [each for each in tried if each]
    if not found:
        return None
    best = max(found, key=_gain)
    return as_good_as(best.gain, found) or best


def _gain(remedy: Remedy) -> float:
    return -np.inf if remedy.gain.value is None else remedy.gain.value
