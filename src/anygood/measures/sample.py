"""The judged rows that stay in memory: all of a small table, and a uniform sample of a large one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.measures.intervals import Blocks
from anygood.roles import OWN, ROW, Roles
from anygood.tally.bottom_k import KEY, scramble
from anygood.tally.plan import Plan
from anygood.tally.screen import TEST, weights
from anygood.tally.tally import BLOCK, Tally

STANDS_FOR = OWN + "stands for"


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
        rows, total = tally.samples[part].rows(), tally.totals[part, "n"]
        certain = pl.lit(False)
        if part == TEST and rows.height < total:
            # A uniform sample would miss the rare, huge errors, so the worst rows join it and stand for themselves.
            worst = pl.concat(kept.rows().drop(KEY) for kept in tally.worst.values()).unique(ROW)
            certain = pl.col(ROW).is_in(worst[ROW].implode())
            rows = pl.concat([rows.drop(KEY), worst.filter(~pl.col(ROW).is_in(rows[ROW].implode()))])
            each = (total - worst.height) / max(1, rows.height - worst.height)
        else:
            each = total / rows.height
        negative = any(sums.negative_actual.any() for sums in tally.sums.values()) or tally.totals["train", "negative"]
        stands_for = pl.when(certain).then(1.0).otherwise(each).alias(STANDS_FOR)
        return cls(tally.plan, rows.drop(KEY, strict=False).with_columns(stands_for).sort(ROW), total, not negative)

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
        weight: Array = weights(self.rows, self.plan.roles) * self.rows[STANDS_FOR].to_numpy()
        return weight

    @cached_property
    def ticks(self) -> Array | None:
        """Each row's place in time, if there is time."""
        return self.plan.history.clock.ticks(self.rows) if self.plan.history else None

    @cached_property
    def origins(self) -> Array | None:
        """When each prediction was made: its cutoff, or else its own time."""
        history, cutoff = self.plan.history, self.plan.roles.cutoff
        return history.clock.ticks(self.rows, cutoff) if history and cutoff else self.ticks

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.plan, self.by_block(np.ones(self.rows.height)))

    def predicted(self, model: str) -> Array:
        return self.rows[self.plan.roles.predicted[model]].to_numpy()

    def by_block(self, values: Array) -> Array:
        return np.bincount(self.rows[BLOCK].to_numpy(), values, int(np.prod(self.plan.shape)))

    def where(self, mask: Array) -> "Sample":
        return Sample(self.plan, self.rows.filter(mask), self.count(mask), self.never_negative)

    def count(self, mask: Array) -> int:
        return round(float(self.rows[STANDS_FOR].to_numpy() @ mask))

    @cached_property
    def lot(self) -> Array:
        """A random half of the rows, in whole groups where they are not series."""
        roles = self.plan.roles
        draw = scramble(self.rows[BLOCK if roles.group and not roles.time else ROW].to_numpy() + 2**40)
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
