"""Opens whatever the user named as a raw table, once."""

from collections.abc import Sequence
from typing import Any

from anygood.errors import InputError
from anygood.options import Options, Spelling
from anygood.reading.formats.databases import database_table, is_database
from anygood.reading.formats.files import file_table
from anygood.reading.formats.in_python import frame_table
from anygood.reading.formats.paths import is_file
from anygood.reading.formats.workbook import Sheets
from anygood.reading.joining.combine import by_period, combined
from anygood.reading.joining.periods import is_wide
from anygood.reading.names import matches
from anygood.reading.raw import RawTable
from anygood.reading.vocabulary import says_actual


def raw_table(data: Any, sheets: Sheets, spelling: Spelling, query: str | None = None) -> RawTable:
    if is_database(data):
        return database_table(data, query)
    raw = file_table(data, sheets, spelling.encoding) if is_file(data) else frame_table(data)
    if query is not None:
        raise InputError(f"--query needs a database, and {raw.name} is none. Give its file, URL or connection.")
    return raw


def opened(data: Any, sheets: Sheets, options: Options, query: str | None = None) -> RawTable:
    key = id(data), query
    if key not in options.opened:
        options.opened[key] = raw_table(data, sheets, options.spelling, query)
    raw: RawTable = options.opened[key]
    return raw


def main_table(data: Any, sheets: Sheets, options: Options) -> RawTable:
    """Give the table to judge, with the columns of any that is joined to it."""
    raw, join = opened(data, sheets, options, options.query), options.join
    if join is None:
        return raw if "target" in options.given else by_period(raw, options)

    def suits(names: Sequence[str]) -> bool:
        actual = options.columns.actual
        named = matches(actual, names) if isinstance(actual, str) else any(map(says_actual, names))
        return bool(named) or is_wide(names)

    if (key := (id(data), id(join.table))) not in options.opened:
        try:
            second = raw_table(join.table, Sheets(join.sheet, suits), options.spelling)
        except InputError as error:
            raise InputError("In --join: " + str(error).replace("--sheet", "--join-sheet")) from error
        options.opened[key] = combined(raw, second, options)
    joined: RawTable = options.opened[key]
    return joined
