"""Errors persist from one period to the next."""

import numpy as np
import polars as pl

from anygood.diagnosis.evidence import CannotRun, Evidence, Symptom
from anygood.diagnosis.patterns.significance import ALPHA, clipped
from anygood.formatting import count, number
from anygood.measures.distributions import f_tail
from anygood.result import Finding
from anygood.tally.bottom_k import KEY, fingerprint
from anygood.tally.clock import TICK
from anygood.tally.first_pass import ERROR, WEIGHT
from anygood.tally.history import History

MATERIAL_CORRELATION, FEWEST_PAIRS = 0.25, 20


def find(evidence: Evidence) -> Finding | None:
    history = evidence.tally.plan.history
    if history is None:
        raise CannotRun("It needs a time column: give --time.")
    search, lag = evidence.search, history.horizon or 1
    correlation = _persistence(history, history.cells.select(KEY, TICK, WEIGHT, error=ERROR + evidence.model), lag)
    if correlation is None:
        return None
    causes = [effect for effect in search.effects if effect.kind == "bias"]
    if causes:
        test = evidence.test
        if test.complete:
            keys = fingerprint(test.rows, evidence.roles.group)
            rest = pl.DataFrame({KEY: keys, TICK: test.ticks, WEIGHT: test.weight, "error": test.weight * search.rest})
            gone = _persistence(history, rest, lag) is None
        else:
            gone = correlation - sum(effect.share for effect in search.found("drift")) < MATERIAL_CORRELATION
        if gone:
            raise Symptom(causes[0].pattern.code)
    text = (
        f"Errors persist: a miss tends to be followed by one in the same direction {count(lag, 'period')} later "
        f"(correlation {number(correlation, 2)})."
    )
    step = "Give the model the latest known error or actual value as a feature."
    data = {"lag": lag, "correlation": correlation}
    if history.horizon is None:
        step += " Give --horizon to test whether it would be known in time."
        return Finding("autocorrelation", "info", text, step, data, correlation**2)
    return Finding("autocorrelation", "warning", text, step, data, correlation**2)


def _persistence(history: History, cells: pl.DataFrame, lag: int) -> float | None:
    """Give the correlation of each series' errors at this lag, if it is both material and beyond chance."""
    error, step = pl.col("error"), history.clock.step
    cells = cells.group_by(KEY, TICK).agg(error.sum() / pl.col(WEIGHT).sum()).sort(KEY, TICK)
    cells = cells.with_columns(error=clipped(cells["error"].to_numpy())).with_columns(error - error.mean().over(KEY))
    if not history.clock.regular:
        cells, step = cells.with_columns(pl.int_range(pl.len()).over(KEY).alias(TICK)), 1
    earlier = cells.select(KEY, pl.col(TICK) + lag * step, earlier=error)
    pairs = cells.join(earlier, on=[KEY, TICK], maintain_order="left")
    if pairs.height < FEWEST_PAIRS:
        raise CannotRun(f"It needs at least {FEWEST_PAIRS} pairs of errors that are {count(lag, 'period')} apart.")
    now, before = pairs["error"].to_numpy(), pairs["earlier"].to_numpy()
    if not now.any() or not before.any():
        return None
    products = now * before / np.sqrt(now @ now) / np.sqrt(before @ before)
    if (correlation := float(products.sum())) < MATERIAL_CORRELATION:
        return None
    # Series may share each period's luck, and a forecast's errors overlap up to its horizon: so sum by stretches.
    period = np.unique(pairs[TICK].to_numpy(), return_inverse=True)[1]
    stretch = period // (1 if lag == 1 else 3 * lag)
    if stretch.max() < 4:
        stretch = np.unique(pairs[KEY].to_numpy(), return_inverse=True)[1]
    sums = np.bincount(stretch, products - products.mean())
    if len(sums) < 5:
        raise CannotRun("There are too few periods for this horizon.")
    variance = max(float(sums @ sums) * len(sums) / (len(sums) - 1), 1 / len(now))
    return correlation if f_tail(correlation**2 / variance, 1, len(sums) - 1) < 2 * ALPHA else None
