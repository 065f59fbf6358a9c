"""What a report says about the columns that drive a model's predictions."""

from dataclasses import dataclass, field

from anygood.result.estimate import Estimate


@dataclass(frozen=True)
class EffectCurve:
    """The mean prediction with a column set to each of some values."""

    labels: list[str]
    # The same values, if they are numbers.
    at: list[float] | None
    predicted: list[float]


@dataclass(frozen=True)
class Driver:
    column: str
    # How much the deciding metric rises when the column is shuffled among the judged rows.
    importance: Estimate
    # The model's other columns that say much the same.
    stands_in_for: list[str] = field(default_factory=list)
    curve: EffectCurve | None = None
