"""A pass over whole series, for a history that is too large to remember at once."""

from dataclasses import replace

import polars as pl

from anygood.roles import ROW
from anygood.tally.bottom_k import scramble
from anygood.tally.first_pass import as_cells, parts_of
from anygood.tally.history import History, history_from
from anygood.tally.plan import BLOCK, Plan
from anygood.tally.screen import TEST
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
        if TEST not in (parts := parts_of(batch, roles)):
            return
        history = history_from(plan.history.timing, {part: as_cells(rows, roles, part) for part, rows in parts.items()})
        undated = parts[TEST].filter(pl.any_horizontal(pl.col(roles.when).is_null()))
        rows = replace(plan, history=history).with_scales(pl.concat([history.cells, undated], how="diagonal"))
        self.tally.add(rows.with_columns(pl.Series(BLOCK, plan.blocks(rows, TEST, scramble(rows[ROW].to_numpy())))))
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
