"""Errors persist from one period to the next."""

from dataclasses import replace

import numpy as np

from anygood.arrays import Array
from anygood.diagnosis import needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.patterns.candidates import Aspect, PatternKind
from anygood.diagnosis.patterns.significance import ALPHA, clipped
from anygood.diagnosis.rule import Cause, Rule, Sign, Skipped
from anygood.formatting import count, number, percent
from anygood.measures.distributions import f_tail
from anygood.measures.intervals import FEWEST_BLOCKS
from anygood.measures.series import ErrorSeries, LaggedPairs
from anygood.result import Bar

# Using a weaker correlation would remove under 6% of the squared error.
MATERIAL_CORRELATION = 0.25
FEWEST_PAIRS = 20
# A forecast's errors overlap up to its horizon, so stretches of this many horizons are nearly independent.
HORIZONS_A_STRETCH = 3


def find(evidence: Evidence) -> Sign | Skipped | None:
    series, lag = evidence.series, evidence.horizon or 1
    assert series is not None
    correlation = _persistence(series, lag)
    if not isinstance(correlation, float):
        return correlation
    sign = Sign(
        text=f"Errors persist: a miss tends to be followed by one in the same direction {count(lag, 'period')} later "
        f"(correlation {number(correlation, 2)}).",
        data={"lag": lag, "correlation": correlation},
        share=correlation**2,
        causes=_causes(evidence, series, lag, correlation),
        caption="errors persist from one period to the next",
        bars=_bars(evidence, series.lagged(clipped(series.error), lag)),
    )
    if evidence.horizon is None:
        return replace(sign, severity="info", next_step="Give --horizon to test whether that would be known in time.")
    action = f"Adding {percent(correlation)} of the latest known error to each prediction"
    trial = evidence.trial
    return sign.with_remedy(remedies.adding(trial, action, [series.earlier_error(trial.sample, lag)]))


def _bars(evidence: Evidence, pairs: LaggedPairs) -> list[Bar]:
    """The pairs hold each error's distance from the average of its series."""
    sides = {"low": pairs.before > 0, "high": pairs.before < 0}
    following = {side: float(pairs.now[rows].mean()) for side, rows in sides.items() if rows.any()}
    return [
        Bar(f"After a miss on the {side} side", each, f"{evidence.direction(each)}, beyond the usual", marked=True)
        for side, each in following.items()
    ]


def _causes(evidence: Evidence, series: ErrorSeries, lag: int, correlation: float) -> list[Cause]:
    """List the patterns in direction, if the errors no longer persist without them."""
    search = evidence.search
    effects = [effect for effect in search.effects if effect.aspect is Aspect.DIRECTION]
    if not effects:
        return []
    if evidence.test.complete:
        gone = _persistence(series.with_errors(evidence.test, search.rest), lag) is None
    else:
        # A sample has few neighbours in time. A slow change adds its own share to the correlation.
        gone = correlation - sum(effect.share for effect in search.found(PatternKind.TIME)) < MATERIAL_CORRELATION
    return [Cause(effect) for effect in effects] if gone else []


def _persistence(series: ErrorSeries, lag: int) -> float | Skipped | None:
    """Give the correlation of each series' errors at this lag, if it is both material and beyond chance."""
    pairs = series.lagged(clipped(series.error), lag)
    now, before = pairs.now, pairs.before
    if len(now) < FEWEST_PAIRS:
        return Skipped(f"It needs at least {FEWEST_PAIRS} pairs of errors that are {count(lag, 'period')} apart.")
    if not now.any() or not before.any():
        return None
    products = now * before / np.sqrt(now @ now) / np.sqrt(before @ before)
    if (correlation := float(products.sum())) < MATERIAL_CORRELATION:
        return None
    sums = np.bincount(_clusters(pairs, lag), products - products.mean())
    if len(sums) < FEWEST_BLOCKS:
        return Skipped("There are too few periods for this horizon.")
    # The variance between clusters, but no less than Bartlett's 1 / n. The test is one-sided.
    variance = max(float(sums @ sums) * len(sums) / (len(sums) - 1), 1 / len(now))
    return correlation if f_tail(correlation**2 / variance, 1, len(sums) - 1) / 2 < ALPHA else None


def _clusters(pairs: LaggedPairs, lag: int) -> Array:
    """Series may share each period's luck, so cluster by stretches of time, or by series where those are too few."""
    stretch: Array = pairs.period // (1 if lag == 1 else HORIZONS_A_STRETCH * lag)
    return stretch if stretch.max() + 1 >= FEWEST_BLOCKS else pairs.series


RULE = Rule(
    "autocorrelation",
    find,
    kind="flaw",
    title="Misses that repeat",
    headline="its misses repeat from one period to the next",
    figure="error_over_time",
    needs=(needs.time, needs.search),
)
