"""Tail areas of the F, chi-square, t and binomial distributions. SciPy loads its functions on first use."""

import numpy as np
import scipy

from anygood.arrays import Array


def f_tail(statistic: float, terms: float, freedom: float) -> float:
    """The chance of an F statistic this large. With one term, the two-sided chance of a t of its square root."""
    return float(scipy.special.fdtrc(terms, freedom, statistic)) if statistic > 0 else 1.0


def chi_square_tail(statistic: float, freedom: float) -> float:
    return float(scipy.special.chdtrc(freedom, statistic))


def t_limit(chance: float, freedom: float) -> float:
    """The t that is exceeded in size with this chance."""
    return -float(scipy.special.stdtrit(freedom, chance / 2))


def binomial_tail(hits: int, trials: int, rate: float) -> float:
    """The chance of so many hits or more."""
    return float(scipy.special.bdtrc(hits - 1, trials, rate)) if hits else 1.0


def sign_test(wins: int, contests: int) -> float:
    """The chance of so many wins or more, between equals."""
    return binomial_tail(wins, contests, 0.5)


def t_limits(chance: float, freedoms: Array) -> Array:
    """Give `t_limit` for each of many degrees of freedom, most of which are the same."""
    distinct, place = np.unique(freedoms, return_inverse=True)
    limits: Array = np.array([t_limit(chance, each) for each in distinct])[place]
    return limits
