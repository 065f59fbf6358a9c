"""Decides each column's form from all the cells seen so far."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import polars as pl

from anygood.errors import InputError
from anygood.options import Spelling
from anygood.reading.cells import DecimalMark
from anygood.reading.raw import ParseAs, ParserHints, RawTable
from anygood.reading.types.dates import date_order
from anygood.reading.types.evidence import ColumnEvidence, Conventions, DateOrder, Want
from anygood.reading.types.examine import examine
from anygood.reading.types.forms import Form, FormKind, Typing
from anygood.reading.types.numbers import decimal_mark
from anygood.reading.types.split import SplitColumn

T = TypeVar("T")
_MARKS = dict.fromkeys([".", "point", "dot"], DecimalMark.POINT) | dict.fromkeys([",", "comma"], DecimalMark.COMMA)
_ORDERS = dict.fromkeys(["dmy", "day-first", "day"], DateOrder.DAY_FIRST)
_ORDERS |= dict.fromkeys(["mdy", "month-first", "month"], DateOrder.MONTH_FIRST)
_TEXT = Form(FormKind.TEXT)


@dataclass(frozen=True)
class _Reading:
    form: Form
    # What to ask the user, where the column is left as text for being ambiguous.
    doubt: str | None = None


@dataclass(frozen=True)
class TypeInference:
    raw: RawTable
    evidence: Mapping[str, ColumnEvidence]
    # The user's word, which overrules the cells.
    decimal: DecimalMark | None
    order: DateOrder | None
    # Those of a table from the same hand, which settle what this one leaves open.
    inherited: Conventions
    wants: Mapping[str, Want] = field(default_factory=dict)
    split: SplitColumn | None = None

    @classmethod
    def start(cls, raw: RawTable, spelling: Spelling, inherited: Conventions) -> "TypeInference":
        return cls(
            raw=raw,
            evidence=dict.fromkeys(raw.names, ColumnEvidence()),
            decimal=_choice(spelling.decimal, _MARKS, "--decimal takes point or comma"),
            order=_choice(spelling.date_order, _ORDERS, "--date-order takes dmy or mdy"),
            inherited=inherited,
        )

    def having_seen(self, rows: pl.DataFrame, names: Iterable[str]) -> "TypeInference":
        """Add what these columns show, and the split column if the rows have it."""
        evidence = dict(self.evidence)
        for name in names:
            known = evidence[name]
            if not known.text.found:
                evidence[name] = known | examine(rows[name], known, self.wants.get(name))
        split = self.split
        if split and split.column in rows:
            split = split.having_seen(rows[split.column])
        if evidence == self.evidence and split == self.split:
            return self
        return replace(self, evidence=evidence, split=split)

    def wanting(self, wants: Mapping[str, Want], split: str | None) -> tuple["TypeInference", list[str]]:
        """Take on the roles' needs. Also give the columns to examine afresh, as a role changes what they show."""
        afresh = [name for name, want in wants.items() if not (want is Want.NUMBER and self.is_numeric(name))]
        revised = replace(
            self,
            evidence={**self.evidence, **dict.fromkeys(afresh, ColumnEvidence())},
            wants={**self.wants, **wants},
            split=SplitColumn(split) if split else None,
        )
        return revised, afresh

    def is_numeric(self, name: str) -> bool:
        return self.typing.forms[name].kind in (FormKind.NUMBER, FormKind.WHOLE)

    @cached_property
    def conventions(self) -> Conventions:
        columns = [column for column in self.evidence.values() if not column.text.found]
        return Conventions(
            marks=frozenset(mark for column in columns for mark in column.numbers.proven_marks),
            orders=frozenset(order for column in columns for order in column.dates.proven_orders),
        )

    @cached_property
    def typing(self) -> Typing:
        return Typing({name: reading.form for name, reading in self._readings.items()}, self.split)

    @property
    def doubts(self) -> dict[str, str]:
        return {name: reading.doubt for name, reading in self._readings.items() if reading.doubt}

    @property
    def role_doubts(self) -> list[str]:
        """The doubts that stop the run, because their columns have a role."""
        return [doubt for name, doubt in self.doubts.items() if name in self.wants]

    def parser_hints(self) -> ParserHints:
        """Name the columns that a parser may type, because any cell that would change their form makes it fail."""
        return {name: hint for name in self.evidence if (hint := self._parser_hint(name))}

    def _parser_hint(self, name: str) -> ParseAs | None:
        column, mark = self.evidence[name], self.typing.forms[name].decimal
        numbers = column.numbers
        # A parser would take the label 007 for 7.
        if not self.is_numeric(name) or self.wants.get(name) in (Want.KEY, Want.LABEL):
            return None
        if column.has_missing_markers or numbers.has_formatting:
            return None
        if not numbers.has_non_integer:
            return ParseAs.INTEGER
        if mark in numbers.proven_marks or (mark is self.raw.decimal and not numbers.ambiguous_has_comma):
            return ParseAs.POINT_DECIMAL if mark is DecimalMark.POINT else ParseAs.COMMA_DECIMAL
        return None

    @cached_property
    def _readings(self) -> dict[str, _Reading]:
        marks = self.conventions.marks or self.inherited.marks
        orders = self.conventions.orders or self.inherited.orders
        readings = {}
        for name, column in self.evidence.items():
            mark = self.decimal or decimal_mark(column.numbers, marks, self.raw.decimal)
            order = self.order or date_order(column.dates, orders)
            form = self._form(name, mark or DecimalMark.POINT, order or DateOrder.DAY_FIRST)
            if form.kind is FormKind.TEXT or (mark and order):
                readings[name] = _Reading(form)
            else:
                readings[name] = _Reading(_TEXT, _date_doubt(name, column) if mark else _number_doubt(name, column))
        return readings

    def _form(self, name: str, mark: DecimalMark, order: DateOrder) -> Form:
        column, want = self.evidence[name], self.wants.get(name)
        if want is Want.NUMBER:
            return Form(FormKind.NUMBER, decimal=mark)
        if column.text.found or want is Want.TEXT:
            return _TEXT
        if column.holds_dates:
            dates = column.dates
            kind = FormKind.DATETIME if dates.has_time_of_day or dates.stored_as_datetime else FormKind.DATE
            return Form(kind, decimal=mark, order=order, utc=dates.has_time_of_day, count=dates.count)
        if column.has_steps:
            return Form(FormKind.STEP)
        if not column.numbers.found:
            return Form(FormKind.BOOLEAN) if column.has_booleans else _TEXT
        if want is not Want.TIME and self._numbers_are_labels(column, want):
            return _TEXT
        return Form(FormKind.NUMBER, decimal=mark) if column.numbers.has_non_integer else Form(FormKind.WHOLE)

    def _numbers_are_labels(self, column: ColumnEvidence, want: Want | None) -> bool:
        if column.numbers.has_non_integer:
            # As keys, 1.10 and 1.1 differ.
            return column.stored_as_text and want is Want.KEY
        return column.numbers.has_code or (column.stored_as_text and self.raw.typed)


def _choice(given: str | None, known: Mapping[str, T], usage: str) -> T | None:
    if given is None:
        return None
    if str(given).lower() not in known:
        raise InputError(f"{usage}, not {given!r}.")
    return known[str(given).lower()]


def _date_doubt(name: str, column: ColumnEvidence) -> str:
    dates = column.dates
    fix = "Add --date-order dmy if the day comes first, or --date-order mdy if the month does."
    if dates.proven_orders:
        return (
            f"Column {name!r} mixes dates such as {dates.day_first_example!r} and {dates.month_first_example!r}. {fix}"
        )
    return f"The date {dates.ambiguous_example!r} in column {name!r} can be read two ways. {fix}"


def _number_doubt(name: str, column: ColumnEvidence) -> str:
    numbers = column.numbers
    fix = "Say which is the decimal mark, with --decimal point or --decimal comma."
    if numbers.proven_marks:
        return f"Column {name!r} mixes numbers such as {numbers.point_example!r} and {numbers.comma_example!r}. {fix}"
    return f"The number {numbers.ambiguous_example!r} in column {name!r} can be read two ways. {fix}"
