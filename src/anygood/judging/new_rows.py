"""Predictions of new rows, each with the range that the judged rows call for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.measures.segment_ranges import SegmentRanges, places_of
from anygood.metrics.undo import Undo
from anygood.options import Options
from anygood.reading import read_frame


@dataclass(frozen=True)
class Ranger:
    """It holds no row, so it can be pickled with the report."""

    ranges: SegmentRanges
    # Of the columns that tell which weak segment a row is in.
    schema: dict[str, pl.DataType]
    undo: Undo | None
    # For a model of several targets, the place of this one.
    output: int

    def __call__(self, rows: Any, model: Any) -> pl.DataFrame:
        rows = rows.collect() if isinstance(rows, pl.LazyFrame) else rows
        predicted = np.asarray(model.predict(rows), float)
        predicted = predicted[:, self.output] if predicted.ndim == 2 else predicted
        predicted = self.undo(predicted) if self.undo else predicted
        places = np.zeros(len(predicted), int)
        if self.schema:
            if isinstance(rows, np.ndarray) and rows.ndim == 2 and hasattr(model, "features"):
                rows = dict(zip(model.features, rows.T, strict=True))
            frame = read_frame(rows, like=self.schema)
            if missing := [repr(name) for name in self.schema if name not in frame.columns]:
                raise InputError(f"The ranges differ by {listing(missing)}, which these rows lack. Add that.")
            places = places_of(frame, self.ranges.segments)
        with np.errstate(all="ignore"):
            low, high = self.ranges.around(predicted, places)
        return pl.DataFrame({"predicted": predicted, "range_low": low, "range_high": high})


def ranger(ranges: SegmentRanges, schema: pl.Schema, options: Options) -> Ranger:
    """A segment may go by a part of the calendar, such as `weekday of date`."""
    named = (part["column"] for where in ranges.segments for part in where)
    columns = (name if name in schema else name.partition(" of ")[2] for name in named)
    return Ranger(
        ranges, {name: schema[name] for name in columns}, options.undo, options.output[0] if options.output else 0
    )
