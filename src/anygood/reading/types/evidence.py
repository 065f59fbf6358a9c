"""What a column's cells have shown about how it is written. Evidence only grows: `earlier | later` keeps both."""

from dataclasses import dataclass, is_dataclass, replace
from enum import Enum, StrEnum, auto
from typing import Self

from anygood.reading.cells import DecimalMark


class Want(Enum):
    """What a role needs of its column."""

    NUMBER = auto()
    TIME = auto()
    # A label may be a number.
    LABEL = auto()
    # A key is never rounded into another.
    KEY = auto()
    TEXT = auto()


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class DateCount(Enum):
    """How a number can stand for a date."""

    SHEET_DAYS = auto()
    YEAR_MONTH = auto()
    YEAR_MONTH_DAY = auto()
    SECONDS = auto()
    MILLISECONDS = auto()
    MICROSECONDS = auto()
    NANOSECONDS = auto()


@dataclass(frozen=True)
class _Growing:
    def __or__(self, later: Self) -> Self:
        """Keep whatever either has shown, and of two examples the earlier."""
        merged = {}
        for name, mine in vars(self).items():
            theirs = getattr(later, name)
            if mine != theirs:
                merged[name] = mine | theirs if is_dataclass(mine) else mine or theirs
        return replace(self, **merged) if merged else self


@dataclass(frozen=True)
class NumberEvidence(_Growing):
    found: bool = False
    # A cell that is a number under one decimal mark only, as 1.5 or 1.234,5.
    point_example: str | None = None
    comma_example: str | None = None
    # A cell that is a number under either mark, as 1.251, and what else such cells had.
    ambiguous_example: str | None = None
    ambiguous_has_comma: bool = False
    ambiguous_has_currency: bool = False
    ambiguous_ends_in_zero: bool = False
    # A number with neither point nor comma, as 980.
    has_unmarked: bool = False
    # A number that is more than digits and a sign, as 1.5 or $3.
    has_non_integer: bool = False
    # A number that no CSV parser reads, as $3, (5) or 1 200.
    has_formatting: bool = False
    has_percent: bool = False
    # Digits that an integer would not keep, as 007 or a twenty-digit account.
    has_code: bool = False

    @property
    def proven_marks(self) -> frozenset[DecimalMark]:
        examples = {DecimalMark.POINT: self.point_example, DecimalMark.COMMA: self.comma_example}
        return frozenset(mark for mark, example in examples.items() if example)


@dataclass(frozen=True)
class DateEvidence(_Growing):
    found: bool = False
    # A cell that is a date in one order only, as 13/03/2024.
    day_first_example: str | None = None
    month_first_example: str | None = None
    # A cell that is another date in each order, as 02/03/2024.
    ambiguous_example: str | None = None
    # A time other than midnight, which a zone must move to UTC.
    has_time_of_day: bool = False
    stored_as_datetime: bool = False
    count: DateCount | None = None

    @property
    def proven_orders(self) -> frozenset[DateOrder]:
        examples = {DateOrder.DAY_FIRST: self.day_first_example, DateOrder.MONTH_FIRST: self.month_first_example}
        return frozenset(order for order, example in examples.items() if example)


@dataclass(frozen=True)
class TextEvidence(_Growing):
    found: bool = False
    # The cell that made the column text.
    example: str | None = None
    # What most of its cells are nevertheless.
    among_numbers: bool = False
    among_dates: bool = False


@dataclass(frozen=True)
class ColumnEvidence(_Growing):
    numbers: NumberEvidence = NumberEvidence()
    dates: DateEvidence = DateEvidence()
    text: TextEvidence = TextEvidence()
    has_booleans: bool = False
    # Names of months or weekdays, or times of day.
    has_steps: bool = False
    # Its numbers or dates arrived as text.
    stored_as_text: bool = False
    # A missing value that is spelled out, as NA.
    has_missing_markers: bool = False

    @property
    def holds_dates(self) -> bool:
        return not self.text.found and (self.dates.found or self.dates.count is not None)

    @property
    def holds_numbers(self) -> bool:
        return self.numbers.found and not self.text.found and not self.holds_dates


@dataclass(frozen=True)
class Conventions:
    """The decimal marks and date orders that a table's cells have proven."""

    marks: frozenset[DecimalMark] = frozenset()
    orders: frozenset[DateOrder] = frozenset()
