"""Rows share their luck along a date, or within a label, that nobody named."""

import shlex

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.formatting import listing
from anygood.result import Bar
from anygood.training import HeldOut

# A model within this share of the mean's RMSE has shown nothing that the mean lacks.
LIKE_THE_MEAN = 0.98


def find(evidence: Evidence) -> Sign | None:
    found, split_by = evidence.relations, evidence.training.found_time
    sentences = []
    if split_by:
        sentences.append(f"{evidence.roles.actual} runs along {split_by}, so it was tested on later rows.")
    if places := [f"{word} {name}" for word, name in (("along", found.time), ("within", found.label)) if name]:
        sentences.append(f"Errors are alike {listing(places)}, so the intervals and tests allow for that.")
    if held_out := evidence.training.held_out.get(evidence.model):
        return _worse_when_new(evidence, held_out, sentences)
    if not sentences:
        return None
    time = found.time or split_by
    switches = [flag for flag, name in (("--time none", time), ("--group none", found.label)) if name]
    return Sign(
        severity="info",
        text=" ".join(sentences),
        gist=f"Rows are alike {listing(places)}, which is allowed for." if places else sentences[0],
        next_step=f"If the rows are independent after all, give {listing(switches)}.",
        data={"time": time, "label": found.label},
    )


def _worse_when_new(evidence: Evidence, held_out: HeldOut, sentences: list[str]) -> Sign:
    column, known, new = held_out.column, held_out.known_rmse, held_out.new_rmse
    fails = new >= LIKE_THE_MEAN * held_out.rmse_of_mean
    text = (
        f"The test rows share their {column} with training rows. In cross-validation, RMSE is {evidence.unit(known)} "
        f"that way, but {evidence.unit(new)} for a new {column}{', no better than the average' if fails else ''}."
    )
    return Sign(
        text=" ".join([text, *sentences]),
        next_step=f"Test it on each new {column}: give --group {shlex.quote(column)}. "
        "If it will only see these ones, give --group none.",
        data={"time": evidence.relations.time, "label": column, "known_rmse": known, "new_rmse": new},
        share=1 - (known / new) ** 2,
        bars=[
            Bar(f"A known {column}", known, f"RMSE {evidence.unit(known)}"),
            Bar(f"A new {column}", new, f"RMSE {evidence.unit(new)}", marked=True),
        ],
        headline=f"it {'fails' if fails else 'does worse'} on a new {column}",
    )


RULE = Rule(
    "related_rows",
    find,
    kind="trust",
    title="Rows that belong together",
    headline="its rows are related",
    bearing=Bearing.IN_DOUBT,
)
