"""What a report says about a model's quantiles, and about its totals along the prediction."""

from dataclasses import dataclass

from anygood.result.estimate import Estimate


@dataclass(frozen=True)
class QuantileScore:
    level: float
    column: str
    # The share of actual values at or below it, and the ends of that share's interval.
    share_below: float
    low: float | None
    high: float | None
    pinball: float


@dataclass(frozen=True)
class Tenth:
    """The rows whose predictions run from `low` to `high`, with their mean actual value and prediction."""

    low: float
    high: float
    n: int
    actual: float
    predicted: float
    actual_to_expected: Estimate
    # Their mean actual value over that of all rows.
    lift: float
