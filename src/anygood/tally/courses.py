"""The course of a few chosen series over time, for their figures."""

import polars as pl

from anygood.roles import OWN, SERIES, Roles
from anygood.tally.clock import Clock
from anygood.tally.first_pass import ACTUAL, WEIGHT, as_cells, parts_of
from anygood.tally.narrow import with_series
from anygood.tally.screen import TEST

# The latest so many points of a series are kept: of its judged rows, and of the others.
MOST_POINTS = 200

PERIODS = OWN + "periods a point"
POINT = OWN + "point"
IS_JUDGED = OWN + "is judged"
# Weighted sums, as WEIGHT and ACTUAL are. A model's name follows the last.
WHEN = OWN + "when"
PREDICTED = OWN + "predicted "


class Courses:
    """Adds up the rows of each point. A point is a period, or several where a series is long."""

    def __init__(self, roles: Roles, clock: Clock, chosen: pl.DataFrame, when: pl.Expr) -> None:
        """`chosen` has each SERIES with its PERIODS, and `when` places a row on the axis."""
        self.roles, self.clock, self.chosen, self.when = roles, clock, chosen, when
        self.points: list[pl.DataFrame] = []

    def add(self, batch: pl.DataFrame) -> None:
        batch = with_series(batch, self.roles).filter(pl.col(SERIES).is_in(self.chosen[SERIES].implode()))
        for part, rows in parts_of(batch, self.roles).items():
            self.add_part(rows, part)

    def add_part(self, rows: pl.DataFrame, part: str) -> None:
        """Add rows that have been screened."""
        cells, weight = as_cells(rows.join(self.chosen, on=SERIES), self.roles, part), pl.col(WEIGHT)
        predicted = {
            PREDICTED + name: weight * (pl.col(column) if part == TEST else 0)
            for name, column in self.roles.predicted.items()
        }
        point = self.clock.tick() // (self.clock.step * pl.col(PERIODS))
        sums = {POINT: point, IS_JUDGED: pl.lit(part == TEST), WHEN: weight * self.when, **predicted}
        self._keep([cells.select(SERIES, WEIGHT, ACTUAL, **sums)])

    def merge(self, other: "Courses") -> None:
        if other.points:
            self._keep(other.points)

    def _keep(self, more: list[pl.DataFrame]) -> None:
        summed = pl.concat([*self.points, *more]).group_by(SERIES, IS_JUDGED, POINT).sum().sort(POINT)
        latest = pl.int_range(pl.len(), 0, -1).over(SERIES, IS_JUDGED) <= MOST_POINTS
        self.points = [summed.filter(latest).select(more[0].columns)]
