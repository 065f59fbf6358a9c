"""`report.plot`: each figure on the user's own axes."""

from dataclasses import dataclass

from matplotlib.axes import Axes

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.options import one_of
from anygood.rendering.elements import Slot
from anygood.rendering.figures import style
from anygood.rendering.figures.canvas import DRAWING, EDGE, LEGEND_ROOM, draw_on, inches, title_lines
from anygood.rendering.figures.catalogue import chart_for, subjects
from anygood.rendering.figures.chart import ModelView
from anygood.result import Result

# A figure in a window or a notebook has more room than one on the page.
ENLARGEMENT = 1.25


@dataclass(frozen=True)
class Plot:
    """One figure, and what it needs in order to apply."""

    result: Result
    name: str
    needs: str

    def __call__(
        self, ax: Axes | None = None, *, model: str | None = None, column: str | None = None, of: str | None = None
    ) -> Axes:
        """Draw on `ax`, or a new figure. `model` is the best by default.

        `segments` and `effect` take a `column`. `of` picks a series' label, a finding's code or a term of `underfit`.
        """
        result = self.result
        view = ModelView.of(result, result.best if model is None else one_of(model, list(result.models), "model"))
        subject, known = of if column is None else column, subjects(view, self.name)
        if subject is not None and subject not in known:
            way_out = f"Give {listing(map(repr, known), last='or')}." if known else "Leave that out."
            raise InputError(f"The figure {self.name} cannot be drawn for {subject!r}. {way_out}")
        if not (chart := chart_for(view, Slot(self.name, subject))):
            raise InputError(f"The figure {self.name} does not apply to this report. It needs {self.needs}.")
        title = title_lines(chart)
        with DRAWING:
            if ax is None:
                # Importing pyplot starts a backend, which only a figure of the user's own calls for.
                from matplotlib import pyplot

                width, height = inches(chart, title)
                size = ENLARGEMENT * width, ENLARGEMENT * height
                ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
            draw_on(ax, chart)
            text = "\n".join(title)
            ax.set_title(
                text, loc="left", size=11, pad=LEGEND_ROOM if ax.get_legend() else EDGE, **style.lettering(text)
            )
        return ax


class Plots:
    """The figures of a report. Each takes `ax=None` and `model=None`, and returns the axes."""

    def __init__(self, result: Result) -> None:
        ten_rows = "ten rows or more, with errors that vary"
        fitted = "a model from anygood.fit, with rows to validate on"
        self.residuals = Plot(result, "residuals", "a prediction that is not exact")
        self.predicted_vs_actual = Plot(result, "predicted_vs_actual", "a row")
        self.misses = Plot(result, "misses", ten_rows)
        self.qq = Plot(result, "qq", ten_rows)
        self.worst = Plot(result, "worst", "two worst rows or more")
        self.fitted_line = Plot(result, "fitted_line", "one model of one numeric feature, without cv=")
        self.segments = Plot(result, "segments", "by=, with two segments or more")
        self.weak_segment = Plot(result, "weak_segment", "a weak_segment finding")
        self.finding = Plot(result, "finding", "a finding that compares numbers")
        self.setbacks = Plot(result, "setbacks", "baseline=, and a segment in which the model is worse than that")
        self.series = Plot(result, "series", "time= and group=, with two series or more")
        self.underfit = Plot(result, "underfit", "an underfit finding that names a column")
        self.over_time = Plot(result, "over_time", "time=, with three periods or more")
        self.error_over_time = Plot(result, "error_over_time", "time=, with three periods or more")
        self.comparison = Plot(result, "comparison", "several models")
        self.baselines = Plot(result, "baselines", "a baseline")
        self.train_and_test = Plot(result, "train_and_test", "predictions for training rows and for test rows")
        self.ladder = Plot(result, "ladder", fitted)
        self.learning_curve = Plot(result, "learning_curve", fitted)
        self.calibration = Plot(result, "calibration", "quantiles, or an interval with its level")
        self.tenths = Plot(result, "tenths", "100 rows of amounts that are never negative")
        self.drivers = Plot(result, "drivers", "fit or model=, with two columns or more")
        self.effect = Plot(result, "effect", "fit or model=, with a column that matters")
        self.cost = Plot(result, "cost", "cost_over= and cost_under=")
