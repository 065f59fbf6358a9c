"""What the training rows and the test rows have in common: cases, groups and periods."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.hashing import fingerprint
from anygood.measures.sample import Sample
from anygood.roles import LAST_FOLD
from anygood.tally.bottom_k import KEY, BottomK
from anygood.tally.selections import COUNT, IN_TEST, SQUARED_ERROR
from anygood.tally.tally import Tally

IN_TRAINING = "in training"
# Repeats are copies if rows with equal features have the same answer this often, and not nearly all rows repeat.
SAME_ANSWER = 0.9
MOST_REPEATS = 0.8


@dataclass(frozen=True)
class Twins:
    """The distinct cases of each side, where some test case is also in training."""

    # How many rows each training case has, and each test case.
    trained: Array
    tested: Array
    # For each test case: whether training has it too, and each model's sum of squared errors.
    shared: Array
    squared_error: dict[str, Array]
    # False for coincidences. In discrete data, equal features come with various answers, and the rows that repeat are
    # those with the usual answer, which any model predicts better.
    are_copies: bool


@dataclass(frozen=True)
class Overlap:
    twins: Twins | None
    # The share of the test rows' groups that training has too, where groups are not series.
    groups: float
    # The share of the test periods that come before the end of their series' training rows.
    periods: float
    # Whether time was taken from a column's name, and the training rows start before most test rows.
    unasked_shuffle: bool


def overlap_of(tally: Tally, test: Sample, train: Sample, cross_validated: bool) -> Overlap:
    roles, groups = tally.plan.roles, 0.0
    if roles.group and not roles.time and (shared := _sides(tally.selections.groups)[1][IN_TRAINING]).any():
        groups = float(shared.to_numpy().mean())
    shuffled = test.ticks is not None and train.ticks is not None and train.ticks.min() <= np.median(test.ticks)
    return Overlap(
        twins=_twins(tally, train) if tally.selections.twin_columns else None,
        groups=groups,
        periods=_periods(test, cross_validated),
        unasked_shuffle=bool(shuffled and tally.plan.time_inferred),
    )


def _sides(kept: BottomK) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = kept.rows()
    if kept.limit is not None:
        # The last key may have lost one of its two sides.
        rows = rows.filter(rows[KEY].to_numpy() < kept.limit)
    train = rows.filter(~pl.col(IN_TEST))
    return train, rows.filter(IN_TEST).with_columns(pl.col(KEY).is_in(train[KEY].implode()).alias(IN_TRAINING))


def _twins(tally: Tally, sample: Sample) -> Twins | None:
    train, test = _sides(tally.selections.twins)
    if not test[IN_TRAINING].any():
        return None
    rows, features = sample.rows, tally.selections.twin_columns
    alike, same = (
        rows.height - len(np.unique(fingerprint(rows, c))) for c in (features, [*features, sample.roles.actual])
    )
    return Twins(
        trained=train[COUNT].to_numpy(),
        tested=test[COUNT].to_numpy(),
        shared=test[IN_TRAINING].to_numpy(),
        squared_error={model: test[SQUARED_ERROR + model].to_numpy() for model in sample.roles.predicted},
        are_copies=same >= SAME_ANSWER * alike and alike < MOST_REPEATS * rows.height,
    )


def _periods(test: Sample, cross_validated: bool) -> float:
    history = test.plan.history
    if history is None or test.roles.backtest or test.ticks is None:
        return 0.0
    if not cross_validated:
        return history.before_training / max(1, history.with_training)
    last = test.rows[LAST_FOLD].to_numpy()
    return float(np.mean(test.ticks[last] < test.ticks[~last].max())) if last.any() and not last.all() else 0.0
