"""Rows as dots, or as a grid of their density."""

import numpy as np

from anygood.arrays import Array
from anygood.figure_data.coordinates import points
from anygood.figure_data.variable import DrawnVariable
from anygood.result.figures import FULL_SHADE, CroppedDots, DensityGrid, Points, Scatter

# More dots than this hide each other, and make a page heavy.
MAX_DOTS = 1_000
# A lone row is faint in a grid, so this many of the worst stay dots.
WORST_DOTS = 20
# Cells of about four points a side on the page.
GRID_ROWS = 52
GRID_COLUMNS = 84
# Shade follows this power of a cell's weight, so that thin tails show beside the centre.
SHADE_POWER = 0.45
# Values that differ by less than this share of their size are one value, which gets this share of it to each side.
ROUNDING_NOISE = 1e-12
LONE_VALUE_MARGIN = 0.05


def scatter(x: DrawnVariable, y: DrawnVariable, error: DrawnVariable) -> Scatter:
    inside = x.in_window & y.in_window
    if len(x.values) <= MAX_DOTS:
        dots = points(x.values[inside], y.values[inside])
        return dots if inside.all() else CroppedDots(dots, _pinned(x, y, ~inside))
    cells, (left, right, bottom, top) = density(x.values[inside], y.values[inside], x.weight[inside])
    worst = error.furthest_from_zero(WORST_DOTS)
    shown, pinned = worst[inside[worst]], worst[~inside[worst]]
    return DensityGrid(
        shades=np.ceil(FULL_SHADE * cells**SHADE_POWER).astype(int).tolist(),
        left=left,
        right=right,
        bottom=bottom,
        top=top,
        cropped=not inside.all(),
        worst=Points(x.values[shown].tolist(), y.values[shown].tolist()),
        pinned=_pinned(x, y, pinned),
    )


def _pinned(x: DrawnVariable, y: DrawnVariable, rows: Array) -> Points:
    return Points(x.values[rows].clip(*x.window).tolist(), y.values[rows].clip(*y.window).tolist())


def density(x: Array, y: Array, weight: Array) -> tuple[Array, tuple[float, float, float, float]]:
    """Give each cell of a grid its weight as a share of the fullest cell's, and the grid's sides."""
    row, bottom, top = _cells_along(y, GRID_ROWS)
    column, left, right = _cells_along(x, GRID_COLUMNS)
    cells = np.bincount(row * GRID_COLUMNS + column, weight, GRID_ROWS * GRID_COLUMNS)
    return cells.reshape(GRID_ROWS, GRID_COLUMNS) / cells.max(), (left, right, bottom, top)


def _cells_along(values: Array, cells: int) -> tuple[Array, float, float]:
    low, high = float(values.min()), float(values.max())
    if high - low <= ROUNDING_NOISE * abs(high):
        margin = abs(high) * LONE_VALUE_MARGIN or 0.5
        low, high = low - margin, high + margin
    # In place, since a new array for each step costs more than the arithmetic.
    place = values - low
    place /= high - low
    place *= cells
    return np.minimum(place.astype(np.int16), cells - 1), low, high
