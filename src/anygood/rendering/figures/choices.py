"""Figures that weigh the model against something else: other models, baselines, more rows, or a shift."""

from collections.abc import Callable
from math import isfinite

from matplotlib.axes import Axes

from anygood.formatting import percent
from anygood.measures import curves
from anygood.measures.baselines import toughest
from anygood.measures.metrics import METRICS
from anygood.rendering.figures import marks
from anygood.rendering.figures.chart import Chart, Scene
from anygood.rendering.figures.marks import BLUE, GREY, INK, ORANGE
from anygood.rendering.numbers import unit_of, with_unit
from anygood.rendering.tables import difference
from anygood.result import Rung

MOST_MODELS = 20
# Errors that differ by more than this factor are drawn on a logarithmic axis.
WIDE_RANGE = 50


def _label(scene: Scene, metric: str) -> str:
    return with_unit(METRICS[metric].label, unit_of(metric, scene.about).label)


def comparison(scene: Scene) -> Chart | None:
    """Each model's difference from this one, with its interval."""
    result = scene.judged.result
    if not result.comparison:
        return None
    names = [name for place, name in enumerate(result.decision.ranking) if place < MOST_MODELS or name == scene.name]
    pairs = {row: found for row, name in enumerate(names) if (found := difference(result, name, scene.name))}

    def draw(ax: Axes) -> None:
        ax.axvline(0, color=INK, linewidth=0.8)
        marks.points(ax, [0], [names.index(scene.name)], INK, marker="D", markersize=6)
        for clear, colour, label in ((True, BLUE, "Clear difference"), (False, ORANGE, "Too close to call")):
            if gaps := {row: pair.difference for row, pair in pairs.items() if (pair.winner is not None) == clear}:
                marks.spans(ax, list(gaps), [g.low for g in gaps.values()], [g.high for g in gaps.values()], colour)
                marker = "o" if clear else "s"
                marks.points(ax, [g.value for g in gaps.values()], list(gaps), colour, marker=marker, label=label)
        marks.name_rows(ax, names)
        marks.frame(ax, f"{_label(scene, result.decision.metric)}, difference")

    winner = result.decision.winner
    title = (
        f"{winner} is clearly ahead of every other model" if winner else "No model is clearly ahead of all the others"
    )
    reading = f"Each model against {scene.name} on the same rows; further right is worse."
    reading += " An interval that crosses zero leaves the two too close to call."
    reading += f" These are the best {len(names)} of {len(result.models)}." * (len(names) < len(result.models))
    return Chart(title, reading, draw, marks.rows_height(names))


def baselines(scene: Scene) -> Chart | None:
    """The model's error beside that of each guess that needs no model."""
    if not (fair := [each for each in scene.model.baselines if each.fair and isfinite(each.value + each.model_value)]):
        return None
    hardest, rows = toughest(fair), range(len(fair))
    labels = [each.text[0].upper() + each.text[1:] for each in fair]

    def draw(ax: Axes) -> None:
        ax.barh([row - 0.19 for row in rows], [each.value for each in fair], 0.36, color=GREY, label="The guess")
        ax.barh([row + 0.19 for row in rows], [each.model_value for each in fair], 0.36, color=BLUE, label="The model")
        marks.name_rows(ax, labels)
        marks.frame(ax, _label(scene, hardest.metric))

    title = f"There is no error in {hardest.text}"
    if (gain := hardest.gain.value) is not None:
        name = "cost" if hardest.metric == "cost" else METRICS[hardest.metric].label
        place = f"is {percent(abs(gain))} {'below' if gain > 0 else 'above'}" if abs(gain) > 1e-9 else "equals"
        title = f"The model's {name} {place} that of {hardest.text}"
    return Chart(
        title, "Shorter is better. Each pair is scored on the same rows.", draw, marks.rows_height(labels) + 20
    )


def train_and_test(scene: Scene) -> Chart | None:
    """RMSE on the training rows and on the test rows, with intervals."""
    if not {"train", "test"} <= scene.model.metrics.keys():
        return None
    sides = [scene.model.metrics[part]["rmse"] for part in ("train", "test")]
    labels = ["Training rows", "Test rows"]

    def draw(ax: Axes) -> None:
        ax.barh([0, 1], [side.value or 0 for side in sides], 0.6, color=[GREY, BLUE], alpha=0.7)
        marks.spans(ax, [0, 1], [side.low for side in sides], [side.high for side in sides], INK, width=1.4)
        marks.name_rows(ax, labels)
        marks.frame(ax, _label(scene, "rmse"))

    title = f"RMSE is {scene.score('rmse', 'train')} on training rows and {scene.score('rmse', 'test')} on test rows"
    return Chart(title, "Shorter is better. A line is a 95% interval.", draw, marks.rows_height(labels))


def _error_axis(
    scene: Scene, rungs: list[Rung], set_scale: Callable[[str], object], set_ends: Callable[..., object]
) -> str:
    """Start an axis of RMSE at zero, or make it logarithmic where one wild model would hide the rest. Give its name."""
    errors = [error for rung in rungs for error in (rung.train_rmse, rung.validation_rmse) if isfinite(error)]
    if 0 < WIDE_RANGE * (least := min(rung.validation_rmse for rung in rungs)) < max(errors):
        set_scale("log")
        set_ends(max(min(errors), least / 100) / 2, 2 * max(errors))
        return f"{_label(scene, 'rmse')}, log scale"
    set_ends(0, 1.08 * max(errors) or 1)
    return _label(scene, "rmse")


def ladder(scene: Scene) -> Chart | None:
    """Training and validation error of simpler and richer models."""
    if not (fit := scene.model.fit) or len(rungs := fit.ladder) < 2:
        return None
    labels, rows = [rung.name for rung in rungs], range(len(rungs))
    trained, validated = [rung.train_rmse for rung in rungs], [rung.validation_rmse for rung in rungs]

    def draw(ax: Axes) -> None:
        marks.spans(ax, rows, trained, validated, GREY, width=1.2)
        marks.points(ax, trained, rows, GREY, marker="s", markersize=8, label="Train")
        marks.points(ax, validated, rows, BLUE, label="Validation")
        marks.name_rows(ax, labels)
        marks.frame(ax, _error_axis(scene, rungs, ax.set_xscale, ax.set_xlim))

    title = f"{min(rungs, key=lambda rung: rung.validation_rmse).name} has the lowest validation error"
    if fit.better_rung:
        title = f"{fit.better_rung} does clearly better than {scene.name}"
    reading = "Simplest at the top, all scored inside the training rows. A wide gap between the marks is overfitting."
    return Chart(title, reading, draw, marks.rows_height(labels))


def learning_curve(scene: Scene) -> Chart | None:
    """Training and validation error as the training rows grow."""
    if not scene.model.fit or len(steps := scene.model.fit.learning_curve) < 2 or scene.exact:
        return None

    def draw(ax: Axes) -> None:
        sizes = [step.rows for step in steps]
        ax.plot(sizes, [step.train_rmse for step in steps], color=GREY, marker="s", linewidth=1.5, label="Train")
        ax.plot(
            sizes, [step.validation_rmse for step in steps], color=BLUE, marker="o", linewidth=2, label="Validation"
        )
        ax.set_xlim(0, 1.05 * sizes[-1])
        marks.frame(ax, "Training rows", _error_axis(scene, steps, ax.set_yscale, ax.set_ylim))

    first, last = steps[0], steps[-1]
    title = f"Validation RMSE is {scene.unit(first.validation_rmse)} with {first.rows:,} training rows"
    title += f", and {scene.unit(last.validation_rmse)} with {last.rows:,}"
    return Chart(title, "More rows help while the validation line is still falling.", draw, 210)


def cost(scene: Scene) -> Chart | None:
    """What a row would have cost, had every prediction been moved."""
    if not scene.model.costs or scene.exact:
        return None
    scale = scene.model.fix is not None and scene.model.fix.kind == "scale"
    shifts, costs, best = curves.cost_curve(scene.test, scene.name, scale)

    def draw(ax: Axes) -> None:
        x = shifts * (100 if scale else 1)
        ax.plot(x, costs, color=BLUE, linewidth=2)
        for at, colour, marker, label in ((0, INK, "o", "As predicted"), (best, ORANGE, "D", "Cheapest")):
            ax.plot(x[shifts == at], costs[shifts == at], marker, color=colour, markersize=7, label=label)
        ax.set_ylim(bottom=0)
        moved = with_unit("Change to every prediction", "%" if scale else scene.about.unit)
        marks.frame(ax, moved, with_unit("Cost a row", scene.about.currency))

    size = percent(abs(best)) if scale else scene.unit(abs(best))
    title = f"In hindsight, predictions {size} {'higher' if best > 0 else 'lower'} would have cost least"
    reading = "This curve is fitted to the rows that it scores, so its lowest point flatters."
    if scene.model.fix:
        reading += " The change advised was chosen on half of the rows, and proven on the rest."
    else:
        reading += " No change has been proven on other rows, so none is advised."
    return Chart(title if best else "No shift of the predictions would have cost less", reading + scene.sampled, draw)
