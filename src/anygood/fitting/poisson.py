"""Poisson regression: the logarithm of the mean is a line. It suits any target that is never negative."""

import numpy as np

from anygood.errors import InputError
from anygood.fitting.basis import Basis
from anygood.fitting.cases import Cases
from anygood.fitting.least_squares import solve
from anygood.fitting.logarithm import Logged
from anygood.formatting import count

MOST_ROUNDS = 50
# It has converged once no mean moves by more than this share of the overall one.
PRECISION = 1e-8
# A level with nothing but zeros has a mean that sinks without end. It stops at this share of the overall mean.
LEAST_MEAN = 1e-10
# In one round a logarithm moves by at most this, which keeps a far row from throwing the fit.
LONGEST_STEP = 3.0


def fit_poisson(cases: Cases, basis: Basis) -> Logged:
    """Iteratively reweighted least squares (Nelder and Wedderburn, 1972)."""
    target, actual, overall = cases.source.roles.actual, cases.actual, cases.mean(cases.actual)
    if negative := int((actual < 0).sum()):
        raise InputError(
            f"--model poisson needs values of 0 or more, and {target!r} is less in {count(negative, 'row')}."
        )
    if not overall:
        raise InputError(f"--model poisson needs some values above 0, and {target!r} has none in the training rows.")
    mean = (actual + overall) / 2
    for _ in range(MOST_ROUNDS):
        weight = cases.weight * mean
        line = solve(cases, basis, np.log(mean) + actual / mean - 1, weight / weight.mean())
        step = (line.predict(cases) - np.log(mean)).clip(-LONGEST_STEP, LONGEST_STEP)
        before, mean = mean, np.maximum(mean * np.exp(step), LEAST_MEAN * overall)
        if np.abs(mean - before).max() < PRECISION * overall:
            break
    return Logged(line, factor=1.0)
