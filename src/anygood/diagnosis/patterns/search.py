"""Takes the strongest pattern out of the errors and looks again: first in their direction, then in their size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis.patterns.candidates import Candidate, Scanner
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.significance import ALPHA, Significance, clipped

ROUNDS = 4
# What is large enough to matter: a share of the errors' variance, a shift in deviations, a ratio of sizes.
CURVE_SHARE, JOINT_SHARE, SLICE_SHARE, SHIFT, RATIO = 0.04, 0.10, 0.02, 0.4, 1.4
# Between patterns that explain about as much, the one that is simpler to act on gets the benefit of the doubt.
FAVOUR = {"shape": 1.05, "spread": 1.3, "drift": 1.25}
Kind = Literal["bias", "size"]


@dataclass(frozen=True)
class Effect:
    pattern: Candidate
    kind: Kind
    # The part of each error that it explains, or the factor by which it changes each error's size.
    fitted: Array
    # Of the squared error: what removing it would save, or what its rows hold beyond their fair share.
    share: float
    chance: float


class Search:
    """`effects` are what was found. `rest` is the errors without the biases, and `even` also without the sizes."""

    def __init__(self, error: Array, prediction: Column | None, scanner: Scanner, chance: Significance) -> None:
        self.error, self.prediction, self.scanner, self.chance = error, prediction, scanner, chance
        self.weight = chance.weight
        self.rows = 1 / (self.weight @ self.weight)
        self.effects: list[Effect] = []
        self.rest = error
        self.variance = self._centre(clipped(error))[1]
        for _ in range(ROUNDS):
            if not self._take_bias():
                break
        self.even = self._scatter(self.rest)
        for _ in range(ROUNDS - 1):
            if not self._take_size():
                break
        if (missed := self.found("underfit")) and not self.found("spread"):
            self._take_fan(self.rest + sum(effect.fitted for effect in missed))

    def _scatter(self, errors: Array) -> Array:
        errors = errors - float(np.median(errors[:: len(errors) // 10_000 + 1]))
        groups = self.chance.groups
        if groups is not None and len(errors) >= 5 * (groups.max() + 1):
            # A group that is off as a whole is no sign that its rows scatter more.
            sizes = np.bincount(groups)
            errors -= np.where(sizes >= 5, np.bincount(groups, clipped(errors)) / sizes, 0)[groups]
        return errors

    def found(self, code: str) -> list[Effect]:
        return sorted((each for each in self.effects if each.pattern.code == code), key=lambda each: -each.share)

    @cached_property
    def shape(self) -> Effect | None:
        """The pattern along the prediction, in the errors as they are.

        Taking out a column that the prediction resembles leaves a tilt that the errors themselves do not have.
        """
        if not (effects := self.found("shape")):
            return None
        if effects[0] is self.effects[0]:
            return effects[0]
        fitted = self._fit(effects[0].pattern.basis(), self._centre(clipped(self.error))[0])[0]
        gain = float(self.weight @ fitted**2)
        if gain < CURVE_SHARE * self.variance or self.weight @ (fitted * effects[0].fitted) <= 0:
            return None
        return replace(effects[0], fitted=fitted, share=gain / float(self.weight @ self.error**2))

    def mean(self, values: Array, rows: Array) -> float:
        return float((self.weight * values) @ rows / (self.weight @ rows))

    def _centre(self, values: Array) -> tuple[Array, float]:
        values = values - self.weight @ values
        return values, float(self.weight @ values**2)

    def _fit(self, basis: list[Array], values: Array) -> tuple[Array, int]:
        terms = np.array(basis, float)
        terms -= (terms @ self.weight)[:, None]
        weighted = terms * self.weight
        slopes, _, rank, _ = np.linalg.lstsq(weighted @ terms.T, weighted @ values, 1e-10)
        return slopes @ terms, max(1, int(rank))

    def _candidates(self, values: Array, price: float, offset: float | None) -> Iterator[Candidate | None]:
        scanner, pull, along = self.scanner, self.weight * values, self.prediction
        sums = {column: scanner.sums(column, pull) for column in scanner.columns}
        yield from scanner.slices(sums, pull, offset)
        if self.chance.periods is not None:
            yield from scanner.step(self.chance.periods, pull, offset is None)
        if offset is None:
            yield from self._fans(along) if along else ()
            return
        if along:
            yield scanner.curve("shape", along, scanner.sums(along, pull), price, 1)
        curves = [scanner.curve("underfit", column, sums[column], price, 3 * len(sums)) for column in scanner.terms]
        yield from sorted(filter(None, curves), key=lambda curve: -curve.gain)[:3]
        yield from scanner.products(pull)

    def _strongest(self, values: Array, kind: Kind) -> tuple[Candidate, Array, float] | None:
        """Of the patterns that are both large enough and beyond chance, pick the one that explains most."""
        offset = float(self.weight @ values) if kind == "bias" else None
        values, variance = self._centre(values)
        if variance <= (1e-9 * self.variance if kind == "bias" else 0):
            return None
        price, best, most = variance * np.log(self.rows) / self.rows, None, -np.inf
        least = SLICE_SHARE / 2 * self.variance if kind == "bias" else 0.001 * variance
        for pattern in self._candidates(values, price, offset):
            if pattern is None or pattern.gain < max(least, 6 * variance / self.rows):
                continue
            fitted, terms = self._fit(pattern.basis(), values)
            gain, terms = float(self.weight @ fitted**2), pattern.terms or terms
            worth = gain * FAVOUR.get(pattern.code, 0.8 if pattern.form in ("levels", "together") else 1)
            worth -= price * (1 - gain / variance) * (terms + len(pattern.columns[1:2]))
            real = gain - (variance - gain) * terms / self.rows
            if worth > most and (
                self._biased(pattern, values, real) if kind == "bias" else self._uneven(pattern, self._sizes)
            ):
                chance = self.chance.of(fitted, values, values - fitted, terms, kind == "size") * pattern.searches
                if chance < ALPHA * (2 if kind == "size" and pattern.form == "slice" else 1):
                    best, most = (pattern, fitted, chance), worth
        return best

    def _biased(self, pattern: Candidate, values: Array, gain: float) -> bool:
        if pattern.inside is None:
            return gain >= (JOINT_SHARE if pattern.form == "together" else CURVE_SHARE) * self.variance
        shift = self.mean(values, pattern.inside) - self.mean(values, ~pattern.inside)
        return gain >= SLICE_SHARE * self.variance and shift**2 >= SHIFT**2 * self.variance

    def sides(self, pattern: Candidate) -> list[Array]:
        """The rows that a pattern in size compares: inside and outside, or thirds of the predictions."""
        if pattern.inside is not None:
            return [pattern.inside, ~pattern.inside]
        column = pattern.columns[0]
        mass = self.scanner.mass(column)
        third = ((np.cumsum(mass) - mass / 2) * 3).astype(int).clip(max=2)
        return [(third == each)[column.codes] for each in np.unique(third[mass > 0])]

    def _uneven(self, pattern: Candidate, sizes: Array, ratio: float = RATIO) -> bool:
        sides = self.sides(pattern)
        means = [self.mean(sizes, side) for side in sides]
        excess = self._excess(sizes, sides[int(np.argmax(means))])
        return max(means) >= ratio * min(means) and excess >= SLICE_SHARE

    def _excess(self, errors: Array, rows: Array) -> float:
        return float((self.weight * errors**2) @ rows / (self.weight @ errors**2) - self.weight @ rows)

    def _take_bias(self) -> bool:
        if not (best := self._strongest(clipped(self.rest), "bias")):
            return False
        pattern, _, chance = best
        basis = pattern.basis()
        if pattern.code == "drift" and pattern.inside is not None and self.chance.periods is not None:
            basis = [pattern.inside, self.chance.periods / self.chance.periods.max()]
        elif pattern.inside is not None and self.prediction and self.prediction.values is not None:
            # A segment is often off by a percentage, not by an amount.
            basis.append(pattern.inside * (self.prediction.values - self.mean(self.prediction.values, pattern.inside)))
        before = self.rest
        for _ in range(20):
            # Clipping hides part of a large effect, so take it out in steps.
            values, variance = self._centre(clipped(self.rest))
            step = self._fit(basis, values)[0]
            self.rest = self.rest - step
            if self.weight @ step**2 <= 0.002 * variance:
                break
        saved = self._centre(before)[1] - self._centre(self.rest)[1]
        share = max(0.0, saved / float(self.weight @ self.error**2))
        self.effects.append(Effect(pattern, "bias", before - self.rest, share, chance))
        return True

    def _take_size(self) -> bool:
        self._sizes = np.abs(clipped(self.even))
        # Square roots of sizes are nearly symmetric, which the tests need.
        roots = np.sqrt(self._sizes)
        if self.weight @ self._sizes**2 <= 1e-3 * self.variance or not (best := self._strongest(roots, "size")):
            return False
        pattern, fitted, chance = best
        if pattern.code == "spread" and len(roots) >= 300:
            rank = pattern.basis()[0]
            fitted = self._fit([rank, rank**2, rank**3], roots)[0]
        factor = (1 + fitted / (self.weight @ roots)).clip(0.2) ** 2
        self.even = self.even / factor
        scatter = self._centre(self.rest)
        excess = max(self._excess(scatter[0], side) for side in self.sides(pattern))
        share = excess * scatter[1] / float(self.weight @ self.error**2)
        self.effects.append(Effect(pattern, "size", factor, share, chance))
        return True

    def _take_fan(self, errors: Array) -> None:
        """A missed term can make the errors fan out. A wide fan is still reported: it holds until the model changes."""
        if (along := self.prediction) is None:
            return
        sizes, pattern = np.abs(clipped(self._scatter(errors))), self._fans(along)[0]
        roots = self._centre(np.sqrt(sizes))[0]
        fitted = self._fit(pattern.basis(), roots)[0]
        chance = self.chance.of(fitted, roots, roots - fitted, 1, True)
        if chance < ALPHA / 10 and self._uneven(pattern, sizes, RATIO**2):
            share = max(self._excess(self.error, side) for side in self.sides(pattern))
            self.effects.append(Effect(pattern, "size", np.ones(len(errors)), share, chance))

    def _fans(self, along: Column) -> list[Candidate]:
        rank = along.codes / along.bins
        return [
            Candidate("spread", np.inf, lambda: [rank], 1.5, [along], "line"),
            Candidate("spread", np.inf, lambda: [rank, rank * rank], 3, [along], "curve"),
        ]
