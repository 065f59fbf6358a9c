"""The judged rows that stay in memory: all of a small table, and a uniform sample of a large one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.formatting import cell, moment
from anygood.hashing import scramble
from anygood.measures.intervals import Blocks
from anygood.metrics.pairs import Pairs
from anygood.metrics.terms import negative_actual
from anygood.roles import OWN, ROW, Roles
from anygood.tally.bottom_k import KEY
from anygood.tally.magnitudes import refuse_tiny
from anygood.tally.plan import BLOCK, Plan
from anygood.tally.screen import TEST, weights
from anygood.tally.tally import Tally

STANDS_FOR = OWN + "stands for"
# Added before hashing, so that these draws are independent of the blocks, which hash the same numbers.
LOT_SALT = 2**40
THINNING_SALT = 2**42


@dataclass(frozen=True)
class Sample:
    """Rows in the input's order. Each stands for some number of the table's rows, which is 1 in a complete sample."""

    plan: Plan
    rows: pl.DataFrame
    total_rows: int
    # Whether no actual value is negative, in the whole of both parts.
    never_negative: bool = False

    @classmethod
    def of(cls, tally: Tally, part: str) -> "Sample":
        plan, total, rows = tally.plan, tally.rows[part], tally.selections.samples[part].rows().drop(KEY)
        rows = rows if part == TEST else plan.trained_on(rows)
        stands_for = pl.lit(total / max(1, rows.height))
        if part == TEST and rows.height < total:
            # A uniform sample would miss the rare, huge errors, so the worst rows join it and stand for themselves.
            worst = pl.concat(kept.rows().drop(KEY) for kept in tally.selections.worst.values()).unique(ROW)
            rows = pl.concat([rows, worst.filter(~pl.col(ROW).is_in(rows[ROW].implode()))])
            others = (total - worst.height) / max(1, rows.height - worst.height)
            stands_for = pl.when(pl.col(ROW).is_in(worst[ROW].implode())).then(1.0).otherwise(others)
        refuse_tiny(rows, plan.roles)
        negative = tally.trained.negatives or any(sums[negative_actual].any() for sums in tally.sums.values())
        rows = rows.with_columns(stands_for.alias(STANDS_FOR)).sort(ROW)
        return cls(plan, plan.placed(rows, part) if rows.height else rows, total, not negative)

    @property
    def roles(self) -> Roles:
        return self.plan.roles

    @property
    def complete(self) -> bool:
        return self.rows.height == self.total_rows

    @cached_property
    def actual(self) -> Array:
        return self.rows[self.plan.roles.actual].to_numpy()

    @cached_property
    def weight(self) -> Array:
        """Each row's case weight, times the rows that it stands for."""
        weight: Array = weights(self.rows, self.plan.roles) * self.stands_for
        return weight

    @cached_property
    def stands_for(self) -> Array:
        return self.rows[STANDS_FOR].to_numpy()

    @cached_property
    def ticks(self) -> Array | None:
        """Each row's place in time, if there is time."""
        return self.plan.history.clock.ticks(self.rows) if self.plan.history else None

    @cached_property
    def origins(self) -> Array | None:
        """When each prediction was made: its cutoff, or else its own time."""
        return self.plan.history.timing.origins(self.rows) if self.plan.history else None

    @cached_property
    def blocks(self) -> Blocks:
        return self.blocks_of(np.ones(self.rows.height))

    def blocks_of(self, mask: Array) -> Blocks:
        return Blocks.of(self.plan, self.by_block(mask.astype(float)))

    def predicted(self, model: str) -> Array:
        return self.rows[self.plan.roles.predicted[model]].to_numpy()

    def pairs(self, model: str) -> Pairs:
        return Pairs.of(self.actual, self.predicted(model), self.rows)

    def by_block(self, values: Array) -> Array:
        return np.bincount(self.rows[BLOCK].to_numpy(), values, int(np.prod(self.plan.shape)))

    def where(self, mask: Array) -> "Sample":
        return Sample(self.plan, self.rows.filter(mask), self.count(mask), self.never_negative)

    def some(self, most: int) -> Array:
        """Mark up to so many rows, chosen at random but the same in every run."""
        draw, last = scramble(self.rows[ROW].to_numpy() + THINNING_SALT), min(most, self.rows.height) - 1
        chosen: Array = draw <= np.partition(draw, last)[last]
        return chosen

    def thinned(self, most: int) -> "Sample":
        return self if self.rows.height <= most else self.where(self.some(most))

    def names(self, places: Array) -> tuple[list[int], list[str]]:
        """Give some rows' numbers in the input, if it has any, and the words that name them."""
        rows, roles, key = self.rows[places], self.roles, self.roles.id
        numbers = rows[ROW].to_list() if self.plan.numbered else []
        if key and not key.startswith(OWN):
            return numbers, [f"{key} {cell(value)}" for value in rows[key]]
        if self.plan.has_series and not any(name.startswith(OWN) for name in (*roles.time, *roles.group)):
            return numbers, [self._in_its_series(row) for row in rows.iter_rows(named=True)]
        if lines := self.plan.lines:
            return numbers, [f"line {lines.of(number)}" for number in numbers]
        return numbers, [f"row {number}" for number in numbers]

    def _in_its_series(self, row: dict[str, object]) -> str:
        when = " ".join(moment(name, row[name]) for name in self.roles.time)
        series = " / ".join(cell(row[name]) for name in self.roles.group)
        return f"{series} at {when}" if series else when

    def count(self, mask: Array) -> int:
        return round(float(self.stands_for @ mask))

    @cached_property
    def lot(self) -> Array:
        """A random half of the rows, in whole groups where they are not series."""
        roles = self.plan.roles
        draw = scramble(self.rows[BLOCK if roles.clusters and not roles.time else ROW].to_numpy() + LOT_SALT)
        distinct = np.unique(draw)
        half: Array = draw < distinct[len(distinct) // 2]
        return half

    @cached_property
    def first_half(self) -> Array:
        """The rows on which to choose something that the others then prove: the earlier ones, where there is time."""
        if self.origins is None:
            return self.lot
        earlier: Array = self.origins < np.sort(self.origins)[len(self.origins) // 2]
        return earlier
