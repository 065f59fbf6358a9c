"""Numbers and lists as a reader wants to see them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time

from anygood.roles import ORDER

SIGNS = "$€£¥₹₩"
DIGITS = 3
# All that a double holds.
MOST_DIGITS = 15
# Outside these sizes a number is written with an exponent.
SMALLEST_PLAIN = 1e-5
LARGEST_PLAIN = 1e15
# A cell of the user's table keeps more digits than a score.
CELL_DIGITS = 6


def number(value: float, digits: int = DIGITS) -> str:
    """Round to significant digits, but keep every digit before the point."""
    if value == 0 or not math.isfinite(value):
        return f"{value + 0:g}".replace("-0", "0")
    if not SMALLEST_PLAIN <= abs(value) < LARGEST_PLAIN:
        return f"{value:.{digits}g}"
    text = f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def near(value: float, miss: float) -> str:
    """Write a value with enough digits for a miss of the given size to show."""
    extra = math.ceil(math.log10(abs(value) / abs(miss))) if value and miss else 0
    return number(value, min(MOST_DIGITS, max(DIGITS, extra + 2)))


def percent(share: float) -> str:
    """Write a share as a percentage that never rounds to 0% or 100% unless it is."""
    if 0 < abs(share) < 0.0001:
        return "under 0.01%"
    if 0.9999 < share < 1:
        return "over 99.99%"
    return number(100 * share, 4 if 0.995 <= share < 1 else 2) + "%"


def supported(value: float, low: float | None = None, high: float | None = None) -> float:
    """Round to the first digit of the interval's half width, since any later digit is noise. Without one, keep two."""
    if not value or not math.isfinite(value):
        return value
    first = math.floor(math.log10(abs(value)))
    place = first - 1
    if low is not None and high is not None and math.isfinite(high - low):
        place = math.floor(math.log10((high - low) / 2)) if high > low else first - DIGITS
    if place >= first:
        # One digit alone could be a third off, so it goes by halves.
        return round(round(2 * value, -first) / 2, 1 - first)
    return round(value, -max(place, first - DIGITS + 1))


def rough_percent(share: float, low: float | None, high: float | None) -> str:
    """Write a share with the digits that its interval supports, but never as the whole unless it is."""
    rounded = supported(share, low, high)
    return percent(share if rounded == 1 else rounded)


def series_bias(bias: float, too_high: float | None) -> str:
    """`too_high` is the predicted total over the actual one, less 1, where that has a meaning."""
    size = number(abs(bias)) if too_high is None else percent(abs(too_high))
    return f"{size} too {'low' if bias > 0 else 'high'}"


def capitalised(text: str) -> str:
    """Start a sentence, and keep the case of any name in it."""
    return text[:1].upper() + text[1:]


def with_article(noun: str) -> str:
    if noun.lower().startswith(("a ", "an ", "one ")):
        return noun
    return f"{'an' if re.match('(?i)[aeio]|hour|u(?!ni|s[aeu])', noun) else 'a'} {noun}"


def possessive(noun: str) -> str:
    return noun + ("'" if noun.endswith("s") else "'s")


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listing(items: Iterable[str], most: int = 6, last: str = "and") -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def cell(value: object) -> str:
    """Write a value from the user's table."""
    if value is None:
        return "(blank)"
    if isinstance(value, date):
        clock = f" {_time_of_day(value.time())}" if isinstance(value, datetime) and value.time() != time() else ""
        return f"{value.day} {value:%b %Y}{clock}"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < LARGEST_PLAIN else number(value, CELL_DIGITS)
    return str(value)


def _time_of_day(clock: time) -> str:
    """Give seconds only where there are any, so that two times never read the same."""
    return clock.isoformat("auto" if clock.second or clock.microsecond else "minutes")


def moment(column: str, value: object) -> str:
    """Name a point in time: a date speaks for itself, and a number needs its column."""
    return cell(value) if isinstance(value, date) else f"{'row' if column == ORDER else column} {cell(value)}"


def span(low: object, high: object) -> str:
    """Write a range of a column's values."""
    if low == high:
        return cell(low)
    if isinstance(low, float) and isinstance(high, float) and math.isfinite(high - low) and (low % 1 or high % 1):
        places = DIGITS - 1 - math.floor(math.log10(high - low))
        return f"{number(round(low, places), MOST_DIGITS)} to {number(round(high, places), MOST_DIGITS)}"
    return f"{cell(low)} to {cell(high)}"


@dataclass(frozen=True)
class Unit:
    """Writes amounts: a currency sign goes before the number, any other unit after it."""

    label: str | None = None

    def __call__(self, value: float, digits: int = DIGITS) -> str:
        return self.attach(number(value, digits))

    @property
    def brief(self) -> "Unit":
        """For the other amounts in a sentence: a sign is repeated, and a word is not."""
        return self if self.label and self.label in SIGNS + "%" else Unit()

    def attach(self, text: str) -> str:
        if not self.label:
            return text
        if self.label in SIGNS:
            if text[-2:-1] == ".":
                # Money has two decimals or none.
                text += "0"
            return f"-{self.label}{text[1:]}" if text.startswith("-") else self.label + text
        return text + self.label if self.label == "%" else f"{text} {self.label}"
