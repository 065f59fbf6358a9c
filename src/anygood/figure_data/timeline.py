"""A model's predictions and errors over time."""

from datetime import date

import numpy as np
import polars as pl

from anygood.figure_data.averages import binned_average
from anygood.figure_data.coordinates import as_numbers, rounded
from anygood.figure_data.rows import ModelRows
from anygood.figure_data.variable import DrawnVariable
from anygood.formatting import cell
from anygood.result.figures import ChangePoint, Timeline


def timeline(rows: ModelRows) -> Timeline | None:
    if not (axis := rows.shared.time_axis):
        return None
    error = rows.error.where(axis.known)
    actual = rows.shared.actual_over_time
    predicted = axis.stretches.mean(rows.predicted.where(axis.known).values)
    average = binned_average(axis.stretches.x, error)
    errors = rounded(actual - predicted)
    drawn = np.r_[errors, *((average.low, average.high) if average else ())]
    return Timeline(
        column=axis.column,
        dated=axis.dated,
        stretch=axis.stretch,
        averaged=len(actual) < len(rows.error.values),
        x=rounded(axis.stretches.mean_x),
        actual=rounded(actual),
        predicted=rounded(predicted),
        error=errors,
        window=list(DrawnVariable(drawn, np.ones(len(drawn))).window),
        points_too_low=int((actual > predicted).sum()),
        points_too_high=int((actual < predicted).sum()),
        average=average,
        change=_change_point(rows, axis.dated),
        steady=rows.rules_out("drift"),
    )


def _change_point(rows: ModelRows, dated: bool) -> ChangePoint | None:
    for finding in rows.findings_for("error_over_time"):
        at = finding.evidence.get("at")
        if isinstance(at, date if dated else int | float):
            return ChangePoint(x=float(as_numbers(pl.Series([at]))[0]), label=cell(at), caption=finding.caption)
    return None
