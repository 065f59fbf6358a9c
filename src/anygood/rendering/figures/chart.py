"""What a figure is made from, and what it consists of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from matplotlib.axes import Axes

from anygood.arrays import Array
from anygood.formatting import Unit
from anygood.judged import Judged
from anygood.measures.curves import Timeline, timeline
from anygood.measures.sample import Sample
from anygood.rendering.numbers import score
from anygood.result import About, Finding, ModelResult
from anygood.roles import ORDER

# In points. At this width the labels can still be read on a phone.
WIDTH, HEIGHT = 380, 250


@dataclass(frozen=True)
class Chart:
    # What the figure shows for this data, and how to read it.
    title: str
    reading: str
    draw: Callable[[Axes], None]
    height: float = HEIGHT


@dataclass(frozen=True)
class Scene:
    """One model's result and rows."""

    judged: Judged
    name: str

    @property
    def model(self) -> ModelResult:
        return self.judged.result.models[self.name]

    @property
    def about(self) -> About:
        return self.judged.result.about

    @property
    def test(self) -> Sample:
        return self.judged.test

    @property
    def unit(self) -> Unit:
        return Unit(self.about.unit)

    @property
    def target(self) -> str:
        return "value" if (name := self.about.columns.actual).lower() == "actual" else name

    @cached_property
    def predicted(self) -> Array:
        return self.test.predicted(self.name)

    @cached_property
    def error(self) -> Array:
        error: Array = self.test.actual - self.predicted
        return error

    @cached_property
    def timeline(self) -> Timeline | None:
        return timeline(self.test, self.name)

    @property
    def exact(self) -> bool:
        """Whether the errors are nothing but rounding, which a figure would blow up into a pattern."""
        return bool(abs(self.error).max() <= 1e-13 * abs(self.test.actual).max())

    @property
    def clock_name(self) -> str:
        first = self.test.plan.roles.time[0]
        return "row" if first == ORDER else first

    @property
    def sampled(self) -> str:
        """Words for the reading of a figure, on which rows it is drawn from."""
        rows, total = self.test.rows.height, self.test.total_rows
        if self.test.complete:
            return " Test rows only." * (self.judged.train is not None)
        return f" Drawn from a sample of {rows:,} of the {total:,} {'test ' * (self.judged.train is not None)}rows."

    def score(self, metric: str, part: str | None = None) -> str:
        return score(metric, (self.model.metrics[part] if part else self.model.scores)[metric], self.about).value

    def found(self, code: str) -> Finding | None:
        return next((finding for finding in self.model.findings if finding.code == code), None)

    def passed(self, *codes: str) -> bool:
        return set(codes) <= {check.code for check in self.model.checks if check.status == "passed"}
