"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Literal

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.reading.formats.layout import FIRST_ROWS, TableLayout, find_layout
from anygood.reading.names import MOST_LISTED, matches
from anygood.reading.raw import EmptyFile, Place, RawTable, check_width, first_line, slices

if TYPE_CHECKING:
    from fastexcel import ExcelReader

LARGEST_UNPACKED = 2 * 2**30


@dataclass(frozen=True)
class Sheets:
    """Which sheet to read: the one that the user chose, or else the one whose columns suit the job."""

    chosen: str | int | None
    suits: Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class _Sheet:
    name: str
    cells: pl.DataFrame
    # The sheet's own number for the first column that holds anything.
    left: int
    layout: TableLayout


def is_workbook(path: Path, magic: bytes) -> bool:
    if not magic.startswith(b"PK\3\4"):
        return magic.startswith(b"\xd0\xcf\x11\xe0")
    with zipfile.ZipFile(path) as archive:
        files = archive.infolist()
    if not any(file.filename.startswith("xl/") or file.filename == "content.xml" for file in files):
        return False
    if sum(file.file_size for file in files) > LARGEST_UNPACKED:
        raise InputError(f"{path.name} unpacks to over {LARGEST_UNPACKED >> 30} GB. Save the table as CSV or Parquet.")
    return True


def workbook_table(path: Path, name: str, sheets: Sheets) -> RawTable | EmptyFile:
    import fastexcel

    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheet = _choose(book, name, sheets)
        if isinstance(sheet, EmptyFile):
            return sheet
        body = _exact(book, sheet)
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{name} is damaged, has a password or is no workbook ({first_line(error)}). Save it again."
        ) from None
    layout = sheet.layout
    letters = {column: _letters(sheet.left + position) for position, column in layout.columns.items()}

    def place(start: int) -> Place:
        top = layout.start + start + 1
        return lambda row, column: f"cell {letters[column]}{top + row}" if column in letters else f"row {top + row:,}"

    notes = [f"Read the sheet {sheet.name!r}."] if len(book.sheet_names) > 1 else []
    return RawTable(
        name=name,
        names=body.columns,
        blocks=lambda *_: slices(body, place),
        notes=(*notes, *layout.notes),
        sheet=True,
        hides_errors=True,
    )


def _choose(book: "ExcelReader", name: str, sheets: Sheets) -> _Sheet | EmptyFile:
    names = book.sheet_names
    if (chosen := sheets.chosen) is not None:
        found = matches(str(chosen), names) if isinstance(chosen, str) else []
        if not found and str(chosen).isdecimal() and 1 <= int(chosen) <= len(names):
            found = [names[int(chosen) - 1]]
        if not found:
            known = listing(map(repr, names), MOST_LISTED, "or")
            raise InputError(f"{name} has no sheet {chosen!r}. Give --sheet {known}, or its number from 1.")
        names = found[:1]
    loaded = [_load(book, sheet, shown_only=len(names) > 1) for sheet in names]
    tables = [sheet for sheet in loaded if sheet and sheet.layout.columns and sheet.cells.height > sheet.layout.start]
    if not tables:
        return EmptyFile(f"There are no rows in {name if chosen is None else f'the sheet {names[0]!r}'}.")
    tables = [sheet for sheet in tables if sheet.layout.has_figures] or tables
    tables = [sheet for sheet in tables if sheets.suits(list(sheet.layout.columns.values()))] or tables
    if len(tables) > 1:
        known = listing((repr(sheet.name) for sheet in tables), MOST_LISTED)
        raise InputError(f"{name} has tables on the sheets {known}. Choose one with --sheet.")
    return tables[0]


def _load(book: "ExcelReader", name: str, shown_only: bool) -> _Sheet | None:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.width or (shown_only and sheet.visible != "visible"):
        return None
    check_width(sheet.width, f"the sheet {name!r}")
    cells = sheet.to_polars()
    layout = find_layout(cells.head(FIRST_ROWS).fill_null("").rows())
    return _Sheet(name=name, cells=cells, left=sheet.selected_columns[0].absolute_index, layout=layout)


def _exact(book: "ExcelReader", sheet: _Sheet) -> pl.DataFrame:
    """Give the table's cells. As text they are rounded, so numbers are read once more as numbers."""

    def load(kind: Literal["float", "boolean"]) -> pl.DataFrame:
        return book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes=kind).to_polars()[start:]

    start = sheet.layout.start
    numbers = load("float")
    # Beside text such as 1,5 the number 1.234 could pass for a thousand. Only true numbers can be read as booleans.
    commas = any(column[start:].str.contains(r"\d,\d").any() for column in sheet.cells)
    true_numbers = load("boolean") if commas else None
    columns = []
    for position, name in sheet.layout.columns.items():
        text, exact = sheet.cells.to_series(position)[start:], numbers.to_series(position)
        rounded = (text.cast(pl.Float64, strict=False) != exact).fill_null(False)
        text = exact.cast(pl.String).zip_with(rounded, text)
        if true_numbers is not None:
            padded = text.str.replace(r"^(-?\d+\.\d{3})$", "${1}0")
            text = padded.zip_with(true_numbers.to_series(position).is_not_null(), text)
        columns.append(text.alias(name))
    return pl.DataFrame(columns)


def _letters(position: int) -> str:
    rounds, letter = divmod(position, len(ascii_uppercase))
    return (_letters(rounds - 1) if rounds else "") + ascii_uppercase[letter]
