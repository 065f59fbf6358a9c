"""What fitting hands over to be judged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np

from anygood.arrays import Array
from anygood.result import Fit

SplitKind = Literal["random", "time", "group", "column", "none"]
# The columns that a term of a model multiplies. One name is the column itself, and a name twice is its square.
Product = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Alteration:
    """One way to fit a model differently."""

    terms: tuple[Product, ...] = ()
    model: str | None = None
    log: bool = False
    better_rung: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Refit:
    """What a changed model predicts for the rows that it was not trained on, and the flags that make the change."""

    # Each prediction's row number in the input.
    rows: Array
    predicted: Array
    flags: str

    def at(self, rows: Array) -> Array:
        order = np.argsort(self.rows, kind="stable")
        predicted: Array = self.predicted[order[np.searchsorted(self.rows, rows, sorter=order)]]
        return predicted


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """An identifier whose new labels a model predicts clearly worse, as measured inside the training rows."""

    column: str
    known_rmse: float
    new_rmse: float
    rmse_of_mean: float


class Probe(Protocol):
    """A fitted model that can be asked about altered rows."""

    @property
    def features(self) -> tuple[str, ...]: ...

    @property
    def rows(self) -> Array:
        """The numbers of the rows that it was not trained on."""

    def __call__(self, rows: Array, donors: Mapping[str, Array]) -> Array:
        """Predict new rows. Each feature's cells come from these places among the `rows`."""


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
    # A date that nobody named, and by which the rows were split because the target runs along it.
    found_time: str | None = None
    held_out: dict[str, HeldOut] = field(default_factory=dict)
    # By name: the model, or in cross-validation those of some folds.
    probes: dict[str, list[Probe]] = field(default_factory=dict)
    # Fits the named model again with a change. It holds the whole table, so it must not be stored.
    refit: Callable[[str, Alteration], Refit | None] | None = None
