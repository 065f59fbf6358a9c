"""What `check`, `fit` and `load` return."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from anygood.errors import InputError
from anygood.forks import claim_polars
from anygood.measures.flat import flat_metrics
from anygood.measures.gates import Requirement
from anygood.rendering.document import compose, digest
from anygood.rendering.elements import Document
from anygood.rendering.files import Place, check_outputs, check_table, make_folder, replacing
from anygood.rendering.markdown import markdown
from anygood.rendering.protected import ProtectedFiles
from anygood.rendering.rows import TABLE_WRITERS
from anygood.rendering.terminal import Terminal
from anygood.rendering.text import encodable
from anygood.report_tables import ReportTables
from anygood.result import Finding, Result, Verdict
from anygood.storing.writing import as_dict, as_text

if TYPE_CHECKING:
    from anygood.rendering.figures.plots import Plots

# In a narrower terminal no table fits, and longer lines are hard to read.
NARROWEST = 40
WIDEST = 100


class Report(ReportTables):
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

    def require(self, *requirements: str) -> None:
        """Raise an `AssertionError` unless each gate holds, as in "rmse<3". With none, test those of `require=`."""
        __tracebackhide__ = True
        lines = []
        for target, own in self.targets.items():
            gates = [Requirement.parse(text).check(own.result) for text in requirements] or own.result.gates
            if not gates:
                raise InputError('There is nothing to require. Give a gate, as in report.require("rmse<3").')
            named = f"{target}: " if len(self.targets) > 1 else ""
            lines += [
                (gate.passed, f"{'passed' if gate.passed else 'FAILED'} {named}{gate.requirement}: {gate.text}")
                for gate in gates
            ]
        if not all(passed for passed, _ in lines):
            verdict = f"The verdict is {self.verdict.level}. {self.verdict.text}"
            raise AssertionError("\n".join([*(line for _, line in sorted(lines)), verdict]))

    def flat_metrics(self) -> dict[str, float]:
        """Give the scores as numbers under plain names, such as `rmse` and `rmse_low`, as MLflow takes them."""
        return flat_metrics({target: own.result for target, own in self.targets.items()})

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
        return "\n".join(markdown(document) for document in self._documents(full=True))

    def to_html(self) -> str:
        """Give the report as one self-contained page."""
        from anygood.rendering.page import page

        return page(self._results, self._overview())

    def save(self, path: Place) -> Path:
        """Write the report as .html, .xlsx, .md or .json, or the scored rows as .csv or .parquet."""
        check_outputs([path], None, self._inputs)
        suffix = Path(path).suffix.lower()
        with replacing(path, self._inputs) as draft:
            if write := TABLE_WRITERS.get(suffix):
                write(self._batches(), draft)
            elif suffix == ".xlsx":
                from anygood.rendering.workbook.writer import write_workbook

                write_workbook(self._results, draft)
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
        """Write each figure that applies as NAME.svg, NAME-dark.svg and NAME.png, and give their paths.

        Those of the other models go into folders named by their rank, as in model_2.
        """
        from anygood.rendering.figures.chart import ModelView
        from anygood.rendering.figures.export import figure_files

        views = [ModelView.of(self.result, name) for name in self.result.decision.ranking]
        check_outputs([], folder, self._inputs)
        root, paths = make_folder(folder), []
        for rank, view in enumerate(views, 1):
            place = root if view.name == self.best else make_folder(root / f"model_{rank}")
            for name, content in figure_files(view):
                with replacing(place / name, self._inputs) as draft:
                    draft.write_bytes(content)
                paths.append(place / name)
        return paths

    def show(self, full: bool = False) -> None:
        """Print the summary, or everything: in colour on a terminal, and plain when piped or when NO_COLOR is set."""
        view = Terminal()
        if sys.stdout.isatty():
            colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
            view = Terminal(max(NARROWEST, min(shutil.get_terminal_size().columns, WIDEST)), colour)
        print(encodable(self._written(view, full), sys.stdout.encoding))

    def __repr__(self) -> str:
        return self._written(Terminal())

    def _written(self, view: Terminal, full: bool = False) -> str:
        return "\n\n\n".join(map(view.write, self._documents(full)))

    def _documents(self, full: bool) -> list[Document]:
        return [*filter(None, [self._overview()]), *map(compose if full else digest, self._results)]

    @property
    def _results(self) -> list[Result]:
        return [each.result for each in self.targets.values()]

    def _overview(self) -> Document | None:
        return None

    def _repr_html_(self) -> str:
        from anygood.rendering.page import fragment

        return fragment(self._results, self._overview())

    def _batches(self, prefix: str = "") -> Iterator[pl.DataFrame]:
        if self._scored_rows is None:
            raise InputError("A loaded or unpickled report holds no rows. Judge the data again to get or save them.")
        claim_polars()
        return self._scored_rows(prefix)
