"""A pass over whole series, for a history that is too large to remember at once."""

from dataclasses import replace

import numpy as np
import polars as pl

from anygood.roles import SPLIT, Roles
from anygood.tally.bottom_k import KEY
from anygood.tally.first_pass import ACTUAL, WEIGHT, as_cells, parts_of
from anygood.tally.history import History, history_from
from anygood.tally.plan import Plan
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.series_tally import SeriesTally


class WholeSeries:
    """Each batch holds all the rows of its series, so their history can be made, used and let go."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.tally = SeriesTally(plan)
        self.scales: list[pl.DataFrame] = []
        self.with_training = self.before_training = 0

    def add(self, batch: pl.DataFrame) -> None:
        plan, roles = self.plan, self.plan.roles
        assert plan.history is not None
        # Training rows seldom have predictions, and are quicker to screen apart.
        trained = pl.col(SPLIT).eq_missing(TRAIN) if roles.split else pl.lit(False)
        sides = (rows for rows in (batch.filter(trained), batch.filter(~trained)) if rows.height)
        if TEST not in (parts := {part: rows for side in sides for part, rows in parts_of(side, roles).items()}):
            return
        history = history_from(plan.history.timing, {part: _cells(rows, roles, part) for part, rows in parts.items()})
        undated = parts[TEST].filter(pl.any_horizontal(pl.col(roles.when).is_null()))
        self.tally.add(replace(plan, history=history).placed(pl.concat([history.cells, undated], how="diagonal"), TEST))
        self.scales += [] if history.scales is None else [history.scales]
        self.with_training += history.with_training
        self.before_training += history.before_training

    def merge(self, other: "WholeSeries") -> None:
        self.tally.merge(other.tally)
        self.scales += other.scales
        self.with_training += other.with_training
        self.before_training += other.before_training

    def history(self) -> History:
        """Give the plan's history with what is now known of every series."""
        assert self.plan.history is not None
        return replace(
            self.plan.history,
            scales=pl.concat(self.scales) if self.scales else None,
            with_training=self.with_training,
            before_training=self.before_training,
            exact=True,
        )


def _cells(rows: pl.DataFrame, roles: Roles, part: str) -> pl.DataFrame:
    """Give them nearly in order of their series, by a radix sort on 16 bits of the keys. Every later step gains."""
    cells = as_cells(rows, roles, part)
    cells = cells if part == TEST else cells.select(KEY, *roles.time, WEIGHT, ACTUAL)
    return cells.rechunk()[np.argsort((cells[KEY].to_numpy() >> np.uint64(48)).astype(np.uint16), kind="stable")]
