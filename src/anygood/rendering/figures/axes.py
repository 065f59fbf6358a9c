"""The frame, ticks, labels and key that the figures share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.ticker import Formatter, MaxNLocator

from anygood.arrays import Array
from anygood.rendering.figures.style import GREY, RULE, SIZE, SOFT, fitted, lettering
from anygood.rendering.text import cells, visible, wrap

# What fits along each axis and beside a row, in terminal cells, which count a wide letter twice.
X_LABEL_CELLS = 52
Y_LABEL_CELLS = 32
ROW_LABEL_CELLS = 22
MAX_LABEL_LINES = 3
# Ticks are thinned, in these steps, until their labels together are no longer than an axis has room for.
TICK_COUNTS = (6, 3, 2)
TICK_CELLS = 36
# Outside this range, a tick is shorter with an exponent.
SMALLEST_PLAIN_TICK = 1e-4
LARGEST_PLAIN_TICK = 1e15
SUFFIXES = {"T": 1e12, "B": 1e9, "M": 1e6, "k": 1e3}
# Below this, a suffix saves too little to be worth reading.
SMALLEST_WITH_SUFFIX = 20_000
# Ticks in this range are likely years, which take no comma.
FIRST_YEAR = 1900
LAST_YEAR = 2100
# Keeps a step that is a hair under a power of ten from gaining a decimal.
LOG_NOISE = 1e-6
# In points: a figure's height without its rows, a row's where rows are few or else, and a further line of a label.
FRAME_HEIGHT = 72
ROOMY_ROW = 28
TIGHT_ROW = 17
FURTHER_LINE = 11
MAX_ROOMY_ROWS = 5
MICROSECONDS_A_DAY = np.timedelta64(1, "D") / np.timedelta64(1, "us")
# Matplotlib refuses an axis whose margin passes these.
CALENDAR = np.array(["0001-01-01T00:00:00", "9999-12-31T23:59:59"], "datetime64[s]")


class Short(Formatter):
    """Writes ticks as 2,500, 25k or 2.5M, all in the same way and with the digits that tell them apart."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:g}"

    def format_ticks(self, values: list[float]) -> list[str]:
        if len(values) < 2:
            return [self(value) for value in values]
        step, top = min(abs(np.diff(values))), max(map(abs, values))
        if not SMALLEST_PLAIN_TICK < top < LARGEST_PLAIN_TICK:
            digits = 2 + max(0, math.ceil(math.log10(top / step)))
            return [f"{value:.{digits}g}" if abs(value) > step / 2 else "0" for value in values]
        suffix, size = _suffix(top, step)
        places = max(0, -math.floor(math.log10(step / size) + LOG_NOISE))
        comma = "" if values[0] >= FIRST_YEAR and top <= LAST_YEAR else ","
        texts = (f"{value / size:z{comma}.{places}f}".replace("-", "−") for value in values)
        return [text + suffix if text.strip("0.") else "0" for text in texts]


def _suffix(top: float, step: float) -> tuple[str, float]:
    """Pick the largest suffix that needs one decimal at most."""
    for suffix, size in SUFFIXES.items():
        if top >= max(size, SMALLEST_WITH_SUFFIX) and step >= size / 10:
            return suffix, size
    return "", 1


def frame(ax: Axes, x: str, y: str | None = None, dates: bool = False) -> None:
    """Dress the axes, once the marks are drawn. With no `y`, the rows are named."""
    for side, spine in ax.spines.items():
        spine.set(visible=side == "bottom", color=GREY, linewidth=0.8)
    ax.tick_params(length=0, pad=5, labelsize=SIZE, labelcolor=SOFT)
    ax.tick_params("x", length=0 if y is None else 3, pad=3, color=GREY)
    ax.set_axisbelow(True)
    ax.grid(axis="x" if y is None else "y", color=RULE, linewidth=0.8)
    for axis, name, most in ((ax.xaxis, x, X_LABEL_CELLS), (ax.yaxis, y, Y_LABEL_CELLS)):
        if name is not None:
            text = fitted(name, most)
            axis.set_label_text(text, color=SOFT, fontsize=SIZE, **lettering(text))
            _ticks(axis, dates and axis is ax.xaxis)


def _ticks(axis: Axis, dates: bool) -> None:
    if dates:
        first, last = date2num(CALENDAR)  # type: ignore[no-untyped-call]
        axis.axes.set_xlim(*np.array(axis.get_view_interval()).clip(first, last))
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        formats = {
            "formats": ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"],
            "zero_formats": ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"],
            "offset_formats": ["", "%Y", "%Y", "%d %b %Y", "%d %b %Y", "%d %b %Y"],
        }
        axis.set_major_formatter(ConciseDateFormatter(locator, **formats))  # type: ignore[no-untyped-call]
        axis.get_offset_text().set(color=SOFT, fontsize=SIZE)
    elif axis.get_scale() == "log":
        axis.set_major_formatter("{x:g}")
        axis.minorticks_off()
    else:
        axis.set_major_formatter(short := Short())
        for ticks in TICK_COUNTS:
            axis.set_major_locator(spacing := MaxNLocator(ticks, steps=[1, 2, 5, 10]))
            if max(map(len, short.format_ticks(list(spacing())))) * ticks <= TICK_CELLS:
                break


def on_axis(values: Sequence[float], dates: bool) -> Array:
    """Turn days since 1970 back into dates."""
    numbers = np.array(values, float)
    return np.round(numbers * MICROSECONDS_A_DAY).astype("datetime64[us]") if dates else numbers


def name_rows(ax: Axes, labels: Sequence[str]) -> None:
    """Name the rows 0, 1, 2 and so on, from the top."""
    texts = ["\n".join(_row_lines(label)) for label in labels]
    ax.set_yticks(range(len(texts)), texts, linespacing=1.0, **lettering("".join(texts)))
    ax.set_ylim(len(texts) - 0.4, -0.6)


def _row_lines(label: str) -> list[str]:
    text = visible(label)
    if cells(text) <= ROW_LABEL_CELLS:
        return [text.rstrip(" ")]
    # A name breaks best at its underscores.
    lines = [line.replace("_ ", "_") for line in wrap(text.lstrip().replace("_", "_ "), ROW_LABEL_CELLS)]
    if len(lines) <= MAX_LABEL_LINES:
        return lines
    return [*lines[: MAX_LABEL_LINES - 1], fitted(" ".join(lines[MAX_LABEL_LINES - 1 :]), ROW_LABEL_CELLS)]


def rows_height(labels: Sequence[str]) -> float:
    lines = max((len(_row_lines(label)) for label in labels), default=1)
    least = ROOMY_ROW if len(labels) <= MAX_ROOMY_ROWS else 0
    return FRAME_HEIGHT + len(labels) * max(least, TIGHT_ROW + (lines - 1) * FURTHER_LINE)


def key(ax: Axes) -> None:
    """Explain the labelled marks in a line above the axes."""
    if ax.get_legend_handles_labels()[0]:
        spacing: dict[str, Any] = {"handlelength": 1.2, "handletextpad": 0.4, "columnspacing": 1, "borderpad": 0}
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0.3}
        legend = ax.legend(ncols=4, frameon=False, fontsize=SIZE, labelcolor=SOFT, **place, **spacing)
        for text in legend.get_texts():
            text.set(**lettering(text.get_text()))
