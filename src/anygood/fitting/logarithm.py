"""A model of the target's logarithm, which predicts in the target's own units."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats
from anygood.fitting.encoding import Encoding
from anygood.fitting.estimators import Estimated
from anygood.fitting.least_squares import LeastSquares
from anygood.formatting import count

PlainEngine = LeastSquares | Estimated


@dataclass(frozen=True)
class Logged:
    inner: PlainEngine
    # The exponential alone aims at the median. This takes it to the mean, where the mean is wanted.
    factor: float

    @property
    def encoding(self) -> Encoding:
        return self.inner.encoding

    def predict(self, cases: Cases) -> Floats:
        return self.factor * np.exp(self.inner.predict(cases))


def fit_logged(cases: Cases, fit: Callable[[Cases], PlainEngine], for_mean: bool) -> Logged:
    """The factor is Duan's smearing estimate (1983): the training rows' mean of actual over predicted."""
    if without := int((cases.actual <= 0).sum()):
        raise InputError(
            f"--log needs values above 0, and {cases.source.roles.actual!r} is 0 or less in "
            f"{count(without, 'training row')}. Leave out --log."
        )
    logged = replace(cases, logged=True)
    inner = fit(logged)
    return Logged(inner, logged.mean(np.exp(logged.actual - inner.predict(logged))) if for_mean else 1.0)


def plain(engine: PlainEngine | Logged) -> PlainEngine:
    return engine.inner if isinstance(engine, Logged) else engine
