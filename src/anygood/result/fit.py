"""What fitting learned. Pickled models hold these classes, so their fields must stay."""

from dataclasses import dataclass, field
from typing import NoReturn

from anygood.errors import InputError
from anygood.result.estimate import Estimate


@dataclass(frozen=True)
class Fold:
    fold: int
    n_train: int
    n_test: int
    train_rmse: float
    rmse: float
    mae: float
    r2: float | None


@dataclass(frozen=True)
class RepeatedSplits:
    """Test RMSE over training RMSE, in this split and in others of the same kind."""

    splits: int
    ratio: float
    low: float
    median: float
    high: float
    share_as_large: float
    text: str


@dataclass(frozen=True)
class Rung:
    """A model of the complexity ladder, or a size of the learning curve, scored inside the training rows."""

    name: str
    rows: int
    train_rmse: float
    validation_rmse: float
    validation_se: float


@dataclass(frozen=True)
class Fit:
    """What fitting learned about one model."""

    features: list[str]
    description: str
    # A flexible model's training errors say little about new rows.
    flexible: bool
    coefficients: dict[str, float] | None = None
    equation: str | None = None
    readings: list[str] = field(default_factory=list)
    folds: list[Fold] = field(default_factory=list)
    repeated_splits: RepeatedSplits | None = None
    # Simplest first, with this model among them under its own name.
    ladder: list[Rung] = field(default_factory=list)
    ladder_text: str | None = None
    # A rung that does clearly better than this model, and whether it is the more complex of the two.
    better_rung: str | None = None
    better_is_richer: bool = False
    learning_curve: list[Rung] = field(default_factory=list)
    learning_text: str | None = None
    notes: list[str] = field(default_factory=list)
    # Of each coefficient, where least squares or Poisson regression gave them.
    intervals: dict[str, Estimate] | None = None
    # The column of each reading.
    read_columns: tuple[str, ...] = ()

    def __call__(self, *_: object, **__: object) -> NoReturn:
        """This is a model's `fit`, and scikit-learn inspects only a model on which that can be called."""
        raise InputError("This model is already fitted, and cannot be fitted again. Use anygood.fit.")
