"""Figures of what a model claims against what happened: its intervals and quantiles, and its totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.axes import Axes

from anygood.formatting import number, percent
from anygood.rendering.figures import axes
from anygood.rendering.figures.chart import Chart, ModelView
from anygood.rendering.figures.style import BLUE, GREY, INK, ORANGE
from anygood.result import Estimate

# Fewer parts than this show no trend along the prediction.
FEWEST_TENTHS = 3


@dataclass(frozen=True)
class Claimed:
    name: str
    level: float
    held: Estimate


def calibration(view: ModelView) -> Chart | None:
    """The share that each quantile has below it, and that each interval holds, against what it claims."""
    model = view.model
    quantiles = [Claimed(q.column, q.level, Estimate(q.share_below, q.low, q.high)) for q in model.quantiles]
    intervals = [Claimed("the interval", each.level, each.coverage) for each in model.own_intervals if each.level]
    if not (every := quantiles + intervals):
        return None
    worst = max(every, key=lambda each: abs((each.held.value or 0) - each.level))
    title = f"{'At worst, ' if len(every) > 1 else ''}{worst.name} claims {percent(worst.level)}"
    title += f" and has {percent(worst.held.value or 0)}"
    reading = "Over all rows. A point on the diagonal keeps its claim. A line is a 95% interval."
    return Chart(title, reading, partial(_draw_calibration, quantiles, intervals))


def _draw_calibration(quantiles: list[Claimed], intervals: list[Claimed], ax: Axes) -> None:
    ax.plot([0, 100], [0, 100], color=INK, linewidth=0.8)
    for claims, colour, marker, label in (
        (quantiles, BLUE, "o", "Below a quantile"),
        (intervals, ORANGE, "s", "Inside an interval"),
    ):
        if claims:
            _points(
                ax, [100 * each.level for each in claims], [each.held for each in claims], 100, colour, marker, label
            )
    axes.frame(ax, "Claimed (%)", "Actual values (%)")


def tenths(view: ModelView) -> Chart | None:
    """Actual over expected in each tenth of the predictions."""
    every = [each for each in view.model.tenths if each.actual_to_expected.value is not None]
    if len(every) < FEWEST_TENTHS:
        return None
    ratios = [each.actual_to_expected for each in every]
    least, most = (number(pick(each.value or 0 for each in ratios)) for pick in (min, max))
    title = (
        f"Actual over expected runs from {least} to {most}, and the top tenth has a lift of {number(every[-1].lift, 2)}"
    )
    reading = "Above 1, the predictions add up to too little. A line is a 95% interval."
    reading += " Lift is a tenth's average over that of all rows."
    return Chart(title, reading, partial(_draw_tenths, ratios))


def _draw_tenths(ratios: list[Estimate], ax: Axes) -> None:
    ax.axhline(1, color=GREY, linewidth=1)
    _points(ax, list(range(1, len(ratios) + 1)), ratios, 1, BLUE, "o", None)
    axes.frame(ax, "Tenth of the predictions, lowest first", "Actual / expected")


def _points(
    ax: Axes, x: Sequence[float], y: list[Estimate], factor: float, colour: str, marker: str, label: str | None
) -> None:
    for at, each in zip(x, y, strict=True):
        if each.low is not None and each.high is not None:
            ax.plot([at, at], [factor * each.low, factor * each.high], color=colour, linewidth=1.4)
    ax.plot(
        x,
        [factor * (each.value or 0) for each in y],
        linestyle="",
        color=colour,
        marker=marker,
        markersize=5,
        label=label,
    )
