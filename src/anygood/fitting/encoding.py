"""How columns become numbers, learned from training rows alone."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats, Index
from anygood.fitting.transforms import feature

# Boosting takes at most 255 levels of a category.
MAX_LEVELS = 250
# Up to this many labels may be a category even in a tiny table.
FEW_LABELS = 10
# Past that, text with fewer rows than this for each label names its rows.
MIN_ROWS_PER_LABEL = 2
# Values that differ by no more than this many steps of floating point are one value.
ROUNDING_STEPS = 4
OTHER = "(other)"
UNSEEN = -1


class Unusable(Enum):
    """Why a column says nothing, in the words of the report."""

    CONSTANT = "constant"
    EMPTY = "empty"
    IDENTIFIER = "an identifier"


@dataclass(frozen=True)
class CalendarNeed:
    """A cycle shows only in dates that are close enough together, and that span more than one turn of it."""

    max_step_days: float
    min_span_days: float


CALENDAR_NEEDS = {
    "month": CalendarNeed(max_step_days=93, min_span_days=450),
    "weekday": CalendarNeed(max_step_days=2, min_span_days=14),
    "hour": CalendarNeed(max_step_days=0.5, min_span_days=2),
}


@dataclass(frozen=True)
class Number:
    """A number, a truth value, or a date as the days since `origin`."""

    column: str
    mean: float
    deviation: float
    low: float
    high: float
    origin: int | None = None
    # Any larger value counts as this one.
    ceiling: float | None = None

    @property
    def name(self) -> str:
        if self.origin is None:
            return self.column
        return f"{self.column} (days since {date(1970, 1, 1) + timedelta(self.origin)})"

    def values(self, cases: Cases, fill: bool = True) -> Floats:
        values = cases.numbers(self.column)
        if self.origin:
            values -= self.origin
        if fill:
            values[np.isnan(values)] = self.mean
        return values if self.ceiling is None else np.minimum(values, self.ceiling)

    def standardised(self, cases: Cases) -> Floats:
        return (self.values(cases) - self.mean) / self.deviation


@dataclass(frozen=True)
class Category:
    """A column of labels, or a calendar part of a date. The first level is the one that others are compared with."""

    column: str
    part: str | None
    levels: tuple[str, ...]
    shares: tuple[float, ...]
    # True when the last level stands for all the rare ones.
    pooled: bool

    @property
    def name(self) -> str:
        return f"{self.column}_{self.part}" if self.part else self.column

    @property
    def indicator_names(self) -> list[str]:
        return [f"{self.name}_{level}" for level in self.levels[1:]]

    def slots(self, cases: Cases) -> Index:
        """Give each row's place among the levels, or UNSEEN."""
        codes, code_of = cases.source.levels(self.column, self.part)
        slot_of = np.full(len(code_of), len(self.levels) - 1 if self.pooled else UNSEEN)
        for slot, level in enumerate(self.levels):
            if level in code_of:
                slot_of[code_of[level]] = slot
        return slot_of.take(codes[cases.rows])

    def indicators(self, cases: Cases) -> Floats:
        """Give a line of 0 and 1 for each level but the first. An unseen level is the training rows' mix."""
        slots = self.slots(cases)
        lines: Floats = (slots == np.arange(1, len(self.levels))[:, None]).astype(np.float64)
        lines[:, slots == UNSEEN] = np.array(self.shares[1:])[:, None]
        return lines


@dataclass(frozen=True)
class Encoding:
    numbers: tuple[Number, ...] = ()
    categories: tuple[Category, ...] = ()
    # Each column that says nothing, and why.
    left_out: tuple[tuple[str, str], ...] = ()

    @property
    def columns(self) -> set[str]:
        return {number.column for number in self.numbers} | {category.column for category in self.categories}

    @property
    def indicator_names(self) -> list[str]:
        return [name for category in self.categories for name in category.indicator_names]

    def check_types(self, frame: pl.DataFrame) -> None:
        """Refuse new rows that have dates where training had numbers, or the reverse."""
        for number in self.numbers:
            column, dated = feature(frame, number.column), number.origin is not None
            if column.dtype.is_temporal() != dated and column.null_count() < len(column):
                held = "dates" if dated else "numbers"
                raise InputError(f"{number.column!r} held {held} when the model was fitted. Give it {held} here too.")


def learn_encoding(cases: Cases, features: tuple[str, ...]) -> Encoding:
    numbers: list[Number] = []
    categories: list[Category] = []
    left_out: list[tuple[str, str]] = []
    for column in features:
        kind = cases.source.kind(column)
        labels = kind == pl.String or column in cases.source.roles.group
        learned = _category(cases, column) if labels else _number(cases, column, kind.is_temporal())
        if isinstance(learned, Unusable):
            left_out.append((column, learned.value))
        elif isinstance(learned, Category):
            categories.append(learned)
        else:
            numbers.append(learned)
            if kind.is_temporal():
                categories += _calendar(cases, column)
    return Encoding(numbers=tuple(numbers), categories=tuple(categories), left_out=tuple(left_out))


def _number(cases: Cases, column: str, dated: bool) -> Number | Unusable:
    values, weight = cases.numbers(column), cases.weight
    missing = np.isnan(values)
    if missing.any():
        values, weight = values[~missing], weight[~missing]
    if not len(values):
        return Unusable.EMPTY
    low, high = float(values.min()), float(values.max())
    if high - low <= ROUNDING_STEPS * np.spacing(abs(high)):
        return Unusable.CONSTANT
    origin = int(low // 1) if dated else 0
    # Work on a scale of 0 to 1, where no square overflows.
    unit = (values - low) / (high - low)
    centre = float((weight * unit).sum() / weight.sum())
    deviation = float(np.sqrt((weight * (unit - centre) ** 2).sum() / len(cases))) * (high - low)
    return Number(
        column=column,
        mean=low - origin + centre * (high - low),
        deviation=deviation,
        low=low - origin,
        high=high - origin,
        origin=origin if dated else None,
    )


def _category(cases: Cases, column: str, part: str | None = None) -> Category | Unusable:
    codes, code_of = cases.source.levels(column, part)
    shares = np.bincount(codes[cases.rows], cases.weight) / len(cases)
    seen = np.flatnonzero(shares)
    if len(seen) == 1:
        return Unusable.CONSTANT
    if len(seen) == len(cases) or len(seen) > max(FEW_LABELS, len(cases) / MIN_ROWS_PER_LABEL):
        return Unusable.IDENTIFIER
    pooled = len(seen) > MAX_LEVELS
    if pooled:
        seen = np.sort(seen[np.argsort(-shares[seen], kind="stable")[: MAX_LEVELS - 1]])
    labels = list(code_of)
    levels, kept = tuple(labels[code] for code in seen), tuple(shares[seen].tolist())
    if pooled:
        levels, kept = (*levels, OTHER), (*kept, 1 - sum(kept))
    return Category(column=column, part=part, levels=levels, shares=kept, pooled=pooled)


def _calendar(cases: Cases, column: str) -> list[Category]:
    """Find the cycles that the dates are dense enough, and long enough, to show."""
    days = np.unique(cases.numbers(column))
    days = days[~np.isnan(days)]
    step, span = np.median(np.diff(days)), days[-1] - days[0]
    parts = [part for part, need in CALENDAR_NEEDS.items() if step <= need.max_step_days and span >= need.min_span_days]
    return [learned for part in parts if isinstance(learned := _category(cases, column, part), Category)]
