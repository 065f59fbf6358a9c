"""Coefficients in words."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.fitting.cases import Cases, Floats
from anygood.fitting.encoding import Encoding, Number
from anygood.fitting.transforms import parsed, source_of
from anygood.formatting import number

# The logarithm of a column is read for this rise in the column.
TENTH_MORE = math.log(1.1)


@dataclass(frozen=True, eq=False)
class Lines:
    """The coefficients of a linear model, with half the width of their intervals."""

    weights: Floats
    widths: Floats | None
    first_indicator: int
    # The places of those that the rows determine.
    kept: list[int]
    # Whether they add up to the logarithm of the prediction.
    exponential: bool


@dataclass(frozen=True)
class Slope:
    place: int
    column: str
    # A change that the column really takes, as a number and in words.
    step: float
    change: str


def readings(encoding: Encoding, lines: Lines, train: Cases, skipped: Collection[str]) -> list[tuple[str, str]]:
    """Give each coefficient's column and sentence. A column that is `skipped`, or is in two terms, has no one slope."""
    columns, target = train.source.frame.columns, train.source.roles.actual
    sources = [source_of(each.column, columns) for each in encoding.numbers]
    rest = ", with the other columns the same" if len(encoding.numbers) + len(encoding.categories) > 1 else ""
    found = []
    for slope in _slopes(encoding, lines, train):
        source = source_of(slope.column, columns)
        if slope.place in lines.kept and slope.column not in skipped and sources.count(source) < 2:
            found.append((source, f"Predicted {target} is {_effect(lines, slope)} {slope.change}{rest}."))
    return found


def _slopes(encoding: Encoding, lines: Lines, train: Cases) -> Iterator[Slope]:
    for place, part in enumerate(encoding.numbers, 1):
        yield Slope(place, part.column, *_change(part, train))
    start = lines.first_indicator
    for category in encoding.categories:
        subject = f"the {category.part} of {category.column}" if category.part else category.column
        first, *others = category.levels
        # The level that moves most rows furthest comes first.
        moves = np.abs(lines.weights[start : start + len(others)]) * category.shares[1:]
        for at in np.argsort(-moves, kind="stable").tolist():
            yield Slope(start + at, category.column, 1.0, f"where {subject} is {others[at]} than where it is {first}")
        start += len(others)


def _effect(lines: Lines, slope: Slope) -> str:
    size = lines.weights[slope.place] * slope.step
    sign = -1 if size < 0 else 1

    def amount(value: float) -> str:
        return f"{number(sign * 100 * np.expm1(value))}%" if lines.exponential else number(sign * value)

    text = f"{amount(size)} {'lower' if size < 0 else 'higher'}"
    width = 0.0 if lines.widths is None else sign * lines.widths[slope.place] * slope.step
    ends = amount(size - width), amount(size + width)
    return text if ends[0] == ends[1] else f"{text} ({ends[0]} to {ends[1]})"


def _change(part: Number, train: Cases) -> tuple[float, str]:
    """Choose a step that the column really takes: 1, or a smaller power of ten."""
    kind, call = train.source.kind(part.column), parsed(part.column)
    if call and part.column not in train.source.frame.columns:
        return TENTH_MORE, f"for each 10% more in {'1 + ' if call[0] == 'log1p' else ''}{call[1]}"
    if kind == pl.Boolean:
        return 1.0, f"where {part.column} is true than where it is false"
    if kind.is_temporal():
        return 1.0, f"for each day later in {part.column}"
    step = 10.0 ** min(0, math.floor(math.log10(part.high - part.low)))
    return step, f"for each {number(step)} more in {part.column}"
