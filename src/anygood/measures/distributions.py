"""Tail areas of the F and t distributions. SciPy has them, but importing it takes longer than a small report."""

import math
from functools import cache


def _beta_share(a: float, b: float, x: float) -> float:
    """The regularised incomplete beta function, by its continued fraction."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_share(b, a, 1 - x)
    numerator, denominator, fraction = 1.0, 0.0, 1.0
    for step in range(1, 2_000):
        m = step // 2
        part = x * (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) / ((a + step - 1) * (a + step))
        denominator = 1 / (1 + part * denominator or 1e-300)
        numerator = 1 + part / numerator or 1e-300
        fraction *= numerator * denominator
        if abs(numerator * denominator - 1) < 1e-13:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)


def f_tail(statistic: float, terms: float, freedom: float) -> float:
    """The chance of an F statistic this large. With one term, the two-sided chance of a t of its square root."""
    return _beta_share(freedom / 2, terms / 2, freedom / (freedom + terms * statistic)) if statistic > 0 else 1.0


@cache
def t_limit(chance: float, freedom: int) -> float:
    """The t that is exceeded in size with this chance."""
    low, high = -8.0, 20.0
    for _ in range(36):
        middle = (low + high) / 2
        low, high = (middle, high) if f_tail(math.exp(2 * middle), 1, freedom) > chance else (low, middle)
    return math.exp(low)
