"""The dots, lines and bars that the figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from anygood.rendering.figures.axes import on_axis
from anygood.rendering.figures.style import BLUE, DENSITY, INK, ORANGE
from anygood.result.figures import FULL_SHADE, CroppedDots, DensityGrid, LocalAverage, Points, Scatter

# Past each of these numbers, dots get smaller and fainter, so that they hide each other less.
FEW_DOTS = 60
MANY_DOTS = 250
# The opacity at which a cell that holds any row can still be seen.
FAINTEST_CELL = 0.16
# In rows: the thickness of each bar of a pair, and its distance from the row's middle.
PAIRED_BAR = 0.36
PAIRED_OFFSET = 0.19


def dots(ax: Axes, rows: Points, colour: str = BLUE, **more: Any) -> None:
    size, alpha = (5, 0.85) if len(rows.x) <= FEW_DOTS else (4, 0.6) if len(rows.x) <= MANY_DOTS else (3.2, 0.5)
    look: dict[str, Any] = {"marker": "o", "markersize": size, "alpha": alpha, "markeredgewidth": 0} | more
    ax.plot(rows.x, rows.y, linestyle="none", color=colour, **look)


def scatter(ax: Axes, rows: Scatter, label: str | None = None) -> None:
    """Draw each row, or for many rows their density with the worst of them on top."""
    if isinstance(rows, Points):
        dots(ax, rows, label=label)
    elif isinstance(rows, CroppedDots):
        dots(ax, rows.inside, label=label)
        pins(ax, rows.pinned, "Off scale")
    else:
        _density(ax, rows)


def pins(ax: Axes, rows: Points, label: str) -> None:
    dots(ax, rows, INK, marker="x", markersize=5, markeredgewidth=1, alpha=1, label=label)


def _density(ax: Axes, grid: DensityGrid) -> None:
    shade = np.array(grid.shades, float) / FULL_SHADE
    picture = np.empty((*shade.shape, 4))
    picture[..., :3] = to_rgb(DENSITY)
    picture[..., 3] = np.where(shade > 0, FAINTEST_CELL + (1 - FAINTEST_CELL) * shade, 0)
    sides = grid.left, grid.right, grid.bottom, grid.top
    ax.imshow(picture, extent=sides, origin="lower", aspect="auto", interpolation="none", zorder=1)
    if grid.worst.x:
        dots(ax, grid.worst, INK, markersize=3.2, label="Worst")
    if grid.pinned.x:
        pins(ax, grid.pinned, "Worst, off scale")
    ax.use_sticky_edges = False
    ax.update_datalim([(grid.left, grid.bottom), (grid.right, grid.top)])
    ax.autoscale()


def scatter_reading(rows: Scatter) -> str:
    if isinstance(rows, Points):
        return "Each dot is a row."
    if isinstance(rows, CroppedDots):
        return "Each dot is a row. A cross is one that lies off the scale, and is pinned to its edge."
    if rows.cropped:
        return "Stronger blue means more rows. A few lie off the scale; the worst are pinned to its edge."
    return "Stronger blue means more rows."


def trend_reading(rows: Scatter) -> str:
    cropped = isinstance(rows, CroppedDots) or (isinstance(rows, DensityGrid) and rows.cropped)
    return scatter_reading(rows) + (" The lines leave those out." if cropped else "")


def trend(ax: Axes, average: LocalAverage | None, dates: bool = False) -> None:
    """Draw the line of no error, and the local average with its band."""
    ax.axhline(0, color=INK, linewidth=0.8)
    if average:
        x = on_axis(average.x, dates)
        ax.plot(x, average.mean, color=ORANGE, linewidth=2.2, label="Average", zorder=4)
        for side, label in ((average.low, "8 in 10 rows"), (average.high, None)):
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


def paired_bars(ax: Axes, rows: Sequence[float], values: Sequence[float], upper: bool, colour: str, label: str) -> None:
    """Draw the upper or the lower of two bars in each row."""
    offset = -PAIRED_OFFSET if upper else PAIRED_OFFSET
    ax.barh([row + offset for row in rows], values, PAIRED_BAR, color=colour, label=label)
