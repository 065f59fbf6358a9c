"""Figures along time."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from anygood.formatting import capitalised
from anygood.rendering.figures import axes, marks
from anygood.rendering.figures.chart import SIGN, Chart, ModelView
from anygood.rendering.figures.style import BLUE, INK, ORANGE, fitted
from anygood.result.figures import Timeline

# Past this many points, thinner lines keep their zigzags apart.
FEW_POINTS = 120
# A longer name for a stretch would not fit the key.
STRETCH_CELLS = 10


def over_time(view: ModelView) -> Chart | None:
    """The actual and the predicted value over time."""
    if not (data := view.figures.timeline):
        return None
    subject, reading = "The prediction", "The gap between the lines is the error."
    if data.averaged:
        subject = "The average prediction"
        reading = f"Each point averages the rows of one {data.stretch}, so misses in opposite directions cancel."
    low, high = data.points_too_low, data.points_too_high
    title = (
        f"{subject} is too {'low' if low > high else 'high'} at {max(low, high):,} of {len(data.x):,} points in time"
    )
    if view.figures.exact:
        title = "The predictions match throughout"
    return Chart(title, reading + view.sampled, partial(_draw_over_time, view, data))


def _draw_over_time(view: ModelView, data: Timeline, ax: Axes) -> None:
    x, width = axes.on_axis(data.x, data.dated), 1 if len(data.x) <= FEW_POINTS else 0.55
    ax.plot(x, data.actual, color=INK, linewidth=width, label="Actual", zorder=3)
    ax.plot(x, data.predicted, color=ORANGE, linewidth=1.8 * width, label="Predicted")
    axes.frame(ax, data.column, view.in_unit(view.target), dates=data.dated)


def error_over_time(view: ModelView) -> Chart | None:
    """The error over time, with its local average and spread."""
    if not (data := view.figures.timeline) or view.figures.exact:
        return None
    title, states_finding = f"Misses average {view.score('mae')} over the whole period", False
    if data.change and data.change.caption:
        moment = data.change.label if data.dated else f"{data.column} {data.change.label}"
        title, states_finding = f"{capitalised(data.change.caption)}, around {moment}", True
    elif data.steady and not view.has_finding("error_over_time"):
        title = "No lasting change in the error stands out"
    reading = f"{SIGN} The blue line is the {'average error' if data.averaged else 'error'} of each {data.stretch}."
    if min(data.error) < data.window[0] or max(data.error) > data.window[1]:
        reading += " A cross lies off the scale."
    if data.change:
        reading += " The dotted line marks the change."
    draw = partial(_draw_error_over_time, view, data)
    return Chart(title, reading + view.sampled, draw, states_finding=states_finding)


def _draw_error_over_time(view: ModelView, data: Timeline, ax: Axes) -> None:
    label = f"Each {fitted(data.stretch, STRETCH_CELLS)}"
    x, error = axes.on_axis(data.x, data.dated), np.clip(data.error, data.window[0], data.window[1])
    ax.plot(x, error, color=BLUE, linewidth=0.8, label=label)
    if (far := error != data.error).any():
        ax.plot(x[far], error[far], linestyle="none", color=INK, marker="x", markersize=5)
    marks.trend(ax, data.average, dates=data.dated)
    if data.change:
        ax.axvline(axes.on_axis([data.change.x], data.dated)[0], color=INK, linewidth=1.2, dashes=(1, 2))
    axes.frame(ax, data.column, view.error_label, dates=data.dated)
