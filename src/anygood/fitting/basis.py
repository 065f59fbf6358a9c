"""The terms of a least-squares model: polynomials that are orthogonal on the training rows, and indicators."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats
from anygood.fitting.encoding import Encoding
from anygood.training import Product

# Solving costs the cube of the terms.
MAX_TERMS = 2_000
# The matrix is built in pieces of about this many cells, which is 16 MB.
CHUNK_CELLS = 2_000_000
# QR carries a square factor from piece to piece, which would be most of the work with fewer rows for each term.
MIN_CHUNK_ROWS_PER_TERM = 4
# A power is determined by the lower ones when they leave less than this of it, in deviations.
MIN_POWER_LEFT = 1e-9
# Pairs of a number's place in the encoding and its power. The intercept has none.
Monomial = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Crossing:
    """A monomial times the indicators of some categories, which are given by their places in the encoding."""

    monomial: Monomial
    categories: tuple[int, ...] = ()


@dataclass(frozen=True)
class Basis:
    encoding: Encoding
    # For each number, the steps that take its polynomials from degree 1 upwards. A step holds how much of each lower
    # polynomial to take out of x times the highest, from degree 0, and then the length of what is left.
    steps: tuple[tuple[Floats, ...], ...]
    terms: tuple[Monomial, ...]
    # Products with a category. Their lines follow the categories' own.
    crossings: tuple[Crossing, ...] = ()

    def __len__(self) -> int:
        indicators = sum(len(category.levels) - 1 for category in self.encoding.categories)
        return len(self.terms) + indicators + sum(map(self._width, self.crossings))

    @property
    def names(self) -> list[str]:
        numbers, categories = self.encoding.numbers, self.encoding.categories
        names = []
        for block in self._spans():
            powers = [numbers[place].name + (f"^{power}" if power > 1 else "") for place, power in block.monomial]
            levels = product(*(categories[place].indicator_names for place in block.categories))
            names += ["*".join([*powers, *each]) for each in levels]
        return ["intercept", *names[1:]]

    @property
    def monomials(self) -> list[Monomial]:
        """Give the part of each line that is made of numbers."""
        return [block.monomial for block in self._spans() for _ in range(self._width(block))]

    def matrix(self, cases: Cases) -> Floats:
        """Give a line for each term and a column for each case."""
        powers = []
        for number, steps in zip(self.encoding.numbers, self.steps, strict=True):
            lines = [number.standardised(cases)]
            for step in steps:
                lines.append(_raised(lines, step) / step[-1])
            powers.append(lines)
        matrix = np.ones((len(self), len(cases)))
        for block, span in self._spans().items():
            if block.categories:
                matrix[span] = self._indicators(block, cases)
            for place, power in block.monomial:
                matrix[span] *= powers[place][power - 1]
        return matrix

    def _indicators(self, block: Crossing, cases: Cases) -> Floats:
        lines, *others = (self.encoding.categories[place].indicators(cases) for place in block.categories)
        for other in others:
            lines = (lines[:, None] * other).reshape(-1, len(cases))
        return lines

    def chunks(self, rows: int) -> Iterator[slice]:
        size = max(CHUNK_CELLS // len(self), MIN_CHUNK_ROWS_PER_TERM * len(self))
        return (slice(start, start + size) for start in range(0, rows, size))

    def penalty(self) -> Floats:
        """Give the quadratic form that shrinks slopes to 0 and a category's levels to their mean."""
        form = np.eye(len(self))
        form[0, 0] = 0
        spans = self._spans()
        for place, category in enumerate(self.encoding.categories):
            span = spans[Crossing((), (place,))]
            form[span, span] -= 1 / len(category.levels)
        return form

    def in_own_units(self, weights: Floats) -> Floats:
        """Turn the weights of the orthogonal terms into coefficients of plain powers of the columns."""
        expansions = [self._expansion(place) for place in range(len(self.steps))]
        spans, coefficients = self._spans(), np.zeros(weights.shape)
        for block, span in spans.items():
            parts: list[tuple[Monomial, Floats]] = [((), weights[span])]
            for place, degree in block.monomial:
                parts = [
                    ((*part, (place, power)) if power else part, size * expansions[place][degree, power])
                    for part, size in parts
                    for power in range(degree + 1)
                ]
            for part, size in parts:
                coefficients[spans[Crossing(part, block.categories)]] += size
        return coefficients

    def _expansion(self, place: int) -> Floats:
        """Give a line for each of a number's orthogonal polynomials, with its coefficient of each plain power."""
        number, steps = self.encoding.numbers[place], self.steps[place]
        table = np.zeros((len(steps) + 2, len(steps) + 2))
        table[0, 0] = 1
        for degree, step in enumerate([np.array([0.0, 1.0]), *steps]):
            times_x = (np.roll(table[degree], 1) - number.mean * table[degree]) / number.deviation
            table[degree + 1] = (times_x - step[:-1] @ table[: degree + 1]) / step[-1]
        return table

    def _spans(self) -> dict[Crossing, slice]:
        """Give the lines of each monomial, each category and each crossing, in that order."""
        alone = (Crossing((), (place,)) for place in range(len(self.encoding.categories)))
        spans, start = {}, 0
        for block in (*map(Crossing, self.terms), *alone, *self.crossings):
            spans[block] = slice(start, start + self._width(block))
            start = spans[block].stop
        return spans

    def _width(self, block: Crossing) -> int:
        return math.prod(len(self.encoding.categories[place].levels) - 1 for place in block.categories)


def learn_basis(
    cases: Cases, encoding: Encoding, degree: int, products: bool = True, extra: tuple[Product, ...] = ()
) -> Basis:
    """Take every power and product of the numbers up to a degree, and the `extra` ones. Categories otherwise add."""
    degrees = [max([degree, *(term.count(number.column) for term in extra)]) for number in encoding.numbers]
    steps = tuple(
        _steps(cases, number.standardised(cases), own) if own > 1 else ()
        for number, own in zip(encoding.numbers, degrees, strict=True)
    )
    highest = [len(own) + 1 for own in steps]
    every = (term for total in range(1, degree + 1) for term in _monomials(highest, total, products))
    asked = dict.fromkeys(block for term in extra for block in _with_lower_terms(term, encoding, highest))
    terms = [(), *islice(every, MAX_TERMS), *(block.monomial for block in asked if not block.categories)]
    crossings = tuple(block for block in asked if block.categories and len(block.monomial) + len(block.categories) > 1)
    basis = Basis(encoding=encoding, steps=steps, terms=tuple(dict.fromkeys(terms)), crossings=crossings)
    if len(basis) > MAX_TERMS:
        lower = "a lower degree, " if degree > 1 else ""
        raise InputError(
            f"The model would have more than {MAX_TERMS:,} terms. Use {lower}fewer --features or --model boosting."
        )
    return basis


def _with_lower_terms(term: Product, encoding: Encoding, highest: list[int]) -> Iterator[Crossing]:
    """List a term and all that divide it. Without those, the model would depend on each column's zero."""
    powers = Counter(term)
    numbers = [place for place, number in enumerate(encoding.numbers) if number.column in powers]
    labels = [place for place, each in enumerate(encoding.categories) if each.column in powers and not each.part]
    ranges = [range(min(powers[encoding.numbers[place].column], highest[place]) + 1) for place in numbers]
    for taken in product((False, True), repeat=len(labels)):
        categories = tuple(place for place, take in zip(labels, taken, strict=True) if take)
        for lower in product(*ranges):
            monomial = tuple((place, power) for place, power in zip(numbers, lower, strict=True) if power)
            yield Crossing(monomial, categories)


def _steps(cases: Cases, x: Floats, degree: int) -> tuple[Floats, ...]:
    """Run Arnoldi's process. It stops early where the column has too few distinct values for another power."""
    lines, steps = [x], []
    for _ in range(degree - 1):
        step = np.zeros(len(lines) + 2)
        # The second round removes what rounding left in the first.
        for _ in range(2):
            rest = _raised(lines, step)
            step[:-1] += [cases.mean(rest), *(cases.mean(rest * line) for line in lines)]
        rest = _raised(lines, step)
        step[-1] = np.sqrt(cases.mean(rest**2))
        if step[-1] < MIN_POWER_LEFT:
            break
        lines.append(rest / step[-1])
        steps.append(step)
    return tuple(steps)


def _raised(lines: list[Floats], step: Floats) -> Floats:
    """Multiply the highest polynomial by x, and take out the lower ones."""
    raised: Floats = lines[0] * lines[-1] - step[0]
    for line, size in zip(lines, step[1:-1], strict=True):
        raised -= size * line
    return raised


def _monomials(highest: list[int], total: int, products: bool, start: int = 0) -> Iterator[Monomial]:
    """List the terms of one total degree in the numbers from `start` on. `highest` limits each number's power."""
    for place in range(start, len(highest)):
        if total <= highest[place]:
            yield ((place, total),)
        if not products:
            continue
        for power in range(min(total - 1, highest[place]), 0, -1):
            for rest in _monomials(highest, total - power, products, start=place + 1):
                yield ((place, power), *rest)
