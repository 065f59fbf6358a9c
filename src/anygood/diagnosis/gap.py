"""The gap between training and test error, and how sure it is."""

from dataclasses import dataclass

import numpy as np

from anygood.measures.intervals import NORMAL_LIMIT
from anygood.measures.scores import NO_ERROR
from anygood.result import Estimate, Scores

# A ratio of test to training error, either way round, that is large enough to matter.
MATERIAL_GAP = 1.3
FEWEST_ROWS = 5
# One far row can move RMSE alone, so MAE must agree.
COMPARED = ("rmse", "mae")
TOO_LARGE = "The errors are too large to compute with."


@dataclass(frozen=True)
class Gap:
    # RMSE on each side.
    train: float
    test: float
    # Test over training error: the mildest of the metrics' ratios.
    ratio: float
    # How many standard errors it lies from 1.
    z: float

    @property
    def share(self) -> float:
        """The part of the test rows' squared error that training did not have."""
        return 1 - (self.train / self.test) ** 2


def why_no_gap(train: Scores, test: Scores) -> str | None:
    if min(test.n, train.n) < FEWEST_ROWS:
        return f"It needs at least {FEWEST_ROWS} rows on each side of the split."
    for metric in COMPARED:
        if train[metric].value is None or test[metric].value is None:
            return TOO_LARGE
        smaller, larger = _in_order(train[metric], test[metric])
        if smaller.high is None or not larger.low:
            return test[metric].reason or train[metric].reason or "It needs intervals."
    return None


def gap_between(train: Scores, test: Scores, amounts: bool) -> Gap:
    """The errors of `amounts` grow with them, as in a growing series, so there WAPE must agree too."""
    logs = [_log_ratio(train[metric], test[metric]) for metric in COMPARED]
    in_percent = amounts and train["wape"].value is not None and test["wape"].value
    agreeing = [*logs, _log_ratio(train["wape"], test["wape"])] if in_percent else logs
    errors = [_standard_error(*_in_order(train[metric], test[metric])) for metric in COMPARED]
    return Gap(
        train=train["rmse"].value or 0.0,
        test=test["rmse"].value or 0.0,
        ratio=float(np.exp(min(agreeing, key=abs))) if min(agreeing) * max(agreeing) > 0 else 1.0,
        z=max(abs(log) / error for log, error in zip(logs, errors, strict=True)),
    )


def _in_order(train: Estimate, test: Estimate) -> tuple[Estimate, Estimate]:
    return (train, test) if (test.value or 0) > (train.value or 0) else (test, train)


def _log_ratio(train: Estimate, test: Estimate) -> float:
    assert train.value is not None and test.value is not None  # noqa: PT018
    return float(np.log(test.value / max(train.value, NO_ERROR * test.value)))


def _standard_error(smaller: Estimate, larger: Estimate) -> float:
    """Of the log ratio, from the sides of the two intervals that face each other."""
    assert smaller.high is not None and larger.low and larger.value  # noqa: PT018
    upwards = np.log(smaller.high / smaller.value) if smaller.value else 0
    return max(float(np.hypot(upwards, np.log(larger.value / larger.low))) / NORMAL_LIMIT, NO_ERROR)
