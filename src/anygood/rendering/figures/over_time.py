"""Figures along time."""

from datetime import date

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from anygood.formatting import cell
from anygood.measures import curves
from anygood.rendering.figures import marks
from anygood.rendering.figures.chart import Chart, Scene
from anygood.rendering.figures.errors import SIGN, error_label
from anygood.rendering.figures.marks import BLUE, INK, ORANGE
from anygood.rendering.numbers import with_unit


def _averaged(scene: Scene, line: curves.Timeline) -> bool:
    return len(line.x) < len(scene.error)


def _dated(scene: Scene) -> bool:
    return scene.test.rows[scene.test.plan.roles.time[0]].dtype.is_temporal()


def over_time(scene: Scene) -> Chart | None:
    """The actual and the predicted value over time."""
    if not (line := scene.timeline):
        return None
    low, high = (int((side * (line.actual - line.predicted) > 0).sum()) for side in (1, -1))

    def draw(ax: Axes) -> None:
        x, width = marks.on_axis(line.x, _dated(scene)), 1 if len(line.x) <= 120 else 0.55
        ax.plot(x, line.actual, color=INK, linewidth=width, label="Actual", zorder=3)
        ax.plot(x, line.predicted, color=ORANGE, linewidth=1.8 * width, label="Predicted")
        marks.frame(ax, scene.clock_name, with_unit(scene.target, scene.about.unit), _dated(scene))

    title = f"The {'average ' * _averaged(scene, line)}prediction is too {'low' if low > high else 'high'}"
    title += f" at {max(low, high):,} of {len(line.x):,} points in time"
    reading = "The gap between the lines is the error."
    if _averaged(scene, line):
        reading = f"Each point averages the rows of one {line.stretch}, so misses in opposite directions cancel."
    return Chart("The predictions match throughout" if scene.exact else title, reading + scene.sampled, draw)


def error_over_time(scene: Scene) -> Chart | None:
    """The error over time, with its local average and spread."""
    if not (line := scene.timeline) or scene.exact:
        return None
    drift, dated = scene.found("drift"), _dated(scene)
    at = drift.evidence.get("at") if drift else None
    title = f"Misses average {scene.score('mae')} over the whole period"
    if drift:
        title = "The error changes over time"
        title += "" if at is None else f", around {'' if dated else scene.clock_name + ' '}{cell(at)}"
    elif scene.found("autocorrelation"):
        title = "Errors persist from one period to the next"
    elif scene.passed("drift") and not scene.found("small_sample"):
        title = "No lasting change in the error stands out"

    def draw(ax: Axes) -> None:
        known = np.isfinite(line.when)
        label = f"Each {marks.fitted(line.stretch, 10)}"
        ax.plot(marks.on_axis(line.x, dated), line.actual - line.predicted, color=BLUE, linewidth=0.8, label=label)
        marks.trend(ax, curves.local_average(line.when[known], scene.error[known], scene.test.weight[known]), dated)
        if isinstance(at, date if dated else int | float):
            place = marks.on_axis(curves.as_numbers(pl.Series([at])), dated)[0]
            ax.axvline(place, color=INK, linewidth=1.2, dashes=(1, 2))
        marks.frame(ax, scene.clock_name, error_label(scene), dated)

    reading = f"{SIGN} The blue line is the {'average ' * _averaged(scene, line)}error of each {line.stretch}."
    return Chart(title, reading + " The dotted line marks the change." * (at is not None) + scene.sampled, draw)
