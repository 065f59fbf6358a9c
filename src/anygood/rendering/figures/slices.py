"""Figures of the error by the table's other columns."""

from functools import partial

from matplotlib.axes import Axes

from anygood.formatting import cell, listing
from anygood.rendering.figures import axes, marks
from anygood.rendering.figures.chart import HEIGHT, SIGN, Chart, ModelView
from anygood.rendering.figures.style import BLUE, INK, ORANGE, fitted
from anygood.rendering.tables.places import horizon_heading, largest_segments
from anygood.result import Segment
from anygood.result.figures import ErrorsByCategory, ErrorsByNumber, InteractionErrors

# More bars than this make a figure taller than a screen.
MAX_SEGMENTS = 24
# Two names with their values must fit the key.
NAME_CELLS = 12
VALUE_CELLS = 10
# In points: what a row needs for a second bar.
SECOND_BAR_HEIGHT = 6


def segments(view: ModelView, column: str | None = None) -> Chart | None:
    """The average miss and the bias in each segment of a `by` column."""
    column = next(iter(view.model.segments), "") if column is None else column
    every = view.model.segments.get(column, [])
    if len(every) < 2 or view.figures.exact:
        return None
    if column == view.about.horizons:
        return _horizons(view, [each for each in every if each.label != cell(None)])
    shown = largest_segments(every, MAX_SEGMENTS)
    least, most = (view.unit(pick(each.mae for each in shown)) for pick in (min, max))
    spread = f"is {most} throughout" if least == most else f"runs from {least} to {most}"
    title = f"By {column}, the average miss {spread}"
    if len(shown) < len(every):
        title += f" in the {len(shown)} of {len(every):,} segments that add most to the total"
    reading = "A bias to the right of zero means predicting too low. Small segments can differ by chance."
    height = axes.rows_height([each.label for each in shown])
    return Chart(title, reading, partial(_draw_segments, view, shown), height=height)


def _draw_segments(view: ModelView, shown: list[Segment], ax: Axes) -> None:
    rows = range(len(shown))
    ax.barh(rows, [each.mae for each in shown], 0.66, color=BLUE, alpha=0.55, label="Average miss")
    marks.points(ax, [each.bias for each in shown], rows, ORANGE, marker="D", markersize=5, label="Bias")
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.axvline(view.model.scores.get("mae").value or 0, color=INK, linewidth=1, dashes=(3, 2), label="Overall miss")
    ax.use_sticky_edges = False
    axes.name_rows(ax, [each.label for each in shown])
    axes.frame(ax, view.in_unit(f"Error in {view.target}"))


def _horizons(view: ModelView, every: list[Segment]) -> Chart:
    first, last = every[0], every[-1]
    title = f"The average miss is {view.unit(first.mae)} at horizon {first.label}"
    title += f", and {view.unit(last.mae)} at {last.label}"
    return Chart(title, "A bias above zero means predicting too low.", partial(_draw_horizons, view, every))


def _draw_horizons(view: ModelView, every: list[Segment], ax: Axes) -> None:
    ahead = [float(each.label) for each in every]
    ax.plot(ahead, [each.mae for each in every], color=BLUE, marker="o", markersize=3, label="Average miss")
    ax.plot(ahead, [each.bias for each in every], color=ORANGE, marker="D", markersize=3, label="Bias")
    ax.axhline(0, color=INK, linewidth=0.8)
    axes.frame(ax, horizon_heading(view.about), view.in_unit(f"Error in {view.target}"))


def underfit(view: ModelView, term: str | None = None) -> Chart | None:
    """The error along the column, or the pair of columns, of a term that still predicts it. By default, the first."""
    terms = view.figures.terms
    if isinstance(data := terms.get(term or next(iter(terms), "")), InteractionErrors):
        return _interaction(view, data)
    return _along(view, data, f"{data.column} still helps to predict the error") if data else None


def _interaction(view: ModelView, data: InteractionErrors) -> Chart:
    title = f"{listing(data.pair)} together still predict the error"
    reading = f"The {'average error' if data.first.averaged else 'error'} by {data.along}, split by {data.split_by}."
    reading += " A sound model shows no pattern in either colour. A positive error means predicting too low."
    height = axes.rows_height(data.labels) + SECOND_BAR_HEIGHT * len(data.labels) if data.labels else HEIGHT
    return Chart(title, reading + view.sampled, partial(_draw_interaction, view, data), height=height)


def _draw_interaction(view: ModelView, data: InteractionErrors, ax: Axes) -> None:
    for side, upper, colour, marker in ((data.first, True, ORANGE, "s"), (data.second, False, BLUE, "o")):
        name = f"{fitted(data.split_by, NAME_CELLS)} {side.relation} {fitted(side.value, VALUE_CELLS)}"
        if data.labels:
            marks.paired_bars(ax, side.points.x, side.points.y, upper=upper, colour=colour, label=name)
        elif side.averaged:
            ax.plot(side.points.x, side.points.y, color=colour, linewidth=2, marker=marker, markersize=5, label=name)
        else:
            marks.dots(ax, side.points, colour, marker=marker, label=name)
    if data.labels:
        ax.axvline(0, color=INK, linewidth=0.8)
        axes.name_rows(ax, data.labels)
        axes.frame(ax, view.error_label)
    else:
        ax.axhline(0, color=INK, linewidth=0.8)
        axes.frame(ax, data.along, view.error_label)


def _along(view: ModelView, data: ErrorsByNumber | ErrorsByCategory, title: str) -> Chart:
    if isinstance(data, ErrorsByNumber):
        reading = marks.trend_reading(data.rows)
        return Chart(title, f"{reading} {SIGN}{view.sampled}", partial(_draw_by_number, view, data))
    reading = f"For each {data.column}, the dot is the average error and the bar holds 8 in 10 rows."
    reading += " To the right of zero the prediction was too low."
    if len(data.labels) < data.categories:
        reading += f" {len(data.labels)} of {data.categories:,} values are shown: those that stand out most."
    height = axes.rows_height(data.labels)
    return Chart(title, reading + view.sampled, partial(_draw_by_category, view, data), height=height)


def _draw_by_number(view: ModelView, data: ErrorsByNumber, ax: Axes) -> None:
    marks.scatter(ax, data.rows)
    marks.trend(ax, data.average)
    axes.frame(ax, data.column, view.error_label)


def _draw_by_category(view: ModelView, data: ErrorsByCategory, ax: Axes) -> None:
    ax.axvline(0, color=INK, linewidth=0.8)
    rows = range(len(data.labels))
    marks.spans(ax, rows, data.average.low, data.average.high, BLUE, width=7, alpha=0.4)
    marks.points(ax, data.average.mean, rows, BLUE)
    axes.name_rows(ax, data.labels)
    axes.frame(ax, view.error_label)
