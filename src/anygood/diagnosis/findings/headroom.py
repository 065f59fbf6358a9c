"""A challenger does clearly better, and no other finding says why."""

from dataclasses import replace

from anygood.diagnosis import needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.contest.refits import AS_GOOD, as_good_as
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Bearing, Cause, Rule, Sign, Skipped
from anygood.formatting import number, percent
from anygood.result import Bar, Estimate, Remedy

# A flaw says why if it accounts for half of the squared error that the challenger removes.
EXPLAINED = 2.0
FLAWS = ("overfit", "underfit", "shape", "bias", "weak_segment", "outliers", "impossible", "autocorrelation", "drift")
CAUSES = (
    Cause("leakage", least="serious"),
    Cause("no_skill", least="serious"),
    *(
        Cause(code, least="warning", even_muted=True, most_share=EXPLAINED)
        for code in (*FLAWS, "spread", "miscalibrated")
    ),
)
FAR_BETTER = 0.9
NO_BETTER = "Another model seemed better, but was not in the test."


def find(evidence: Evidence) -> Sign | Skipped | None:
    challenger = evidence.challenger
    if (gain := challenger.gain.value) is None:
        return Skipped(challenger.gain.reason)
    if not challenger.wins:
        return _of_better_rung(evidence)
    text, remedy = _explained(evidence)
    # The headline quotes what the headroom does: the larger of the two gains.
    best = max(challenger.gain, remedy.gain, key=lambda each: each.value or 0)
    return Sign(
        text=text,
        next_step="Judge it on more rows, which would settle that.",
        data={"gain": challenger.gain, "leans_on": challenger.leans_on, "trained": bool(evidence.arena.rivals)},
        share=1 - (1 - gain) ** 2,
        causes=CAUSES,
        headline=_headline(best),
        bars=_bars(evidence, best),
    ).with_remedy(remedy, warn=True)


def _bars(evidence: Evidence, gain: Estimate) -> list[Bar]:
    now = evidence.value(evidence.loss.name)
    name, better = evidence.loss.metric.in_sentence, now * (1 - (gain.value or 0))
    return [
        Bar("This model", now, f"{name} {number(now)}", marked=True),
        Bar("A better one", better, f"{percent(gain.value or 0)} less"),
    ]


def _headline(gain: Estimate) -> str:
    value = gain.value or 0
    how_much = f"about {remedies.roughly(gain)}" if value < FAR_BETTER else "far"
    return f"it {'could' if gain.excludes(0) else 'may'} be {how_much} better"


def _of_better_rung(evidence: Evidence) -> Sign | None:
    """A rung that won inside the training rows is tried on the test rows, and the report says how that went."""
    if not evidence.fit or not (remedy := evidence.refits.better_rung()):
        return None
    text, gain = f"Inside the training rows, {evidence.fit.better_rung} does clearly better", remedy.gain
    data = {"gain": gain, "leans_on": None, "trained": True}
    if not remedies.is_material(gain):
        text += f". On the test rows it does not, by {evidence.loss.metric.in_sentence}."
        return Sign(
            severity="info", text=text, next_step="Keep this model for now.", data=data, causes=CAUSES, gist=NO_BETTER
        )
    share = 1 - (1 - (gain.value or 0)) ** 2
    sign = Sign(text=f"{text}.", data=data, share=share, causes=CAUSES, bars=_bars(evidence, gain))
    return replace(sign, headline=_headline(gain)).with_remedy(remedy)


def _explained(evidence: Evidence) -> tuple[str, Remedy]:
    challenger = evidence.challenger
    moved = remedies.moving(evidence.trial, evidence.unit)
    if (moved.gain.value or 0) >= AS_GOOD * (challenger.gain.value or 0):
        return f"The predictions do not aim where {evidence.loss.metric.in_sentence} is lowest.", moved
    remedy = as_good_as(challenger.gain, evidence.refits.other_models()) or challenger.remedy
    if challenger.only_recalibrates:
        return "The error follows the prediction.", remedy
    text = f"Another model of the same columns {'does' if challenger.gain.excludes(0) else 'seems to do'} better."
    if column := challenger.leans_on:
        text += f" It differs most by {column}."
        if not evidence.fit:
            text += " That counts only if the column is known when you predict."
    return text, remedy


RULE = Rule(
    "headroom",
    find,
    kind="flaw",
    title="A better model",
    headline="it could be better",
    needs=(needs.search,),
    bearing=Bearing.IN_DOUBT,
    overlaps=("no_skill", *FLAWS),
)
