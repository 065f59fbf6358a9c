"""Ranges for each weak segment and for the other rows, as in Mondrian conformal prediction (Vovk and others, 2005)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.measures.limits import Limits
from anygood.measures.ranges import FEWEST_ROWS, ConformalRange, Outcomes, learn_range
from anygood.measures.sample import Sample

# Conditions that must all hold: a `column`, with its `values` or its `low` and `high`. A missing end is open.
Where = list[dict[str, Any]]

# The least and the greatest of nine rows hold 8 new rows in 10. Fewer can give no range.
FEWEST_IN_SEGMENT = 9
# A smaller segment borrows the other rows' profile, so that all of its own rows can set its ends.
OWN_PROFILE_ROWS = 200


@dataclass(frozen=True)
class SegmentRanges:
    segments: Sequence[Where]
    # One for each segment, and a last one for the other rows.
    ranges: list[ConformalRange]

    def around(self, predicted: Array, places: Array) -> tuple[Array, Array]:
        """`places` gives each row's segment, as `places_of` does."""
        low, high = np.empty(len(predicted)), np.empty(len(predicted))
        for place, learned in enumerate(self.ranges):
            inside = places == place
            low[inside], high[inside] = learned.around(predicted[inside])
        return low, high


def outcomes_of(sample: Sample, model: str) -> Outcomes:
    return Outcomes(actual=sample.actual, predicted=sample.predicted(model), weight=sample.weight, lot=sample.lot)


def learn_segment_ranges(rows: Outcomes, places: Array, segments: Sequence[Where], limits: Limits) -> SegmentRanges:
    """A part with too few rows for a range gets that of all rows."""
    if not segments:
        return SegmentRanges(segments, [learn_range(rows, limits)])
    *parts, others = (rows.where(places == place) for place in range(len(segments) + 1))
    elsewhere = learn_range(others if len(others.actual) >= FEWEST_ROWS else rows, limits)
    ranges = []
    for part in parts:
        if len(part.actual) < FEWEST_IN_SEGMENT:
            ranges.append(learn_range(rows, limits))
        else:
            borrowed = elsewhere.profile if len(part.actual) < OWN_PROFILE_ROWS else None
            ranges.append(learn_range(part, limits, borrowed))
    return SegmentRanges(segments, [*ranges, elsewhere])


def places_of(rows: pl.DataFrame, segments: Sequence[Where]) -> Array:
    """Number each row by the first segment that holds it. The other rows come last."""
    places = np.full(rows.height, len(segments))
    for place, where in reversed(list(enumerate(segments))):
        places[is_inside(rows, where)] = place
    return places


def is_inside(rows: pl.DataFrame, where: Where) -> Array:
    inside: Array = np.all([_meets(_column(rows, part["column"]), part).to_numpy() for part in where], axis=0)
    return inside


def opened(rows: pl.DataFrame, where: Where) -> Where:
    """Drop each end that no row lies beyond, so that a new row past the highest seen stays with the highest."""
    return [_opened(_column(rows, part["column"]), part) if "low" in part else part for part in where]


def _opened(column: pl.Series, part: dict[str, Any]) -> dict[str, Any]:
    beyond = {"low": column < part["low"], "high": column > part["high"]}
    return {"column": part["column"]} | {end: part[end] for end, rows in beyond.items() if rows.any()}


def _column(rows: pl.DataFrame, name: str) -> pl.Series:
    """Give a column, or a part of the calendar such as `weekday of date`. What is not finite is blank."""
    if name in rows.columns:
        column = rows[name]
        return column.set(~column.is_finite().fill_null(False), None) if column.dtype.is_float() else column
    part, _, time = name.partition(" of ")
    dates = rows[time].dt
    return dates.hour() if part == "hour" else dates.strftime({"weekday": "%A", "month": "%B"}[part])


def _meets(column: pl.Series, part: dict[str, Any]) -> pl.Series:
    if "values" in part:
        # Levels are matched as text, since a group's number is only its name.
        levels = pl.Series([each for each in part["values"] if each is not None]).cast(pl.String)
        return column.cast(pl.String).is_in(levels.implode()).fill_null(None in part["values"])
    meets = column.is_not_null()
    if "low" in part:
        meets &= column >= part["low"]
    if "high" in part:
        meets &= column <= part["high"]
    return meets.fill_null(False)
