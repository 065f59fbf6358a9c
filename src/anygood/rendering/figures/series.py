"""One series, against what happened."""

from functools import partial

from matplotlib.axes import Axes

from anygood.formatting import percent, series_bias
from anygood.rendering.figures import axes
from anygood.rendering.figures.chart import Chart, ModelView
from anygood.rendering.figures.style import INK, ORANGE
from anygood.result import Series
from anygood.result.figures import SeriesCourse

# Up to this many predictions get a dot each.
FEW_POINTS = 30


def series(view: ModelView, label: str | None = None) -> Chart | None:
    """The actual values of a series with their recent history, and the predictions. By default, the first to fix."""
    if not (data := next((each for each in view.figures.series if label in (None, each.label)), None)):
        return None
    reading = "The gap between the lines is the error."
    if data.periods_a_point > 1:
        reading += f" Each point averages {data.periods_a_point:,} periods."
    if view.about.horizons:
        reading += " Where a period was forecast more than once, the forecasts are averaged."
    scores = next((each for each in view.model.series if each.label == data.label), None)
    title = f"{data.label} {_how_it_did(view, scores)}" if scores else data.label
    return Chart(title, reading, partial(_draw, view, data), states_finding=True)


def _how_it_did(view: ModelView, scores: Series) -> str:
    doubt = "" if scores.sure else ", which could be chance"
    rule = next((each.text for each in view.model.baselines if each.name == scores.rule), None)
    if scores.cause == "bias":
        return f"is predicted {series_bias(scores.bias, scores.too_high)}{doubt}"
    if scores.cause and rule:
        return f"is predicted worse than by {rule}{doubt}"
    share = f", or {percent(scores.wape / 100)}" if scores.wape else ""
    return f"is missed by {view.unit(scores.mae)} on average{share}"


def _draw(view: ModelView, data: SeriesCourse, ax: Axes) -> None:
    ax.plot(axes.on_axis(data.actual.x, data.dated), data.actual.y, color=INK, linewidth=1, label="Actual", zorder=3)
    marker = "o" if len(data.predicted.x) <= FEW_POINTS else ""
    when = axes.on_axis(data.predicted.x, data.dated)
    ax.plot(when, data.predicted.y, color=ORANGE, linewidth=1.8, marker=marker, markersize=3.5, label="Predicted")
    axes.frame(ax, data.column, view.in_unit(view.target), dates=data.dated)
