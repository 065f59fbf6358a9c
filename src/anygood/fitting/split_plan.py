"""The user's word on splitting, checked and applied to the table."""

from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from anygood.errors import InputError
from anygood.fitting.cases import Cases, joined
from anygood.fitting.splits import (
    MAX_FOLDS,
    Partition,
    Scheme,
    column_folds,
    hold_out,
    k_folds,
    scheme_of,
    splitter_folds,
    units,
)
from anygood.formatting import cell, count, listing
from anygood.options import finite, one_of, whole
from anygood.roles import SPLIT, Roles
from anygood.tally.magnitudes import LARGEST, refuse_impossible_times
from anygood.training import SplitKind

TEST_SIZE = 0.3
SEED = 42
# NumPy's RandomState, which scikit-learn's splitters use, takes no larger seed.
MAX_SEED = 2**32 - 1


@dataclass(frozen=True, kw_only=True)
class SplitPlan:
    kind: SplitKind
    # How to validate inside the training rows.
    scheme: Scheme
    seed: int
    gap: int = 0
    # The rows of the final model.
    train: Cases
    note: str
    test: Cases | None = None
    test_size: float = TEST_SIZE
    folds: list[Partition] = field(default_factory=list)

    @property
    def used(self) -> Cases:
        return self.train if self.test is None else joined([self.train, self.test])

    @property
    def reach(self) -> float | None:
        """With time: the periods that one fit is tested on, as a share of the training periods."""
        test = self.folds[-1].test if self.folds else self.test
        if self.scheme != "time" or test is None:
            return None
        tested, trained = (len(np.unique(each.source.periods[dated(each).rows])) for each in (test, self.train))
        return tested / trained if trained else None


@dataclass(frozen=True, kw_only=True)
class SplitRequest:
    """The options of a split, checked one by one."""

    scheme: Scheme
    seed: int
    gap: int
    test_size: float
    # The flags that the user gave.
    flags: tuple[str, ...]

    def refuse(self, reason: str, *flags: str) -> None:
        for flag in flags:
            if flag in self.flags:
                raise InputError(f"{reason}, so {flag} has no use. Leave one of them out.")


def plan_split(everything: Cases, *, test_size: Any, seed: Any, split: Any, gap: Any, cv: Any) -> SplitPlan:
    roles = everything.source.roles
    request = _request(roles, test_size=test_size, seed=seed, split=split, gap=gap, cv=cv)
    refuse_impossible_times(everything.source.frame, roles)
    cases = usable(everything)
    if roles.split:
        return _by_column(cases, request)
    if cv is None:
        return _split_once(cases, request) if request.test_size else _unsplit(cases, request)
    request.refuse("--cv sets the test rows", "--test-size")
    if isinstance(cv, str):
        request.refuse(f"The column {cv!r} sets the test rows", "--split", "--gap")
        return _given_folds(cases, request, column_folds(cases, cv), f"the column {cv}")
    if hasattr(cv, "split"):
        request.refuse("The splitter sets the test rows", "--split", "--gap")
        return _given_folds(cases, request, splitter_folds(cases, cv), type(cv).__name__)
    return _in_folds(cases, request, cv)


def _request(roles: Roles, *, test_size: Any, seed: Any, split: Any, gap: Any, cv: Any) -> SplitRequest:
    given = {"--test-size": test_size, "--split": split, "--gap": gap or None, "--cv": cv}
    seed = whole(SEED if seed is None else seed, "--seed", 0, MAX_SEED)
    gap = whole(gap, "--gap", 0) or 0
    share = TEST_SIZE if test_size is None else finite(test_size, "--test-size")
    if not 0 <= share < 1:
        raise InputError(f"--test-size takes a share from 0 to below 1, such as 0.3, not {test_size!r}.")
    flags = tuple(flag for flag, value in given.items() if value is not None)
    return SplitRequest(scheme=_scheme(roles, split), seed=seed, gap=gap, test_size=share, flags=flags)


def _by_column(cases: Cases, request: SplitRequest) -> SplitPlan:
    request.refuse("A column says which rows train and which test", *request.flags)
    side = cases.source.frame[SPLIT].gather(cases.rows)
    train, test = (cases[side.eq_missing(word).to_numpy()] for word in ("train", "test"))
    if not len(train) or not len(test):
        raise InputError(f"The split column marks no usable row as {'test' if len(train) else 'train'}. Mark some.")
    note = f"Trained on {count(len(train), 'row')} and tested on {len(test):,}, as the split column says."
    return SplitPlan(kind="column", scheme=request.scheme, seed=request.seed, train=train, test=test, note=note)


def _unsplit(cases: Cases, request: SplitRequest) -> SplitPlan:
    request.refuse("--test-size 0 holds out no rows", "--split", "--gap")
    note = f"Fitted and judged on the same {count(len(cases), 'row')}, so the scores are optimistic."
    return SplitPlan(kind="none", scheme=request.scheme, seed=request.seed, train=cases, note=note)


def _given_folds(cases: Cases, request: SplitRequest, folds: list[Partition], source: str) -> SplitPlan:
    scheme = scheme_of(folds)
    note = f"Cross-validated in {count(len(folds), 'fold')} of {source}."
    return SplitPlan(kind=scheme, scheme=scheme, seed=request.seed, train=cases, folds=folds, note=note)


def _in_folds(cases: Cases, request: SplitRequest, cv: Any) -> SplitPlan:
    scheme, placed = request.scheme, _placed(cases, request)
    folds = k_folds(placed, scheme, whole(cv, "--cv", 2, MAX_FOLDS) or 0, request.seed, request.gap)
    note = f"Cross-validated in {len(folds)} folds, split {_how(cases.source.roles, request)}."
    if untested := len(placed) - sum(len(fold.test) for fold in folds):
        note += f" No fold tests the first {count(untested, 'row')}."
    note += _undated_note(cases, placed)
    return SplitPlan(
        kind=scheme, scheme=scheme, seed=request.seed, gap=request.gap, train=placed, folds=folds, note=note
    )


def _split_once(cases: Cases, request: SplitRequest) -> SplitPlan:
    scheme, placed = request.scheme, _placed(cases, request)
    once = hold_out(placed, scheme, request.test_size, request.seed, request.gap)
    note = (
        f"Split {_how(cases.source.roles, request)}: {count(len(once.train), 'row')} to train, "
        f"{len(once.test):,} to test{_which(once.test, scheme)}.{_undated_note(cases, placed)}"
    )
    return SplitPlan(
        kind=scheme,
        scheme=scheme,
        seed=request.seed,
        gap=request.gap,
        train=once.train,
        test=once.test,
        test_size=request.test_size,
        note=note,
    )


def _placed(cases: Cases, request: SplitRequest) -> Cases:
    """Keep the rows that the scheme can put on a side."""
    if request.scheme != "time":
        if request.gap:
            raise InputError("--gap counts periods, so it needs a split by time. Name the time column with --time.")
        return cases
    placed = dated(cases)
    if not len(placed):
        raise InputError(f"No usable row has a value for {listing(cases.source.roles.time)}. Use --time none.")
    return placed


def _undated_note(cases: Cases, placed: Cases) -> str:
    undated = len(cases) - len(placed)
    return f" Left out {count(undated, 'row')} without a time." if undated else ""


def dated(cases: Cases) -> Cases:
    return cases[cases.source.periods[cases.rows] >= 0]


def usable(cases: Cases) -> Cases:
    roles = cases.source.roles
    usable = ~np.isnan(cases.actual)
    if roles.weight:
        weight = cases.numbers(roles.weight)
        if (weight < 0).any():
            raise InputError(
                f"{roles.weight!r} has a negative weight, {np.nanmin(weight):g}. Weights must be 0 or more."
            )
        usable &= weight > 0
    if (np.abs(cases.actual) > LARGEST).any():
        raise InputError(f"{roles.actual!r} holds values beyond {LARGEST:g}, too large to square. Rescale it.")
    if usable.sum() < 2:
        needs = f"a number in {roles.actual!r}" + (" and a weight above 0" if roles.weight else "")
        raise InputError(f"Fitting needs at least 2 rows with {needs}, and the table has {usable.sum()}.")
    return cases[usable]


def _scheme(roles: Roles, split: Any) -> Scheme:
    if split is None:
        if roles.time:
            return "time"
        return "group" if roles.group else "random"
    scheme = cast(Scheme, one_of(split, ("random", "time", "group"), "--split"))
    if scheme != "random" and not getattr(roles, scheme):
        raise InputError(f"--split {scheme} needs a {scheme} column. Name it with --{scheme}.")
    return scheme


def _how(roles: Roles, request: SplitRequest) -> str:
    if request.scheme == "random":
        return f"at random (seed {request.seed})"
    if request.scheme == "group":
        return f"by whole {listing(roles.group)} (seed {request.seed})"
    how = f"by time ({', '.join(roles.time)})"
    if request.gap:
        how += f" with a gap of {count(request.gap, 'period')}"
    return how


def _which(test: Cases, scheme: Scheme) -> str:
    if scheme == "random":
        return ""
    if scheme == "group":
        return f", in {count(int(units(test, scheme).max()) + 1, 'group')}"
    first = int(test.rows[np.argmin(test.source.periods[test.rows])])
    start = test.source.frame.select(test.source.roles.time)[first]
    parts = [cell(column[0]) if column.dtype.is_temporal() else f"{column.name} {cell(column[0])}" for column in start]
    return f", from {', '.join(parts)}"
