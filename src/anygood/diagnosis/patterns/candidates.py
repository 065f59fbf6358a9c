"""Scans the columns for the pattern of each kind that explains most of the errors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column, design

FEWEST_ROWS, PAIRED_COLUMNS, PRODUCT_WORK, KNOTS = 12, 5, 4e8, 7
Basis = Callable[[], list[Array]]


@dataclass
class Candidate:
    """A pattern, as the terms to fit. `gain` is the sum of squares that the scan expects it to explain."""

    code: str
    gain: float
    basis: Basis
    # How many patterns it was the best of, times the number of scans that share its finding's allowance.
    searches: float
    columns: list[Column] = field(default_factory=list)
    form: str = ""
    # For a slice or a step in time: its rows, and each column's chosen bins.
    inside: Array | None = None
    chosen: list[Array] = field(default_factory=list)
    # The number of terms that went into the basis, if the scan has already combined them.
    terms: int | None = None


def _curve(values: Array, terms: int, knots: Array) -> list[Array]:
    if terms <= 3:
        return [values, values * values, values * values * values][:terms]
    return [values.clip(low, high) for low, high in zip([-np.inf, *knots], [*knots, np.inf], strict=True)]


class Scanner:
    """Holds what does not depend on the errors. A scan takes `pull`: centred errors times weights that add to 1."""

    def __init__(self, columns: list[Column], weight: Array, groups: Sequence[str]) -> None:
        self.columns, self.weight = columns, weight
        self.even = weight.min() == weight.max()
        self.fewest = max(FEWEST_ROWS, len(weight) // 1_000)
        self._masses: dict[Column, Array] = {}
        self._curves: dict[Column, list[tuple[int, Array, Array]]] = {}
        # Groups are expected to differ. One of them may stand out, but together they are no missing term.
        self.terms = [column for column in columns if column.name not in groups]
        self._design = design(self.terms, 4)

    @cached_property
    def _moments(self) -> tuple[int, Array, Array, Array]:
        """The rows that all products are scanned on, which are fewer in a wide table, and the products' moments."""
        rows = self._design[0]
        step = int(rows.size * len(rows) / PRODUCT_WORK) + 1
        some, weight = rows[:, ::step].copy(), (self.weight[::step] / self.weight[::step].sum()).astype(np.float32)
        gram = (some * weight) @ some.T
        return step, some, gram, (some**2 * weight) @ (some**2).T - gram**2

    def mass(self, column: Column) -> Array:
        if column not in self._masses:
            self._masses[column] = column.counts * self.weight[0] if self.even else self.sums(column, self.weight)
        return self._masses[column]

    def sums(self, column: Column, values: Array) -> Array:
        return np.bincount(column.codes, values, column.bins)

    def curve(self, code: str, column: Column, sums: Array, price: float, searches: int) -> Candidate | None:
        """The best line, parabola, cubic or broken line along a column, paying `price` for each term."""
        values, mass = column.values, self.mass(column)
        filled = mass > 0
        if values is None:
            terms, means = int(filled.sum()) - 1, sums / np.where(filled, mass, 1)
            if not 2 <= terms <= len(self.weight) / 4:
                return None
            gain = float(sums @ means)
            return Candidate(code, gain, lambda: [means[column.codes]], searches, [column], "levels", terms=terms)
        if column not in self._curves:
            centres, root = self.sums(column, self.weight * values)[filled] / mass[filled], np.sqrt(mass[filled])
            knots = np.quantile(centres, np.arange(1, KNOTS) / KNOTS)
            shapes = [(k, np.array([np.ones_like(root), *_curve(centres, k, knots)])) for k in (1, 2, 3, KNOTS)]
            self._curves[column] = [
                (k, np.linalg.qr((shape * root).T)[0].T / root, knots)
                for k, shape in shapes
                if 2 < len(centres) > k and len(self.weight) >= 5 * k
            ]
        fits = [(float(((q @ sums[filled]) ** 2).sum()), k, knots) for k, q, knots in self._curves[column]]
        if not fits:
            return None
        gain, terms, knots = max(fits, key=lambda fit: fit[0] - price * fit[1])
        basis = partial(_curve, values, terms, knots)
        return Candidate(code, gain, basis, searches * len(fits), [column], "line" if terms == 1 else "curve")

    def products(self, pull: Array) -> Iterator[Candidate]:
        """The best product of two columns, and the line through all columns together."""
        rows, owners = self._design
        if len(rows) < 2:
            return
        step, some, gram, variance = self._moments
        part = pull[::step]
        part = ((part - part.mean()) * len(pull) / len(part)).astype(np.float32)
        gains = ((some * part) @ some.T) ** 2 / variance.clip(1e-6)
        owner = np.array([id(column) for column in owners])
        gains[owner[:, None] == owner] = 0
        a, b = np.unravel_index(gains.argmax(), gains.shape)
        searches = 3 * len(rows) * (len(rows) - 1) / 2
        pair = [owners[min(a, b)], owners[max(a, b)]]
        yield Candidate("underfit", float(gains[a, b]), lambda: [rows[a] * rows[b]], searches, pair, "product")
        if len(rows) <= len(pull) / 8:
            pulls = some @ part
            slopes = np.linalg.solve(gram + 1e-4 * np.eye(len(gram)), pulls)
            leading = list(dict.fromkeys(owners[index] for index in np.argsort(-slopes * pulls)))[:3]
            mix = [slopes.astype(np.float32) @ rows]
            yield Candidate("underfit", float(slopes @ pulls), lambda: mix, 3, leading, "together", terms=len(rows))

    def slices(self, sums: dict[Column, Array], pull: Array, offset: float | None) -> Iterator[Candidate]:
        """The worst slice of one column, and of two. `offset` is the mean error, or None when sizes are compared."""
        tables = {
            column: self._gains([column.slices @ v for v in (total, self.mass(column), column.counts)], offset)
            for column, total in sums.items()
        }
        for numeric in (False, True):
            family = {column: gains for column, gains in tables.items() if (column.values is not None) == numeric}
            if family:
                column = max(family, key=lambda each: family[each].max())
                # Ranges overlap so much that they amount to far fewer separate tries.
                searches = sum(len(gains) for gains in family.values()) / (2 if numeric else 1)
                yield _slice(family[column].max(), 6 * searches, [column], [column.slices[family[column].argmax()]])
        leading = sorted(self.terms, key=lambda column: -tables[column].max())[:PAIRED_COLUMNS]
        # Where no column shows anything alone, a slice of two is too faint to matter.
        if len(leading) < 2 or tables[leading[0]].max() < 0.001 * (pull @ (pull / self.weight)):
            return
        sizes = np.array([len(column.broad_slices) for column in tables])
        found = []
        for a, b in combinations(sorted(leading, key=self.columns.index), 2):
            codes = a.codes.astype(np.intp) * b.bins + b.codes
            cells = (np.bincount(codes, v, a.bins * b.bins).reshape(a.bins, -1) for v in (pull, self.weight, None))
            gains = self._gains([a.broad_slices @ cell @ b.broad_slices.T for cell in cells], offset)
            if gains.size:
                i, j = np.unravel_index(gains.argmax(), gains.shape)
                found.append((gains[i, j], [a, b], [a.broad_slices[i], b.broad_slices[j]]))
        if found:
            gain, columns, chosen = max(found, key=lambda each: each[0])
            yield _slice(gain, 3 * (sizes.sum() ** 2 - sizes @ sizes) / 2, columns, chosen)

    def _gains(self, sums: list[Array], offset: float | None) -> Array:
        total, mass, rows = sums
        allowed = (rows >= self.fewest) & (rows <= len(self.weight) - self.fewest) & (mass > 0) & (mass < 0.65)
        mass = np.where(allowed, mass, 0.5)
        worse = total > 0 if offset is None else np.abs(offset + total / mass) >= np.abs(offset - total / (1 - mass))
        return np.where(allowed & worse, total**2 / (mass * (1 - mass)), 0)

    def step(self, periods: Array, pull: Array, sizes: bool) -> Iterator[Candidate]:
        """The time from which the errors differ most from those before, and a steady trend."""
        total, mass, rows = (np.cumsum(np.bincount(periods, values))[:-1] for values in (pull, self.weight, None))
        # A break in the last few periods matters most, and a shift shows in fewer rows than a change of size does.
        fewest = max(self.fewest, len(pull) // 25) if sizes else max(5, len(pull) // 200)
        allowed = np.flatnonzero((rows >= fewest) & (rows <= len(pull) - fewest) & (mass < 1 - 1e-9))
        if not len(allowed):
            return
        gains = total[allowed] ** 2 / (mass[allowed] * (1 - mass[allowed]))
        later = periods > allowed[gains.argmax()]
        # Neighbouring cuts are nearly the same test: the largest of them behaves like the largest of about 40.
        yield Candidate("drift", float(gains.max()), lambda: [later], 2 * min(len(allowed), 40), [], "step", later)
        time = periods - self.weight @ periods
        yield Candidate(
            "drift", float((time @ pull) ** 2 / (self.weight @ time**2)), lambda: [time], 4, [], "line", later
        )


def _slice(gain: float, searches: float, columns: list[Column], chosen: list[Array]) -> Candidate:
    inside = np.all([(bins > 0)[column.codes] for column, bins in zip(columns, chosen, strict=True)], axis=0)
    return Candidate("weak_segment", float(gain), lambda: [inside], searches, columns, "slice", inside, chosen)
