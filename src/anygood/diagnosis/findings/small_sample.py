"""There are too few rows to tell."""

import math

from anygood.diagnosis.evidence import Evidence
from anygood.formatting import count, percent
from anygood.result import Finding

ENOUGH_ROWS, WANTED_PRECISION = 30, 0.2


def find(evidence: Evidence) -> Finding | None:
    rows, rmse, weight = evidence.scores.n, evidence.scores["rmse"], evidence.test.weight
    worth = rows if rows > 1_000 * ENOUGH_ROWS else round(weight.sum() ** 2 / (weight @ weight))
    if rows >= ENOUGH_ROWS and (reason := evidence.test.blocks.reason):
        kind = evidence.test.blocks.kind
        text = f"Too few {kind} to tell: their rows are not independent, so no score has an interval."
        step = f"{reason} Add more, or leave out {'time with --time none' if evidence.roles.time else '--group'}."
        return Finding("small_sample", "warning", text, step, {"n": rows, "of": kind})
    if min(rows, worth) >= ENOUGH_ROWS:
        return None
    # With normal errors, RMSE is known to within 1.96 / √(2n) of itself.
    needed = math.ceil((1.96 / WANTED_PRECISION) ** 2 / 2 * rows / worth / 10) * 10
    text = f"Too few rows to tell: only {count(rows, 'test row' if evidence.roles.split else 'row')}"
    if rows >= ENOUGH_ROWS:
        text = f"Too few rows to tell: the weights are so uneven that {rows:,} rows count as {worth}"
    if rmse.low and rmse.high and not evidence.exact and rmse.high > 1.01 * rmse.low:
        text += f", so RMSE could be anything from {evidence.unit.brief(rmse.low, 2)} to {evidence.unit(rmse.high, 2)}"
    step = f"About {needed:,} rows would pin the error to within {percent(WANTED_PRECISION)}."
    if evidence.training.split and not evidence.training.cross_validated:
        step += " Until then, --cv 5 tests on every row."
    return Finding("small_sample", "warning", text + ".", step, {"n": rows, "of": "rows", "needed": needed})
