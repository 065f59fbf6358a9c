"""What a pattern is: where it lies, the form that it takes, and the aspect of the errors that it changes."""

from dataclasses import dataclass, field
from enum import Enum, auto

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column


class PatternKind(Enum):
    """Where a pattern lies."""

    # Along the prediction.
    PREDICTION = auto()
    # Along one column, a product of two, or all together: a term that a model could have had.
    COLUMNS = auto()
    # In a level or range of one or two columns.
    SLICE = auto()
    TIME = auto()


class PatternForm(Enum):
    LINE = auto()
    # A parabola, a cubic or a broken line.
    CURVE = auto()
    # A mean for each level of a category.
    LEVELS = auto()
    PRODUCT = auto()
    # A weighted sum of all columns.
    MIX = auto()
    # One mean inside a slice, or after a time, and another elsewhere.
    STEP = auto()


class Aspect(Enum):
    """Whether the errors lean one way under a pattern, or are larger."""

    DIRECTION = auto()
    SIZE = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidate:
    """The best pattern of one scan, not yet tested."""

    kind: PatternKind
    form: PatternForm
    # The terms to fit, each with a value for every row.
    basis: list[Array]
    # The variance that the scan expects it to explain. Infinite if it was not scanned for, and is always fitted.
    gain: float
    # Bonferroni's multiplier: how many patterns it was the best of, times the scans that share its kind's ALPHA.
    searches: float
    columns: list[Column] = field(default_factory=list)
    # The rows of a slice, or those after a change in time.
    inside: Array | None = None
    # For each column of a slice, 1 for the bins that it holds and 0 for the others.
    chosen: list[Array] = field(default_factory=list)
    # The number of terms that went into the basis, if the scan has already combined them.
    terms: int | None = None
