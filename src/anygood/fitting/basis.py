"""The terms of a least-squares model: polynomials that are orthogonal on the training rows, and indicators."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from anygood.errors import InputError
from anygood.fitting.cases import Cases, Floats
from anygood.fitting.encoding import Encoding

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
class Basis:
    encoding: Encoding
    # For each number, the steps that take its polynomials from degree 1 upwards. A step holds how much of each lower
    # polynomial to take out of x times the highest, from degree 0, and then the length of what is left.
    steps: tuple[tuple[Floats, ...], ...]
    terms: tuple[Monomial, ...]

    def __len__(self) -> int:
        return len(self.terms) + sum(len(category.levels) - 1 for category in self.encoding.categories)

    @property
    def names(self) -> list[str]:
        numbers = self.encoding.numbers
        products = [
            "*".join(numbers[place].name + (f"^{power}" if power > 1 else "") for place, power in term)
            for term in self.terms[1:]
        ]
        return ["intercept", *products, *self.encoding.indicator_names]

    def matrix(self, cases: Cases) -> Floats:
        """Give a line for each term and a column for each case."""
        powers = []
        for number, steps in zip(self.encoding.numbers, self.steps, strict=True):
            lines = [number.standardised(cases)]
            for step in steps:
                lines.append(_raised(lines, step) / step[-1])
            powers.append(lines)
        matrix = np.ones((len(self), len(cases)))
        for line, term in zip(matrix, self.terms, strict=False):
            for place, power in term:
                line *= powers[place][power - 1]
        for category, span in zip(self.encoding.categories, self._spans(), strict=True):
            matrix[span] = category.indicators(cases)
        return matrix

    def chunks(self, rows: int) -> Iterator[slice]:
        size = max(CHUNK_CELLS // len(self), MIN_CHUNK_ROWS_PER_TERM * len(self))
        return (slice(start, start + size) for start in range(0, rows, size))

    def penalty(self) -> Floats:
        """Give the quadratic form that shrinks slopes to 0 and a category's levels to their mean."""
        form = np.eye(len(self))
        form[0, 0] = 0
        for category, span in zip(self.encoding.categories, self._spans(), strict=True):
            form[span, span] -= 1 / len(category.levels)
        return form

    def in_own_units(self, weights: Floats) -> Floats:
        """Turn the weights of the orthogonal terms into coefficients of plain powers of the columns."""
        expansions = [self._expansion(place) for place in range(len(self.steps))]
        slot = {term: at for at, term in enumerate(self.terms)}
        coefficients = np.concatenate([np.zeros(len(self.terms)), weights[len(self.terms) :]])
        for term, weight in zip(self.terms, weights, strict=False):
            parts: list[tuple[Monomial, float]] = [((), weight)]
            for place, degree in term:
                parts = [
                    ((*part, (place, power)) if power else part, size * expansions[place][degree, power])
                    for part, size in parts
                    for power in range(degree + 1)
                ]
            for part, size in parts:
                coefficients[slot[part]] += size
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

    def _spans(self) -> Iterator[slice]:
        """Give the places of each category's indicators."""
        start = len(self.terms)
        for category in self.encoding.categories:
            stop = start + len(category.levels) - 1
            yield slice(start, stop)
            start = stop


def learn_basis(cases: Cases, encoding: Encoding, degree: int, products: bool = True) -> Basis:
    """Take every power and product of the numbers up to a degree. Categories only add."""
    steps = tuple(
        _steps(cases, number.standardised(cases), degree) if degree > 1 else () for number in encoding.numbers
    )
    highest = [len(own) + 1 for own in steps]
    every = (term for total in range(1, degree + 1) for term in _monomials(highest, total, products))
    basis = Basis(encoding=encoding, steps=steps, terms=((), *islice(every, MAX_TERMS)))
    if len(basis) > MAX_TERMS:
        lower = "a lower degree, " if degree > 1 else ""
        raise InputError(
            f"The model would have more than {MAX_TERMS:,} terms. Use {lower}fewer --features or --model boosting."
        )
    return basis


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
