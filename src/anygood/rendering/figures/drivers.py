"""Figures of what drives the predictions."""

from functools import partial

from matplotlib.axes import Axes

from anygood.metrics.catalogue import METRICS
from anygood.rendering.figures import axes, marks
from anygood.rendering.figures.chart import Chart, ModelView
from anygood.rendering.figures.style import BLUE, INK
from anygood.rendering.tables.places import point_metric
from anygood.result import Driver, EffectCurve

MAX_DRIVERS = 12


def drivers(view: ModelView) -> Chart | None:
    """Each column's importance, with its interval."""
    if len(shown := view.model.drivers[:MAX_DRIVERS]) < 2:
        return None
    reading = "How much worse the model does when a column is shuffled. A line is a 95% interval."
    height = axes.rows_height([each.column for each in shown])
    return Chart(f"It leans most on {shown[0].column}", reading, partial(_draw_drivers, view, shown), height=height)


def _draw_drivers(view: ModelView, shown: list[Driver], ax: Axes) -> None:
    rows, sizes = list(range(len(shown))), [each.importance for each in shown]
    ax.barh(rows, [each.value or 0 for each in sizes], 0.66, color=BLUE, alpha=0.55)
    marks.spans(ax, rows, [each.low for each in sizes], [each.high for each in sizes], INK, width=1.4)
    ax.axvline(0, color=INK, linewidth=0.8)
    axes.name_rows(ax, [each.column for each in shown])
    axes.frame(ax, f"Rise in {METRICS[point_metric(view.result)].in_sentence}")


def effect(view: ModelView, column: str | None = None) -> Chart | None:
    """The mean prediction along one column."""
    curves = {each.column: each.curve for each in view.model.drivers if each.curve}
    if not (curve := curves.get(column := column or next(iter(curves), ""))):
        return None
    least, most = (view.unit(pick(curve.predicted)) for pick in (min, max))
    title = f"With {column}, the mean prediction runs from {least} to {most}"
    reading = f"Every row is given the same {column}, and keeps its other columns. It shows the model, and no cause."
    if curve.at is None:
        return Chart(title, reading, partial(_draw_levels, view, curve), height=axes.rows_height(curve.labels))
    return Chart(title, reading, partial(_draw_curve, view, column, curve))


def _draw_levels(view: ModelView, curve: EffectCurve, ax: Axes) -> None:
    levels = sorted(zip(curve.predicted, curve.labels, strict=True), reverse=True)
    marks.points(ax, [mean for mean, _ in levels], range(len(levels)), BLUE, marker="o")
    axes.name_rows(ax, [label for _, label in levels])
    axes.frame(ax, view.in_unit(f"Mean predicted {view.target}"))


def _draw_curve(view: ModelView, column: str, curve: EffectCurve, ax: Axes) -> None:
    ax.plot(curve.at or [], curve.predicted, color=BLUE, marker="o", markersize=3)
    # The curves share a scale, so that a small effect looks small.
    means = [mean for each in view.model.drivers if each.curve for mean in each.curve.predicted]
    ax.update_datalim([(0, min(means)), (0, max(means))], updatex=False)
    axes.frame(ax, column, view.in_unit(f"Mean predicted {view.target}"))
