"""Puts a chart on axes, and axes on a figure of our own."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from anygood.rendering.figures import axes, style
from anygood.rendering.figures.chart import WIDTH, Chart
from anygood.rendering.text import cells, shorten, visible, wrap

POINTS = 72
# In letters: what fits a line of the title, and about three lines.
TITLE_CELLS = 52
LONGEST_TITLE = 150
# In points: the room around the axes, and for each text that stands there.
EDGE = 8
RIGHT_MARGIN = 18
BOTTOM_MARGIN = 38
Y_LABEL_ROOM = 18
LEGEND_ROOM = 22
TITLE_LINE = 15
# In points: the y label from the left edge, the x label below the axes and past their end, the title from the corner.
Y_LABEL_INSET = 13
X_LABEL_DROP = 22
X_LABEL_OVERHANG = 16
TITLE_INSET = 6
# The width of a letter as a share of its size, in the widest font that a browser is likely to choose.
LETTER = 0.64
# All threads share Matplotlib's settings and the warning filters, so one draws at a time.
DRAWING = RLock()


@contextmanager
def own_settings(salt: str) -> Iterator[None]:
    """Draw with Matplotlib's defaults, and then put the user's settings back."""
    ours = {"svg.fonttype": "none", "svg.hashsalt": salt, "font.family": style.FONT}
    with DRAWING, matplotlib.style.context(["default", ours]), warnings.catch_warnings():
        # In SVG the letters stay text, which the viewer sets in its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def title_lines(chart: Chart) -> list[str]:
    return wrap(shorten(visible(chart.title), LONGEST_TITLE), TITLE_CELLS)


def inches(chart: Chart, title: list[str]) -> tuple[float, float]:
    title_room = TITLE_LINE * len(title) + EDGE if title else 0
    return WIDTH / POINTS, (chart.height + title_room) / POINTS


def draw_on(ax: Axes, chart: Chart) -> None:
    chart.draw(ax)
    axes.key(ax)


def figure_of(chart: Chart, titled: bool) -> Figure:
    """Give the chart a figure. Margins follow from the labels, which is several times faster than a layout engine."""
    title = title_lines(chart) if titled else []
    figure = Figure(inches(chart, title), facecolor=style.PAPER)
    ax, height = figure.add_axes((0, 0, 1, 1)), figure.get_figheight() * POINTS
    draw_on(ax, chart)
    if ax.axison:
        _make_room_for_labels(ax, chart.height, height)
    else:
        ax.set_position((TITLE_INSET / WIDTH, 0, 1 - 2 * TITLE_INSET / WIDTH, (chart.height - EDGE) / height))
    # A title at a fixed height spares the search for a free one.
    ax.set_title("", y=1)
    if title:
        text = "\n".join(title)
        corner = TITLE_INSET / WIDTH, 1 - TITLE_INSET / height
        figure.text(*corner, text, va="top", size=11.5, color=style.INK, **style.lettering(text))
    return figure


def _make_room_for_labels(ax: Axes, below_title: float, height: float) -> None:
    labels = ax.yaxis.get_major_formatter().format_ticks(list(ax.get_yticks()))
    widest = max((cells(line) for label in labels for line in label.split("\n")), default=0)
    left = EDGE + widest * LETTER * style.SIZE + (Y_LABEL_ROOM if ax.get_ylabel() else 0)
    width = WIDTH - left - RIGHT_MARGIN
    tall = below_title - BOTTOM_MARGIN - (LEGEND_ROOM if ax.get_legend() else EDGE)
    ax.set_position((left / WIDTH, BOTTOM_MARGIN / height, width / WIDTH, tall / height))
    ax.yaxis.set_label_coords((Y_LABEL_INSET - left) / width, 0.5)
    half = cells(ax.get_xlabel()) * LETTER * style.SIZE / 2
    ax.xaxis.set_label_coords(min(0.5, (width + X_LABEL_OVERHANG - half) / width), -X_LABEL_DROP / tall)
