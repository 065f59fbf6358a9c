"""Puts a chart on axes, and axes on a figure of our own."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from anygood.rendering.blocks import shorten, visible
from anygood.rendering.figures import marks
from anygood.rendering.figures.chart import WIDTH, Chart
from anygood.rendering.terminal import cells, wrap

POINTS = 72
TITLE_CELLS, TITLE_LINE, LONGEST_TITLE = 52, 15, 150
# The width of a letter as a share of its size, in the widest font that a browser is likely to choose.
LETTER = 0.64


@contextmanager
def own_settings(salt: str) -> Iterator[None]:
    """Draw with Matplotlib's defaults, and then put the user's settings back."""
    ours = {"svg.fonttype": "none", "svg.hashsalt": salt, "font.family": marks.FONT}
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(ours)  # type: ignore[arg-type]
        # In SVG the letters stay text, which the viewer sets in its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def title_lines(chart: Chart) -> list[str]:
    return wrap(shorten(visible(chart.title), LONGEST_TITLE), TITLE_CELLS)


def inches(chart: Chart, title: list[str]) -> tuple[float, float]:
    return WIDTH / POINTS, (chart.height + TITLE_LINE * len(title) + 8 * bool(title)) / POINTS


def draw_on(ax: Axes, chart: Chart) -> None:
    chart.draw(ax)
    marks.key(ax)


def figure_of(chart: Chart, titled: bool) -> Figure:
    """Give the chart a figure. Margins follow from the labels, which is several times faster than a layout engine."""
    title = title_lines(chart) if titled else []
    figure = Figure(inches(chart, title), facecolor=marks.PAPER)
    ax, height = figure.add_axes((0, 0, 1, 1)), figure.get_figheight() * POINTS
    draw_on(ax, chart)
    labels = ax.yaxis.get_major_formatter().format_ticks(list(ax.get_yticks()))
    widest = max((cells(line) for label in labels for line in label.split("\n")), default=0)
    left, bottom = 8 + widest * LETTER * marks.SIZE + 18 * bool(ax.get_ylabel()), 38
    width, tall = WIDTH - left - 18, chart.height - bottom - (22 if ax.get_legend() else 8)
    ax.set_position((left / WIDTH, bottom / height, width / WIDTH, tall / height))
    ax.yaxis.set_label_coords((13 - left) / width, 0.5)
    half = cells(ax.get_xlabel()) * LETTER * marks.SIZE / 2
    ax.xaxis.set_label_coords(min(0.5, (width + 16 - half) / width), -22 / tall)
    # A title at a fixed height spares the search for a free one.
    ax.set_title("", y=1)
    if title:
        text = "\n".join(title)
        figure.text(6 / WIDTH, 1 - 6 / height, text, va="top", size=11.5, color=marks.INK, **marks.lettering(text))
    return figure
