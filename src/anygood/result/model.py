"""What a report says about one model."""

from dataclasses import dataclass, field
from typing import Any, Literal

from anygood.result.claims import QuantileScore, Tenth
from anygood.result.drivers import Driver
from anygood.result.estimate import Estimate, Scores
from anygood.result.figures import FigureData
from anygood.result.fit import Fit
from anygood.result.forecast import Series, ValueAdded
from anygood.result.release import Change, Setback

Severity = Literal["info", "warning", "serious"]
Kind = Literal["trust", "skill", "flaw", "trait"]
Level = Literal["good", "caution", "poor", "unclear"]


@dataclass(frozen=True)
class Remedy:
    """A change that was tried. `gain` is the share of the deciding metric that it removed from other rows."""

    text: str
    gain: Estimate
    # The same as advice with no term of statistics, and the flags that apply it.
    gist: str | None = None
    command: str | None = None
    # If it moves every prediction: how, and by what amount or factor.
    move: Literal["shift", "scale"] | None = None
    amount: float | None = None


@dataclass(frozen=True)
class Bar:
    """One of the numbers that a finding sets side by side. `text` is how its sentence writes the value."""

    label: str
    value: float
    text: str
    # Whether this is what the finding is about, and not what it is compared with.
    marked: bool = False


@dataclass(frozen=True)
class Headroom:
    """The share of the deciding metric that a better model removes."""

    gain: Estimate
    text: str


@dataclass(frozen=True)
class Answer:
    """To one of three questions: can the scores be trusted, does it beat a simple rule, is it the best it can be?"""

    question: Literal["trust", "skill", "best"]
    answer: Literal["yes", "no", "unsure"]
    text: str


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    text: str
    next_step: str
    evidence: dict[str, Any]
    # The share of the squared error that the finding accounts for.
    share: float = 0.0
    # The figure that stands beside it, and the words in which that figure's title states the finding.
    figure: str | None = None
    caption: str | None = None
    # The rest are empty in a report that the first release saved.
    kind: Kind | None = None
    remedy: Remedy | None = None
    # In words with no term of statistics: the name of its check, and what that found.
    title: str | None = None
    gist: str | None = None
    bars: list[Bar] = field(default_factory=list)


@dataclass(frozen=True)
class Check:
    """A check that gave no finding. `folded` means that what it saw is a symptom of another finding."""

    code: str
    status: Literal["passed", "skipped", "folded", "muted"]
    reason: str | None = None
    title: str | None = None


@dataclass(frozen=True)
class Verdict:
    level: Level
    text: str


@dataclass(frozen=True)
class Miss:
    row: int | None
    actual: float
    predicted: float
    error: float
    columns: dict[str, Any]
    id: Any = None
    cost: float | None = None
    # The number that a spreadsheet shows beside it, where the table is one text file or sheet.
    line: int | None = None


@dataclass(frozen=True)
class Segment:
    label: str
    n: int
    bias: float
    spread: float | None
    mae: float
    rmse: float | None
    mape: float | None
    wape: float | None
    cost: float | None = None
    total_cost: float | None = None
    # The smallest and largest value of a band.
    low: Any = None
    high: Any = None
    # The value of the deciding metric.
    loss: float | None = None
    # The share of that metric that the model removes from the predictions in use.
    value_added: float | None = None
    actual_to_expected: float | None = None


@dataclass(frozen=True)
class Within:
    tolerance: float | str
    share: float
    outside: int
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Range:
    """Where the actual value is likely to fall, given a prediction `at`."""

    at: float
    low: float
    high: float
    level: float
    mape_in_units: float | None = None
    extrapolated: bool = False
    # The rows that it is for, as in "where region is North" or "elsewhere". None for all rows together.
    label: str | None = None
    # With weak segments: the range in each, and last in the other rows.
    segments: list["Range"] = field(default_factory=list)


@dataclass(frozen=True)
class Margin:
    """The likely range in general: at a low, a middling and a high prediction, or the reason that there is none."""

    typical: list[Range]
    widens: bool = False
    # With time: the share of later rows inside ranges that were made from earlier rows.
    later_coverage: float | None = None
    reason: str | None = None
    # Whether so many actual values lie exactly on an end, as counts do, that the ranges hold more than their level.
    at_least: bool = False
    # The limits of the actual values, which no range passes.
    floor: float | None = None
    cap: float | None = None
    # With weak segments: the margin in each, and last in the other rows. A row belongs to the first that holds it.
    segments: list["Margin"] = field(default_factory=list)
    # Of such a margin: its rows in words, and as conditions on columns. The other rows have no condition.
    label: str | None = None
    where: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Baseline:
    """A guess that needs no model. `gain` is the share of its error, or cost, that the model removes."""

    name: str
    text: str
    metric: str
    n: int
    value: float
    model_value: float
    gain: Estimate
    # False where the baseline may use values that the model could not know.
    fair: bool
    # False where it has a guess for too few rows to count.
    covers_enough: bool = True
    # Whether the model wins or loses in nearly all blocks of rows, and by a useful margin overall.
    nearly_everywhere: Literal["wins", "loses"] | None = None


@dataclass(frozen=True)
class Costs:
    per_row: Estimate
    total: float
    share_too_high: float | None
    share_too_low: float | None
    # The total saved against the baseline of that name.
    saving: float | None
    baseline: str | None


@dataclass(frozen=True)
class Fix:
    """Add `amount` to the predictions, or multiply them by it. `saving` is a share, on rows not used to choose it."""

    kind: Literal["shift", "scale"]
    amount: float
    metric: str
    before: float
    after: float
    saving: Estimate
    chosen_on: int
    proven_on: int
    text: str


@dataclass(frozen=True)
class OwnInterval:
    """How a model's own prediction interval did."""

    lower: str
    upper: str
    level: float | None
    n: int
    coverage: Estimate
    width: Estimate
    interval_score: Estimate
    text: str


@dataclass(frozen=True)
class ModelResult:
    metrics: dict[str, Scores]
    verdict: Verdict
    # The main results, as sentences.
    summary: list[str]
    findings: list[Finding]
    checks: list[Check]
    # Test RMSE over training RMSE, less 1.
    gap: Estimate | None
    baselines: list[Baseline]
    worst: list[Miss]
    segments: dict[str, list[Segment]]
    within: list[Within]
    ranges: list[Range]
    margin: Margin
    costs: Costs | None
    fix: Fix | None
    own_intervals: list[OwnInterval]
    coefficients: dict[str, float] | None
    fit: Fit | None
    # The rest are empty in a report that the first release saved.
    answers: list[Answer] = field(default_factory=list)
    # The start of the verdict's text, which has no term of statistics.
    conclusion: str | None = None
    # The requirements that it does not meet.
    failed: list[str] = field(default_factory=list)
    headroom: Headroom | None = None
    # With several series: each one's scores, most avoidable error first, and in how many it beats all other models.
    series: list[Series] = field(default_factory=list, repr=False)
    series_won: int | None = None
    totals: dict[str, Scores] = field(default_factory=dict)
    value_added: ValueAdded | None = None
    quantiles: list[QuantileScore] = field(default_factory=list)
    tenths: list[Tenth] = field(default_factory=list)
    # Most important first, where the model itself was at hand.
    drivers: list[Driver] = field(default_factory=list)
    change: Change | None = None
    setbacks: list[Setback] = field(default_factory=list)
    figures: FigureData | None = field(default=None, repr=False)

    @property
    def scores(self) -> Scores:
        """The scores of the judged rows."""
        return self.metrics["test" if "test" in self.metrics else "all"]

    @property
    def moving_remedy(self) -> Remedy | None:
        """A finding's advice to move all the predictions. It was tried on more rows than `fix`, and replaces that."""
        return next((each.remedy for each in self.findings if each.remedy and each.remedy.move), None)

    def finding(self, code: str) -> Finding | None:
        return next((each for each in self.findings if each.code == code), None)
