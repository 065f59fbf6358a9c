"""The actual values and the predictions, summed at a level such as store and month."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.hashing import fingerprint
from anygood.reading.names import find_column, matches
from anygood.roles import OWN, Roles
from anygood.tally.bottom_k import BottomK

# A week starts on Monday.
PERIODS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
MOST_TOTALS = 1_000_000
# The columns of the sums. A model's name follows the second.
TOTAL_ACTUAL = OWN + "total actual"
TOTAL_PREDICTED = OWN + "total predicted "
TOTAL_CURRENT = OWN + "total current"


@dataclass(frozen=True, kw_only=True)
class Summing:
    """One level. Its totals form a grid, of `times` by `labels`."""

    keys: tuple[str, ...]
    times: dict[str, pl.Expr]
    labels: tuple[str, ...]
    # The cutoff or horizon, where it is among the `times` although it is no key.
    apart: str | None

    @property
    def name(self) -> str:
        return ",".join(self.keys)

    @property
    def columns(self) -> list[str]:
        return [*self.times, *self.labels]

    def empty(self) -> BottomK:
        return BottomK(MOST_TOTALS, self.columns)

    def add(self, totals: BottomK, rows: pl.DataFrame, roles: Roles) -> None:
        summed = {TOTAL_ACTUAL: roles.actual} | {TOTAL_PREDICTED + m: column for m, column in roles.predicted.items()}
        if roles.current:
            summed[TOTAL_CURRENT] = roles.current
        weight = pl.col(roles.weight) if roles.weight else 1.0
        # A blank makes its total unknown.
        sums = {name: (pl.col(column).fill_null(float("nan")) * weight).sum() for name, column in summed.items()}
        found = rows.group_by(*self.labels, *(time.alias(name) for name, time in self.times.items())).agg(**sums)
        totals.offer(found, fingerprint(found, self.columns))

    def table(self, totals: BottomK) -> pl.DataFrame:
        table = totals.rows()
        if totals.limit is not None:
            raise InputError(f"--total {self.name} makes over {MOST_TOTALS:,} totals. Choose a higher level.")
        return table.sort(self.columns)


def keys_of(level: Sequence[str], names: Sequence[str]) -> tuple[str, ...]:
    """Resolve the user's words to columns and periods. A column's own name may hold a comma."""
    parts = [part.strip() for item in level for part in ([item] if matches(item, names) else item.split(","))]
    is_period = [part.lower() in PERIODS and not matches(part, names) for part in parts]
    keys = (part.lower() if period else find_column(part, names) for part, period in zip(parts, is_period, strict=True))
    return tuple(dict.fromkeys(keys))


def summing(keys: tuple[str, ...], roles: Roles, sample: pl.DataFrame, overlapping: bool) -> Summing:
    """`overlapping` says that a period is forecast more than once. Those forecasts must not be added to each other."""
    if scored := [key for key in keys if key == roles.actual or key in roles.predicted.values()]:
        raise InputError(f"--total takes the columns to sum by, and {scored[0]!r} is summed. Name a label or a period.")
    times = {OWN + key: period for key in keys if (period := _period(key, roles, sample)) is not None}
    times |= {name: pl.col(name) for name in roles.when if name in keys and OWN + name not in times}
    apart = None
    if overlapping and not {roles.cutoff, roles.lead} & set(keys):
        apart = roles.cutoff or str(roles.lead)
        times[apart] = pl.col(apart)
    labels = tuple(key for key in keys if key not in times and OWN + key not in times)
    return Summing(keys=keys, times=times, labels=labels, apart=apart)


def _period(key: str, roles: Roles, sample: pl.DataFrame) -> pl.Expr | None:
    """Take a period from the dates, unless the table has its own that they do not settle, such as a fiscal month."""
    if key.lower() not in PERIODS:
        return None
    if len(roles.time) != 1 or not sample[roles.time[0]].dtype.is_temporal():
        if key in sample.columns:
            return None
        dated = f"and {listing(map(repr, roles.time))} holds none" if roles.time else "so give --time"
        raise InputError(f"--total {key} needs a column of dates, {dated}. Or name a column to sum by.")
    period = pl.col(roles.time[0]).dt.truncate(PERIODS[key.lower()])
    if key in sample.columns and sample.select(pl.col(key).n_unique().over(period).max()).item() > 1:
        return None
    return period
