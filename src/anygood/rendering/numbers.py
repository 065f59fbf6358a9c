"""Writes scores and columns of numbers, with digits that line up and show the differences that matter."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from anygood.formatting import Unit, number
from anygood.metrics.catalogue import METRICS
from anygood.result import About, Estimate

MISSING = "n/a"
# Past these, a number is easier to read with an exponent.
MAX_PLACES = 12
MAX_PLAIN = 1e15
# A column's smallest value keeps one digit, unless it is under this share of the largest.
NEGLIGIBLE_SHARE = 1e-6
# An interval narrower than this share of its value is rounding noise, as is a smaller distance from a limit.
MIN_RELATIVE_WIDTH = 1e-7
MIN_SHORTFALL = 1e-10


def to_places(size: float, digits: int = 3) -> Callable[[float | None], str]:
    """Give a writer that keeps the decimals which show `digits` digits of a number of this size."""
    places = max(0, digits - 1 - math.floor(math.log10(size))) if 0 < size < math.inf else 0

    def write(value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return MISSING
        return number(value, digits) if places > MAX_PLACES or abs(value) >= MAX_PLAIN else f"{value:z,.{places}f}"

    return write


def alike(values: Iterable[float | None], digits: int = 3) -> Callable[[float | None], str]:
    """Give a writer for a column: `digits` digits of its middle value, and at least one of a much smaller one."""
    sizes = sorted(abs(value) for value in values if value)
    if not sizes:
        return to_places(0, digits)
    shows_smallest = max(sizes[0] * 10 ** (digits - 1), sizes[-1] * NEGLIGIBLE_SHARE)
    return to_places(min(sizes[len(sizes) // 2], shows_smallest), digits)


@dataclass(frozen=True)
class Written:
    value: str
    interval: str = ""
    # The value without a unit that is a word.
    bare: str = MISSING

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


def written(estimate: Estimate, unit: Unit, factor: float = 1, limit: float | None = None, digits: int = 3) -> Written:
    """Write an estimate so that its ends differ, and it does not round to a `limit` that it has not reached."""
    if estimate.value is None:
        return Written(MISSING)
    value = estimate.value * factor
    ends = [end * factor for end in (estimate.low, estimate.high) if end is not None]
    sizes = [abs(value)]
    if len(ends) == 2 and (width := ends[1] - ends[0]) > MIN_RELATIVE_WIDTH * abs(value):
        sizes = [width if ends[0] < 0 < ends[1] and abs(value) < width else abs(value), width * 10 ** (digits - 1)]
    if limit is not None and (short := abs(limit - value)) > MIN_SHORTFALL:
        sizes.append(short * 10 ** (digits - 1))
    write = to_places(min(sizes), digits)
    sign = unit.brief
    interval = " to ".join(sign.attach(write(end)) for end in ends) if len(ends) == 2 else ""
    mark = "~" if estimate.approximate else ""
    return Written(value=mark + unit.attach(write(value)), interval=interval, bare=mark + sign.attach(write(value)))


def share(estimate: Estimate) -> Written:
    return written(estimate, Unit("%"), factor=100, limit=100, digits=2)


def unit_of(metric: str, about: About) -> Unit:
    labels = {"target": about.unit, "currency": about.currency, "percent": "%", "share": "%"}
    return Unit(labels.get(METRICS[metric].unit))


def score(metric: str, estimate: Estimate, about: About) -> Written:
    if METRICS[metric].unit == "share":
        return share(estimate)
    return written(estimate, unit_of(metric, about), limit=1 if METRICS[metric].better == "higher" else None)


def with_unit(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit and not name.lower().endswith(" " + unit.lower()) and name != unit else name


def metric_heading(metric: str, about: About) -> str:
    return with_unit(METRICS[metric].label, unit_of(metric, about).label)
