"""What a figure is made from, and what it consists of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes

from anygood.errors import InputError
from anygood.formatting import Unit, capitalised, listing
from anygood.rendering.numbers import score, with_unit
from anygood.result import About, FigureData, ModelResult, Result

# In points. At this width the labels can still be read on a phone.
WIDTH = 380
HEIGHT = 250
SIGN = "Above zero the prediction was too low, below it too high."


@dataclass(frozen=True)
class Chart:
    # What the figure shows for this data, and how to read it.
    title: str
    reading: str
    draw: Callable[[Axes], None]
    height: float = HEIGHT
    # Whether the title states a finding already, so that no caption replaces it.
    states_finding: bool = False


@dataclass(frozen=True)
class ModelView:
    """A result as seen from one of its models, with the words that this model's figures share."""

    result: Result
    name: str
    figures: FigureData

    @classmethod
    def of(cls, result: Result, name: str) -> "ModelView":
        if (figures := result.models[name].figures) is None:
            raise InputError(
                "This report was saved without the data of its figures. Judge the rows again to draw them."
            )
        return cls(result, name, figures)

    @property
    def model(self) -> ModelResult:
        return self.result.models[self.name]

    @property
    def about(self) -> About:
        return self.result.about

    @property
    def unit(self) -> Unit:
        return Unit(self.about.unit)

    @property
    def target(self) -> str:
        return "value" if (name := self.about.columns.actual).lower() == "actual" else name

    @property
    def error_label(self) -> str:
        return self.in_unit("Actual − predicted")

    @property
    def sampled(self) -> str:
        """Words for the end of a figure's reading, on which rows it is drawn from."""
        drawn, total = self.figures.rows_drawn, self.figures.total_rows
        if drawn == total:
            return " Test rows only." if self.figures.test_rows_only else ""
        rows = "test rows" if self.figures.test_rows_only else "rows"
        return f" Drawn from a sample of {drawn:,} of the {total:,} {rows}."

    def in_unit(self, label: str) -> str:
        return with_unit(label, self.about.unit)

    def score(self, metric: str, part: str | None = None) -> str:
        return score(metric, (self.model.metrics[part] if part else self.model.scores).get(metric), self.about).value

    def evidence(self, code: str) -> dict[str, Any]:
        return found.evidence if (found := self.model.finding(code)) else {}

    def has_finding(self, figure: str) -> bool:
        return any(finding.figure == figure for finding in self.model.findings)

    def claim(self, figure: str) -> str:
        """State the findings that name a figure, in an order that does not change with their ranks."""
        findings = sorted(self.model.findings, key=lambda finding: finding.code)
        return capitalised(listing(each.caption for each in findings if each.figure == figure and each.caption))
