"""Predictions that the actual value can never take."""

import numpy as np

from anygood.diagnosis.contest import remedies
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Rule, Sign, Skipped
from anygood.formatting import number, percent

# It is a warning once this share of the predictions lie past the limit by PLAINLY times the average miss.
PLAINLY = 0.25
WARNING_SHARE = 0.01
# Fewer actual values could all lie on one side of a limit by chance.
FEWEST_ROWS = 20
# A prediction this share of the average miss below zero is zero, but for rounding.
ROUNDING = 1e-3
# Values that pile up at one of these, at least this many times, are a share and cannot go higher.
CEILINGS = (1, 100)
PILE = 3


def find(evidence: Evidence) -> Sign | Skipped | None:
    test = evidence.test
    actual = np.r_[test.actual, evidence.train.actual if evidence.train else []]
    if len(actual) < FEWEST_ROWS:
        return Skipped(f"It needs at least {FEWEST_ROWS} actual values to tell their limits.")
    if not test.never_negative or evidence.exact:
        return None
    predicted = test.predicted(evidence.model)
    lowest, top = predicted.min(), actual.max()
    share, limit = evidence.negative_share, 0.0
    if 0 < -lowest < ROUNDING * evidence.value("mae"):
        share = 0.0
    what = f"negative (down to {number(lowest)})" if lowest < 0 else "negative"
    if top in CEILINGS and (actual == top).sum() >= PILE:
        above = float(np.average(predicted > top, weights=test.weight))
        if above > share:
            share, limit, what = above, top, f"above {top:g} (up to {number(predicted.max())})"
    if not share:
        return None
    bounded = predicted.clip(0, limit or None)
    saved = 1 - test.weight @ (test.actual - bounded) ** 2 / (test.weight @ (test.actual - predicted) ** 2)
    plainly = np.average(np.abs(bounded - predicted) > PLAINLY * evidence.value("mae"), weights=test.weight)
    trial = evidence.trial
    remedy = remedies.replacing(trial, f"Clipping them at {limit:g}", trial.pairs.predicted.clip(0, limit or None))
    return Sign(
        text=f"{percent(share)} of the predictions are {what}, but {evidence.roles.actual} never is.",
        next_step=f"Clip the predictions at {limit:g}, which can only bring them closer.",
        data={"share": share, "limit": limit},
        share=max(share, float(saved)),
        caption=None if limit else "some predictions are below zero, and no actual value is",
    ).with_remedy(remedy, warn=plainly >= WARNING_SHARE)


RULE = Rule("impossible", find, kind="flaw", headline="it predicts impossible values", figure="predicted_vs_actual")
