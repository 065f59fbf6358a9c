"""What the figures draw. Its size is bounded, whatever the number of rows."""

from collections.abc import Sized
from dataclasses import dataclass, field
from typing import Literal

# The shade of the fullest cell of a density grid. An empty cell has 0.
FULL_SHADE = 100
Relation = Literal["≤", ">", "is", "not"]


def _require_one_length(*lists: Sized) -> None:
    if len(set(map(len, lists))) != 1:
        raise ValueError("its lists differ in length")


@dataclass(frozen=True)
class Points:
    x: list[float]
    y: list[float]

    def __post_init__(self) -> None:
        _require_one_length(self.x, self.y)


@dataclass(frozen=True)
class DensityGrid:
    """Stands in for dots where the rows are many."""

    # The bottom row of cells comes first.
    shades: list[list[int]]
    left: float
    right: float
    bottom: float
    top: float
    # Whether some rows lie outside the grid.
    cropped: bool
    # The rows that miss by most: those inside the grid, and the others at its nearest edge.
    worst: Points
    pinned: Points

    def __post_init__(self) -> None:
        _require_one_length(*self.shades)


@dataclass(frozen=True)
class CroppedDots:
    """Dots, of which a few lie so far out that they are pinned to the edge."""

    inside: Points
    pinned: Points


Scatter = Points | CroppedDots | DensityGrid


@dataclass(frozen=True)
class LocalAverage:
    """The average error in bins of x, and the band that holds 8 in 10 of the errors."""

    x: list[float]
    mean: list[float]
    low: list[float]
    high: list[float]

    def __post_init__(self) -> None:
        _require_one_length(self.x, self.mean, self.low, self.high)


@dataclass(frozen=True)
class ErrorsByPrediction:
    rows: Scatter
    average: LocalAverage | None
    # Whether the checks have ruled out a bend and a fan.
    even: bool


@dataclass(frozen=True)
class ActualByPrediction:
    rows: Scatter


@dataclass(frozen=True)
class MissHistogram:
    edges: list[float]
    shares: list[float]
    # The share of the rows beyond the last edge.
    beyond: float

    def __post_init__(self) -> None:
        _require_one_length(self.edges[1:], self.shares)


@dataclass(frozen=True)
class NormalQuantiles:
    """The errors' quantiles (y) against those of a normal distribution with their mean and deviation (x)."""

    points: Points
    # A share of the errors around the median, and where it starts and ends in both distributions.
    middle: float
    low: float
    high: float
    normal_low: float
    normal_high: float


@dataclass(frozen=True)
class FittedLine:
    feature: str
    line: Points
    test: Scatter
    train: Points
    # The prediction for each test dot, where they are few enough to join to the line.
    stems: Points
    # Whether only a sample of the rows is drawn.
    thinned: bool

    def __post_init__(self) -> None:
        if self.stems.x:
            _require_one_length(self.stems.x, self.test.x if isinstance(self.test, Points) else [])


@dataclass(frozen=True)
class ChangePoint:
    """The moment that a finding names: its place on the axis, how it is written, and the finding's caption."""

    x: float
    label: str
    caption: str | None


@dataclass(frozen=True)
class Timeline:
    """Averages in each period, or in each longer `stretch` where periods are many."""

    column: str
    # Whether x counts days since 1970, by the column's own clock.
    dated: bool
    stretch: str
    # Whether a point stands for several rows.
    averaged: bool
    x: list[float]
    actual: list[float]
    predicted: list[float]
    # Kept apart, since the difference of two rounded values can lose all of a small error.
    error: list[float]
    # The least and the most error to draw.
    window: list[float]
    points_too_low: int
    points_too_high: int
    average: LocalAverage | None
    change: ChangePoint | None
    # Whether the checks have ruled out a lasting change.
    steady: bool

    def __post_init__(self) -> None:
        _require_one_length(self.x, self.actual, self.predicted, self.error)
        _require_one_length(self.window, ("least", "most"))


@dataclass(frozen=True)
class SeriesCourse:
    """One series over time. Its history comes first, and has no predictions."""

    label: str
    # Why it is drawn: it is among the first to fix, or among the largest.
    chosen_as: Literal["worst", "largest"]
    column: str
    dated: bool
    periods_a_point: int
    actual: Points
    predicted: Points


@dataclass(frozen=True)
class CostCurve:
    """The mean cost (y) had every prediction been moved by x: an amount, or with `scale` a share of itself."""

    scale: bool
    points: Points
    cheapest: float
    # The move that the report advises, if any.
    advised: float | None


@dataclass(frozen=True)
class ErrorsByNumber:
    column: str
    rows: Scatter
    average: LocalAverage | None


@dataclass(frozen=True)
class ErrorsByCategory:
    column: str
    labels: list[str]
    # Its x is the place of a label.
    average: LocalAverage
    # Of the column, shown or not.
    categories: int

    def __post_init__(self) -> None:
        _require_one_length(self.labels, self.average.x)


@dataclass(frozen=True)
class InteractionSide:
    """The errors in the rows where the splitting column is `relation` `value`, as in "≤" and "3"."""

    relation: Relation
    value: str
    points: Points
    # Whether the points are averages, and not rows.
    averaged: bool


@dataclass(frozen=True)
class InteractionErrors:
    """The error along one of a pair of columns, on each side of a split of the other."""

    pair: list[str]
    along: str
    split_by: str
    # Empty for numbers. For categories, the x of a point is its place here.
    labels: list[str]
    first: InteractionSide
    second: InteractionSide


@dataclass(frozen=True)
class FigureData:
    """The data of one model's figures. None means that a figure does not apply."""

    rows_drawn: int
    total_rows: int
    # Whether there are training rows besides, which the figures leave out.
    test_rows_only: bool
    # Whether the errors are nothing but rounding, which a figure would blow up into a pattern.
    exact: bool
    # The name of the fair baseline over which the model gains least.
    toughest_baseline: str | None
    residuals: ErrorsByPrediction | None = None
    predicted_vs_actual: ActualByPrediction | None = None
    misses: MissHistogram | None = None
    qq: NormalQuantiles | None = None
    fitted_line: FittedLine | None = None
    timeline: Timeline | None = None
    cost: CostCurve | None = None
    # By the words of each term that the finding `underfit` names.
    terms: dict[str, ErrorsByNumber | ErrorsByCategory | InteractionErrors] = field(default_factory=dict)
    series: list[SeriesCourse] = field(default_factory=list)
