"""Every check by its title and its code, with what it came to."""

from anygood.rendering.elements import KINDS, Element, TextColumn, TextTable
from anygood.result import Finding, ModelResult

OUTCOMES = {
    "folded": "Part of another finding",
    "passed": "Found nothing",
    "skipped": "Could not run",
    "muted": "Muted",
}


def kind_of(finding: Finding) -> str:
    return "trait" if finding.kind == "trait" else finding.severity


def checks(model: ModelResult) -> list[Element]:
    rows = [(each.title, each.code, KINDS[kind_of(each)], each.gist) for each in model.findings]
    rows += [
        (each.title, each.code, outcome, each.reason)
        for status, outcome in OUTCOMES.items()
        for each in model.checks
        if each.status == status
    ]
    headings = ("Check", "Code", "Result", "Why")
    columns = [
        TextColumn(name, [row[place] or "" for row in rows], numeric=False) for place, name in enumerate(headings)
    ]
    return [TextTable([each for each in columns if any(each.cells)], spare=1)] if rows else []
