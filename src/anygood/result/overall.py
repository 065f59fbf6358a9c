"""What a report says about all of its models, and about the rows."""

from dataclasses import dataclass, field
from typing import Any

from anygood.result.estimate import Estimate
from anygood.result.forecast import LevelDecision
from anygood.result.model import ModelResult, Verdict
from anygood.result.release import Change
from anygood.roles import Roles


@dataclass(frozen=True)
class Difference:
    a: str
    b: str
    metric: str
    difference: Estimate
    winner: str | None
    # With several series: in how many each has less loss than the other.
    series_won_by_a: int | None = None
    series_won_by_b: int | None = None


@dataclass(frozen=True)
class OtherPick:
    """A metric that prefers another model, and how much worse that model is on the deciding metric."""

    metric: str
    model: str
    loss: float
    text: str


@dataclass(frozen=True)
class Decision:
    metric: str
    why: str
    ranking: list[str]
    # The model that is clearly ahead of every other.
    winner: str | None
    text: str | None
    other_picks: list[OtherPick]
    context: str | None


@dataclass(frozen=True)
class Gate:
    requirement: str
    passed: bool
    value: float | str | None
    text: str


@dataclass(frozen=True)
class Excluded:
    reason: str
    count: int


@dataclass(frozen=True)
class Rows:
    read: int
    used: int
    excluded: list[Excluded]


@dataclass(frozen=True)
class About:
    """What was judged, and how."""

    source: str
    subject: str
    columns: Roles
    unit: str | None
    currency: str | None
    # The columns used, and whatever was left out, guessed or sampled.
    notes: list[str]
    method: list[str]
    # The columns that the user asked to see beside the worst rows.
    shown: tuple[str, ...] = ()
    # In a backtest: which of the segments are its horizons, and what a period is called, if it has a name.
    horizons: str | None = None
    period: str | None = None
    # What one row is, as in "a store's week".
    row: str = "a row"


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    about: About
    rows: Rows
    best: str
    models: dict[str, ModelResult]
    comparison: list[Difference]
    decision: Decision
    gates: list[Gate]
    # The version of anygood and the options that made it. The first release recorded neither.
    version: str | None = None
    options: dict[str, Any] | None = None
    levels: list[LevelDecision] = field(default_factory=list)
    # Of the best model, since the reference.
    change: Change | None = None
