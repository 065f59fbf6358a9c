"""Finds the figure for a place in the report."""

from collections.abc import Callable

from anygood.rendering.blocks import Slot
from anygood.rendering.figures import choices, errors, over_time, slices
from anygood.rendering.figures.chart import Chart, Scene

FIGURES: dict[str, Callable[..., Chart | None]] = {
    make.__name__: make
    for make in (
        *(errors.residuals, errors.predicted_vs_actual, errors.misses, errors.worst, errors.qq, errors.fitted_line),
        *(slices.segments, slices.weak_segment, slices.underfit, over_time.over_time, over_time.error_over_time),
        *(choices.comparison, choices.baselines, choices.train_and_test, choices.ladder, choices.learning_curve),
        choices.cost,
    )
}


def chart_for(scene: Scene, slot: Slot) -> Chart | None:
    return FIGURES[slot.name](scene, *[slot.column] * (slot.column is not None))
