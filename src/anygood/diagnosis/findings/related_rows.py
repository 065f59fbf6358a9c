"""Rows share their luck along a date, or within a label, that nobody named."""

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.formatting import listing


def find(evidence: Evidence) -> Sign | None:
    found = evidence.relations
    places = [f"{word} {name}" for word, name in (("along", found.time), ("within", found.label)) if name]
    if not places:
        return None
    switches = [flag for flag, name in (("--time none", found.time), ("--group none", found.label)) if name]
    return Sign(
        severity="info",
        text=f"Errors are alike {listing(places)}, so the intervals and tests allow for that.",
        next_step=f"If the rows are independent after all, give {listing(switches)}.",
        data={"time": found.time, "label": found.label},
    )


RULE = Rule("related_rows", find, kind="trust", headline="its rows are related", bearing=Bearing.IN_DOUBT)
