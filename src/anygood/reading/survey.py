"""Decides each column's form from all the cells seen so far."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from anygood.errors import InputError
from anygood.options import Spelling
from anygood.reading.dates import COUNTS, count_of, date_order, looks_dated, read_steps, survey_dates
from anygood.reading.forms import Form, plain
from anygood.reading.names import words
from anygood.reading.numbers import (
    SHEET_ERROR,
    Signs,
    decimal_mark,
    is_missing,
    read_numbers,
    survey_numbers,
    survey_plain,
)
from anygood.reading.source import Plain, Source

# What a role needs of its column. A label may be a number, and a key is never rounded into another.
Want = Literal["number", "time", "label", "key", "text"]
_MARKS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_ORDERS = {"dmy": "dmy", "day-first": "dmy", "day": "dmy", "mdy": "mdy", "month-first": "mdy", "month": "mdy"}
_DATE_WORDS = {"date", "ds", "datetime", "timestamp", "cutoff", "datum", "fecha"}
_STRAY_SHARE, _FEW_LABELS, _GLANCE = 0.05, 12, 200


@dataclass
class Survey:
    source: Source
    spelling: Spelling
    # The signs shown by a table from the same hand, which settle what this one leaves open.
    habits: frozenset[str] = frozenset()
    wants: dict[str, Want] = field(default_factory=dict)
    signs: dict[str, Signs] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._decimal = _choice(self.spelling.decimal, _MARKS, "--decimal takes point or comma")
        self._order = _choice(self.spelling.date_order, _ORDERS, "--date-order takes dmy or mdy")

    def learn(self, raw: pl.DataFrame) -> None:
        for column in raw:
            signs = self.signs.setdefault(column.name, {})
            if "text" not in signs:
                self.signs[column.name] = self._look(column, signs) | signs

    def shown(self) -> frozenset[str]:
        return frozenset(sign for signs in self.signs.values() if "text" not in signs for sign in signs)

    def decide(self) -> tuple[dict[str, Form], dict[str, str]]:
        """Give each column's form, and what to ask the user about those left as text for being ambiguous."""
        shown = self.shown()
        marks, orders = (set(shown & signs or self.habits & signs) for signs in ({".", ","}, {"dmy", "mdy"}))
        forms, doubts = {}, {}
        for name in self.source.names:
            signs = self.signs.get(name, {})
            decimal = self._decimal or decimal_mark(signs, marks, self.source.decimal)
            order = self._order or date_order(signs, orders)
            forms[name] = self._form(name, signs, decimal or ".", order or "dmy")
            if forms[name].kind != "text" and not (decimal and order):
                forms[name], doubts[name] = Form("text"), _doubt(name, signs, dates=bool(decimal))
        return forms, doubts

    def mixtures(self) -> list[str]:
        """Describe the columns that are read as text although most of their cells are not."""
        return [
            f"Column {name!r} mixes {signs['mixed']} with text such as {signs['text'][:40]!r}."
            for name, signs in self.signs.items()
            if "mixed" in signs
        ]

    def plain(self, forms: dict[str, Form]) -> Plain:
        """Name the columns that a parser may type, because any cell that would change their form makes it fail."""
        marks = {}
        for name, form in forms.items():
            signs, want = self.signs.get(name, {}), self.wants.get(name)
            # A parser would take the label 007 for 7.
            if form.kind not in ("number", "whole") or signs.keys() & {"gap", "fancy"} or want in ("key", "label"):
                continue
            if "dressed" not in signs:
                marks[name] = ""
            elif form.decimal in signs or (form.decimal == self.source.decimal and "open ," not in signs):
                marks[name] = form.decimal
        return marks

    def _form(self, name: str, signs: Signs, decimal: str, order: str) -> Form:
        want = self.wants.get(name)
        if want == "number":
            return Form("number", decimal)
        if "text" in signs or want == "text":
            return Form("text")
        if "date" in signs or "count" in signs:
            timed = "clock" in signs or "datetime" in signs
            count = signs.get("count")
            return Form("datetime" if timed else "date", decimal, order, "clock" in signs, count)
        if "step" in signs:
            return Form("step")
        if "number" not in signs:
            return Form("boolean" if "boolean" in signs else "text")
        coded = "written" in signs and want == "key" if "dressed" in signs else "code" in signs
        if want != "time" and (coded or (self.source.typed and "written" in signs and "dressed" not in signs)):
            return Form("text")
        return Form("number", decimal) if "dressed" in signs else Form("whole")

    def _look(self, column: pl.Series, known: Signs) -> Signs:
        want = self.wants.get(column.name)
        if want == "text" or (column.dtype in (pl.Categorical, pl.Enum) and want not in ("number", "time")):
            return {"text": ""}
        cells = plain(column)
        if cells.null_count() == len(cells) and cells.dtype == pl.String:
            return {}
        signs = self._look_at_text(cells.drop_nulls(), known, want) if cells.dtype == pl.String else _typed(cells)
        counts = _counts(column.name, want)
        if counts and "number" in signs and "text" not in signs and ("number" not in known or "count" in known):
            values = read_numbers(cells, "," if "," in signs else ".") if cells.dtype == pl.String else cells
            if count := known.get("count") or count_of(values, counts):
                moments = Form("datetime", count=count).read(values)
                signs |= {"count": count} | ({"clock": ""} if _has_clock(moments) else {})
        return signs

    def _look_at_text(self, cells: pl.Series, known: Signs, want: Want | None) -> Signs:
        settled = known.keys() & {"number", "date", "boolean", "step"}
        if settled <= {"number"} and (found := survey_plain(cells)):
            return found | {"written": ""}
        empty = is_missing(cells) | cells.str.contains(SHEET_ERROR)
        signs: Signs = {"gap": ""} if empty.any() else {}
        cells = cells.filter(~empty)
        if cells.is_empty():
            return signs
        glance, dated = cells.head(_GLANCE), False
        if want != "number":
            if settled <= {"boolean"} and cells.str.contains("(?i)^(true|false)$").all():
                return signs | {"boolean": ""}
            if want == "time" and settled <= {"step"} and not read_steps(cells).has_nulls():
                return signs | {"step": ""}
            if settled & {"boolean", "step"} or not (settled or glance.str.contains("[0-9０-９]").any()):
                return {"text": cells[0]}
            dated = "date" in known or (not settled and looks_dated(glance))
        found, strays = survey_dates(cells) if dated else survey_numbers(cells)
        signs |= found | {"written": ""}
        if strays.is_empty() or want == "number":
            return signs
        seen = len(cells) + (_GLANCE if settled else 0)
        few = len(strays) <= max(1, _STRAY_SHARE * seen) and 2 * len(strays) < seen
        # Among 1, 2, 3 and "4+", the last is a label like the others.
        graded = not dated and cells.n_unique() <= _FEW_LABELS and (len(strays) > 1 or want == "label")
        if few and (want == "time" or not (graded or want == "key")):
            return signs
        mostly = 2 * len(strays) < len(cells) and not graded and want != "key"
        return {"text": strays[0]} | ({"mixed": "dates" if dated else "numbers"} if mostly else {})


def _counts(name: str, want: Want | None) -> list[str]:
    """List the ways in which a column's numbers may stand for dates, going by its name and role."""
    parts = words(name)
    if want != "number" and _DATE_WORDS.intersection(parts[-1:]) and parts[-2:] != ["to", "date"]:
        return list(COUNTS)
    return ["%Y%m%d", "%Y%m"][: 1 if "week" in parts else 2] if want == "time" else []


def _typed(cells: pl.Series) -> Signs:
    if cells.dtype == pl.Boolean:
        return {"boolean": ""}
    if cells.dtype.is_numeric():
        if not cells.dtype.is_integer():
            return {"number": "", "dressed": ""}
        wide = cells.dtype in (pl.UInt64, pl.Int128) and (cells > 2**63 - 1).any()
        return {"number": ""} | ({"code": ""} if wide else {})
    if cells.dtype == pl.Date:
        return {"date": ""}
    return {"date": "", "datetime": ""} | ({"clock": ""} if _has_clock(cells) and _zoned(cells) else {})


def _zoned(moments: pl.Series) -> bool:
    return isinstance(moments.dtype, pl.Datetime) and moments.dtype.time_zone is not None


def _has_clock(moments: pl.Series) -> bool:
    return bool((moments.dt.time().cast(pl.Int64) != 0).any())


def _choice(given: str | None, known: dict[str, str], usage: str) -> str | None:
    if given is not None and str(given).lower() not in known:
        raise InputError(f"{usage}, not {given!r}.")
    return None if given is None else known[str(given).lower()]


def _doubt(name: str, signs: Signs, dates: bool) -> str:
    if dates:
        fix = "Add --date-order dmy if the day comes first, or --date-order mdy if the month does."
        if "dmy" in signs:
            return f"Column {name!r} mixes dates such as {signs['dmy']!r} and {signs['mdy']!r}. {fix}"
        return f"The date {signs['either way']!r} in column {name!r} can be read two ways. {fix}"
    fix = "Say which is the decimal mark, with --decimal point or --decimal comma."
    if "." in signs:
        return f"Column {name!r} mixes numbers such as {signs['.']!r} and {signs[',']!r}. {fix}"
    return f"The number {signs['open']!r} in column {name!r} can be read two ways. {fix}"
