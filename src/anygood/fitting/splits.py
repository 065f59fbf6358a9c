"""Which rows train and which test."""

import math
import warnings
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np

from anygood.errors import InputError
from anygood.fitting.cases import Cases, Index, joined
from anygood.fitting.estimators import blamed_on
from anygood.formatting import count

Scheme = Literal["random", "time", "group"]
UNIT_NAMES = {"random": "row", "time": "period", "group": "group"}
# Each fold refits every model. This still allows leaving one out of a small table.
MAX_FOLDS = 500


@dataclass(frozen=True)
class Partition:
    train: Cases
    test: Cases


def units(cases: Cases, scheme: Scheme) -> Index:
    """Number, from 0, what a split keeps whole: rows, periods in order, or groups."""
    if scheme == "random":
        return np.arange(len(cases))
    keys = (cases.source.periods if scheme == "time" else cases.source.groups)[cases.rows]
    return (np.cumsum(np.bincount(keys) > 0) - 1)[keys]


def hold_out(cases: Cases, scheme: Scheme, share: float, seed: int, gap: int) -> Partition:
    """Split once, as `train_test_split` or `GroupShuffleSplit` would, or at the nearest change of period."""
    unit = units(cases, scheme)
    total = int(unit.max()) + 1
    if scheme == "time" and total > 1:
        later = len(cases) - np.cumsum(np.bincount(unit))[:-1]
        start = 1 + int(np.argmin(np.abs(later - math.ceil(share * len(cases)))))
        return _window(cases, unit, start, total, gap)
    order, tested = np.random.RandomState(seed).permutation(total), math.ceil(share * total)
    if tested == total:
        way_out = "Lower --test-size" if scheme == "random" or total > 1 else "Use --split random"
        raise InputError(f"{count(total, UNIT_NAMES[scheme])} cannot be split to test on {share:.0%}. {way_out}.")
    if scheme == "random":
        # The order of the rows matters to a forest, so it is scikit-learn's too.
        return Partition(cases[order[tested:]], cases[order[:tested]])
    return _held(cases, unit, order[:tested])


def k_folds(cases: Cases, scheme: Scheme, k: int, seed: int, gap: int) -> list[Partition]:
    """Fold as a shuffled `KFold` or `GroupKFold` would, or as `TimeSeriesSplit` over the periods."""
    unit = units(cases, scheme)
    total = int(unit.max()) + 1
    # The first window of time needs a period before it to train on.
    needed = k + 1 if scheme == "time" else k
    if total < needed:
        what = UNIT_NAMES[scheme]
        raise InputError(f"--cv {k} needs {count(needed, what)}, and there are {total:,}. Use fewer folds.")
    if scheme == "time":
        size = total // needed
        return [_window(cases, unit, start, start + size, gap) for start in range(total - k * size, total, size)]
    return [_held(cases, unit, part) for part in np.array_split(np.random.RandomState(seed).permutation(total), k)]


def windows_ahead(cases: Cases, k: int, gap: int, reach: float | None, least_history: float) -> list[Partition]:
    """Give up to k windows of time that each span a share `reach` of the periods, as far as the history allows.

    Long windows overlap. None starts before the share `least_history` of the periods.
    """
    period = units(cases, "time")
    total = int(period.max()) + 1
    room = max(1, int(total * (1 - least_history)))
    size = max(1, min(room, room // k if reach is None else round(reach * total)))
    last = total - size
    first = max(total - room, last - (k - 1) * size)
    starts = np.unique(np.linspace(last, first, k).round().astype(int))
    return [_window(cases, period, int(start), int(start) + size, gap) for start in starts]


def splitter_folds(cases: Cases, splitter: Any) -> list[Partition]:
    """Ask a scikit-learn splitter, and refuse folds whose test rows could not be pooled."""
    roles, name = cases.source.roles, type(splitter).__name__
    by_time = bool(roles.time) and name == "TimeSeriesSplit"
    if by_time:
        cases = cases[np.argsort(cases.source.periods[cases.rows], kind="stable")]
    groups = units(cases, "group") if roles.group else None
    with blamed_on(splitter, "could not split the rows"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        pairs = islice(splitter.split(np.zeros((len(cases), 1)), cases.actual, groups), MAX_FOLDS + 1)
        folds = [Partition(cases[np.asarray(train)], cases[np.asarray(test)]) for train, test in pairs]
    if by_time:
        folds = [_without_shared_period(fold) for fold in folds]
    _check_folds(folds, name)
    return folds


def column_folds(cases: Cases, name: str) -> list[Partition]:
    """Hold out each label of a column in turn. A blank, or scikit-learn's −1, is never held out."""
    labels = cases.source.frame[name].gather(cases.rows)
    tested = [label for label in labels.drop_nulls().unique().sort() if label != -1]
    if len(tested) > MAX_FOLDS:
        raise InputError(f"The column {name!r} has {len(tested):,} labels, and --cv takes up to {MAX_FOLDS} folds.")
    folds = [Partition(cases[~held], cases[held]) for held in (labels.eq_missing(each).to_numpy() for each in tested)]
    _check_folds(folds, f"The column {name!r}")
    return folds


def _without_shared_period(fold: Partition) -> Partition:
    """A splitter counts rows, and so may cut through a period."""
    periods = fold.train.source.periods
    return Partition(fold.train[periods[fold.train.rows] < periods[fold.test.rows].min()], fold.test)


def _check_folds(folds: list[Partition], name: str) -> None:
    if not 1 <= len(folds) <= MAX_FOLDS or not all(len(fold.train) and len(fold.test) for fold in folds):
        raise InputError(f"{name} must give 1 to {MAX_FOLDS} folds, each with rows on both sides. Try cv=5.")
    if any(np.isin(fold.test.rows, fold.train.rows).any() for fold in folds):
        raise InputError(f"{name} tests rows that it also trains on. Use a splitter that keeps them apart.")
    if np.bincount(joined([fold.test for fold in folds]).rows).max() > 1:
        raise InputError(
            f"{name} tests some rows more than once, which would overstate the evidence. "
            "Use a splitter that tests a row once, such as KFold."
        )


def scheme_of(folds: list[Partition]) -> Scheme:
    """Tell what a splitter's folds keep apart."""
    roles = folds[0].train.source.roles
    if roles.time and all(map(_tests_later, folds)):
        return "time"
    if roles.group and not any(map(_shares_a_group, folds)):
        return "group"
    return "random"


def _tests_later(fold: Partition) -> bool:
    periods = fold.train.source.periods
    return bool(periods[fold.train.rows].max() < periods[fold.test.rows].min())


def _shares_a_group(fold: Partition) -> bool:
    groups = fold.train.source.groups
    return bool(np.isin(groups[fold.test.rows], groups[fold.train.rows]).any())


def _held(cases: Cases, unit: Index, tested: Index) -> Partition:
    test = np.isin(unit, tested)
    return Partition(cases[~test], cases[test])


def _window(cases: Cases, period: Index, start: int, stop: int, gap: int) -> Partition:
    if gap >= start:
        raise InputError(f"--gap {gap} leaves nothing to train on: the test starts after {count(start, 'period')}.")
    return Partition(cases[period < start - gap], cases[(period >= start) & (period < stop)])
