"""Figures of the error by the table's other columns."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from anygood.measures import curves
from anygood.rendering.figures import marks
from anygood.rendering.figures.chart import Chart, Scene
from anygood.rendering.figures.errors import SIGN, error_label
from anygood.rendering.figures.marks import BLUE, GREY, INK, ORANGE
from anygood.rendering.numbers import with_unit
from anygood.rendering.tables import largest_segments
from anygood.result import Finding
from anygood.words import cell, listing

MOST_SEGMENTS, MOST_CATEGORIES = 24, 10


def segments(scene: Scene, column: str | None = None) -> Chart | None:
    """The average miss and the bias in each segment of a `by` column."""
    column = next(iter(scene.model.segments), "") if column is None else column
    every = scene.model.segments.get(column, [])
    if len(every) < 2 or scene.exact:
        return None
    shown = largest_segments(every, MOST_SEGMENTS)
    labels, rows = [each.label for each in shown], range(len(shown))

    def draw(ax: Axes) -> None:
        ax.barh(rows, [each.mae for each in shown], 0.66, color=BLUE, alpha=0.55, label="Average miss")
        marks.points(ax, [each.bias for each in shown], rows, ORANGE, marker="D", markersize=5, label="Bias")
        ax.axvline(0, color=INK, linewidth=0.8)
        ax.axvline(scene.model.scores["mae"].value or 0, color=INK, linewidth=1, dashes=(3, 2), label="Overall miss")
        ax.use_sticky_edges = False
        marks.name_rows(ax, labels)
        marks.frame(ax, with_unit(f"Error in {scene.target}", scene.about.unit))

    least, most = (scene.unit(pick(each.mae for each in shown)) for pick in (min, max))
    title = f"By {column}, the average miss " + (
        f"is {most} throughout" if least == most else f"runs from {least} to {most}"
    )
    reading = "A bias to the right of zero means predicting too low. Small segments can differ by chance."
    if len(shown) < len(every):
        title += f" in the {len(shown)} of {len(every):,} segments that weigh most"
    return Chart(title, reading, draw, marks.rows_height(labels))


def weak_segment(scene: Scene, finding: Finding | None = None) -> Chart | None:
    """The slice of the rows where the model does worst, against the rest."""
    if not (finding := finding or scene.found("weak_segment")):
        return None
    seen, unit = finding.evidence, scene.unit
    title = (
        f"Where {seen['label']}, misses average {unit(seen['mae'])}, against {unit(seen['mae_elsewhere'])} elsewhere"
    )
    bias = f"too {'low' if seen['bias'] > 0 else 'high'}"
    if seen["kind"] == "bias":
        title = f"Where {seen['label']}, predictions run {unit(abs(seen['bias']))} {bias}"
    if len(seen["where"]) == 1 and (chart := _along(scene, seen["where"][0]["column"], title, seen["where"][0])):
        return chart
    bars = {"Average miss there": seen["mae"], f"Bias there ({bias})": abs(seen["bias"])}
    bars = dict(list(bars.items())[: 1 + (seen["kind"] == "bias")]) | {"Average miss elsewhere": seen["mae_elsewhere"]}

    def draw(ax: Axes) -> None:
        ax.barh(range(len(bars)), list(bars.values()), 0.6, color=[ORANGE] * (len(bars) - 1) + [GREY])
        marks.name_rows(ax, list(bars))
        marks.frame(ax, with_unit(f"Error in {scene.target}", scene.about.unit))

    return Chart(title, "This slice of the rows against all the others.", draw, marks.rows_height(list(bars)))


def underfit(scene: Scene, finding: Finding | None = None) -> Chart | None:
    """The error along the columns that still predict it."""
    finding = finding or scene.found("underfit")
    if not finding or not (columns := finding.evidence["columns"]):
        return None
    rows = scene.test.rows
    numeric = [name for name in columns[:2] if name in rows.columns and rows[name].dtype.is_numeric()]
    title = f"{listing(columns, 4)} still {'predict' if len(columns) > 1 else 'predicts'} the error"
    return (_interplay(scene, title, *numeric) if len(numeric) == 2 else None) or _along(scene, columns[0], title, {})


def _interplay(scene: Scene, title: str, first: str, second: str) -> Chart | None:
    x, other = (curves.as_numbers(scene.test.rows[name]) for name in (first, second))
    if not (known := np.isfinite(x) & np.isfinite(other)).any():
        return None
    x, error, weight = x[known], scene.error[known], scene.test.weight[known]
    lower, edge = curves.lower_half(other[known])
    low, high = (curves.local_average(x[side], error[side], weight[side]) for side in (lower, ~lower))
    if not low or not high:
        return None

    def draw(ax: Axes) -> None:
        ax.axhline(0, color=INK, linewidth=0.8)
        name = marks.fitted(second, 14)
        for half, colour, marker, sign in ((low, BLUE, "o", "≤"), (high, ORANGE, "s", ">")):
            look: dict[str, Any] = {"color": colour, "linewidth": 2, "marker": marker, "markersize": 4}
            ax.plot(half.x, half.mean, label=f"{name} {sign} {cell(edge)}", **look)
        marks.frame(ax, first, error_label(scene))

    reading = f"The average error along {first}, at low and at high {second}. With nothing left to learn, both lines"
    return Chart(title, f"{reading} would stay near zero. {SIGN}{scene.sampled}", draw)


def _along(scene: Scene, column: str, title: str, where: dict[str, Any]) -> Chart | None:
    """Show the error along one column, with the slice `where` marked."""
    if column not in scene.test.rows.columns or (values := scene.test.rows[column]).dtype.is_temporal():
        return None
    if not values.dtype.is_numeric() or "values" in where:
        return _by_category(scene, column, title, list(where.get("values", [])))
    x = curves.as_numbers(values)
    if not (known := np.isfinite(x)).any():
        return None
    x, error, weight = x[known], scene.error[known], scene.test.weight[known]

    def draw(ax: Axes) -> None:
        marks.cloud(ax, x, error, weight, error)
        marks.trend(ax, curves.local_average(x, error, weight))
        if where:
            low = x.min() if where["low"] is None else max(where["low"], x.min())
            high = x.max() if where["high"] is None else min(where["high"], x.max())
            # Half a step to each side, so that a slice of one value has a width.
            pad = np.diff(np.unique(x)).min() / 2 if np.ptp(x) else 0.5
            ax.axvspan(low - pad, high + pad, color=GREY, alpha=0.22, linewidth=0, zorder=0)
        marks.frame(ax, column, error_label(scene))

    reading = f"{marks.cloud_reading(len(x))} {'The slice is shaded. ' * bool(where)}{SIGN}{scene.sampled}"
    return Chart(title, reading, draw)


def _by_category(scene: Scene, column: str, title: str, wanted: list[object]) -> Chart:
    values = scene.test.rows[column]
    names, profile = curves.by_category(values, scene.error, scene.test.weight, wanted, MOST_CATEGORIES)
    labels = [cell(name) for name in names]

    def draw(ax: Axes) -> None:
        ax.axvline(0, color=INK, linewidth=0.8)
        for colour, marked in ((BLUE, False), (ORANGE, True)):
            rows = [row for row, name in enumerate(names) if (name in wanted) == marked]
            marks.spans(ax, rows, profile.low[rows].tolist(), profile.high[rows].tolist(), colour, width=7, alpha=0.4)
            marks.points(ax, profile.mean[rows].tolist(), rows, colour)
        marks.name_rows(ax, labels)
        marks.frame(ax, error_label(scene))

    reading = f"For each {column}, the dot is the average error and the bar holds 8 in 10 rows."
    reading += " To the right of zero the prediction was too low."
    reading += f" {len(names)} of {values.n_unique():,} values are shown." * (len(names) < values.n_unique())
    return Chart(title, reading + scene.sampled, draw, marks.rows_height(labels))
