"""Writes the workbook. Every cell is written as its own type, so that no label can become a formula or a number."""

import math
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from anygood.rendering.brief import first_screen
from anygood.rendering.elements import KINDS, LEVELS, QUESTIONS
from anygood.rendering.text import cells, visible, wrap
from anygood.rendering.workbook.sheets import Record, tables
from anygood.result import Result

# What Excel holds: the rows of a sheet below its headings, exact whole numbers, and dates.
SHEET_ROWS = 1_048_575
LARGEST_EXACT = 10**15
FIRST_YEAR = 1901
# In letters: the widest column, and the width of the summary's text. So many rows set a column's width.
WIDEST = 60
SUMMARY_WIDTH = 100
MEASURED_ROWS = 200
LINE_HEIGHT = 15
MARGIN = 3
TONES = {"good": "#0b6e5f", "caution": "#8f5700", "poor": "#b3261e", "unclear": "#59626e"}
LOOKS: dict[str, dict[str, Any]] = {
    "text": {"num_format": "@"},
    "long": {"num_format": "@", "text_wrap": True},
    "heading": {"bold": True, "bottom": 1, "text_wrap": True, "bg_color": "#e4e7eb"},
    "label": {"bold": True, "text_wrap": True},
    "headline": {"bold": True, "font_size": 13, "text_wrap": True},
    "whole": {"num_format": "0"},
    "large": {"num_format": "#,##0"},
    "middling": {"num_format": "#,##0.00"},
    "small": {"num_format": "0.0000"},
    "tiny": {"num_format": "0.00E+00"},
    "share": {"num_format": "0.0%"},
    "date": {"num_format": "yyyy-mm-dd"},
    "time": {"num_format": "yyyy-mm-dd hh:mm:ss"},
    **{level: {"bold": True, "font_color": "white", "bg_color": tone} for level, tone in TONES.items()},
}


def write_workbook(results: list[Result], path: Path) -> None:
    # Rows go to a temporary file as they are written, so that a million series take no memory.
    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    writer = _SheetWriter(book, {name: book.add_format({"valign": "top"} | look) for name, look in LOOKS.items()})
    writer.summary(results)
    sheets: dict[str, list[Record]] = {}
    for result in results:
        target = {"Target": result.about.columns.actual} if len(results) > 1 else {}
        for title, rows in tables(result).items():
            sheets.setdefault(title, []).extend(target | row for row in rows)
    for title, rows in sheets.items():
        for part, start in enumerate(range(0, len(rows), SHEET_ROWS), 1):
            writer.table(title if part == 1 else f"{title} {part}", rows[start : start + SHEET_ROWS])
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None


@dataclass(frozen=True)
class _SheetWriter:
    book: Any
    looks: dict[str, Any]

    def _sheet(self, title: str) -> Any:
        sheet = self.book.add_worksheet(title)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def summary(self, results: list[Result]) -> None:
        sheet = self._sheet("Summary")
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, 1, SUMMARY_WIDTH)
        for row, (label, text, look) in enumerate(line for result in results for line in _summary(result)):
            width = SUMMARY_WIDTH * (0.75 if look == "headline" else 1)
            sheet.set_row(row, (LINE_HEIGHT + 3) * max(1, math.ceil(cells(visible(text)) / width)))
            sheet.write_string(row, 0, visible(label), self.looks[look if look in TONES else "label"])
            sheet.write_string(row, 1, visible(text), self.looks["headline" if look == "headline" else "long"])

    def table(self, title: str, rows: list[Record]) -> None:
        filled = {heading for row in rows for heading, value in row.items() if value is not None}
        headings = [each for each in dict.fromkeys(heading for row in rows for heading in row) if each in filled]
        sheet = self._sheet(title)
        widths = [_width(heading, [row.get(heading) for row in rows[:MEASURED_ROWS]]) for heading in headings]
        lines = max(
            len(wrap(visible(heading), width - MARGIN)) for heading, width in zip(headings, widths, strict=True)
        )
        sheet.set_row(0, LINE_HEIGHT * lines)
        for column, heading in enumerate(headings):
            sheet.set_column(column, column, widths[column])
            sheet.write_string(0, column, visible(heading), self.looks["heading"])
        for place, row in enumerate(rows, 1):
            if (longest := max(len(each) for each in ("", *row.values()) if isinstance(each, str))) > WIDEST:
                sheet.set_row(place, LINE_HEIGHT * math.ceil(longest / (WIDEST - MARGIN)))
            for column, heading in enumerate(headings):
                if (value := row.get(heading)) is not None:
                    self._cell(sheet, place, column, value, heading.endswith("(share)"))
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        sheet.autofilter(0, 0, len(rows), len(headings) - 1)

    def _cell(self, sheet: Any, row: int, column: int, value: Any, is_share: bool) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, float) and math.isnan(value):
            return
        elif isinstance(value, float) and math.isfinite(value):
            sheet.write_number(row, column, value, self.looks["share" if is_share else _size(value)])
        elif isinstance(value, int) and abs(value) < LARGEST_EXACT:
            sheet.write_number(row, column, value, self.looks["whole"])
        elif isinstance(value, datetime) and value.year >= FIRST_YEAR:
            sheet.write_datetime(row, column, value.replace(tzinfo=None), self.looks["time"])
        elif isinstance(value, date) and value.year >= FIRST_YEAR:
            sheet.write_datetime(row, column, value, self.looks["date"])
        else:
            text = visible(str(value))
            sheet.write_string(row, column, text, self.looks["long" if len(text) > WIDEST else "text"])


def _summary(result: Result) -> list[tuple[str, str, str]]:
    """Give each line's label, text and look."""
    brief, model = first_screen(result), result.models[result.best]
    lines = [
        *([("", brief.lead)] if brief.lead else []),
        *((QUESTIONS[each.question], f"{each.answer.capitalize()}. {each.text}") for each in brief.answers),
        *((each.label, f"{each.value} {each.detail}") for each in brief.tiles),
        ("What to do", " ".join(filter(None, [brief.step, brief.command]))),
        *(("What to expect", text) for text in brief.expect),
        *((KINDS[gate.kind], gate.text) for gate in brief.gates),
        ("", ""),
        *(("In detail" if place == 0 else "", text) for place, text in enumerate(model.summary)),
        ("Made from", result.about.source),
        ("", ""),
    ]
    return [
        (LEVELS[brief.level], brief.subject, brief.level),
        ("", brief.headline, "headline"),
        *((*each, "") for each in lines),
    ]


def _size(value: float) -> str:
    size = abs(value)
    return "large" if size >= 1000 or not size else "middling" if size >= 1 else "small" if size >= 0.001 else "tiny"


def _width(heading: str, values: list[Any]) -> int:
    """A number in a narrower column would show as ###."""
    texts = (f"{each:,.4f}" if isinstance(each, float) else visible(str(each)) for each in values if each is not None)
    return min(WIDEST, max(8, *map(cells, visible(heading).split()), *map(cells, texts)) + MARGIN)
