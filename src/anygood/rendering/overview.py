"""The first screen of a report on several targets."""

from anygood.formatting import count
from anygood.rendering.brief import first_screen
from anygood.rendering.elements import LEVELS, Brief, Chapter, Document, Flag, Items, Text, TextColumn, TextTable
from anygood.rendering.numbers import score
from anygood.rendering.terms import with_terms
from anygood.result import Result, Verdict

SCORES = {"mae": "MAE", "wape": "WAPE", "r2": "R²"}


def overview(verdict: Verdict, targets: dict[str, Result]) -> Document:
    results = targets.values()
    columns = [
        TextColumn("Target", list(targets), numeric=False),
        TextColumn("Verdict", [LEVELS[each.verdict.level] for each in results], numeric=False),
        *(TextColumn(label, [_score(name, each) for each in results]) for name, label in SCORES.items()),
    ]
    gates = [
        Flag("passed" if gate.passed else "failed", f"{name}, {gate.requirement}: {gate.text}")
        for name, each in targets.items()
        for gate in each.gates
    ]
    said = [f"{name}: {_in_short(each)}" for name, each in targets.items()]
    brief = Brief(level=verdict.level, subject=count(len(targets), "target"), headline=verdict.text, gates=gates)
    elements = [
        Items(said),
        *with_terms([TextTable(columns, spare=2)]),
        Text("Each target's own report follows.", True),
    ]
    return Document(brief=brief, opening=[Chapter("Targets", elements)])


def _in_short(result: Result) -> str:
    brief = first_screen(result)
    sizes = (f"{tile.label}: {tile.value}." for tile in brief.tiles[:1])
    return " ".join(filter(None, [f"{LEVELS[brief.level]}.", brief.headline, *sizes]))


def _score(metric: str, result: Result) -> str:
    return score(metric, result.models[result.best].scores.get(metric), result.about).value
