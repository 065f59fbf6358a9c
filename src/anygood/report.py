"""What `check`, `fit` and `load` return."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from anygood.errors import InputError
from anygood.forks import claim_polars
from anygood.rendering.document import Article, compose
from anygood.rendering.files import Place, check_outputs, check_table, make_folder, replacing
from anygood.rendering.markdown import markdown
from anygood.rendering.protected import ProtectedFiles
from anygood.rendering.rows import TABLE_WRITERS
from anygood.rendering.terminal import Terminal
from anygood.rendering.text import encodable
from anygood.result import Finding, Result, Series, Verdict
from anygood.storing.writing import as_dict, as_text

if TYPE_CHECKING:
    from anygood.rendering.figures.plots import Plots

# In a narrower terminal no table fits, and longer lines are hard to read.
NARROWEST = 40
WIDEST = 100
SERIES_FIELDS = attrgetter(*Series.__slots__)
ESTIMATE = {"value": pl.Float64, "low": pl.Float64, "high": pl.Float64, "reason": pl.String, "approximate": pl.Boolean}


class Report:
    """The verdict on a model, with its evidence. Print it, show it in a notebook, save it, or read its parts.

    The tables are Polars data frames that cover every model. Everything else describes the best one.
    """

    def __init__(
        self,
        result: Result,
        *,
        models: dict[str, Any] | None = None,
        inputs: ProtectedFiles | None = None,
        scored_rows: Callable[[str], Iterator[pl.DataFrame]] | None = None,
        ranger: Callable[[Any, Any], pl.DataFrame] | None = None,
    ) -> None:
        self._result = result
        self._models = models or {}
        self._inputs = inputs or ProtectedFiles()
        # Reads the input again, and yields its rows with their errors, costs and ranges.
        self._scored_rows = scored_rows
        # Takes new rows and the best model, and gives their predictions with ranges.
        self._ranger = ranger

    def __getstate__(self) -> dict[str, Any]:
        # A pickle is sent on, and a folder's path often holds the user's name.
        return vars(self) | {"_scored_rows": None, "_inputs": replace(self._inputs, paths=())}

    @property
    def result(self) -> Result:
        """Everything that the report says, as frozen dataclasses."""
        return self._result

    @property
    def verdict(self) -> Verdict:
        """The `level` (good, caution, poor or unclear) and its `text`."""
        return self.result.verdict

    @property
    def targets(self) -> "dict[str, Report]":
        """Each target's own report. With one target, that is this one."""
        return {self.result.about.columns.actual: self}

    @property
    def best(self) -> str:
        """The name of the model that the verdict is about."""
        return self.result.best

    @property
    def findings(self) -> list[Finding]:
        """What is wrong with the best model, most important first."""
        return self.result.models[self.best].findings

    @property
    def passed(self) -> bool:
        """Whether every requirement holds. True where there is none."""
        return all(gate.passed for gate in self.result.gates)

    @property
    def models(self) -> dict[str, Any]:
        """The fitted models by name. Empty where only predictions were given, and in a report loaded from JSON."""
        return self._models

    @property
    def model(self) -> Any:
        """The best model, fitted."""
        if self.best not in self.models:
            if self.result.models[self.best].fit:
                raise InputError("A report loaded from JSON holds no model. To keep the model, pickle the report.")
            raise InputError("This report judged predictions and holds no model. Use anygood.fit, or give model=.")
        return self.models[self.best]

    def predict(self, rows: Any, ranges: bool = False) -> Any:
        """Predict new rows with the best model.

        With `ranges`, give a Polars frame of `predicted`, `range_low` and `range_high`, in the units of the report.
        """
        from anygood.fitting.learners import Model

        if isinstance(self.model, Model):
            claim_polars()
        if not ranges:
            return self.model.predict(rows)
        if self._ranger is None:
            reason = self.result.models[self.best].margin.reason or "Judge the model again to get them."
            raise InputError(f"This report has no ranges. {reason}")
        claim_polars()
        return self._ranger(rows, self.model)

    @property
    def metrics(self) -> pl.DataFrame:
        """Every score with its 95% interval: one row for each model, part (all, train or test) and metric."""
        rows = [
            {"model": name, "part": part, "n": scores.n, "metric": metric, **asdict(estimate)}
            for name, model in self.result.models.items()
            for part, scores in model.metrics.items()
            for metric, estimate in scores.values.items()
        ]
        return _frame(rows, {"model": pl.String, "part": pl.String, "n": pl.Int64, "metric": pl.String, **ESTIMATE})

    @property
    def baselines(self) -> pl.DataFrame:
        """Guesses that need no model. `gain` is the share of a guess's error, or cost, that the model removes."""
        rows = [
            row | row["gain"] | {"value": row["value"], "gain": row["gain"]["value"]} for row in self._each("baselines")
        ]
        words = dict.fromkeys(("model", "name", "metric"), pl.String)
        return _frame(rows, {**words, "n": pl.Int64, **_floats("value model_value gain low high"), "fair": pl.Boolean})

    @property
    def worst(self) -> pl.DataFrame:
        """The worst rows. Their shown columns are in the struct `columns`."""
        rows = self._each("worst")
        table = _frame(rows, {"model": pl.String, "row": pl.Int64, **_floats("actual predicted error cost")})
        others = [name for name in ("id", "columns") if any(row[name] not in (None, {}) for row in rows)]
        return table.with_columns(pl.Series(name, [row[name] for row in rows], strict=False) for name in others)

    @property
    def segments(self) -> pl.DataFrame:
        """The scores in each category or band of the `by` columns."""
        rows = [
            {"model": name, "column": column, **vars(segment)}
            for name, model in self.result.models.items()
            for column, segments in model.segments.items()
            for segment in segments
        ]
        words = dict.fromkeys(("model", "column", "label"), pl.String)
        return _frame(
            rows,
            {
                **words,
                "n": pl.Int64,
                **_floats("bias spread mae rmse mape wape cost total_cost loss value_added actual_to_expected"),
            },
        )

    @property
    def series(self) -> pl.DataFrame:
        """Every series' scores, with the most avoidable error first for each model."""
        rows = [(name, *SERIES_FIELDS(each)) for name, model in self.result.models.items() for each in model.series]
        words = dict.fromkeys(("model", "label", "rule", "cause"), pl.String)
        kinds = words | {"n": pl.Int64, "sure": pl.Boolean, "intermittent": pl.Boolean}
        claim_polars()
        return pl.DataFrame(
            rows, {name: kinds.get(name, pl.Float64) for name in ("model", *Series.__slots__)}, orient="row"
        )

    @property
    def totals(self) -> pl.DataFrame:
        """The scores of the sums at each `total` level: one row for each model, level and metric."""
        rows = [
            {"model": name, "level": level, "n": scores.n, "metric": metric, **asdict(estimate)}
            for name, model in self.result.models.items()
            for level, scores in model.totals.items()
            for metric, estimate in scores.values.items()
        ]
        return _frame(rows, {"model": pl.String, "level": pl.String, "n": pl.Int64, "metric": pl.String, **ESTIMATE})

    @property
    def quantiles(self) -> pl.DataFrame:
        """The share of actual values at or below each of a model's quantiles, and its pinball loss."""
        words = dict.fromkeys(("model", "column"), pl.String)
        return _frame(self._each("quantiles"), {**words, **_floats("level share_below low high pinball")})

    @property
    def tenths(self) -> pl.DataFrame:
        """For amounts: actual over expected, and the lift, in each tenth of the predictions."""
        rows = [row | {"actual_to_expected": row["actual_to_expected"]["value"]} for row in self._each("tenths")]
        return _frame(
            rows, {"model": pl.String, "n": pl.Int64, **_floats("low high actual predicted actual_to_expected lift")}
        )

    @property
    def drivers(self) -> pl.DataFrame:
        """For `fit` and `model=`: how much the deciding metric rises when each column is shuffled."""
        rows = [row | row["importance"] | {"importance": row["importance"]["value"]} for row in self._each("drivers")]
        words = dict.fromkeys(("model", "column"), pl.String)
        return _frame(rows, {**words, **_floats("importance low high"), "stands_in_for": pl.List(pl.String)})

    @property
    def within(self) -> pl.DataFrame:
        """The share of rows within each tolerance, and the number outside it."""
        rows = [row | {"tolerance": str(row["tolerance"])} for row in self._each("within")]
        return _frame(
            rows, {"model": pl.String, "tolerance": pl.String, **_floats("share low high"), "outside": pl.Int64}
        )

    @property
    def ranges(self) -> pl.DataFrame:
        """Where the actual value is likely to fall, for each prediction given with `at`.

        A weak segment has a row of its own, with a `label`, after the row for all.
        """
        rows = [{"model": row["model"], **each} for row in self._each("ranges") for each in (row, *row["segments"])]
        numbers = _floats("at low high level mape_in_units")
        return _frame(rows, {"model": pl.String, **numbers, "extrapolated": pl.Boolean, "label": pl.String})

    @property
    def comparison(self) -> pl.DataFrame:
        """Each pair of models: `a` minus `b` in the deciding metric, and the winner unless it is too close to call."""
        rows = [
            vars(pair) | vars(pair.difference) | {"difference": pair.difference.value}
            for pair in self.result.comparison
        ]
        words = dict.fromkeys(("a", "b", "metric"), pl.String)
        won = dict.fromkeys(("series_won_by_a", "series_won_by_b"), pl.Int64)
        return _frame(rows, {**words, **_floats("difference low high"), "winner": pl.String, **won})

    @property
    def rows(self) -> pl.DataFrame:
        """The input's rows with their errors, costs and ranges, all in memory. `save` writes them in batches."""
        return pl.concat(self._batches())

    @property
    def plot(self) -> "Plots":
        """The figures, as in `report.plot.residuals(ax=None)`."""
        # Importing Matplotlib takes longer than a whole small check.
        from anygood.rendering.figures.plots import Plots

        return Plots(self.result)

    def to_dict(self) -> dict[str, Any]:
        """Give the result as plain values that strict JSON can hold."""
        return as_dict(self.result)

    def to_json(self) -> str:
        """Give the result as strict JSON."""
        return as_text(self.to_dict())

    def to_markdown(self) -> str:
        """Give the report as Markdown, without figures."""
        return "\n".join(markdown(document) for document, _ in self._documents(brief=False))

    def to_html(self) -> str:
        """Give the report as one self-contained page."""
        from anygood.rendering.page import page

        return page(self._documents(brief=False))

    def save(self, path: Place) -> Path:
        """Write the report as .html, .md or .json, or the scored rows as .csv or .parquet."""
        check_outputs([path], None, self._inputs)
        suffix = Path(path).suffix.lower()
        with replacing(path, self._inputs) as draft:
            if write := TABLE_WRITERS.get(suffix):
                write(self._batches(), draft)
            else:
                view = {".html": self.to_html, ".md": self.to_markdown, ".json": self.to_json}[suffix]
                draft.write_text(view().rstrip() + "\n", encoding="utf-8")
        return Path(path)

    def save_series(self, path: Place) -> Path:
        """Write the table `series` as .csv or .parquet."""
        check_table(path, self._inputs)
        if (series := self.series).is_empty():
            raise InputError("This report has no series to write. They take both --time and --group.")
        with replacing(path, self._inputs) as draft:
            TABLE_WRITERS[Path(path).suffix.lower()](iter([series]), draft)
        return Path(path)

    def save_figures(self, folder: Place) -> list[Path]:
        """Write each figure that applies as NAME.svg, NAME-dark.svg and NAME.png, and give their paths."""
        from anygood.rendering.figures.chart import ModelView
        from anygood.rendering.figures.export import figure_files

        view = ModelView.of(self.result, self.best)
        check_outputs([], folder, self._inputs)
        place, paths = make_folder(folder), []
        for name, content in figure_files(view):
            with replacing(place / name, self._inputs) as draft:
                draft.write_bytes(content)
            paths.append(place / name)
        return paths

    def show(self) -> None:
        """Print the summary: in colour on a terminal, and plain when piped or when NO_COLOR is set."""
        view = Terminal()
        if sys.stdout.isatty():
            colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
            view = Terminal(max(NARROWEST, min(shutil.get_terminal_size().columns, WIDEST)), colour)
        print(encodable(self._written(view), sys.stdout.encoding))

    def __repr__(self) -> str:
        return self._written(Terminal())

    def _written(self, view: Terminal) -> str:
        return "\n\n\n".join(view.write(document) for document, _ in self._documents(brief=True))

    def _documents(self, brief: bool) -> list[Article]:
        return [(compose(self.result, brief), self.result)]

    def _repr_html_(self) -> str:
        from anygood.rendering.page import fragment

        return fragment(self._documents(brief=False))

    def _batches(self, prefix: str = "") -> Iterator[pl.DataFrame]:
        if self._scored_rows is None:
            raise InputError("A loaded or unpickled report holds no rows. Judge the data again to get or save them.")
        claim_polars()
        return self._scored_rows(prefix)

    def _each(self, table: str) -> list[dict[str, Any]]:
        models = self.result.models.items()
        return [{"model": name, **asdict(row)} for name, model in models for row in getattr(model, table)]


def _floats(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), pl.Float64)


def _frame(rows: Iterable[dict[str, Any]], schema: dict[str, Any]) -> pl.DataFrame:
    claim_polars()
    return pl.DataFrame([[row[name] for name in schema] for row in rows], schema, orient="row")
