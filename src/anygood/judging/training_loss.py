"""The loss by which `fit` chooses among models."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.metrics.deciding import cost_of
from anygood.metrics.pairs import Pairs
from anygood.options import Options
from anygood.roles import Roles
from anygood.tally.totals import ActualTotals


def training_loss(roles: Roles, options: Options) -> Callable[[pl.DataFrame, Array], Array] | None:
    """Give each row's cost, or None where the squared error decides."""
    if (cost := cost_of(roles, options.cost_shape)) is None:
        return None

    def of_rows(rows: pl.DataFrame, predicted: Array) -> Array:
        priced = replace(cost, percent_base=ActualTotals.of(rows, roles).percent_base)
        return np.nan_to_num(priced(Pairs.of(rows[roles.actual].to_numpy(), predicted, rows)), posinf=np.inf)

    return of_rows
