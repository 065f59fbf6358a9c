"""Places the rows in time, and groups them into few enough points to draw."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.figure_data.averages import RowGroups
from anygood.figure_data.coordinates import as_numbers, drawable
from anygood.figure_data.variable import DrawnVariable
from anygood.measures.sample import Sample
from anygood.roles import ORDER
from anygood.tally.clock import FINE, Clock

# Two points show no course, and more than the most are closer together than their line is wide.
MIN_POINTS = 3
MAX_POINTS = 400
# A season sets the length of a stretch only if it comes round this often.
MIN_SEASONS = 10
PARTS_OF_A_DAY = {"second": "1s", "minute": "1m", "hour": "1h"}
WHOLE_DAYS = {"day": "1d", "week": "1w", "month": "1mo", "year": "1y"}


@dataclass(frozen=True)
class TimeAxis:
    column: str
    dated: bool
    # Marks the rows that have a time. The groups hold only those.
    known: Array
    stretch: str
    stretches: RowGroups


def time_axis(sample: Sample) -> TimeAxis | None:
    history, ticks = sample.plan.history, sample.ticks
    if history is None or ticks is None:
        return None
    column = sample.rows[sample.roles.time[0]]
    when = _places(as_numbers(column), ticks, history.clock)
    known = drawable(when) & (ticks > np.iinfo(np.int64).min)
    stretch, group = _stretches(column.filter(known), when[known], history.clock)
    if group.max(initial=-1) + 1 < MIN_POINTS:
        return None
    return TimeAxis(
        column="row" if column.name == ORDER else column.name,
        dated=column.dtype.is_temporal(),
        known=known,
        stretch=stretch,
        stretches=RowGroups(group, DrawnVariable(when[known], sample.weight[known])),
    )


def _places(first: Array, ticks: Array, clock: Clock) -> Array:
    """Place rows on the axis of the first time column, with further ones, such as the hour, as parts of its step."""
    if len(clock.columns) == 1 or not len(steps := np.diff(np.unique(first[np.isfinite(first)]))):
        return first
    ticks_a_step = FINE * float(prod(column.span for column in clock.columns[1:]))
    places: Array = first + ticks % ticks_a_step / ticks_a_step * steps.min()
    return places


def _stretches(column: pl.Series, when: Array, clock: Clock) -> tuple[str, Array]:
    """Name the shortest stretch of time that leaves few enough points, and number each row's stretch."""
    for name, starts in _natural_stretches(column, when, clock):
        if len(distinct := np.unique(starts)) <= MAX_POINTS:
            return name, distinct.searchsorted(starts)
    last = len(distinct) - 1
    seasons = [] if len(clock.columns) > 1 else [length for length, _ in clock.seasons if length * MIN_SEASONS <= last]
    season = max([1, *seasons])
    length = season * (last // (season * MAX_POINTS // 2) + 1)
    return "stretch", distinct.searchsorted(starts) // length


def _natural_stretches(column: pl.Series, when: Array, clock: Clock) -> Iterator[tuple[str, Array]]:
    # Whole days and weeks, since a stretch of some other length would beat against the season and draw false waves.
    yield "period", when
    if column.dtype.is_temporal():
        for name, every in (WHOLE_DAYS if column.dtype == pl.Date else PARTS_OF_A_DAY | WHOLE_DAYS).items():
            yield name, as_numbers(column.dt.truncate(every))
    elif len(clock.columns) > 1:
        yield column.name, as_numbers(column)
