"""Finds the figure for a place in the report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from anygood.rendering.elements import Slot
from anygood.rendering.figures import calibration, choices, drivers, errors, findings, over_time, series, slices
from anygood.rendering.figures.chart import Chart, ModelView

FIGURES: dict[str, Callable[[ModelView], Chart | None]] = {
    "residuals": errors.residuals,
    "predicted_vs_actual": errors.predicted_vs_actual,
    "misses": errors.misses,
    "worst": errors.worst,
    "qq": errors.qq,
    "fitted_line": errors.fitted_line,
    "segments": slices.segments,
    "finding": findings.finding,
    "weak_segment": partial(findings.finding, code="weak_segment"),
    "setbacks": findings.setbacks,
    "series": series.series,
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
# These draw one of several things, and the first by default.
OF_SEVERAL: dict[str, tuple[Callable[[ModelView, str], Chart | None], Callable[[ModelView], list[str]]]] = {
    "finding": (findings.finding, lambda view: [each.code for each in view.model.findings if each.bars]),
    "segments": (slices.segments, lambda view: list(view.model.segments)),
    "underfit": (slices.underfit, lambda view: list(view.figures.terms)),
    "effect": (drivers.effect, lambda view: [each.column for each in view.model.drivers if each.curve]),
    "series": (series.series, lambda view: [each.label for each in view.figures.series]),
}


def subjects(view: ModelView, name: str) -> list[str]:
    """List what a figure can be drawn for, if it is one of several."""
    return OF_SEVERAL[name][1](view) if name in OF_SEVERAL else []


def chart_for(view: ModelView, slot: Slot) -> Chart | None:
    """Give the chart, if it applies. The captions of the findings that name it take the place of its own title."""
    # A finding in a report from a later release may name a figure that this one lacks.
    if slot.name not in FIGURES:
        return None
    chart = FIGURES[slot.name](view) if slot.subject is None else OF_SEVERAL[slot.name][0](view, slot.subject)
    if chart and not chart.states_finding and (claim := view.claim(slot.name)):
        return replace(chart, title=claim)
    return chart
