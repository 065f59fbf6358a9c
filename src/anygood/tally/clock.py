"""Turns time columns into whole ticks, and knows how long a period and a season are."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.formatting import cell, count
from anygood.roles import OWN
from anygood.tally.bottom_k import KEY

TICK = OWN + "tick"
# The place of a row in the input, which stands for time where a season or horizon comes without a time column.
ORDER = OWN + "order"
HOUR = 3_600 * 10**6
DAY = 24 * HOUR
# Ticks to a period of a plain number column, so that uneven values keep their order.
FINE = 1_000


@dataclass(frozen=True)
class TimeColumn:
    """How one time column counts: in microseconds, months, working days or plain numbers."""

    column: str
    unit: str
    step: float
    regular: bool

    def count(self, column: str | None = None) -> pl.Expr:
        when = pl.col(column or self.column)
        if self.unit == "number":
            return when.cast(pl.Float64)
        if self.unit == "month":
            return when.dt.year().cast(pl.Int64) * 12 + when.dt.month()
        if self.unit == "working day":
            since_monday = when.dt.epoch("d").cast(pl.Int64) + 3
            return since_monday // 7 * 5 + (since_monday % 7).clip(upper_bound=4)
        return when.cast(pl.Datetime("us")).dt.epoch("us")


def _dial(cells: pl.DataFrame, column: str) -> TimeColumn:
    known = cells.select(KEY, column).drop_nulls().unique().sort(KEY, column)
    unit = "number" if known[column].dtype.is_numeric() else "microsecond"
    step, regular = _usual_step(known, TimeColumn(column, unit, 1, True))
    if unit == "microsecond":
        dates = known[column].unique()
        if step >= 28 * DAY and (dates.dt.day().n_unique() == 1 or (dates == dates.dt.month_end()).all()):
            unit = "month"
        elif step == DAY and len(dates) >= 10 and (dates.dt.weekday() <= 5).all():
            unit = "working day"
        step, regular = _usual_step(known, TimeColumn(column, unit, 1, True))
    return TimeColumn(column, unit, step, regular)


def _usual_step(known: pl.DataFrame, dial: TimeColumn) -> tuple[float, bool]:
    """Find the usual distance between neighbours in a series, and whether the others are multiples of it."""
    counts, series = known.select(dial.count()).to_series().to_numpy(), known[KEY].to_numpy()
    steps = np.diff(counts)[series[1:] == series[:-1]]
    if not len(steps := steps[steps > 0]):
        steps = np.diff(np.unique(counts))
    if not len(steps):
        return 1, False
    step = np.quantile(steps, 0.25, method="lower")
    regular = np.mean(np.abs(steps / step - np.maximum(1, np.round(steps / step))) < 1e-6) > 0.9
    return (float(step), True) if regular else (float(np.median(steps)), False)


@dataclass(frozen=True)
class Clock:
    dials: tuple[TimeColumn, ...]
    # For each dial, its lowest count and how many periods it spans.
    ranges: tuple[tuple[float, int], ...]
    # Lengths in periods, shortest first, each with its words.
    seasons: tuple[tuple[int, str], ...]

    @classmethod
    def of(cls, cells: pl.DataFrame, columns: tuple[str, ...], season: int | None) -> "Clock":
        dials = tuple(_dial(cells, column) for column in columns)
        ends = [cells.select(low=dial.count().min(), high=dial.count().max()).row(0) for dial in dials]
        ranges = tuple(
            (low, round((high - low) / dial.step) + 1) for dial, (low, high) in zip(dials, ends, strict=True)
        )
        seasons = _seasons(dials, ranges[-1][1]) if dials[-1].regular else {}
        if season:
            seasons = {season: seasons.get(season, f"the value {count(season, 'period')} earlier")}
        return cls(dials, ranges, tuple(seasons.items()))

    @property
    def regular(self) -> bool:
        return self.dials[-1].regular

    @property
    def step(self) -> int:
        only = self.dials[0]
        return round(only.step) if len(self.dials) == 1 and only.unit != "number" else FINE

    def tick(self, column: str | None = None) -> pl.Expr:
        """The tick of each row's time, or of another column that counts like the only time column."""
        if len(self.dials) == 1 and self.dials[0].unit != "number":
            return self.dials[0].count(column).alias(TICK)
        periods = pl.lit(0.0)
        for dial, (low, span) in zip(self.dials, self.ranges, strict=True):
            periods = periods * span + (dial.count(column) - low) / dial.step
        return (periods * FINE).round().cast(pl.Int64, strict=False).alias(TICK)

    def ticks(self, rows: pl.DataFrame, column: str | None = None) -> Array:
        """Give each row's tick. A row without a time comes first."""
        return rows.select(self.tick(column).fill_null(np.iinfo(np.int64).min)).to_series().to_numpy()


def _seasons(dials: tuple[TimeColumn, ...], span: int) -> dict[int, str]:
    last = dials[-1]
    if len(dials) > 1:
        outer = dials[-2]
        daily = outer.step == DAY or (outer.step == 1 and outer.column.lower() in ("day", "doy", "dayofyear"))
        part = "hour" if last.column.lower() in ("hr", "hour", "h") else last.column
        if daily:
            return {span: f"the same {part} the day before", 7 * span: f"the same {part} last week"}
        return {span: f"the same {part} one {outer.column} earlier"} if span > 1 else {}
    if last.unit == "working day":
        return {5: "the same day last week"}
    if last.unit == "month":
        name = {1: "month", 3: "quarter"}.get(round(last.step), "period")
        return {round(12 / last.step): f"the same {name} last year"} if last.step in (1, 2, 3, 4, 6) else {}
    if last.unit == "number":
        return {}
    if last.step < DAY and DAY % last.step == 0:
        part, daily_periods = "hour" if last.step == HOUR else "time", round(DAY / last.step)
        return {daily_periods: f"the same {part} the day before", 7 * daily_periods: f"the same {part} last week"}
    return {DAY: {7: "the same day last week"}, 7 * DAY: {52: "the same week last year"}}.get(round(last.step), {})


def moment(column: str, value: object) -> str:
    """Name a point in time: a date speaks for itself, and a number needs its column."""
    return cell(value) if isinstance(value, date) else f"{'row' if column == ORDER else column} {cell(value)}"
