"""The error is higher than in the reference."""

from anygood.diagnosis.change import is_only_mix
from anygood.diagnosis.contest.remedies import roughly
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Rule, Sign, Skipped
from anygood.formatting import number
from anygood.metrics.catalogue import METRICS
from anygood.result import Bar, Change


def find(evidence: Evidence) -> Sign | Skipped | None:
    if (change := evidence.change) is None:
        return Skipped("It needs an earlier report or table: give --reference.")
    if change.difference.low is None:
        return Skipped(change.difference.reason)
    if not change.worse:
        return None
    step = "Find what changed in the inputs or in the process, and train it again on recent rows."
    if is_only_mix(change):
        step = f"Plan for the larger errors. To see where they are, give --by {change.column}."
    elif change.mix is None:
        step = "Give the earlier table as --reference, to see whether the model or the mix of rows has changed."
    return Sign(
        text=change.text,
        next_step=step,
        severity="info" if is_only_mix(change) else "warning",
        data={"metric": change.metric, "difference": change.difference, "mix": change.mix, "column": change.column},
        rank=1.0,
        headline=f"its error is about {roughly(change.difference)} higher than at the earlier check",
        bars=_bars(change),
    )


def _bars(change: Change) -> list[Bar]:
    name, before, now = METRICS[change.metric].in_sentence, change.before or 0, change.now or 0
    bars = [Bar("In the reference", before, f"{name} {number(before)}"), Bar("Now", now, f"{name} {number(now)}", True)]
    if change.like_for_like:
        alike = before * (1 + (change.like_for_like.value or 0))
        bars.append(Bar(f"Now, for the same {change.column}", alike, f"{name} {number(alike)}"))
    return bars


RULE = Rule("worse", find, kind="trust", title="Worse than before", headline="it is worse than at the earlier check")
