"""Figures of the rows and their errors."""

import numpy as np
from matplotlib.axes import Axes

from anygood.formatting import cell, listing, percent
from anygood.measures import curves
from anygood.rendering.figures import marks
from anygood.rendering.figures.chart import Chart, Scene
from anygood.rendering.figures.marks import BLUE, GREY, INK, ORANGE
from anygood.rendering.numbers import to_places, with_unit

FEWEST_FOR_SHAPE, MOST_WORST, MOST_STEMS = 10, 15, 200
SIGN = "Above zero the prediction was too low, below it too high."


def error_label(scene: Scene) -> str:
    return with_unit("Actual − predicted", scene.about.unit)


def residuals(scene: Scene) -> Chart | None:
    """The error against the prediction, with its local average and spread."""
    if scene.exact:
        return None
    side = "low" if (scene.model.scores["bias"].value or 0) > 0 else "high"
    faults = {
        "bias": f"predictions run too {side}",
        "shape": "the average error moves with the prediction",
        "spread": "the size of the misses changes with the prediction",
    }
    title = listing(text for code, text in faults.items() if scene.found(code)).capitalize()
    if not title and scene.passed("shape", "spread") and not scene.found("small_sample"):
        title = "No bend or fan stands out along the prediction"

    def draw(ax: Axes) -> None:
        marks.cloud(ax, scene.predicted, scene.error, scene.test.weight, scene.error)
        marks.trend(ax, curves.local_average(scene.predicted, scene.error, scene.test.weight))
        marks.frame(ax, with_unit(f"Predicted {scene.target}", scene.about.unit), error_label(scene))

    reading = marks.cloud_reading(scene.predicted, scene.error)
    reading += f" {SIGN} A sound model leaves a level, even band.{scene.sampled}"
    return Chart(
        title or f"Misses average {scene.score('mae')}, and reach {scene.score('largest_miss')}", reading, draw
    )


def predicted_vs_actual(scene: Scene) -> Chart:
    """The actual value against the prediction, with the diagonal of exact predictions."""
    actual, predicted, r2 = scene.test.actual, scene.predicted, scene.model.scores["r2"].value
    negative = scene.found("impossible") is not None and predicted.min() < 0 <= actual.min()
    title = f"Predictions miss by {scene.score('mae')} on average"
    if negative:
        title = "Some predictions are below zero, and no actual value is"
    elif r2 is not None and r2 < 0:
        title = "The predictions have a larger squared error than the mean of these rows"
    elif r2 is not None:
        varying = "the actual values" if scene.target == "value" else scene.target
        title = f"The predictions explain {percent(r2)} of the variation in {varying}"

    def draw(ax: Axes) -> None:
        marks.cloud(ax, predicted, actual, scene.test.weight, scene.error)
        ends = [min(ax.dataLim.min), max(ax.dataLim.max)]
        ax.plot(ends, ends, color=INK, linewidth=0.9, label="Exact")
        if negative:
            ax.axvspan(predicted.min(), 0, color=ORANGE, alpha=0.18, linewidth=0, label="Below zero")
        x, y = (with_unit(f"{side} {scene.target}", scene.about.unit) for side in ("Predicted", "Actual"))
        marks.frame(ax, x, y)

    reading = f"{marks.cloud_reading(predicted, actual)} Above the line the prediction was too low, below it too high."
    return Chart(title, reading + scene.sampled, draw)


def misses(scene: Scene) -> Chart | None:
    """How large the misses are, with MAE and RMSE marked."""
    mae, rmse = (scene.model.scores[name].value for name in ("mae", "rmse"))
    if scene.exact or len(scene.error) < FEWEST_FOR_SHAPE or not mae or not rmse:
        return None
    edges, shares, beyond = curves.miss_sizes(scene.error, scene.test.weight, rmse)

    def draw(ax: Axes) -> None:
        ax.stairs(100 * shares, edges, fill=True, color=BLUE, alpha=0.55, linewidth=0)
        ax.axvline(mae, color=ORANGE, linewidth=2, label=f"MAE {marks.fitted(scene.score('mae'), 20)}")
        ax.axvline(rmse, color=INK, linewidth=1.3, dashes=(3, 2), label=f"RMSE {marks.fitted(scene.score('rmse'), 20)}")
        marks.frame(ax, with_unit("Size of the miss", scene.about.unit), "Share of rows (%)")

    title = f"Half of the misses are within {scene.score('median_miss')}; the largest is {scene.score('largest_miss')}"
    reading = "The further RMSE lies beyond MAE, the more a few large misses weigh."
    reading += f" Beyond the right edge: {percent(beyond)} of the rows." * bool(beyond)
    return Chart(title, reading + scene.sampled, draw)


def qq(scene: Scene) -> Chart | None:
    """The errors' quantiles against those of a normal distribution."""
    error, weight = scene.error, scene.test.weight
    if scene.exact or len(error) < FEWEST_FOR_SHAPE or np.ptp(error) <= 1e-9 * abs(error).max():
        return None
    if scene.model.scores["rmse"].value is None:
        return None
    middle = 0.98 if len(error) >= 300 else 0.8
    normal, seen = curves.against_normal(error, weight, np.array([1 - middle, 1 + middle]) / 2)
    write = to_places(normal[1] - normal[0], 3)

    def draw(ax: Axes) -> None:
        expected, observed = curves.against_normal(error, weight)
        marks.dots(ax, expected, observed)
        ax.plot(expected[[0, -1]], expected[[0, -1]], color=INK, linewidth=0.9, label="Normal errors")
        marks.frame(ax, with_unit("Expected of normal errors", scene.about.unit), error_label(scene))

    reading = "A normal Q-Q plot. Ends steeper than the line mean more large misses than a bell curve gives."
    title = f"The middle {percent(middle)} of errors run from {write(seen[0])} to {write(seen[1])}"
    title += f"; a bell curve gives {write(normal[0])} to {write(normal[1])}"
    return Chart(title, reading + scene.sampled, draw)


def worst(scene: Scene) -> Chart | None:
    """The worst misses as signed bars."""
    shown = [miss for miss in scene.model.worst if miss.error][:MOST_WORST]
    if scene.exact or len(shown) < 2:
        return None
    labels = [
        cell(miss.id) if scene.about.columns.id else f"No. {place}" if miss.row is None else f"Row {miss.row}"
        for place, miss in enumerate(shown, 1)
    ]
    errors = np.array([miss.error for miss in shown])
    low = int((errors > 0).sum())

    def draw(ax: Axes) -> None:
        for side, colour, label in (
            (errors < 0, ORANGE, "Predicted too high"),
            (errors > 0, BLUE, "Predicted too low"),
        ):
            if side.any():
                ax.barh(np.flatnonzero(side), errors[side], 0.66, color=colour, label=label)
        ax.axvline(0, color=INK, linewidth=0.8)
        marks.name_rows(ax, labels)
        marks.frame(ax, error_label(scene))

    title = f"The {len(shown)} worst predictions: {low} too low, {len(shown) - low} too high"
    if low in (0, len(shown)):
        title = f"The {len(shown)} worst predictions are all too {'low' if low else 'high'}"
    return Chart(title, f"The average miss, for scale, is {scene.score('mae')}.", draw, marks.rows_height(labels))


def fitted_line(scene: Scene) -> Chart | None:
    """For one feature: the fitted line with its residuals, training rows beside test rows."""
    fit, test, train = scene.model.fit, scene.test, scene.judged.train
    features = fit.features if fit else scene.about.columns.features
    if len(features) != 1 or features[0] not in test.rows.columns or not test.rows[features[0]].dtype.is_numeric():
        return None
    x = curves.as_numbers(test.rows[features[0]])
    known = np.isfinite(x)
    x, actual, predicted = x[known], test.actual[known], scene.predicted[known]
    # Predictions from other columns, or from a model for each fold, form no line.
    if len(x) < 2 or (fit.folds if fit else not curves.follows(x, predicted)):
        return None
    trained = np.empty((3, 0))
    if train and features[0] in train.rows.columns:
        trained = np.array([curves.as_numbers(train.rows[features[0]]), train.actual, train.predicted(scene.name)])
        trained = trained[:, np.isfinite(trained[:2]).all(axis=0)]
    every = -(-trained.shape[1] // marks.MOST_DOTS) or 1

    def draw(ax: Axes) -> None:
        if trained.size:
            hollow = {"markerfacecolor": "none", "markeredgewidth": 0.9, "alpha": 1}
            marks.dots(ax, trained[0, ::every], trained[1, ::every], GREY, label="Train", **hollow)
        if len(x) <= MOST_STEMS:
            stems = np.column_stack([actual, predicted, np.full(len(x), np.nan)]).ravel()
            ax.plot(x.repeat(3), stems, color=BLUE, linewidth=0.7, alpha=0.5)
        marks.cloud(ax, x, actual, test.weight[known], actual - predicted, "Test" if trained.size else None)
        line = np.hstack([[x, predicted], trained[::2, np.isfinite(trained[2])]])
        line = line[:, np.argsort(line[0])]
        line = line[:, np.unique(np.linspace(0, line.shape[1] - 1, marks.MOST_DOTS).astype(int))]
        ax.plot(*line, color=ORANGE, linewidth=2.2, label="Predicted", zorder=4)
        marks.frame(ax, features[0], with_unit(scene.target, scene.about.unit))

    title = f"Predicting from {features[0]} alone misses by {scene.score('mae')} on average"
    if {"train", "test"} <= scene.model.metrics.keys():
        title += f" on test rows, and by {scene.score('mae', 'train')} on training rows"
    reading = f"{marks.cloud_reading(x, actual)} A row's height above or below the line is its error."
    return Chart(title, reading + " Only a sample of the rows is drawn." * (every > 1 or not test.complete), draw)
