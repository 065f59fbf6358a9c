"""What drives the predictions, and the coefficients that matter most."""

from itertools import groupby

from anygood.formatting import Unit, listing
from anygood.metrics.catalogue import METRICS
from anygood.rendering.elements import IN_WORKBOOK, Element, TextColumn, TextTable, with_notes
from anygood.rendering.numbers import written
from anygood.result import Driver, Fit


def importances(every: list[Driver], metric: str, most: int) -> list[Element]:
    if not (shown := every[:most]):
        return []
    name = METRICS[metric].in_sentence
    columns = [
        TextColumn("Column", [each.column for each in shown], numeric=False),
        TextColumn(f"Rise in {name} if shuffled", [str(written(each.importance, Unit(), digits=2)) for each in shown]),
    ]
    notes = ["This is what the model leans on, and not what causes the outcome."]
    if len(every) > most:
        notes[0] += f" These are the first {most} of {len(every):,} columns. {IN_WORKBOOK}"
    pairs = {
        frozenset((each.column, other)): (each.column, other)
        for each in reversed(shown)
        for other in each.stands_in_for
    }
    ordered = [pair for each in shown for pair in pairs.values() if pair[0] == each.column]
    if told := [
        f"{first} with {listing(pair[1] for pair in run)}" for first, run in groupby(ordered, lambda pair: pair[0])
    ]:
        notes.append(
            f"Some columns stand in for each other: {'; '.join(told)}. "
            "How the model shares their effect is partly chance, so read them together."
        )
    return with_notes(TextTable(columns), notes)


def readings_by_importance(fit: Fit, drivers: list[Driver]) -> list[str]:
    """Give the first reading of each column, most important column first, and then the others."""
    if len(fit.read_columns) != len(fit.readings):
        return fit.readings
    rank = {each.column: place for place, each in enumerate(drivers)}
    first = {column: place for place, column in reversed(list(enumerate(fit.read_columns)))}

    def turn(place: int) -> tuple[bool, int]:
        column = fit.read_columns[place]
        return first[column] != place, rank.get(column, len(rank))

    return [fit.readings[place] for place in sorted(range(len(fit.readings)), key=turn)]
