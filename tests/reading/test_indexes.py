import numpy as np
import pandas as pd
import pytest

import anygood
from anygood.errors import InputError

DAYS = pd.date_range("2024-01-01", periods=4)
HOURS = pd.date_range("2024-01-01 09:00", periods=4, freq="h", tz="UTC")
MONTHS = pd.period_range("2024-01", periods=4, freq="M")


def pair(first, second):
    return {"actual": pd.Series([1, 2, 3, 4], first), "predicted": pd.Series([5, 6, 7, 8], second)}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (DAYS, DAYS + pd.Timedelta(days=7)),
        (DAYS, DAYS + pd.Timedelta(days=1)),
        (DAYS, DAYS[::-1]),
        (DAYS, (DAYS + pd.Timedelta(days=7)).astype(str)),
        (MONTHS, MONTHS + 1),
        (HOURS, HOURS.tz_localize(None).tz_localize("Europe/Berlin")),
        ([7, 3, 9, 4], [7, 3, 8, 4]),
        (range(10, 14), range(11, 15)),
        (list("abcd"), list("abce")),
        (pd.MultiIndex.from_product([["a", "b"], DAYS[:2]]), pd.MultiIndex.from_product([["a", "b"], DAYS[2:]])),
    ],
)
def test_other_labels_are_an_error(read, first, second):
    values = pair(first, second)
    for call in (read, anygood.score, lambda actual, predicted: read(actual.to_frame("y"), predicted=predicted)):
        with pytest.raises(InputError, match=r"The indexes of .*\.to_numpy\(\)"):
            call(**values)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([7, 3, 9, 4], None),
        ([7, 3, 9, 4], [0, 1, 0, 1]),
        ([7, 3, 9, 4], pd.array([7, 3, 9, 4])),
        (list("abcd"), None),
        (pd.MultiIndex.from_product([["a", "b"], [1, 2]]), None),
    ],
)
def test_labels_that_agree_or_only_count_rows(read, first, second):
    table = read(**pair(first, second))
    assert (table.predicted, table.roles.time, table.roles.features) == ([5, 6, 7, 8], (), ())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (DAYS, DAYS),
        (DAYS.rename("sold on"), DAYS.as_unit("s")),
        (DAYS, DAYS.date),
        (DAYS, DAYS.astype(str)),
        (DAYS, None),
        (DAYS, range(100, 104)),
        (HOURS, HOURS.tz_convert("Europe/Berlin")),
        (MONTHS, MONTHS.to_timestamp()),
    ],
)
def test_a_date_index_is_the_time(read, first, second):
    values = pair(first, second)
    for table in (read(**values), read(values), read(values["actual"].to_frame("y"), predicted=values["predicted"])):
        assert table.roles.time == (first.name or "index",)
        assert pd.Timestamp(table[table.roles.time[0]][0]).date() == DAYS[0].date()


def test_a_given_time_overrules_the_index(read):
    assert read(**pair(DAYS, DAYS), time="none").roles.time == ()
    assert read(**pair(DAYS, DAYS), time=np.arange(4)).roles.time == ("time",)
