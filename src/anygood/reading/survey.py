"""Decides each column's form from all the cells seen so far."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from anygood.errors import InputError
from anygood.options import Spelling
from anygood.reading.dates import count_of, date_order, read_steps, survey_dates
from anygood.reading.forms import Form, plain
from anygood.reading.names import words
from anygood.reading.numbers import SHEET_ERROR, Signs, decimal_mark, is_missing, read_numbers, survey_numbers
from anygood.reading.source import Source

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

    def decide(self) -> tuple[dict[str, Form], dict[str, str]]:
        """Give each column's form, and what to ask the user about those left as text for being ambiguous."""
        shown = {sign for signs in self.signs.values() if "text" not in signs for sign in signs}
        forms, doubts = {}, {}
        for name in self.source.names:
            signs = self.signs.get(name, {})
            decimal = self._decimal or decimal_mark(signs, shown & {".", ","}, self.source.decimal)
            order = self._order or date_order(signs, shown & {"dmy", "mdy"})
            forms[name] = self._form(name, signs, decimal or ".", order or "dmy")
            if forms[name].kind != "text" and not (decimal and order):
                forms[name], doubts[name] = Form("text"), _doubt(name, signs, dates=bool(decimal))
        return forms, doubts

    def plain_types(self, forms: dict[str, Form]) -> dict[str, pl.DataType]:
        """Name the columns that a parser may type, because any cell that would change their form makes it fail."""
        types: dict[str, pl.DataType] = {}
        for name, form in forms.items():
            signs = self.signs.get(name, {})
            if form.kind in ("number", "whole") and "gap" not in signs and self.wants.get(name) != "key":
                if "dressed" not in signs:
                    # The parser would take 007 for 7.
                    if self.wants.get(name) != "label":
                        types[name] = pl.Int64()
                elif form.decimal == "." and "fancy" not in signs and ("." in signs or self.source.decimal == "."):
                    types[name] = pl.Float64()
        return types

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
        coded = "code" in signs or (want == "key" and "dressed" in signs and "written" in signs)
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
        dated = want != "number" and _DATE_WORDS.intersection(words(column.name)[-1:])
        if dated and "number" in signs and "text" not in signs and ("number" not in known or "count" in known):
            values = read_numbers(cells, "," if "," in signs else ".") if cells.dtype == pl.String else cells
            if count := known.get("count") or count_of(values):
                moments = Form("datetime", count=count).read(values)
                signs |= {"count": count} | ({"clock": ""} if _has_clock(moments) else {})
        return signs

    def _look_at_text(self, cells: pl.Series, known: Signs, want: Want | None) -> Signs:
        if "," in known and "." not in known and not cells.str.contains(r"[^-0-9,]|,.*,|.-").any():
            return {"dressed": ""} | ({"gap": ""} if cells.str.contains("^[-,]+$").any() else {})
        empty = is_missing(cells) | cells.str.contains(SHEET_ERROR)
        signs: Signs = {"gap": ""} if empty.any() else {}
        cells = cells.filter(~empty)
        if cells.is_empty():
            return signs
        if want != "number" and "number" not in known and cells.str.contains("(?i)^(true|false)$").all():
            return signs | {"boolean": ""}
        if want != "number" and "boolean" in known:
            return {"text": ""}
        if want == "time" and "number" not in known and "date" not in known and not read_steps(cells).has_nulls():
            return signs | {"step": ""}
        glance = cells.head(_GLANCE)
        if want != "number" and not known.keys() & {"number", "date"} and not glance.str.contains(r"\d").any():
            return {"text": ""}
        dated = "date" in known or ("number" not in known and 2 * len(survey_numbers(glance)[1]) > len(glance))
        if dated and want != "number":
            found, strays = survey_dates(cells)
        else:
            found, strays = survey_numbers(cells)
            found |= {"written": ""} | ({"fancy": ""} if cells.cast(pl.Float64, strict=False).has_nulls() else {})
        if strays.is_empty() or want == "number":
            return signs | found
        few = len(strays) <= max(1, _STRAY_SHARE * len(cells)) and (2 * len(strays) < len(cells) or bool(known))
        # Among 1, 2, 3 and "4+", the last is a label like the others.
        labels = want == "key" or (not dated and len(strays) > 1 and cells.n_unique() <= _FEW_LABELS)
        labels |= want == "label" and not dated and cells.n_unique() <= _FEW_LABELS
        return signs | found if few and not (labels and want != "time") else {"text": strays[0]}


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
