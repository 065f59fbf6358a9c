"""The worst rows, with what it takes to look each one up."""

from anygood.formatting import cell, moment
from anygood.rendering.elements import IN_WORKBOOK, Element, TextColumn, TextTable, with_notes
from anygood.rendering.numbers import to_places
from anygood.rendering.tables.places import number_column, side
from anygood.rendering.text import shorten
from anygood.result import About, Miss, ModelResult

# More of the user's columns than this, or longer texts, push the numbers out of view.
MAX_OTHER_COLUMNS = 6
LONGEST_CELL = 40


def worst(model: ModelResult, about: About, most: int) -> list[Element]:
    misses, roles = [each for each in model.worst if each.error][:most], about.columns
    if not misses:
        return []
    write, held = to_places(abs(misses[len(misses) // 2].error)), misses[0].columns
    placing = [name for name in dict.fromkeys((*roles.group, *roles.when)) if name in held and name != roles.id]
    columns, notes = [_users_column(name, misses) for name in placing], []
    if roles.id:
        columns.insert(0, TextColumn(roles.id, [_short(each.id) for each in misses], numeric=False))
    elif misses[0].line is not None:
        columns.insert(0, TextColumn("Line", [_short(each.line) for each in misses], numeric=False))
        notes.append(f"Line is the row's number when {about.source} is opened as a spreadsheet.")
    elif misses[0].row is not None:
        columns.insert(0, TextColumn("Row", [_short(each.row) for each in misses], numeric=False))
        notes.append("Rows count from 0.")
    columns += [
        TextColumn("Actual", [write(each.actual) for each in misses]),
        TextColumn("Predicted", [write(each.predicted) for each in misses]),
        TextColumn("Miss", [f"{write(abs(each.error))} too {side(each.error)}" for each in misses]),
    ]
    if misses[0].cost is not None:
        columns.append(number_column("Cost", [each.cost for each in misses]))
    columns += [_users_column(name, misses) for name in about.shown if name not in (roles.id, *placing)]
    others = [name for name in held if name not in (roles.id, *placing, *about.shown)]
    spare = [_users_column(name, misses) for name in others[:MAX_OTHER_COLUMNS]]
    if len(model.worst) > most:
        notes.append(f"These are the first {most:,} of {len(model.worst):,}.")
    if len(spare) < len(others):
        notes.append(f"There are {len(others) - len(spare):,} more columns.")
    if len(model.worst) > most or len(spare) < len(others):
        notes.append(IN_WORKBOOK)
    return with_notes(TextTable(columns + spare, spare=len(spare)), [" ".join(notes)] if notes else [])


def row_name(miss: Miss, about: About) -> str | None:
    roles = about.columns
    if roles.id:
        return cell(miss.id)
    if roles.time and roles.group and miss.columns.keys() >= {*roles.time, *roles.group}:
        series = " / ".join(cell(miss.columns[name]) for name in roles.group)
        return f"{series}, {' '.join(moment(name, miss.columns[name]) for name in roles.time)}"
    if miss.line is not None:
        return f"Line {miss.line}"
    return None if miss.row is None else f"Row {miss.row}"


def _short(value: object) -> str:
    return shorten(cell(value), LONGEST_CELL)


def _users_column(name: str, misses: list[Miss]) -> TextColumn:
    values = [each.columns.get(name) for each in misses]
    return TextColumn(name, list(map(_short, values)), numeric=any(isinstance(v, int | float) for v in values))
