"""Excel and OpenDocument workbooks."""

import struct
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.reading.formats.layout import FIRST_ROWS, TableLayout, find_layout
from anygood.reading.formats.sheets.merged import source_rows
from anygood.reading.formats.sheets.outline import SheetOutline, letters_of
from anygood.reading.names import MOST_LISTED, matches
from anygood.reading.raw import EmptyFile, Place, RawTable, check_width, first_line, slices

if TYPE_CHECKING:
    from fastexcel import ExcelReader, ExcelSheet

# A workbook is read whole. Within these limits, that takes less than 2 GB.
LARGEST_UNPACKED = 350 * 2**20
MOST_CELLS = 10_000_000
_ZIP = b"PK\3\4"


@dataclass(frozen=True)
class Sheets:
    """Which sheet to read: the one that the user chose, or else the one whose columns suit the job."""

    chosen: str | int | None
    suits: Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class _Sheet:
    name: str
    # The columns that hold anything, as text. Each is named by its number in the sheet.
    cells: pl.DataFrame
    # Where merged cells give a column's rows the values of other rows.
    sources: Mapping[str, pl.Series]
    layout: TableLayout


def is_workbook(path: Path, magic: bytes) -> bool:
    if not magic.startswith(_ZIP):
        return magic.startswith(b"\xd0\xcf\x11\xe0")
    with zipfile.ZipFile(path) as archive:
        files = archive.infolist()
    return any(file.filename.startswith("xl/") or file.filename == "content.xml" for file in files)


def workbook_table(path: Path, name: str, sheets: Sheets) -> RawTable | EmptyFile:
    import fastexcel

    outlines = _outlines(path, name)
    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheet = _choose(book, outlines, name, sheets)
        if isinstance(sheet, EmptyFile):
            return sheet
        body = _exact(book, sheet)
    except fastexcel.FastExcelError as error:
        raise _damaged(name, error) from None
    layout = sheet.layout
    letters = {column: letters_of(int(sheet.cells.columns[at])) for at, column in layout.columns.items()}

    def place(start: int) -> Place:
        top = layout.start + start + 1
        return lambda row, column: f"cell {letters[column]}{top + row}" if column in letters else f"row {top + row:,}"

    notes = [f"Read the sheet {sheet.name!r}."] if len(book.sheet_names) > 1 else []
    return RawTable(
        name=name,
        names=body.columns,
        blocks=lambda *_: slices(body, place, first_line=layout.start + 1),
        notes=(*notes, *layout.notes),
        sheet=True,
        hides_errors=True,
    )


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name} is damaged, has a password or is no workbook ({first_line(error)}). Save it again.")


def _outlines(path: Path, name: str) -> dict[str, SheetOutline]:
    """Outline the sheets. Those of an .xls file have no outline, and are too small to exhaust memory."""
    from xml.parsers.expat import ExpatError

    from anygood.reading.formats.sheets.excel import excel_outlines
    from anygood.reading.formats.sheets.ods import ods_outlines

    with path.open("rb") as file:
        if file.read(len(_ZIP)) != _ZIP:
            return {}
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
            raise InputError(f"{name} unpacks to over {LARGEST_UNPACKED >> 20} MB. Save the table as CSV or Parquet.")
        is_ods = "content.xml" in archive.namelist()
        try:
            outlines = ods_outlines(archive) if is_ods else excel_outlines(archive)
        except (ExpatError, SyntaxError, LookupError, ValueError, RuntimeError, struct.error) as error:
            raise _damaged(name, error) from None
    if is_ods:
        # All its sheets are loaded at once, whichever is chosen.
        _check_size(outlines, name, can_choose=False)
    return outlines


def _check_size(outlines: Mapping[str, SheetOutline], name: str, can_choose: bool) -> None:
    cells = sum(outline.cells for outline in outlines.values())
    if cells > MOST_CELLS:
        sheet, largest = max(outlines.items(), key=lambda entry: entry[1].cells)
        choose = " choose a sheet with --sheet," if can_choose and len(outlines) > 1 else ""
        raise InputError(
            f"{name} spans {cells:,} cells, and the limit is {MOST_CELLS:,}: the sheet {sheet!r} reaches row "
            f"{largest.height:,} and column {letters_of(largest.width - 1)}. "
            f"Delete any stray cell out there,{choose} or save the table as CSV."
        )


def _choose(book: "ExcelReader", outlines: Mapping[str, SheetOutline], name: str, sheets: Sheets) -> _Sheet | EmptyFile:
    names = book.sheet_names
    if (chosen := sheets.chosen) is not None:
        found = matches(str(chosen), names) if isinstance(chosen, str) else []
        if not found and str(chosen).isdecimal() and 1 <= int(chosen) <= len(names):
            found = [names[int(chosen) - 1]]
        if not found:
            known = listing(map(repr, names), MOST_LISTED, "or")
            raise InputError(f"{name} has no sheet {chosen!r}. Give --sheet {known}, or its number from 1.")
        names = found[:1]
    _check_size({sheet: outlines[sheet] for sheet in names if sheet in outlines}, name, can_choose=True)
    loaded = [_load(book, sheet, outlines.get(sheet), shown_only=len(names) > 1) for sheet in names]
    tables = [sheet for sheet in loaded if sheet and sheet.layout.columns and sheet.cells.height > sheet.layout.start]
    if not tables:
        return EmptyFile(f"There are no rows in {name if chosen is None else f'the sheet {names[0]!r}'}.")
    tables = [sheet for sheet in tables if sheet.layout.has_figures] or tables
    tables = [sheet for sheet in tables if sheets.suits(list(sheet.layout.columns.values()))] or tables
    if len(tables) > 1:
        known = listing((repr(sheet.name) for sheet in tables), MOST_LISTED)
        raise InputError(f"{name} has tables on the sheets {known}. Choose one with --sheet.")
    return tables[0]


def _load(book: "ExcelReader", name: str, outline: SheetOutline | None, shown_only: bool) -> _Sheet | None:
    if outline and outline.is_chart:
        return None
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.width or (shown_only and sheet.visible != "visible"):
        return None
    check_width(sheet.width, f"the sheet {name!r}")
    cells = pl.DataFrame([column for column in _numbered(sheet) if column.count()])
    sources = source_rows(cells, outline.merged if outline else ())
    cells = _unmerged(cells, sources)
    layout = find_layout(cells.head(FIRST_ROWS).fill_null("").rows())
    return _Sheet(name=name, cells=cells, sources=sources, layout=layout)


def _numbered(sheet: "ExcelSheet") -> pl.DataFrame:
    cells = sheet.to_polars()
    cells.columns = [str(column.absolute_index) for column in sheet.selected_columns]
    return cells


def _unmerged(cells: pl.DataFrame, sources: Mapping[str, pl.Series]) -> pl.DataFrame:
    return cells.with_columns(cells[column].gather(rows) for column, rows in sources.items())


def _exact(book: "ExcelReader", sheet: _Sheet) -> pl.DataFrame:
    """Give the table's cells. As text they are rounded, so numbers are read once more as numbers."""

    def load(kind: Literal["float", "boolean"]) -> pl.DataFrame:
        cells = _numbered(book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes=kind))
        return _unmerged(cells[sheet.cells.columns], sheet.sources)[start:]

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
