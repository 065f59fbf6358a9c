"""What trees may take of the time. They give every later row what they learned of the last period that they saw."""

from dataclasses import replace
from enum import Enum

import numpy as np

from anygood.fitting.cases import Cases
from anygood.fitting.encoding import Encoding, Number

# Trees see this last share of the training periods as one, so that no holiday sets the level of all that follows.
RECENT = 0.2


class TimeUse(Enum):
    """From least to most, each in the words of the report."""

    NOTHING = "left out {}, which did not help to predict later rows"
    CALENDAR = "took only the calendar from {}, since its trend did not help to predict later rows"
    TREND = "carries forward the level of the last fifth of {}"


def using_time(encoding: Encoding, cases: Cases, use: TimeUse) -> Encoding:
    time = cases.source.roles.time[0]
    numbers = [number for number in encoding.numbers if number.column != time]
    if use is TimeUse.TREND:
        numbers += [_with_recent_as_one(number, cases) for number in encoding.numbers if number.column == time]
    calendar = use is not TimeUse.NOTHING
    categories = tuple(category for category in encoding.categories if calendar or category.column != time)
    return replace(encoding, numbers=tuple(numbers), categories=categories)


def _with_recent_as_one(number: Number, cases: Cases) -> Number:
    return replace(number, ceiling=float(np.quantile(np.unique(number.values(cases)), 1 - RECENT, method="higher")))
