"""Finds a date along which the target runs. A random split would let a model copy from a row's neighbours in time."""

from contextlib import suppress

import numpy as np
import polars as pl

from anygood.diagnosis.relations import ALPHA, MOST_STRETCHES, STRETCH_ROWS, design_effect
from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats, Index, every_row
from anygood.fitting.learners import Learner
from anygood.fitting.split_plan import SEED, usable
from anygood.fitting.trial import EXACT, MAX_ROWS
from anygood.roles import Roles

# A split by time leaves out the rows without a date, so the date must be there in nearly all.
MIN_DATED_SHARE = 0.95
# With fewer, there is no past to validate on and a future to test on.
MIN_STRETCHES = 5
# Copying a stretch's level removes this share of the variance, and so 2.5% of RMSE. Less flatters no score.
MIN_SHARE = 0.05


def running_date(frame: pl.DataFrame, roles: Roles) -> str | None:
    """Name the date whose stretches differ most, materially and beyond chance."""
    dates = [name for name in roles.features if frame.schema[name] in (pl.Date, pl.Datetime)]
    if not (candidates := [name for name in dates if name not in roles.group]):
        return None
    cases = usable(every_row(frame, roles))
    if len(cases) > MAX_ROWS:
        cases = cases[np.random.default_rng(SEED).choice(len(cases), MAX_ROWS, replace=False)]
    quantities = _quantities(cases, tuple(name for name in roles.features if name not in dates))
    alpha = ALPHA / len(candidates) / len(quantities)
    shares = {name: max(_share(cases.numbers(name), each, alpha) for each in quantities) for name in candidates}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= MIN_SHARE else None


def _quantities(cases: Cases, others: tuple[str, ...]) -> list[Floats]:
    """Give the target, and what a line in the other columns leaves of it, since unequal shops can hide a trend."""
    with suppress(InputError), np.errstate(all="ignore"):
        left = cases.actual - Learner("ridge", others).fit(cases, SEED).predict(cases)
        if np.isfinite(left).all() and left.std() > EXACT**0.5 * cases.deviation:
            return [cases.actual, left]
    return [cases.actual]


def _share(days: Floats, values: Floats, alpha: float) -> float:
    """Give the share of the variance that lies between stretches of time, or 0 where it could be chance."""
    dated = ~np.isnan(days)
    if dated.mean() < MIN_DATED_SHARE:
        return 0.0
    stretch = _stretches(days[dated])
    if (stretches := int(stretch.max()) + 1) < MIN_STRETCHES:
        return 0.0
    # In ranks, a few huge values neither make a pattern nor hide one.
    ratio, chance = design_effect(stretch, pl.Series(values[dated]).rank().to_numpy())
    # The intraclass correlation of a one-way analysis of variance.
    return (ratio - 1) / (ratio - 1 + len(stretch) / stretches) if chance < alpha else 0.0


def _stretches(days: Floats) -> Index:
    """Number stretches of about equal size. One date is never in two."""
    wanted = min(MOST_STRETCHES, len(days) // STRETCH_ROWS)
    earlier = np.searchsorted(np.sort(days), days)
    return np.unique(earlier * wanted // len(days), return_inverse=True)[1]
