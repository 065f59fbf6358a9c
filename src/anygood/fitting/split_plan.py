"""The user's word on splitting, checked and applied to the table."""

from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from anygood.errors import InputError
from anygood.fitting.cases import Cases, joined
from anygood.fitting.splits import MOST_FOLDS, Scheme, Split, hold_out, k_folds, scheme_of, splitter_folds, units
from anygood.formatting import cell, count, listing
from anygood.options import finite, one_of, whole
from anygood.roles import SPLIT, Roles
from anygood.training import SplitKind

TEST_SIZE = 0.3
LARGEST_TARGET = 1e150


@dataclass(frozen=True)
class SplitPlan:
    kind: SplitKind
    # How to validate inside the training rows.
    scheme: Scheme
    seed: int
    gap: int
    # The rows of the final model.
    train: Cases
    note: str
    test: Cases | None = None
    test_size: float = TEST_SIZE
    folds: list[Split] = field(default_factory=list)

    @property
    def used(self) -> Cases:
        return self.train if self.test is None else joined([self.train, self.test])


def lay_out(everything: Cases, test_size: Any, seed: Any, split: Any, gap: Any, cv: Any) -> SplitPlan:
    roles = everything.source.roles
    given = {"--test-size": test_size, "--split": split, "--gap": gap or None, "--cv": cv}
    seed, gap = whole(42 if seed is None else seed, "--seed", 0, 2**32 - 1), whole(gap, "--gap", 0) or 0
    share = TEST_SIZE if test_size is None else finite(test_size, "--test-size")
    if not 0 <= share < 1:
        raise InputError(f"--test-size takes a share from 0 to below 1, such as 0.3, not {test_size!r}.")
    scheme = _scheme(roles, split)
    cases = _usable(everything)

    def refuse(reason: str, *flags: str) -> None:
        for flag in flags:
            if given[flag] is not None:
                raise InputError(f"{reason}, so {flag} has no use. Leave one of them out.")

    if roles.split:
        refuse("A column says which rows train and which test", *given)
        side = everything.source.frame[SPLIT].gather(cases.rows)
        train, test = (cases[side.eq_missing(word).to_numpy()] for word in ("train", "test"))
        if not len(train) or not len(test):
            raise InputError(f"The split column marks no usable row as {'test' if len(train) else 'train'}. Mark some.")
        note = f"Trained on {count(len(train), 'row')} and tested on {len(test):,}, as the split column says."
        return SplitPlan("column", scheme, seed, 0, train, note, test)
    if cv is not None:
        refuse("--cv sets the test rows", "--test-size")
    elif share == 0:
        refuse("--test-size 0 holds out no rows", "--split", "--gap")
        note = f"Fitted and judged on the same {count(len(cases), 'row')}, so the scores are optimistic."
        return SplitPlan("none", scheme, seed, 0, cases, note)
    if hasattr(cv, "split") and not isinstance(cv, str):
        refuse("The splitter sets the test rows", "--split", "--gap")
        folds = splitter_folds(cases, cv)
        note = f"Cross-validated in {count(len(folds), 'fold')} of {type(cv).__name__}."
        return SplitPlan(scheme_of(folds), scheme_of(folds), seed, 0, cases, note, folds=folds)
    if gap and scheme != "time":
        raise InputError("--gap counts periods, so it needs a split by time. Name the time column with --time.")
    placed = dated(cases) if scheme == "time" else cases
    if not len(placed):
        raise InputError(f"No usable row has a value for {listing(roles.time)}. Use --time none.")
    how = _how(roles, scheme, seed, gap)
    undated = f" Left out {count(len(cases) - len(placed), 'row')} without a time." if len(placed) < len(cases) else ""
    if cv is not None:
        folds = k_folds(placed, scheme, whole(cv, "--cv", 2, MOST_FOLDS) or 0, seed, gap)
        first = len(placed) - sum(len(fold.test) for fold in folds)
        untested = f" No fold tests the first {count(first, 'row')}." if first else ""
        note = f"Cross-validated in {len(folds)} folds, split {how}.{untested}{undated}"
        return SplitPlan(scheme, scheme, seed, gap, placed, note, folds=folds)
    once = hold_out(placed, scheme, share, seed, gap)
    note = f"Split {how}: {count(len(once.train), 'row')} to train, {len(once.test):,} to test"
    return SplitPlan(
        scheme, scheme, seed, gap, once.train, f"{note}{_which(once.test, scheme)}.{undated}", once.test, share
    )


def dated(cases: Cases) -> Cases:
    return cases[cases.source.periods[cases.rows] >= 0]


def _usable(cases: Cases) -> Cases:
    roles = cases.source.roles
    usable = ~np.isnan(cases.actual)
    if roles.weight:
        weight = cases.numbers(roles.weight)
        if (weight < 0).any():
            raise InputError(
                f"{roles.weight!r} has a negative weight, {np.nanmin(weight):g}. Weights must be 0 or more."
            )
        usable &= weight > 0
    if (np.abs(cases.actual) > LARGEST_TARGET).any():
        raise InputError(f"{roles.actual!r} holds values beyond {LARGEST_TARGET:g}, too large to square. Rescale it.")
    if usable.sum() < 2:
        needs = f"a number in {roles.actual!r}" + (" and a weight above 0" if roles.weight else "")
        raise InputError(f"Fitting needs at least 2 rows with {needs}, and the table has {usable.sum()}.")
    return cases[usable]


def _scheme(roles: Roles, split: Any) -> Scheme:
    if split is None:
        return "time" if roles.time else "group" if roles.group else "random"
    scheme = cast(Scheme, one_of(split, ("random", "time", "group"), "--split"))
    if scheme != "random" and not getattr(roles, scheme):
        raise InputError(f"--split {scheme} needs a {scheme} column. Name it with --{scheme}.")
    return scheme


def _how(roles: Roles, scheme: Scheme, seed: int, gap: int) -> str:
    if scheme == "time":
        return f"by time ({', '.join(roles.time)})" + (f" with a gap of {count(gap, 'period')}" if gap else "")
    return f"{'at random' if scheme == 'random' else f'by whole {listing(roles.group)}'} (seed {seed})"


def _which(test: Cases, scheme: Scheme) -> str:
    if scheme == "time":
        first = int(test.rows[np.argmin(test.source.periods[test.rows])])
        start = test.source.frame.select(test.source.roles.time)[first]
        return ", from " + ", ".join(("" if c.dtype.is_temporal() else f"{c.name} ") + cell(c[0]) for c in start)
    return f", in {count(int(units(test, scheme).max()) + 1, 'group')}" if scheme == "group" else ""
