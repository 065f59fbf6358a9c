"""Figures of the rows and their errors."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from anygood.formatting import capitalised, cell, percent
from anygood.rendering.figures import axes, marks
from anygood.rendering.figures.chart import SIGN, Chart, ModelView
from anygood.rendering.figures.style import BLUE, GREY, INK, ORANGE, fitted
from anygood.rendering.numbers import to_places
from anygood.rendering.tables.worst import row_name
from anygood.result.figures import (
    ActualByPrediction,
    ErrorsByPrediction,
    FittedLine,
    MissHistogram,
    NormalQuantiles,
    Points,
)

# More bars than this make the figure taller than the table beside it.
MAX_WORST = 15
# Two scores of this length fit the key.
SCORE_CELLS = 20


def residuals(view: ModelView) -> Chart | None:
    """The error against the prediction, with its local average and spread."""
    if not (data := view.figures.residuals):
        return None
    title = f"Misses average {view.score('mae')}, and reach {view.score('largest_miss')}"
    if data.even and not view.has_finding("residuals"):
        title = "No bend or fan stands out along the prediction"
    reading = f"{marks.trend_reading(data.rows)} {SIGN} A sound model leaves a level, even band.{view.sampled}"
    return Chart(title, reading, partial(_draw_residuals, view, data))


def _draw_residuals(view: ModelView, data: ErrorsByPrediction, ax: Axes) -> None:
    marks.scatter(ax, data.rows)
    marks.trend(ax, data.average)
    axes.frame(ax, view.in_unit(f"Predicted {view.target}"), view.error_label)


def predicted_vs_actual(view: ModelView) -> Chart | None:
    """The actual value against the prediction, with the diagonal of exact predictions."""
    if not (data := view.figures.predicted_vs_actual):
        return None
    if (r2 := view.model.scores.get("r2").value) is None:
        title = f"Predictions miss by {view.score('mae')} on average"
    elif r2 < 0:
        title = "The predictions have a larger squared error than the mean of these rows"
    else:
        varying = "the actual values" if view.target == "value" else view.target
        title = f"The predictions explain {percent(r2)} of the variation in {varying}"
    reading = f"{marks.scatter_reading(data.rows)} Above the line the prediction was too low, below it too high."
    return Chart(title, reading + view.sampled, partial(_draw_predicted_vs_actual, view, data))


def _draw_predicted_vs_actual(view: ModelView, data: ActualByPrediction, ax: Axes) -> None:
    marks.scatter(ax, data.rows)
    ends = [min(ax.dataLim.min), max(ax.dataLim.max)]
    ax.plot(ends, ends, color=INK, linewidth=0.9, label="Exact")
    _limits(view, ends, ax)
    axes.frame(ax, view.in_unit(f"Predicted {view.target}"), view.in_unit(f"Actual {view.target}"))


def _limits(view: ModelView, ends: list[float], ax: Axes) -> None:
    """Draw the limits that a finding names: where the actual values stop, and where predictions cannot be."""
    for side, edge in zip(("floor", "cap"), ends, strict=True):
        capped, impossible = (view.evidence(code).get(side) for code in ("capped", "impossible"))
        if isinstance(capped, float | int):
            ax.axhline(capped, color=ORANGE, linewidth=1.2, dashes=(3, 2), label=capitalised(side))
        if isinstance(impossible, float | int):
            ax.axvspan(edge, impossible, color=ORANGE, alpha=0.18, linewidth=0)
            ax.axvline(
                impossible,
                color=ORANGE,
                linewidth=1,
                label=f"{'Below' if side == 'floor' else 'Above'} {cell(impossible)}",
            )


def misses(view: ModelView) -> Chart | None:
    """How large the misses are, with MAE and RMSE marked."""
    mae, rmse = (view.model.scores.get(name).value for name in ("mae", "rmse"))
    if not (data := view.figures.misses) or not mae or not rmse:
        return None
    title = f"Half of the misses are within {view.score('median_miss')}; the largest is {view.score('largest_miss')}"
    reading = "The further RMSE lies beyond MAE, the more a few large misses weigh."
    if data.beyond:
        reading += f" Beyond the right edge: {percent(data.beyond)} of the rows."
    return Chart(title, reading + view.sampled, partial(_draw_misses, view, data, mae, rmse))


def _draw_misses(view: ModelView, data: MissHistogram, mae: float, rmse: float, ax: Axes) -> None:
    ax.stairs([100 * share for share in data.shares], data.edges, fill=True, color=BLUE, alpha=0.55, linewidth=0)
    ax.axvline(mae, color=ORANGE, linewidth=2, label=f"MAE {fitted(view.score('mae'), SCORE_CELLS)}")
    ax.axvline(rmse, color=INK, linewidth=1.3, dashes=(3, 2), label=f"RMSE {fitted(view.score('rmse'), SCORE_CELLS)}")
    axes.frame(ax, view.in_unit("Size of the miss"), "Share of rows (%)")


def qq(view: ModelView) -> Chart | None:
    """The errors' quantiles against those of a normal distribution."""
    if not (data := view.figures.qq):
        return None
    write = to_places(data.normal_high - data.normal_low)
    title = f"The middle {percent(data.middle)} of errors run from {write(data.low)} to {write(data.high)}"
    title += f"; a bell curve gives {write(data.normal_low)} to {write(data.normal_high)}"
    reading = "A normal Q-Q plot. Ends steeper than the line mean more large misses than a bell curve gives."
    return Chart(title, reading + view.sampled, partial(_draw_qq, view, data))


def _draw_qq(view: ModelView, data: NormalQuantiles, ax: Axes) -> None:
    marks.dots(ax, data.points)
    ends = data.points.x[:1] + data.points.x[-1:]
    ax.plot(ends, ends, color=INK, linewidth=0.9, label="Normal errors")
    axes.frame(ax, view.in_unit("Expected of normal errors"), view.error_label)


def worst(view: ModelView) -> Chart | None:
    """The worst misses as signed bars."""
    shown = [miss for miss in view.model.worst if miss.error][:MAX_WORST]
    if view.figures.exact or len(shown) < 2:
        return None
    labels = [row_name(miss, view.about) or f"No. {place}" for place, miss in enumerate(shown, 1)]
    errors = [miss.error for miss in shown]
    low = sum(error > 0 for error in errors)
    title = f"The {len(shown)} worst predictions: {low} too low, {len(shown) - low} too high"
    if low in (0, len(shown)):
        title = f"The {len(shown)} worst predictions are all too {'low' if low else 'high'}"
    reading = f"The average miss, for scale, is {view.score('mae')}."
    return Chart(title, reading, partial(_draw_worst, view, labels, errors), height=axes.rows_height(labels))


def _draw_worst(view: ModelView, labels: list[str], errors: list[float], ax: Axes) -> None:
    for too_low, colour, label in ((False, ORANGE, "Predicted too high"), (True, BLUE, "Predicted too low")):
        if rows := [row for row, error in enumerate(errors) if (error > 0) == too_low]:
            ax.barh(rows, [errors[row] for row in rows], 0.66, color=colour, label=label)
    ax.axvline(0, color=INK, linewidth=0.8)
    axes.name_rows(ax, labels)
    axes.frame(ax, view.error_label)


def fitted_line(view: ModelView) -> Chart | None:
    """For one feature: the fitted line with its residuals, training rows beside test rows."""
    if not (data := view.figures.fitted_line):
        return None
    title = f"Predicting from {data.feature} alone misses by {view.score('mae')} on average"
    if {"train", "test"} <= view.model.metrics.keys():
        title += f" on test rows, and by {view.score('mae', 'train')} on training rows"
    reading = f"{marks.scatter_reading(data.test)} A row's height above or below the line is its error."
    if data.thinned:
        reading += " Only a sample of the rows is drawn."
    return Chart(title, reading, partial(_draw_fitted_line, view, data))


def _draw_fitted_line(view: ModelView, data: FittedLine, ax: Axes) -> None:
    if data.train.x:
        marks.dots(ax, data.train, GREY, label="Train", markerfacecolor="none", markeredgewidth=0.9, alpha=1)
    if data.stems.x and isinstance(data.test, Points):
        # One line with gaps is lighter than a line for each row.
        ends = [end for stem in zip(data.test.y, data.stems.y, strict=True) for end in (*stem, np.nan)]
        ax.plot(np.repeat(data.stems.x, 3), ends, color=BLUE, linewidth=0.7, alpha=0.5)
    marks.scatter(ax, data.test, label="Test" if data.train.x else None)
    ax.plot(data.line.x, data.line.y, color=ORANGE, linewidth=2.2, label="Predicted", zorder=4)
    axes.frame(ax, data.feature, view.in_unit(view.target))
