"""The loss by which `fit` chooses among models. It learns what it needs from the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.metrics.deciding import cost_of
from anygood.metrics.loss import Loss
from anygood.metrics.pairs import Pairs
from anygood.metrics.plain import SQUARED
from anygood.options import Options
from anygood.roles import SCALE, SERIES, SIZE, SQUARED_SCALE, Roles
from anygood.tally.actuals import Actuals
from anygood.tally.bottom_k import KEY
from anygood.tally.choice import Panel, choose_loss
from anygood.tally.clock import Clock
from anygood.tally.first_pass import as_cells
from anygood.tally.narrow import with_series
from anygood.tally.scales import training_scales
from anygood.tally.screen import TRAIN
from anygood.tally.series_sizes import JUDGED, SeriesSizes
from anygood.tally.totals import ActualTotals


@dataclass(frozen=True)
class RowLoss:
    loss: Loss
    roles: Roles
    # A row for each series, with what a scaled loss divides by.
    scales: pl.DataFrame | None

    @property
    def name(self) -> str:
        return self.loss.metric.in_sentence

    @property
    def for_mean(self) -> bool:
        return self.loss.quantile is None

    def __call__(self, rows: pl.DataFrame, predicted: Array) -> Array:
        loss = self.loss
        if loss != loss.unscaled and self.scales is not None:
            rows = with_series(rows, self.roles).join(self.scales, on=SERIES, how="left", maintain_order="left")
        elif self.scales is None:
            # One series has one scale, which changes no choice.
            loss = loss.unscaled
        return np.nan_to_num(loss(Pairs.of(rows[self.roles.actual].to_numpy(), predicted, rows)), posinf=np.inf)


def training_loss(roles: Roles, options: Options, trained: pl.DataFrame) -> RowLoss | None:
    """Give None where the squared error decides."""
    cost, totals = cost_of(roles, options.cost_shape), ActualTotals.of(trained, roles)
    if cost:
        cost = replace(cost, percent_base=totals.percent_base)
    series = _series(trained, roles, options.season) if roles.time and roles.group else None
    panel = None
    if series is not None:
        # No model has been chosen yet, so the errors of a naive forecast stand in for its errors.
        naive_error = (series[SQUARED_SCALE] * series[JUDGED]).fill_null(0).to_numpy()
        panel = Panel(sizes=series, squared_error=naive_error, scaled_share=series[SCALE].count() / series.height)
    loss = choose_loss(options.metric, cost, totals, panel).loss
    scales = None if series is None else series.select(SERIES, SCALE, SQUARED_SCALE, SIZE)
    return None if loss == SQUARED else RowLoss(loss, roles, scales)


def _series(trained: pl.DataFrame, roles: Roles, season: int | None) -> pl.DataFrame | None:
    cells, sizes = as_cells(with_series(trained, roles), roles, TRAIN), SeriesSizes(roles)
    if cells.is_empty():
        return None
    sizes.add(cells, judged=True)
    clock = Clock.of(cells, roles.time, season)
    return sizes.table().join(training_scales(Actuals.of(cells, clock), clock), on=KEY, how="left")
