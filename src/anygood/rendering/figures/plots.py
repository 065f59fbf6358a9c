"""`report.plot`: each figure on the user's own axes."""

from dataclasses import dataclass

from matplotlib.axes import Axes

from anygood.errors import InputError
from anygood.judged import Judged
from anygood.options import one_of
from anygood.rendering.blocks import Slot
from anygood.rendering.figures import marks
from anygood.rendering.figures.canvas import draw_on, inches, title_lines
from anygood.rendering.figures.catalogue import chart_for
from anygood.rendering.figures.chart import Scene


@dataclass(frozen=True)
class Plot:
    """One figure, and what it needs in order to apply."""

    judged: Judged
    name: str
    needs: str

    def __call__(self, ax: Axes | None = None, *, model: str | None = None, column: str | None = None) -> Axes:
        """Draw on `ax`, or on a new pyplot figure. `model` is the best by default; `column` is for `segments`."""
        result = self.judged.result
        scene = Scene(self.judged, result.best if model is None else one_of(model, list(result.models), "model"))
        if column is not None and (self.name != "segments" or column not in scene.model.segments):
            raise InputError(f"column={column!r} is for plot.segments, and must be one of the by= columns.")
        if not (chart := chart_for(scene, Slot(self.name, column))):
            raise InputError(f"The figure {self.name} does not apply to this report. It needs {self.needs}.")
        title = title_lines(chart)
        if ax is None:
            # Importing pyplot starts a backend, which only a figure of the user's own calls for.
            from matplotlib import pyplot

            width, height = inches(chart, title)
            ax = pyplot.figure(figsize=(1.25 * width, 1.25 * height), layout="constrained").add_subplot()
        draw_on(ax, chart)
        text = "\n".join(title)
        ax.set_title(text, loc="left", size=11, pad=22 if ax.get_legend() else 8, **marks.lettering(text))
        return ax


class Plots:
    """The figures of a report. Each takes `ax=None` and `model=None`, and returns the axes."""

    def __init__(self, judged: Judged) -> None:
        ten_rows, fitted = (
            "ten rows or more, with errors that vary",
            "a model from anygood.fit, with rows to validate on",
        )
        self.residuals = Plot(judged, "residuals", "a prediction that is not exact")
        self.predicted_vs_actual = Plot(judged, "predicted_vs_actual", "a row")
        self.misses = Plot(judged, "misses", ten_rows)
        self.qq = Plot(judged, "qq", ten_rows)
        self.worst = Plot(judged, "worst", "two worst rows or more")
        self.fitted_line = Plot(judged, "fitted_line", "one model of one numeric feature, without cv=")
        self.segments = Plot(judged, "segments", "by=, with two segments or more")
        self.weak_segment = Plot(judged, "weak_segment", "a weak_segment finding")
        self.underfit = Plot(judged, "underfit", "an underfit finding that names a column")
        self.over_time = Plot(judged, "over_time", "time=, with three periods or more")
        self.error_over_time = Plot(judged, "error_over_time", "time=, with three periods or more")
        self.comparison = Plot(judged, "comparison", "several models")
        self.baselines = Plot(judged, "baselines", "a baseline")
        self.train_and_test = Plot(judged, "train_and_test", "predictions for training rows and for test rows")
        self.ladder = Plot(judged, "ladder", fitted)
        self.learning_curve = Plot(judged, "learning_curve", fitted)
        self.cost = Plot(judged, "cost", "cost_over= and cost_under=")
