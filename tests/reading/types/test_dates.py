from datetime import date, datetime

import pytest

from anygood.errors import InputError


def dated(cells, name="date"):
    return f"{name},y,pred\n" + "".join(f'"{cell}",1,2\n' for cell in cells)


DAYS = [date(2024, 3, 2), date(2024, 3, 13), date(2024, 4, 1)]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%Y/%m/%d",
        "%d %b %Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%A, %d %B %Y",
        "%d%b%Y",
        "%Y%m%d",
        "%Y年%m月%d日",
        "%Y-%m-%d 00:00:00",
        "%Y-%m-%dT00:00:00.000Z",
        "%Y-%m-%d 00:00:00+01:00",
        "%m/%d/%Y 12:00 AM",
    ],
)
def test_days_in_each_spelling(read, spelling):
    table = read(dated(day.strftime(spelling) for day in DAYS))
    assert (table["date"], table.roles.time) == (DAYS, ("date",))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-13T14:30:00",
        "2024-03-13 14:30",
        "3/13/2024 2:30 PM",
        "13. März 2024 14:30",
        "2024-03-13T15:30:00+01:00",
        "2024-03-13 09:30:00.000 -0500",
        "Wed, 13 Mar 2024 14:30:00 GMT",
        "45364.6041666667",
        "1710340200",
        "1710340200000",
    ],
)
def test_moments_in_each_spelling(read, cell):
    assert read(dated([cell] * 2))["date"] == [datetime(2024, 3, 13, 14, 30)] * 2


def test_the_hour_that_comes_twice_stays_two_hours(read):
    first, second = read(dated(["2024-10-27T02:30:00+02:00", "2024-10-27T02:30:00+01:00"]))["date"]
    assert (second - first).seconds == 3600


@pytest.mark.parametrize(
    ("cell", "value"),
    [(cell, date(2024, 4, 1)) for cell in ("2024-04", "2024Q2", "Q2 2024", "Apr 2024", "Apr-24", "202404", "2024-W14")]
    + [("April", 4), ("Thu", 4), ("04", 4), ("04:30", 4.5)],
)
def test_periods_asked_for_as_time(read, cell, value):
    assert read(dated([cell] * 2, "when"), time="when")["when"] == [value] * 2


def test_ambiguous_dates_need_the_option(read):
    text = dated(["02/03/2024", "01/04/2024"])
    with pytest.raises(InputError, match=r"'02/03/2024'.*two ways.*--date-order"):
        read(text)
    assert read(text, date_order="dmy")["date"][0] == date(2024, 3, 2)
    assert read(text, date_order="mdy")["date"][0] == date(2024, 2, 3)
    assert "read as text" in read(text, time="none").notes
    with pytest.raises(InputError, match="mixes dates"):
        read(dated(["13/03/2024", "03/14/2024"]))


def test_only_real_dates_under_a_telling_name_are_time(read):
    assert read(dated(DAYS, "birth_date")).roles.time == ()
    assert read(dated([1, 2, 3], "day")).roles.time == ()
    assert read(dated([45000, 46000], "sales_to_date"))["sales_to_date"] == [45000, 46000]
    assert read(dated(DAYS, "Week")).roles.time == ("Week",)
    assert read(dated(DAYS), time="none").roles.time == ()
    assert read("day,hr,y,pred\n1,0,1,2\n", time="day,hr").roles.time == ("day", "hr")


def test_a_day_that_does_not_exist_is_named(read):
    table = read(dated([*DAYS, "2024-02-31"]))
    assert table["date"] == [*DAYS, None]
    assert "'2024-02-31' at line 5" in table.notes


def test_a_time_column_of_words_is_refused(read):
    with pytest.raises(InputError, match="time column 'when' holds 'soon'"):
        read(dated(["soon", "later"], "when"), time="when")
