"""Tail areas of the F and t distributions."""

from scipy import special


def f_tail(statistic: float, terms: float, freedom: float) -> float:
    """The chance of an F statistic this large. With one term, the two-sided chance of a t of its square root."""
    return float(special.fdtrc(terms, freedom, statistic)) if statistic > 0 else 1.0


def t_limit(chance: float, freedom: float) -> float:
    """The t that is exceeded in size with this chance."""
    return -float(special.stdtrit(freedom, chance / 2))
