"""The colours, axes and marks that the figures share. Each is set on its artist, never in Matplotlib's settings."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.ticker import Formatter, MaxNLocator

from anygood.arrays import Array
from anygood.measures.curves import Profile, density, window
from anygood.rendering.blocks import visible
from anygood.rendering.terminal import cells, wrap
from anygood.tally.clock import DAY

# Each colour on light and on dark paper. Blue and orange stay apart in every common kind of colour blindness.
PALETTE = {
    "paper": ("#ffffff", "#15181d"),
    "ink": ("#1c2128", "#e8eaed"),
    "soft": ("#59626e", "#a5aeba"),
    "grey": ("#98a1ad", "#707a88"),
    "rule": ("#e4e7eb", "#2c323b"),
    "blue": ("#2a74b8", "#62a8e8"),
    "orange": ("#c8560a", "#f59a4e"),
}
PAPER, INK, SOFT, GREY, RULE, BLUE, ORANGE = (light for light, _ in PALETTE.values())
# Density is a picture, which a theme cannot recolour, so this blue shows on both papers.
DENSITY = "#3d8bd4"
FONT, SIZE = "DejaVu Sans", 10
MOST_DOTS, WORST_DOTS = 1_000, 20
# In terminal cells, which count a wide letter twice.
X_LABEL, Y_LABEL, ROW_LABEL = 52, 32, 22


@cache
def _letters(path: str) -> frozenset[int]:
    return frozenset(get_font(path).get_charmap())


def lettering(text: str) -> dict[str, Any]:
    """Give the properties that set a user's text as it is, in installed fonts that have its letters."""
    families = [FONT]
    missing = set() if text.isascii() else set(map(ord, text)) - _letters(findfont(FONT)) - {10}
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)) if missing else ():
        plain = font.weight == 400 and font.style == "normal" and not font.name.startswith("Last Resort")
        if missing and plain and (found := missing & _letters(font.fname)):
            families.append(font.name)
            missing -= found
    return {"fontfamily": families, "parse_math": False, "usetex": False}


def fitted(text: str, most: int) -> str:
    """Cut a label in the middle, until it fits."""
    text = visible(text)
    if cells(text) <= most:
        return text
    cuts = (f"{text[: keep - keep // 3]}…{text[-(keep // 3) :]}" for keep in range(most - 1, 2, -1))
    return next(cut for cut in cuts if cells(cut) <= most)


class Short(Formatter):
    """Writes ticks as 2,500, 25k or 2.5M, all in the same way and with the digits that tell them apart."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:g}"

    def format_ticks(self, values: list[float]) -> list[str]:
        if len(values) < 2:
            return [self(value) for value in values]
        step, top = min(abs(np.diff(values))), max(map(abs, values))
        if not 1e-4 < top < 1e15:
            digits = 2 + max(0, math.ceil(math.log10(top / step)))
            return [f"{value:.{digits}g}" if abs(value) > step / 2 else "0" for value in values]
        sizes = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
        size, name = next(((s, n) for s, n in sizes if top >= max(s, 2e4) and step >= s / 10), (1, ""))
        places = max(0, -math.floor(math.log10(step / size) + 1e-6))
        years = values[0] >= 1900 and top <= 2100
        texts = (f"{value / size:z{'' if years else ','}.{places}f}".replace("-", "−") for value in values)
        return [text + name if text.strip("0.") else "0" for text in texts]


def frame(ax: Axes, x: str, y: str | None = None, dates: bool = False) -> None:
    """Dress the axes, once the marks are drawn. With no `y`, the rows are named."""
    for side, spine in ax.spines.items():
        spine.set(visible=side == "bottom", color=GREY, linewidth=0.8)
    ax.tick_params(length=0, pad=5, labelsize=SIZE, labelcolor=SOFT)
    ax.tick_params("x", length=3 * (y is not None), pad=3, color=GREY)
    ax.set_axisbelow(True)
    ax.grid(axis="x" if y is None else "y", color=RULE, linewidth=0.8)
    for axis, name, most in ((ax.xaxis, x, X_LABEL), (ax.yaxis, y, Y_LABEL)):
        if name is not None:
            text = fitted(name, most)
            axis.set_label_text(text, color=SOFT, fontsize=SIZE, **lettering(text))
            _ticks(axis, dates and axis is ax.xaxis)


def _ticks(axis: Axis, dates: bool) -> None:
    if dates:
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        days = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"]
        starts, offsets = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"], ["", "%Y", "%Y", *["%d %b %Y"] * 3]
        axis.set_major_formatter(ConciseDateFormatter(locator, None, days, offsets, starts))  # type: ignore[no-untyped-call]
        axis.get_offset_text().set(color=SOFT, fontsize=SIZE)
    elif axis.get_scale() == "log":
        axis.set_major_formatter("{x:g}")
        axis.minorticks_off()
    else:
        axis.set_major_formatter(short := Short())
        for bins in (6, 3, 2):
            axis.set_major_locator(spacing := MaxNLocator(bins, steps=[1, 2, 5, 10]))
            if max(map(len, short.format_ticks(list(spacing())))) * bins <= 36:
                break


def on_axis(values: Array, dates: bool) -> Array:
    """Turn days since 1970 back into dates."""
    return np.round(values * DAY).astype("datetime64[us]") if dates else values


def name_rows(ax: Axes, labels: Sequence[str]) -> None:
    """Name the rows 0, 1, 2 and so on, from the top."""
    texts = ["\n".join(_row_lines(label)) for label in labels]
    ax.set_yticks(range(len(texts)), texts, linespacing=1.0, **lettering("".join(texts)))
    ax.set_ylim(len(texts) - 0.4, -0.6)


def _row_lines(label: str) -> list[str]:
    first, *rest = wrap(text := visible(label), ROW_LABEL)
    return [first, fitted(text[len(first) :].lstrip(), ROW_LABEL)] if rest else [first]


def rows_height(labels: Sequence[str]) -> float:
    step = 28 if len(labels) < 6 or any(len(_row_lines(label)) > 1 for label in labels) else 17
    return 72 + step * len(labels)


def key(ax: Axes) -> None:
    """Explain the labelled marks in a line above the axes."""
    if ax.get_legend_handles_labels()[0]:
        spacing: dict[str, Any] = {"handlelength": 1.2, "handletextpad": 0.4, "columnspacing": 1, "borderpad": 0}
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0.3}
        legend = ax.legend(ncols=4, frameon=False, fontsize=SIZE, labelcolor=SOFT, **place, **spacing)
        for text in legend.get_texts():
            text.set(**lettering(text.get_text()))


def dots(ax: Axes, x: Array, y: Array, colour: str = BLUE, **more: Any) -> None:
    size, alpha = (5, 0.85) if len(x) <= 60 else (4, 0.6) if len(x) <= 250 else (3.2, 0.5)
    look: dict[str, Any] = {"marker": "o", "markersize": size, "alpha": alpha, "markeredgewidth": 0} | more
    ax.plot(x, y, linestyle="none", color=colour, **look)


def cloud(ax: Axes, x: Array, y: Array, weight: Array, error: Array, label: str | None = None) -> None:
    """Draw each row, or for many rows their density with the worst of them on top."""
    if len(x) <= MOST_DOTS:
        dots(ax, x, y, label=label)
        return
    near_x, near_y = x.clip(*window(x)), y.clip(*window(y))
    inside = (near_x == x) & (near_y == y)
    full, sides = density(x[inside], y[inside], weight[inside])
    picture = np.empty((*full.shape, 4))
    picture[..., :3], picture[..., 3] = to_rgb(DENSITY), np.where(full > 0, 0.16 + 0.84 * full**0.45, 0)
    ax.imshow(picture, extent=sides, origin="lower", aspect="auto", interpolation="none", zorder=1)
    worst = np.argsort(-np.abs(error), kind="stable")[:WORST_DOTS]
    if len(shown := worst[inside[worst]]):
        dots(ax, x[shown], y[shown], INK, markersize=3.2, label="Worst")
    if len(pinned := worst[~inside[worst]]):
        dots(ax, near_x[pinned], near_y[pinned], INK, marker="x", markeredgewidth=1, label="Worst, off scale")
    ax.use_sticky_edges = False
    ax.update_datalim([sides[::2], sides[1::2]])
    ax.autoscale()


def cloud_reading(x: Array, y: Array) -> str:
    if len(x) <= MOST_DOTS:
        return "Each dot is a row."
    cut = any(window(values) != (values.min(), values.max()) for values in (x, y))
    return "Stronger blue means more rows." + " A few lie off the scale; the worst are pinned to its edge." * cut


def trend(ax: Axes, profile: Profile | None, dates: bool = False) -> None:
    """Draw the line of no error, and the local average with its band."""
    ax.axhline(0, color=INK, linewidth=0.8)
    if profile:
        x = on_axis(profile.x, dates)
        ax.plot(x, profile.mean, color=ORANGE, linewidth=2.2, label="Average", zorder=4)
        for side, label in ((profile.low, "8 in 10 rows"), (profile.high, None)):
            ax.plot(x, side, color=ORANGE, linewidth=1.2, dashes=(3, 2), label=label, zorder=4)


def spans(
    ax: Axes, rows: Sequence[int], lows: Sequence[Any], highs: Sequence[Any], colour: str, width: float = 2, **more: Any
) -> None:
    """Draw a level line in each row that has both ends."""
    known = [(row, low, high) for row, low, high in zip(rows, lows, highs, strict=True) if None not in (low, high)]
    x = [value for _, low, high in known for value in (low, high, np.nan)]
    y = [value for row, _, _ in known for value in (row, row, np.nan)]
    ax.plot(x, y, color=colour, linewidth=width, solid_capstyle="butt", **more)


def points(ax: Axes, values: Sequence[Any], rows: Sequence[int], colour: str, **more: Any) -> None:
    look: dict[str, Any] = {"marker": "o", "markersize": 7, "zorder": 3} | more
    ax.plot(values, rows, linestyle="none", color=colour, **look)
