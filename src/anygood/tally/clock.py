"""Turns time columns into whole ticks, and knows how long a period and a season are."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import prod

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.formatting import count, listing
from anygood.roles import OWN
from anygood.tally.bottom_k import KEY

TICK = OWN + "tick"
# Stands for the tick of a row that has no time.
NEVER = np.iinfo(np.int64).min
HOUR = 3_600 * 10**6
DAY = 24 * HOUR
# Ticks to a period of a plain number column, so that uneven values keep their order.
FINE = 1_000
# Ticks are 64-bit whole numbers, which count this many periods.
MOST_PERIODS = 2**63 // FINE
# Gaps make steps longer and never shorter, so the usual step is taken from the short side.
STEP_QUANTILE = 0.25
# Time is regular if this share of the steps are multiples of the usual one, to within rounding.
REGULAR_SHARE = 0.9
STEP_ROUNDING = 1e-6
SHORTEST_MONTH = 28 * DAY
# Two weeks of dates with no weekend show that weekends are skipped.
FEWEST_WORKING_DAYS = 10
# The shortest horizon of a backtest is taken to be at most this many periods.
FINEST_LEAD = 100
# A season may be longer than the rows, but only up to the hours of a year.
MOST_SEASON = 8_784


class Counting(Enum):
    NUMBER = auto()
    MICROSECOND = auto()
    WORKING_DAY = auto()
    MONTH = auto()


PERIOD_NAMES = {
    (Counting.MICROSECOND, HOUR): "hour",
    (Counting.MICROSECOND, DAY): "day",
    (Counting.MICROSECOND, 7 * DAY): "week",
    (Counting.WORKING_DAY, 1): "working day",
    (Counting.MONTH, 1): "month",
    (Counting.MONTH, 3): "quarter",
    (Counting.MONTH, 12): "year",
}


@dataclass(frozen=True)
class TimeColumn:
    """How one time column counts. `step`, `low` and `high` are in that count."""

    name: str
    counting: Counting
    step: float = 1
    regular: bool = True
    low: float = 0
    high: float = 0

    @classmethod
    def of(cls, cells: pl.DataFrame, name: str) -> "TimeColumn":
        known = cells.select(KEY, name).drop_nulls().unique().sort(KEY, name)
        column = _stepped(known, cls(name, Counting.NUMBER if known[name].dtype.is_numeric() else Counting.MICROSECOND))
        if column.counting is Counting.MICROSECOND and (counting := _calendar(known[name].unique(), column.step)):
            column = _stepped(known, cls(name, counting))
        low, high = known.select(low=column.count().min(), high=column.count().max()).row(0)
        return replace(column, low=low, high=high)

    @property
    def span(self) -> int:
        """How many periods it runs over."""
        return round((self.high - self.low) / self.step) + 1

    @property
    def holds_hours(self) -> bool:
        """Whether it counts in ones past 12 and stops by 24, as no month, week or day does."""
        return self.counting is Counting.NUMBER and self.step == 1 and self.low >= 0 and 12 < self.high <= 24

    def count(self, column: str | None = None) -> pl.Expr:
        when = pl.col(column or self.name)
        match self.counting:
            case Counting.NUMBER:
                return when.cast(pl.Float64)
            case Counting.MICROSECOND:
                return when.cast(pl.Datetime("us")).dt.epoch("us")
            case Counting.MONTH:
                return when.dt.year().cast(pl.Int64) * 12 + when.dt.month()
            case Counting.WORKING_DAY:
                # 1 January 1970 was a Thursday.
                since_monday = when.dt.epoch("d").cast(pl.Int64) + 3
                return since_monday // 7 * 5 + (since_monday % 7).clip(upper_bound=4)


def _calendar(dates: pl.Series, step: float) -> Counting | None:
    """Tell whether dates that are unevenly far apart are even in months or in working days."""
    if step >= SHORTEST_MONTH and (dates.dt.day().n_unique() == 1 or (dates == dates.dt.month_end()).all()):
        return Counting.MONTH
    if step == DAY and len(dates) >= FEWEST_WORKING_DAYS and (dates.dt.weekday() <= 5).all():
        return Counting.WORKING_DAY
    return None


def _stepped(known: pl.DataFrame, column: TimeColumn) -> TimeColumn:
    """Find the usual distance between neighbours in a series, and whether the others are multiples of it."""
    counts, series = known.select(column.count()).to_series().to_numpy(), known[KEY].to_numpy()
    steps = np.diff(counts)[series[1:] == series[:-1]]
    if not len(steps := steps[steps > 0]):
        steps = np.diff(np.unique(counts))
    if not len(steps):
        return replace(column, regular=False)
    step = np.quantile(steps, STEP_QUANTILE, method="lower")
    multiples = np.abs(steps / step - np.maximum(1, np.round(steps / step))) < STEP_ROUNDING
    if multiples.mean() > REGULAR_SHARE:
        return replace(column, step=float(step))
    return replace(column, step=float(np.median(steps)), regular=False)


def _stepped_by_leads(column: TimeColumn, leads: pl.DataFrame) -> TimeColumn:
    """Forecasts for 1, 7 and 14 days ahead lie unevenly in time, but all are whole days from their cutoff."""
    counts = leads.select(column.count() - column.count(leads.columns[1])).to_series().drop_nulls().unique().to_numpy()
    ahead = counts[counts > 0]
    if not len(ahead) or (ahead % 1).any() or ahead.max() > MOST_PERIODS:
        return column
    step = np.gcd.reduce(ahead.astype(np.int64))
    # A common step far below the shortest lead is only the precision of the timestamps.
    return replace(column, step=float(step), regular=True) if ahead.min() <= FINEST_LEAD * step else column


@dataclass(frozen=True)
class Clock:
    # Most significant first.
    columns: tuple[TimeColumn, ...]
    # Lengths in periods, shortest first, each with its words.
    seasons: tuple[tuple[int, str], ...]

    @classmethod
    def of(
        cls, cells: pl.DataFrame, names: tuple[str, ...], season: int | None, leads: pl.DataFrame | None = None
    ) -> "Clock":
        """`leads` holds the one time column, and the cutoff."""
        columns = tuple(TimeColumn.of(cells, name) for name in names)
        if leads is not None and not columns[0].regular:
            columns = (_stepped_by_leads(columns[0], leads),)
        numbers = [column for column in columns if column.counting is Counting.NUMBER or len(columns) > 1]
        if prod((column.high - column.low) / column.step + 1 for column in numbers) > MOST_PERIODS:
            raise too_far_apart(names)
        seasons: dict[int, str] = {}
        if columns[-1].regular:
            seasons = _seasons_of_pair(*columns[-2:]) if len(columns) > 1 else _seasons_of_dates(columns[0])
        if season and season > max(columns[0].span, MOST_SEASON) * prod(column.span for column in columns[1:]):
            raise InputError(f"--season {season:,} is longer than all the rows. Give the periods in one season.")
        if season:
            seasons = {season: seasons.get(season, f"the value {count(season, 'period')} earlier")}
        return cls(columns, tuple(seasons.items()))

    @property
    def regular(self) -> bool:
        return self.columns[-1].regular

    @property
    def place_in_season(self) -> str:
        """Name a period of the longest season, as in "hour of the week"."""
        length, words = self.seasons[-1]
        same = re.fullmatch("the same (.*) (?:last|one) (.*?)(?: earlier)?", words)
        return f"{same[1]} of the {same[2]}" if same else f"place in a cycle of {length}"

    @property
    def period(self) -> str | None:
        """Name a period, where the dates have a usual word for it."""
        return PERIOD_NAMES.get((self.columns[0].counting, self.step)) if self._one_date and self.regular else None

    @property
    def _one_date(self) -> bool:
        return len(self.columns) == 1 and self.columns[0].counting is not Counting.NUMBER

    @property
    def step(self) -> int:
        """The ticks in a period."""
        return round(self.columns[0].step) if self._one_date else FINE

    def tick(self, name: str | None = None) -> pl.Expr:
        """The tick of each row's time, or of another column that counts like the only time column."""
        if self._one_date:
            return self.columns[0].count(name).alias(TICK)
        periods = pl.lit(0.0)
        for column in self.columns:
            periods = periods * column.span + (column.count(name) - column.low) / column.step
        return (periods * FINE).round().cast(pl.Int64, strict=False).alias(TICK)

    def ticks(self, rows: pl.DataFrame) -> Array:
        """Give each row's tick. A row without a time comes first."""
        return rows.select(self.tick().fill_null(NEVER)).to_series().to_numpy()


def too_far_apart(names: tuple[str, ...]) -> InputError:
    return InputError(
        f"The times in {listing(map(repr, names))} lie too many steps apart to be counted. "
        "Blank any placeholder among them, or give --time none."
    )


def _day_and_week(periods_a_day: int, part: str) -> dict[int, str]:
    return {periods_a_day: f"the same {part} the day before", 7 * periods_a_day: f"the same {part} last week"}


def _seasons_of_pair(outer: TimeColumn, inner: TimeColumn) -> dict[int, str]:
    part = "hour" if inner.holds_hours else inner.name
    if outer.step == DAY or (outer.step == 1 and outer.counting is not Counting.MONTH and inner.holds_hours):
        return _day_and_week(inner.span, part)
    return {inner.span: f"the same {part} one {outer.name} earlier"} if inner.span > 1 else {}


def _seasons_of_dates(column: TimeColumn) -> dict[int, str]:
    step = column.step
    if column.counting is Counting.NUMBER:
        return {}
    if column.counting is Counting.WORKING_DAY:
        return {5: "the same day last week"}
    if column.counting is Counting.MONTH:
        name = {1: "month", 3: "quarter"}.get(round(step), "period")
        return {round(12 / step): f"the same {name} last year"} if step in (1, 2, 3, 4, 6) else {}
    if step < DAY and DAY % step == 0:
        return _day_and_week(round(DAY / step), "hour" if step == HOUR else "time")
    return {DAY: {7: "the same day last week"}, 7 * DAY: {52: "the same week last year"}}.get(round(step), {})
