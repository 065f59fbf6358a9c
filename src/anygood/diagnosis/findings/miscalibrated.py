"""The model's own intervals, or its quantiles, do not hold what they claim."""

import polars as pl

from anygood.diagnosis.claims import Claim, broken_claims, claims_of
from anygood.diagnosis.contest.holdout import Holdout
from anygood.diagnosis.contest.widening import widening
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.rule import Rule, Sign, Skipped
from anygood.formatting import capitalised, percent
from anygood.metrics.pinball import Pinball
from anygood.result import Bar


def find(evidence: Evidence) -> Sign | Skipped | None:
    test, model = evidence.test, evidence.model
    if not (claims := claims_of(test, model)):
        return Skipped("It needs the model's own quantiles, or an interval with its level.")
    prediction = Column.of(pl.Series("the prediction", test.predicted(model)))
    if not (broken := broken_claims(claims, test, [*evidence.arena.space.columns, *filter(None, [prediction])])):
        return None
    claim, observed = broken[0], broken[0].observed(test.weight)
    what = "its ranges do not hold what they claim"
    if len(claim.ends) == 1:
        what = f"actual values fall {claim.side} it more often than it claims"
    text = _text(claim, observed)
    if others := {each.subject for each in broken} - {claim.subject}:
        text += f" {len(others)} more of its claims {'fails' if len(others) == 1 else 'fail'} too."
    remedy = widening(Holdout(test, model, evidence.loss), claim, evidence.unit)
    # A lone quantile is the prediction itself, and its pinball loss the deciding metric.
    decides = isinstance(evidence.loss, Pinball) and len(claim.ends) == 1
    return Sign(
        text=text,
        next_step=remedy.text if remedy else "Do not quote its ranges as they are. Use this report's ranges instead.",
        remedy=remedy,
        own_metric=not decides,
        share=1 - (1 - (remedy.gain.value or 0)) ** 2 if remedy and decides else 0.0,
        data={
            "scope": claim.scope,
            "side": claim.side,
            "claimed": claim.rate,
            "observed": observed,
            "segment": claim.segment,
        },
        headline=what + (f" where {claim.segment}" if claim.segment else ""),
        bars=[
            Bar(capitalised(f"{_where(claim)}{claim.side} {claim.subject}"), observed, percent(observed), marked=True),
            Bar("It claims", claim.rate, percent(claim.rate)),
        ],
        rank=observed - claim.rate,
    )


def _where(claim: Claim) -> str:
    return f"where {claim.segment}, " if claim.segment else ""


def _text(claim: Claim, observed: float) -> str:
    comma = "," if claim.beyond else ""
    return capitalised(
        f"{_where(claim)}{percent(observed)} of the actual values lie {claim.side} {claim.subject}{comma} "
        f"and not the {percent(claim.rate)} that should."
    )


RULE = Rule(
    "miscalibrated",
    find,
    kind="flaw",
    title="Ranges that do not hold",
    headline="its ranges do not hold what they claim",
    figure="calibration",
)
