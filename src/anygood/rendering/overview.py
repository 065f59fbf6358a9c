"""The first screen of a report on several targets."""

from anygood.formatting import count
from anygood.rendering.elements import LEVELS, Document, Flag, Section, TextColumn, TextTable
from anygood.rendering.numbers import score
from anygood.result import Result, Verdict

SCORES = {"mae": "MAE", "wape": "WAPE", "r2": "R²"}


def overview(verdict: Verdict, targets: dict[str, Result]) -> Document:
    results = targets.values()
    columns = [
        TextColumn("Target", list(targets), numeric=False),
        TextColumn("Verdict", [LEVELS[each.verdict.level] for each in results], numeric=False),
        *(TextColumn(label, [_score(name, each) for each in results]) for name, label in SCORES.items()),
    ]
    return Document(
        level=verdict.level,
        subject=count(len(targets), "target"),
        verdict=verdict.text,
        replies=[],
        summary=[f"{name}: {each.verdict.text}" for name, each in targets.items()],
        flags=[
            Flag("passed" if gate.passed else "failed", f"{name}, {gate.requirement}: {gate.text}")
            for name, each in targets.items()
            for gate in each.gates
        ],
        notes=["Each target's own report follows."],
        sections=[Section("Targets", [TextTable(columns, spare=2)])],
    )


def _score(metric: str, result: Result) -> str:
    return score(metric, result.models[result.best].scores.get(metric), result.about).value
