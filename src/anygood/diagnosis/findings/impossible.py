"""Predictions that the actual value can never take."""

from dataclasses import dataclass

import numpy as np

from anygood.diagnosis import needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Rule, Sign, Skipped
from anygood.formatting import cell, listing, near, percent
from anygood.measures.limits import FEWEST_VALUES, Limits, known_values

# It is a warning once this share of the predictions lie past the limit by PLAINLY times the average miss.
PLAINLY = 0.25
WARNING_SHARE = 0.01
# A prediction this share of the average miss past a limit is on it, but for rounding.
ROUNDING = 1e-3


@dataclass(frozen=True, kw_only=True)
class Breach:
    limit: float
    # Of the predictions.
    share: float
    words: str


def find(evidence: Evidence) -> Sign | Skipped | None:
    test, limits = evidence.test, evidence.limits
    if len(known_values(test, evidence.train)) < FEWEST_VALUES:
        return Skipped(f"It needs at least {FEWEST_VALUES} actual values to tell their limits.")
    if evidence.exact:
        return None
    below, above = _below_floor(evidence), _above_cap(evidence)
    if not (breaches := [each for each in (below, above) if each]):
        return None
    share, predicted = sum(each.share for each in breaches), test.predicted(evidence.model)
    bounded = limits.clip(predicted)
    saved = 1 - test.weight @ (test.actual - bounded) ** 2 / (test.weight @ (test.actual - predicted) ** 2)
    plainly = np.average(np.abs(bounded - predicted) > PLAINLY * evidence.value("mae"), weights=test.weight)
    ends, trial = listing(cell(each.limit) for each in breaches), evidence.trial
    named = Limits(floor=below.limit if below else None, cap=above.limit if above else None)
    plainly_put = f"stopping the predictions at {ends}"
    remedy = remedies.replacing(trial, f"Clipping them at {ends}", named.clip(trial.pairs.predicted), plainly_put)
    what = " or ".join(each.words for each in breaches)
    return Sign(
        text=f"{percent(share)} of the predictions are {what}, but {evidence.roles.actual} never is.",
        next_step=f"Stop the predictions at {ends}, which can only bring them closer.",
        data={
            "share": share,
            "limit": max(breaches, key=lambda each: each.share).limit,
            "floor": named.floor,
            "cap": named.cap,
        },
        share=max(share, float(saved)),
        caption=f"{percent(share)} of the predictions are {what}",
    ).with_remedy(remedy, warn=plainly >= WARNING_SHARE)


def _below_floor(evidence: Evidence) -> Breach | None:
    floor, predicted = evidence.limits.floor, evidence.test.predicted(evidence.model)
    if floor is None or 0 < (past := floor - predicted.min()) < ROUNDING * evidence.value("mae"):
        return None
    # Negative predictions were counted in every row, so there may be some that the sample lacks.
    share = evidence.negative_share if floor == 0 else np.average(predicted < floor, weights=evidence.test.weight)
    words = "negative" if floor == 0 else f"below {cell(floor)}"
    if past > 0:
        words += f" (down to {near(predicted.min(), past if floor else 0)})"
    return Breach(limit=floor, share=float(share), words=words) if share else None


def _above_cap(evidence: Evidence) -> Breach | None:
    cap, predicted = evidence.limits.cap, evidence.test.predicted(evidence.model)
    if cap is None or (past := predicted.max() - cap) <= ROUNDING * evidence.value("mae"):
        return None
    share = float(np.average(predicted > cap, weights=evidence.test.weight))
    return Breach(limit=cap, share=share, words=f"above {cell(cap)} (up to {near(predicted.max(), past)})")


RULE = Rule(
    "impossible",
    find,
    kind="flaw",
    title="Impossible predictions",
    headline="it predicts impossible values",
    figure="predicted_vs_actual",
    needs=(needs.central,),
)
