"""Figures that weigh the model against something else: other models, baselines, more rows, or a shift."""

from collections.abc import Callable
from functools import partial
from math import isfinite

from matplotlib.axes import Axes

from anygood.formatting import capitalised, number, percent
from anygood.metrics.catalogue import METRICS
from anygood.rendering.figures import axes, marks
from anygood.rendering.figures.chart import Chart, ModelView
from anygood.rendering.figures.style import BLUE, GREY, INK, ORANGE, SIZE, SOFT
from anygood.rendering.numbers import metric_heading, with_unit
from anygood.rendering.tables.scores import difference, leading_models
from anygood.result import Baseline, Rung
from anygood.result.figures import CostCurve

# More models than this make a figure taller than a screen.
MAX_MODELS = 20
# Errors that differ by more than this factor are drawn on a logarithmic axis.
WIDE_RANGE = 50
# That axis stops this factor below the best validation error, since a training error can be all but zero.
LOG_DEPTH = 100
# A rule's bar is cut at this many times the model's, so that it cannot flatten the others.
FAR_BAR = 4
# A smaller gain is the rounding of floats.
MIN_GAIN = 1e-9
# In points: the room for second bars, and the height of a figure of two plain lines.
PAIRED_BARS_HEIGHT = 20
LEARNING_CURVE_HEIGHT = 210
PART_LABELS = {"train": "Training rows", "test": "Test rows"}


def comparison(view: ModelView) -> Chart | None:
    """Each model's difference from this one, with its interval."""
    result = view.result
    if not result.comparison:
        return None
    names = leading_models(result, MAX_MODELS, including=view.name)
    title = "No model is clearly ahead of all the others"
    if result.decision.winner:
        title = f"{result.decision.winner} is clearly ahead of every other model"
    reading = f"Each model against {view.name} on the same rows; further right is worse."
    reading += " A line is a 95% interval."
    if any(pair.winner and not pair.difference.excludes(0) for pair in result.comparison):
        reading += " A difference is also clear if one model is ahead nearly everywhere."
    if len(names) < len(result.models):
        reading += f" These are the best {len(names)} of {len(result.models)}."
    return Chart(title, reading, partial(_draw_comparison, view, names), height=axes.rows_height(names))


def _draw_comparison(view: ModelView, names: list[str], ax: Axes) -> None:
    pairs = {row: found for row, name in enumerate(names) if (found := difference(view.result, name, view.name))}
    ax.axvline(0, color=INK, linewidth=0.8)
    marks.points(ax, [0], [names.index(view.name)], INK, marker="D", markersize=6)
    for clear, colour, label in ((True, BLUE, "Clear difference"), (False, ORANGE, "Too close to call")):
        if gaps := {row: pair.difference for row, pair in pairs.items() if (pair.winner is not None) == clear}:
            marks.spans(ax, list(gaps), [g.low for g in gaps.values()], [g.high for g in gaps.values()], colour)
            marker = "o" if clear else "s"
            marks.points(ax, [g.value for g in gaps.values()], list(gaps), colour, marker=marker, label=label)
    axes.name_rows(ax, names)
    axes.frame(ax, f"{metric_heading(view.result.decision.metric, view.about)}, difference")


def baselines(view: ModelView) -> Chart | None:
    """The model's error beside that of each guess that needs no model."""
    shown = [each for each in view.model.baselines if each.covers_enough and isfinite(each.value + each.model_value)]
    named = view.evidence("no_skill").get("baseline", view.figures.toughest_baseline)
    if not (toughest := next((each for each in shown if each.name == named), None)):
        return None
    title = f"There is no error in {toughest.text}"
    if (gain := toughest.gain.value) is not None:
        name = METRICS[toughest.metric].in_sentence
        place = f"is {percent(abs(gain))} {'below' if gain > 0 else 'above'}" if abs(gain) > MIN_GAIN else "equals"
        title = f"The model's {name} {place} that of {toughest.text}"
    reading = "Shorter is better. Each pair is scored on the same rows."
    if not all(each.fair for each in shown):
        reading += " A rule marked * may know more than the model did."
    labels = [capitalised(each.text) + ("" if each.fair else " *") for each in shown]
    height = axes.rows_height(labels) + PAIRED_BARS_HEIGHT
    return Chart(title, reading, partial(_draw_baselines, view, shown, labels), height=height)


def _draw_baselines(view: ModelView, shown: list[Baseline], labels: list[str], ax: Axes) -> None:
    rows = range(len(shown))
    marks.paired_bars(ax, rows, [each.value for each in shown], upper=True, colour=GREY, label="The rule")
    marks.paired_bars(ax, rows, [each.model_value for each in shown], upper=False, colour=BLUE, label="The model")
    edge = FAR_BAR * max(min(each.value for each in shown), *(each.model_value for each in shown))
    for row, each in enumerate(shown):
        if each.value > edge > 0:
            ax.set_xlim(0, edge)
            ax.text(edge, row, f"on to {number(each.value)}", ha="right", va="top", size=SIZE - 1, color=SOFT)
    axes.name_rows(ax, labels)
    axes.frame(ax, metric_heading(shown[0].metric, view.about))


def train_and_test(view: ModelView) -> Chart | None:
    """RMSE on the training rows and on the test rows, with intervals."""
    if not PART_LABELS.keys() <= view.model.metrics.keys():
        return None
    title = f"RMSE is {view.score('rmse', 'train')} on training rows and {view.score('rmse', 'test')} on test rows"
    reading = "Shorter is better. A line is a 95% interval."
    height = axes.rows_height(list(PART_LABELS.values()))
    return Chart(title, reading, partial(_draw_train_and_test, view), height=height)


def _draw_train_and_test(view: ModelView, ax: Axes) -> None:
    sides = [view.model.metrics[part].get("rmse") for part in PART_LABELS]
    ax.barh([0, 1], [side.value or 0 for side in sides], 0.6, color=[GREY, BLUE], alpha=0.7)
    marks.spans(ax, [0, 1], [side.low for side in sides], [side.high for side in sides], INK, width=1.4)
    axes.name_rows(ax, list(PART_LABELS.values()))
    axes.frame(ax, metric_heading("rmse", view.about))


def _error_axis(
    view: ModelView, rungs: list[Rung], set_scale: Callable[[str], object], set_ends: Callable[..., object]
) -> str:
    """Start an axis of RMSE at zero, or make it logarithmic where one wild model would hide the rest. Give its name."""
    errors = [error for rung in rungs for error in (rung.train_rmse, rung.validation_rmse) if isfinite(error)]
    best, largest = min(rung.validation_rmse for rung in rungs), max(errors, default=0)
    if 0 < WIDE_RANGE * best < largest:
        set_scale("log")
        set_ends(max(min(errors), best / LOG_DEPTH) / 2, 2 * largest)
        return f"{metric_heading('rmse', view.about)}, log scale"
    set_ends(0, 1.08 * largest or 1)
    return metric_heading("rmse", view.about)


def ladder(view: ModelView) -> Chart | None:
    """Training and validation error of simpler and richer models."""
    if not (fit := view.model.fit) or len(rungs := fit.ladder) < 2:
        return None
    title = f"{min(rungs, key=lambda rung: rung.validation_rmse).name} has the lowest validation error"
    if fit.better_rung:
        title = f"{fit.better_rung} does clearly better than {view.name}"
    reading = "Simplest at the top, all scored inside the training rows. A wide gap between the marks is overfitting."
    height = axes.rows_height([rung.name for rung in rungs])
    return Chart(title, reading, partial(_draw_ladder, view, rungs), height=height)


def _draw_ladder(view: ModelView, rungs: list[Rung], ax: Axes) -> None:
    rows = range(len(rungs))
    trained, validated = [rung.train_rmse for rung in rungs], [rung.validation_rmse for rung in rungs]
    marks.spans(ax, rows, trained, validated, GREY, width=1.2)
    marks.points(ax, trained, rows, GREY, marker="s", markersize=8, label="Train")
    marks.points(ax, validated, rows, BLUE, label="Validation")
    axes.name_rows(ax, [rung.name for rung in rungs])
    axes.frame(ax, _error_axis(view, rungs, ax.set_xscale, ax.set_xlim))


def learning_curve(view: ModelView) -> Chart | None:
    """Training and validation error as the training rows grow."""
    if not view.model.fit or len(steps := view.model.fit.learning_curve) < 2 or view.figures.exact:
        return None
    first, last = steps[0], steps[-1]
    title = f"Validation RMSE is {view.unit(first.validation_rmse)} with {first.rows:,} training rows"
    title += f", and {view.unit(last.validation_rmse)} with {last.rows:,}"
    reading = "More rows help while the validation line is still falling."
    return Chart(title, reading, partial(_draw_learning_curve, view, steps), height=LEARNING_CURVE_HEIGHT)


def _draw_learning_curve(view: ModelView, steps: list[Rung], ax: Axes) -> None:
    sizes = [step.rows for step in steps]
    ax.plot(sizes, [step.train_rmse for step in steps], color=GREY, marker="s", linewidth=1.5, label="Train")
    ax.plot(sizes, [step.validation_rmse for step in steps], color=BLUE, marker="o", linewidth=2, label="Validation")
    ax.set_xlim(0, 1.05 * sizes[-1])
    axes.frame(ax, "Training rows", _error_axis(view, steps, ax.set_yscale, ax.set_ylim))


def cost(view: ModelView) -> Chart | None:
    """What a row would have cost, had every prediction been moved."""
    if not (data := view.figures.cost):
        return None
    title = "No shift of the predictions would have cost less"
    reading = "The cost of these rows, had every prediction been moved."
    if data.advised:
        title = f"The advice is to make the predictions {_moved(view, data, data.advised)}"
    elif data.cheapest:
        title = f"In hindsight, predictions {_moved(view, data, data.cheapest)} would have cost least"
        reading += " That has not been proven on other rows, so no change is advised."
    return Chart(title, reading + view.sampled, partial(_draw_cost, view, data))


def _moved(view: ModelView, data: CostCurve, move: float) -> str:
    if data.scale and move >= 1:
        return f"{number(1 + move)} times as high"
    return f"{percent(abs(move)) if data.scale else view.unit(abs(move))} {'higher' if move > 0 else 'lower'}"


def _draw_cost(view: ModelView, data: CostCurve, ax: Axes) -> None:
    factor = 100 if data.scale else 1
    ax.plot([factor * shift for shift in data.points.x], data.points.y, color=BLUE, linewidth=2)
    cost_at = dict(zip(data.points.x, data.points.y, strict=True))
    move, name = (data.advised, "Advised") if data.advised else (data.cheapest, "Cheapest")
    for shift, colour, marker, label in ((0, INK, "o", "As predicted"), (move, ORANGE, "D", name)):
        if shift in cost_at:
            ax.plot([factor * shift], [cost_at[shift]], marker, color=colour, markersize=7, label=label)
    ax.set_ylim(bottom=0)
    moved = with_unit("Change to every prediction", "%" if data.scale else view.about.unit)
    axes.frame(ax, moved, with_unit("Cost a row", view.about.currency))
