"""The loss by which `fit` chooses among models."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.options import Options
from anygood.roles import Roles
from anygood.tally.pricing import Pricing


def training_loss(roles: Roles, options: Options) -> Callable[[pl.DataFrame, Array], Array] | None:
    pricing = Pricing.of(roles, options.cost_shape)

    def cost(rows: pl.DataFrame, predicted: Array) -> Array:
        actual = rows[roles.actual].to_numpy()
        base = None if actual.all() else float(np.abs(actual).mean()) or 1.0
        return np.nan_to_num(replace(pricing, percent_base=base).cost(rows, actual, predicted), posinf=np.inf)

    return cost if pricing.given else None
