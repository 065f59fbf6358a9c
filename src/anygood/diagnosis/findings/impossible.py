"""Predictions that the actual value can never take."""

import numpy as np

from anygood.diagnosis.evidence import CannotRun, Evidence
from anygood.formatting import number, percent
from anygood.result import Finding, Severity
from anygood.tally.screen import TRAIN

WARNING_SHARE, FEWEST_ROWS = 0.01, 20


def never_negative(evidence: Evidence) -> bool:
    return not evidence.total.negative_actual and not evidence.tally.totals[TRAIN, "negative"]


def find(evidence: Evidence) -> Finding | None:
    test, total, name = evidence.test, evidence.total, evidence.roles.actual
    actual = np.r_[test.actual, evidence.train.actual if evidence.train else []]
    if len(actual) < FEWEST_ROWS:
        raise CannotRun(f"It needs at least {FEWEST_ROWS} actual values to tell their limits.")
    if not never_negative(evidence) or evidence.exact:
        return None
    predicted = test.predicted(evidence.model)
    share, limit = float(total.negative_predicted / total.weight), 0.0
    what = f"negative (down to {number(predicted.min())})" if predicted.min() < 0 else "negative"
    if predicted.min() < 0 and -predicted.min() < 1e-3 * evidence.value("mae"):
        share = 0.0
    # Values that pile up at exactly 1 or 100 are a share, which cannot go higher.
    top = actual.max()
    if top in (1, 100) and (actual == top).sum() >= 3:
        above = float(np.average(predicted > top, weights=test.weight))
        if above > share:
            share, limit, what = above, top, f"above {top:g} (up to {number(predicted.max())})"
    if not share:
        return None
    bounded = predicted.clip(0, limit or None)
    saved = 1 - test.weight @ (test.actual - bounded) ** 2 / (test.weight @ (test.actual - predicted) ** 2)
    step = f"Clip the predictions at {limit:g}, or use a model that cannot cross it."
    severity: Severity = "warning" if share >= WARNING_SHARE else "info"
    data = {"share": share, "limit": limit}
    text = f"{percent(share)} of the predictions are {what}, but {name} never is."
    return Finding("impossible", severity, text, step, data, max(share, float(saved)))
