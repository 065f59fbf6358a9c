"""What a report says about many series, their totals, and changes to a forecast."""

from dataclasses import dataclass
from typing import Literal

from anygood.result.estimate import Estimate


@dataclass(frozen=True, slots=True)
class Series:
    """One series' scores. Its gains are shares of the cost if there is one, and else of the deciding metric."""

    label: str
    n: int
    mae: float
    rmse: float | None
    wape: float | None
    bias: float
    mase: float | None
    rmsse: float | None
    # Over its own best fair rule, which `rule` names.
    gain: float | None
    rule: str | None
    # The least that this rule, or removing the bias, would have saved: in percent of the series' volume, and in money.
    avoidable: float
    avoidable_cost: float | None
    cause: Literal["bias", "rule"] | None
    # Whether that stands out from chance even among all the series.
    sure: bool
    # The predicted total over the actual one, less 1, for amounts.
    too_high: float | None
    intermittent: bool
    total_cost: float | None
    # The gain over the predictions in use.
    value_added: float | None


@dataclass(frozen=True)
class Overrides:
    """Rows whose prediction differs from the one in use."""

    n: int
    share_helped: Estimate
    # The share of the deciding metric that the changes removed, on those rows.
    gain: Estimate


@dataclass(frozen=True)
class ValueAdded:
    baseline: str
    # The rows that have both predictions.
    n: int
    changed: Overrides | None
    upward: Overrides | None
    downward: Overrides | None
    # How many series are better, and how many worse, than with the predictions in use.
    series_helped: int | None
    series_hurt: int | None
    text: str


@dataclass(frozen=True)
class LevelDecision:
    """How the models compare once they are summed at a level. `level` is a key of each model's `totals`."""

    level: str
    metric: str
    ranking: list[str]
    # The model that is clearly ahead of the one that leads by row, if another is.
    winner: str | None
    # Whether another model leads here, by 5% or beyond chance.
    flips: bool
    text: str
