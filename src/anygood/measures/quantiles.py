"""Quantiles of weighted values."""

from typing import Any

import numpy as np

from anygood.arrays import Array

# A share this close to the step between two values falls on that step.
ROUNDING = 1e-11


def quantile(values: Array, weight: Array, share: Array | float) -> Any:
    """Give quantiles with weights as repeats. A share that falls between two values gives their midpoint."""
    if weight.min() == weight.max():
        ordered, below = np.sort(values), np.arange(1, len(values) + 1) / len(values)
    else:
        order = np.argsort(values)
        ordered, below = values[order], np.cumsum(weight[order]) / weight.sum()
    sides = [np.searchsorted(below, share + nudge).clip(max=len(values) - 1) for nudge in (-ROUNDING, ROUNDING)]
    return (ordered[sides[0]] + ordered[sides[1]]) / 2
