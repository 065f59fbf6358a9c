"""Quantiles of weighted values."""

from typing import Any

import numpy as np

from anygood.arrays import Array

# A share this close to the step between two values falls on that step.
ROUNDING = 1e-11


def quantile(values: Array, weight: Array, share: Array | float) -> Any:
    """Give quantiles with weights as repeats. A share that falls between two values gives their midpoint."""
    if weight.min() == weight.max():
        return sorted_quantile(np.sort(values), weight, share)
    order = np.argsort(values)
    return sorted_quantile(values[order], weight[order], share)


def sorted_quantile(ordered: Array, weight: Array, share: Array | float) -> Any:
    below = weight.cumsum()
    lower, upper = (below[:-1].searchsorted((share + nudge) * below[-1]) for nudge in (-ROUNDING, ROUNDING))
    return (ordered[lower] + ordered[upper]) / 2
