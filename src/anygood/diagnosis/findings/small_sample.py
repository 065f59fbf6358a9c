"""There are too few rows to tell."""

import math

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Rule, Sign
from anygood.formatting import count, percent
from anygood.measures.intervals import NORMAL_LIMIT

ENOUGH_ROWS = 30
# The advice is for enough rows to know RMSE to within this share.
WANTED_PRECISION = 0.2
# Past this many rows, the weights in memory may be those of a sample, and no unevenness makes them too few.
PLENTY_OF_ROWS = 30_000
# Models cannot be ranked if the loss is worth fewer rows than this, by Kish's count, and so large a gain stays open.
FEWEST_MISSES = 10
OPEN_GAIN = 0.1
# An interval narrower than this factor is not worth quoting as a doubt.
VISIBLE_WIDTH = 1.01


def find(evidence: Evidence) -> Sign | None:
    rows, rmse, weight, blocks = evidence.scores.n, evidence.scores["rmse"], evidence.test.weight, evidence.test.blocks
    if rows >= ENOUGH_ROWS and blocks.reason:
        way_out = "time with --time none" if evidence.roles.time else "--group"
        return Sign(
            text=f"Too few {blocks.kind} to tell: their rows are not independent, so no score has an interval. "
            f"{blocks.reason}",
            next_step=f"Test it on more {blocks.kind}, or leave out {way_out}.",
            data={"n": rows, "of": blocks.kind},
        )
    # Kish's effective number of rows.
    worth = rows if rows > PLENTY_OF_ROWS else round(weight.sum() ** 2 / (weight @ weight))
    if min(rows, worth) >= ENOUGH_ROWS:
        return _decided_by_few(evidence)
    # With normal errors, RMSE is known to within 1.96 / √(2n) of itself. The count is rounded up to tens.
    needed = math.ceil((NORMAL_LIMIT / WANTED_PRECISION) ** 2 / 2 * rows / worth / 10) * 10
    text = f"Too few rows to tell: only {count(rows, 'test row' if evidence.roles.split else 'row')}"
    if rows >= ENOUGH_ROWS:
        text = f"Too few rows to tell: the weights are so uneven that {rows:,} rows count as {worth}"
    if rmse.low and rmse.high and not evidence.exact and rmse.high > VISIBLE_WIDTH * rmse.low:
        text += f", so RMSE could be anything from {evidence.unit.brief(rmse.low, 2)} to {evidence.unit(rmse.high, 2)}"
    step = f"Test it on more rows. About {needed:,} would pin the error to within {percent(WANTED_PRECISION)}."
    if evidence.training.split and not evidence.training.cross_validated:
        step += " Until then, --cv 5 tests on every row."
    return Sign(text=text + ".", next_step=step, data={"n": rows, "of": "rows", "needed": needed})


def _decided_by_few(evidence: Evidence) -> Sign | None:
    """However many rows there are, a very heavy tail can leave it open which of two models is better."""
    if evidence.why_no_search or evidence.challenger.wins or (most := evidence.challenger.gain.high or 0) < OPEN_GAIN:
        return None
    losses = evidence.test.weight * evidence.loss(evidence.test.pairs(evidence.model))
    losses = losses / losses.max() / evidence.test.stands_for
    if (evidence.test.stands_for @ losses) ** 2 / (evidence.test.stands_for @ losses**2) >= FEWEST_MISSES:
        return None
    metric = evidence.loss.metric
    return Sign(
        text=f"A few misses decide {metric.in_sentence}, so these rows cannot rank models by it: "
        f"another may be up to {percent(most)} better.",
        next_step="Test it on more rows, or go by the average miss, with --metric mae.",
        data={"n": evidence.scores.n, "of": "misses"},
        headline="a few misses decide its score",
    )


RULE = Rule(
    "small_sample", find, kind="trust", title="Too little data", headline="there is too little data to tell how well"
)
