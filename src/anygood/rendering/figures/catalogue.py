"""Finds the figure for a place in the report."""

from collections.abc import Callable
from dataclasses import replace

from anygood.rendering.elements import Slot
from anygood.rendering.figures import calibration, choices, drivers, errors, over_time, slices
from anygood.rendering.figures.chart import Chart, ModelView

FIGURES: dict[str, Callable[[ModelView], Chart | None]] = {
    "residuals": errors.residuals,
    "predicted_vs_actual": errors.predicted_vs_actual,
    "misses": errors.misses,
    "worst": errors.worst,
    "qq": errors.qq,
    "fitted_line": errors.fitted_line,
    "segments": slices.segments,
    "weak_segment": slices.weak_segment,
    "underfit": slices.underfit,
    "over_time": over_time.over_time,
    "error_over_time": over_time.error_over_time,
    "comparison": choices.comparison,
    "baselines": choices.baselines,
    "train_and_test": choices.train_and_test,
    "ladder": choices.ladder,
    "learning_curve": choices.learning_curve,
    "cost": choices.cost,
    "calibration": calibration.calibration,
    "drivers": drivers.drivers,
    "effect": drivers.effect,
    "tenths": calibration.tenths,
}
BY_COLUMN = {"segments": slices.segments, "effect": drivers.effect}


def chart_for(view: ModelView, slot: Slot) -> Chart | None:
    """Give the chart, if it applies. The captions of the findings that name it take the place of its own title."""
    # A finding in a report from a later release may name a figure that this one lacks.
    if slot.name not in FIGURES:
        return None
    chart = FIGURES[slot.name](view) if slot.column is None else BY_COLUMN[slot.name](view, slot.column)
    if chart and not chart.states_finding and (claim := view.claim(slot.name)):
        return replace(chart, title=claim)
    return chart
