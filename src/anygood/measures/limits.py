"""The floor and the cap of the actual values: where they stop more abruptly than a tail that thins out."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.measures.sample import Sample

# Fewer actual values could all lie on one side of a limit by chance.
FEWEST_VALUES = 20
# An end is a pile if it has this many times the rows of each of its nearest values, and PILE_ROWS more.
PILE_RATIO = 2
PILE_ROWS = 3
NEIGHBOURS = 3
# A scale has evenly spaced values, and no more than 0 to 10 has in halves.
MOST_STEPS = 21
# An end is abrupt if its tail, going on as it does, would put this many rows beyond. Counts thin out up to twice as
# fast as that, and chance leaves none of six rows once in 400 times.
MISSING_ROWS = 12
# The most that a share or a percentage can be. A few rows exactly there, or an abrupt end, show that it is one.
WHOLES = (1, 100)
# The steps in which the tail of a share is followed.
SHARE_STEP = 0.05


@dataclass(frozen=True)
class Limits:
    floor: float | None = None
    cap: float | None = None

    def clip(self, values: Array) -> Array:
        return values.clip(-np.inf if self.floor is None else self.floor, np.inf if self.cap is None else self.cap)


def known_values(test: Sample, train: Sample | None) -> Array:
    """The training rows show the limits as well as the judged ones do."""
    return test.actual if train is None else np.concatenate([test.actual, train.actual])


def find_limits(actual: Array, never_negative: bool) -> Limits:
    """`never_negative` speaks for the whole table, of which `actual` may be a sample."""
    values, rows = np.unique(actual, return_counts=True)
    floor = 0.0 if never_negative else None
    if len(actual) < FEWEST_VALUES or len(values) < 2:
        return Limits(floor=floor)
    scale = is_scale(values)
    capped = _is_pile(rows[::-1]) or (scale and _is_abrupt(last=rows[-1], before=rows[-2]))
    # A rating starts at 1, however few give it.
    rating = scale and capped and values[0] == 1
    if rating or _is_pile(rows) or (scale and _is_abrupt(last=rows[0], before=rows[1])):
        floor = float(values[0])
    if capped:
        return Limits(floor=floor, cap=float(values[-1]))
    return Limits(floor=floor, cap=_whole(values, rows) if never_negative else None)


def is_scale(values: Array) -> bool:
    """Tell whether some sorted, distinct values are few and evenly spaced, as ratings and small counts are."""
    steps = np.diff(values)
    return len(values) <= MOST_STEPS and bool(np.allclose(steps, steps[0], atol=0))


def _is_pile(rows: Array) -> bool:
    """`rows` counts each distinct value, from the end inwards."""
    return bool(rows[0] >= PILE_RATIO * rows[1 : 1 + NEIGHBOURS].max() + PILE_ROWS)


def _is_abrupt(last: int, before: int) -> bool:
    """Follow a tail from the rows of its last two steps, as a geometric series."""
    thinning = last / max(last, before, 1)
    return bool(last * thinning >= MISSING_ROWS)


def _whole(values: Array, rows: Array) -> float | None:
    """Give 1 or 100, if the values are shares or percentages that come up against it."""
    whole = next((each for each in WHOLES if values[-1] <= each), None)
    if whole is None:
        return None
    if values[-1] == whole and rows[-1] >= PILE_ROWS:
        return float(whole)
    steps_down = (1 - values / whole) // SHARE_STEP
    last, before = rows[steps_down == 0].sum(), rows[steps_down == 1].sum()
    # Values that all lie near it, as temperatures of 96 to 99 do, have no tail to follow.
    return float(whole) if before > 0 and _is_abrupt(last, before) and _stays_thick(values, rows, whole) else None


def _stays_thick(values: Array, rows: Array, whole: int) -> bool:
    """Tell whether the last step has rows right up to its end: its top fifth has half of an even share, or more."""
    below = 1 - values / whole
    return bool(rows[below < SHARE_STEP / 5].sum() >= rows[below < SHARE_STEP].sum() / 10)
