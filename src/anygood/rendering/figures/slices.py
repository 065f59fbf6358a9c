"""Figures of the error by the table's other columns."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from anygood.formatting import cell, listing
from anygood.measures import curves
from anygood.rendering.figures import marks
from anygood.rendering.figures.chart import HEIGHT, Chart, Scene
from anygood.rendering.figures.errors import SIGN, error_label
from anygood.rendering.figures.marks import BLUE, GREY, INK, ORANGE
from anygood.rendering.numbers import with_unit
from anygood.rendering.tables import largest_segments

MOST_SEGMENTS, MOST_CATEGORIES = 24, 10
# Up to this many rows show a pattern better as dots than as averages.
FEW_ROWS = 200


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
        title += f" in the {len(shown)} of {len(every):,} segments that add most to the total"
    return Chart(title, reading, draw, marks.rows_height(labels))


def weak_segment(scene: Scene) -> Chart | None:
    """The slice of the rows where the model does worst, against the rest."""
    if not (finding := scene.found("weak_segment")):
        return None
    seen = finding.evidence
    score, label, title = "mae", "Average miss", f"Misses are larger where {seen['label']}"
    if seen["kind"] == "bias":
        score, label = "bias", "Average of actual − predicted"
        title = f"Predictions run too {'low' if seen['bias'] > 0 else 'high'} where {seen['label']}"
    if len(seen["where"]) == 1 and (chart := _along(scene, seen["where"][0]["column"], title, seen["where"][0])):
        return chart
    labels = ["There", "Elsewhere"]

    def draw(ax: Axes) -> None:
        ax.barh([0, 1], [seen[score], seen[f"{score}_elsewhere"]], 0.6, color=[ORANGE, GREY])
        ax.axvline(0, color=INK, linewidth=0.8)
        marks.name_rows(ax, labels)
        marks.frame(ax, with_unit(label, scene.about.unit))

    return Chart(title, "This slice of the rows against all the others.", draw, marks.rows_height(labels) - 14)


def underfit(scene: Scene) -> Chart | None:
    """The error along the column, or the pair of columns, that predicts it best."""
    if not (finding := scene.found("underfit")) or not (columns := finding.evidence["columns"]):
        return None
    if len(pair := columns[:2]) == 2 and finding.evidence["terms"][0] == " × ".join(pair):
        return _interplay(scene, pair)
    return _along(scene, columns[0], f"{columns[0]} still helps to predict the error", {})


def _interplay(scene: Scene, pair: list[str]) -> Chart | None:
    """Show the average error along one column, on each side of a split of the other."""
    if not set(pair) <= set(scene.test.rows.columns) or any(scene.test.rows[name].dtype.is_temporal() for name in pair):
        return None
    along, other = (scene.test.rows[name] for name in pair)
    if along.n_unique() < other.n_unique() and (other.dtype.is_numeric() or not along.dtype.is_numeric()):
        along, other = other, along
    first, second, edge = curves.two_sides(other, scene.error, scene.test.weight)
    rest = other.filter(second).unique()
    halves = [("is", edge), ("is", rest[0]) if len(rest) == 1 else ("not", edge)]
    halves = [("≤", edge), (">", edge)] if other.dtype.is_numeric() else halves
    names = [f"{marks.fitted(other.name, 12)} {sign} {marks.fitted(cell(value), 10)}" for sign, value in halves]
    levels = None if along.dtype.is_numeric() else curves.common(along, [], MOST_CATEGORIES)
    x = curves.as_numbers(along) if levels is None else curves.places(along, levels)
    average = curves.local_average if levels is None else curves.each_value
    rows = [side & np.isfinite(x) for side in (first, second)]
    if not all(each.any() for each in rows):
        return None
    sides = [average(x[each], scene.error[each], scene.test.weight[each]) for each in rows]
    dotted = levels is None and (len(x) <= FEW_ROWS or not all(sides))
    labels = [cell(level) for level in levels or ()]

    def draw(ax: Axes) -> None:
        for each, side, colour, marker, name in zip(rows, sides, (ORANGE, BLUE), "so", names, strict=True):
            if dotted or side is None:
                shown = np.flatnonzero(each)[:: int(each.sum()) // FEW_ROWS + 1]
                marks.dots(ax, x[shown], scene.error[shown], colour, marker=marker, label=name)
            elif levels is None:
                ax.plot(side.x, side.mean, color=colour, linewidth=2, marker=marker, markersize=5, label=name)
            else:
                ax.barh(side.x + (0.19 if marker == "o" else -0.19), side.mean, 0.36, color=colour, label=name)
        (ax.axhline if levels is None else ax.axvline)(0, color=INK, linewidth=0.8)
        if levels is None:
            marks.frame(ax, along.name, error_label(scene))
        else:
            marks.name_rows(ax, labels)
            marks.frame(ax, error_label(scene))

    reading = f"The {'' if dotted else 'average '}error by {along.name}, split by {other.name}. A sound model shows"
    reading += f" no pattern in either colour. A positive error means predicting too low.{scene.sampled}"
    height = marks.rows_height(labels) + 6 * len(labels) if labels else HEIGHT
    return Chart(f"{listing(pair)} together still predict the error", reading, draw, height)


def _along(scene: Scene, column: str, title: str, where: dict[str, Any]) -> Chart | None:
    """Show the error along one column, with the slice `where` marked."""
    if column not in scene.test.rows.columns or (values := scene.test.rows[column]).dtype.is_temporal():
        return None
    if not values.dtype.is_numeric() or (not where and values.n_unique() <= MOST_CATEGORIES):
        return _by_category(scene, column, title, list(where.get("values", [])))
    x = curves.as_numbers(values)
    # A slice of a number column that lists values is its blanks, which have no place on the axis.
    if "values" in where or not (known := np.isfinite(x)).any():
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

    reading = f"{marks.cloud_reading(x, error)} {'The slice is shaded. ' * bool(where)}{SIGN}{scene.sampled}"
    return Chart(title, reading, draw)


def _by_category(scene: Scene, column: str, title: str, wanted: list[object]) -> Chart:
    values = scene.test.rows[column]
    names = curves.common(values, wanted, MOST_CATEGORIES)
    shown = np.isfinite(place := curves.places(values, names))
    profile = curves.each_value(place[shown], scene.error[shown], scene.test.weight[shown])
    assert profile is not None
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
