"""What a model's own intervals and quantiles claim, and where the rows refute that."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column
from anygood.formatting import percent
from anygood.measures.distributions import binomial_tail
from anygood.measures.sample import Sample
from anygood.roles import OWN, Bounds

# The one-sided false-alarm rates of all of a model's claims together: as stated, on one side, and in a segment.
CHANCE = {"overall": 0.015, "side": 0.008, "segment": 0.005}
# A rate of misses is materially too high by this share of the claimed one, or by so many points.
MATERIAL = {"overall": (0.25, 0.05), "side": (0.5, 0.1), "segment": (1.0, 0.15)}
FEWEST_IN_SEGMENT = 20
# Only the likeliest segments get the slower test that allows for related rows.
SEGMENTS_TESTED = 3


@dataclass(frozen=True, eq=False)
class End:
    """An end of an interval, or a quantile: its values, and the share of actual values that should lie below them."""

    column: str
    level: float
    values: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Claim:
    """At most a share `rate` of the rows are `missed`. A value exactly on an end is no miss, so counts are fair."""

    scope: str
    subject: str
    # Where the missed rows lie: "above", "below" or "outside".
    side: str
    rate: float
    missed: Array
    known: Array
    ends: tuple[End, ...]
    # Of a model's quantiles, the one that the claim is about.
    beyond: End | None = None
    segment: str | None = None

    def observed(self, weight: Array) -> float:
        return float(weight @ (self.missed & self.known) / (weight @ self.known))

    def is_material(self, observed: Array | float) -> Array:
        share, points = MATERIAL[self.scope]
        return np.asarray(observed >= self.rate + min(points, share * min(self.rate, 1 - self.rate)))

    def is_broken(self, sample: Sample, chance: float) -> bool:
        """It must fail an exact binomial test, and one that allows for related rows."""
        rows, weight = int(self.known.sum()), sample.weight * self.known
        if not rows or not self.is_material(observed := self.observed(sample.weight)):
            return False
        if binomial_tail(round(observed * rows), rows, self.rate) >= chance:
            return False
        share = sample.blocks_of(self.known).share(
            sample.by_block(weight * self.missed), sample.by_block(weight), 2 * chance
        )
        return share.excludes(self.rate)


def claims_of(sample: Sample, model: str) -> list[Claim]:
    bounds, quantiles = sample.roles.bounds.get(model, ()), sample.roles.quantiles.get(model, ())
    ends = tuple(
        End(model if each.column.startswith(OWN) else each.column, each.level, sample.rows[each.column].to_numpy())
        for each in quantiles
    )
    found = [claim for end in ends for claim in _of_quantile(sample.actual, end, ends)]
    return found + [claim for pair in bounds if pair.level for claim in _of_interval(sample, pair, pair.level)]


def _of_quantile(actual: Array, end: End, ends: tuple[End, ...]) -> Iterator[Claim]:
    subject, known = f"{end.column}, its {percent(end.level)} quantile", np.isfinite(end.values)
    for side, rate, missed in (
        ("above", 1 - end.level, actual > end.values),
        ("below", end.level, actual < end.values),
    ):
        yield Claim(
            scope="overall", subject=subject, side=side, rate=rate, missed=missed, known=known, ends=ends, beyond=end
        )


def _of_interval(sample: Sample, bounds: Bounds, level: float) -> Iterator[Claim]:
    given = np.array([sample.rows[name].cast(pl.Float64).to_numpy() for name in (bounds.lower, bounds.upper)])
    (low, high), actual, tail = np.sort(given, axis=0), sample.actual, (1 - level) / 2
    whole = Claim(
        scope="overall",
        subject=f"its {percent(level)} interval",
        side="outside",
        rate=1 - level,
        missed=(actual < low) | (actual > high),
        known=~np.isnan(given).any(axis=0),
        ends=(End(bounds.lower, tail, low), End(bounds.upper, 1 - tail, high)),
    )
    yield whole
    # An interval that is open on one side, or stops at the floor there, may spend all its misses on the other.
    if (low > actual.min()).mean() > 0.5 and (high < np.inf).mean() > 0.5:
        yield replace(whole, scope="side", side="above", rate=tail, missed=actual > high)
        yield replace(whole, scope="side", side="below", rate=tail, missed=actual < low)


def broken_claims(claims: list[Claim], sample: Sample, columns: list[Column]) -> list[Claim]:
    """Give those that fail over all rows, or else on one side, or else in a segment. The furthest off comes first."""
    for scope in CHANCE:
        stated = [claim for claim in claims if claim.scope == ("overall" if scope == "segment" else scope)]
        tried, searched = _in_segments(stated, columns) if scope == "segment" else (stated, len(stated))
        if broken := [claim for claim in tried if claim.is_broken(sample, CHANCE[scope] / searched)]:
            return sorted(broken, key=lambda claim: -_excess(claim.observed(sample.weight), claim.rate))
    return []


def _excess(observed: Array | float, rate: float) -> Array:
    return np.asarray((observed - rate) / (rate * (1 - rate)) ** 0.5)


def _in_segments(claims: list[Claim], columns: list[Column]) -> tuple[list[Claim], int]:
    """Give the claims within their likeliest segments, and how many were looked at."""
    found, searched = [], 0
    for claim in (replace(each, scope="segment") for each in claims):
        for column in columns:
            slices = column.broad_slices if column.values is not None else column.slices
            rows, misses = (
                slices @ np.bincount(column.codes, each, column.bins)
                for each in (claim.known, claim.known & claim.missed)
            )
            observed = misses / np.maximum(rows, 1)
            searched += int((rows >= FEWEST_IN_SEGMENT).sum())
            z = _excess(observed, claim.rate) * rows**0.5 * (rows >= FEWEST_IN_SEGMENT) * claim.is_material(observed)
            if len(z) and z.max() > 0:
                found.append((float(z.max()), claim, column, slices[z.argmax()]))
    likeliest = sorted(found, key=lambda each: -each[0])[:SEGMENTS_TESTED]
    return [
        replace(claim, known=claim.known & (chosen[column.codes] > 0), segment=column.describe(chosen)[0])
        for _, claim, column, chosen in likeliest
    ], searched
