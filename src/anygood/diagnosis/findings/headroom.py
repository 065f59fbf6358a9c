"""A challenger does clearly better, and no other finding says why."""

from anygood.diagnosis import needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Bearing, Cause, Rule, Sign, Skipped
from anygood.formatting import percent
from anygood.result import Remedy

# A flaw says why if it accounts for half of the squared error that the challenger removes.
EXPLAINED = 2.0
FLAWS = ("overfit", "underfit", "shape", "bias", "weak_segment", "outliers", "impossible", "autocorrelation", "drift")
# Moving all predictions is the plainer remedy if it gains this share of what the challenger does.
AS_GOOD = 0.8
FAR_BETTER = 0.9


def find(evidence: Evidence) -> Sign | Skipped | None:
    challenger = evidence.challenger
    if (gain := challenger.gain.value) is None:
        return Skipped(challenger.gain.reason)
    if not challenger.wins:
        return None
    text, remedy = _explained(evidence)
    how_much = f"about {percent(gain)}" if gain < FAR_BETTER else "far"
    causes = [Cause("leakage", least="serious"), Cause("no_skill", least="serious")]
    return Sign(
        text=text,
        next_step="Judge it on more rows, which would settle that.",
        data={"gain": challenger.gain, "leans_on": challenger.leans_on, "trained": bool(evidence.arena.rivals)},
        share=1 - (1 - gain) ** 2,
        causes=causes + [Cause(code, least="warning", most_share=EXPLAINED) for code in FLAWS],
        headline=f"it {'could' if challenger.gain.excludes(0) else 'may'} be {how_much} better",
    ).with_remedy(remedy, warn=True)


def _explained(evidence: Evidence) -> tuple[str, Remedy]:
    challenger = evidence.challenger
    moved = remedies.moving(evidence.trial, evidence.unit)
    if (moved.gain.value or 0) >= AS_GOOD * (challenger.gain.value or 0):
        return f"The predictions do not aim where {evidence.loss.metric.in_sentence} is lowest.", moved
    if challenger.only_recalibrates:
        return "The error follows the prediction.", challenger.remedy
    text = f"Another model of the same columns {'does' if challenger.gain.excludes(0) else 'seems to do'} better."
    if column := challenger.leans_on:
        text += f" It differs most by {column}."
        if not evidence.fit:
            text += " That counts only if the column is known when you predict."
    return text, challenger.remedy


RULE = Rule(
    "headroom",
    find,
    kind="flaw",
    headline="it could be better",
    needs=(needs.search,),
    bearing=Bearing.IN_DOUBT,
    overlaps=("no_skill", *FLAWS),
)
