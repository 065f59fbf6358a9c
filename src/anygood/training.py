"""What fitting hands over to be judged."""

from dataclasses import dataclass, field
from typing import Any, Literal

from anygood.result import Fit

SplitKind = Literal["random", "time", "group", "column", "none"]


@dataclass(frozen=True)
class Training:
    """How the models came about. Empty for predictions from a file."""

    fits: dict[str, Fit] = field(default_factory=dict)
    # Objects whose `predict` takes new rows.
    models: dict[str, Any] = field(default_factory=dict)
    # Chosen on training rows alone.
    best: str | None = None
    split: SplitKind | None = None
    # Test rows hold out-of-fold predictions, and the same cases stand again as training rows.
    cross_validated: bool = False
    notes: list[str] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
