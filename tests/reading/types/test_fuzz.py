"""Numbers and dates that Python wrote are read back as they were, and junk raises nothing but InputError."""

import csv
import io
import os
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import polars as pl
import pytest

from anygood.errors import InputError
from anygood.options import Spelling
from anygood.reading import read_frame

CASES = int(os.environ.get("ANYGOOD_FUZZ", 30))
MARKS = [("", "."), (",", "."), (" ", "."), ("'", "."), ("", ","), (".", ","), (" ", ","), ("\u202f", ",")]
UNITS = ["{}", "{}", "${}", "{} €", "CHF {}", "£{}", "{}%", "{} %"]
NEGATIVES = ["-{}", "−{}", "({})", "{}-"]
DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y", "%d %b %Y", "%B %d, %Y"]
DAYS += ["%d-%b-%y", "%a, %d %b %Y", "%Y年%m月%d日"]
CLOCKS = ["", "", " %H:%M", " %H:%M:%S", " %I:%M %p", " %H:%M:%S.%f", " %H:%M:%S%z", "T%H:%M:%S%z"]
PIECES = [*"0123456789" * 3, *"-+.,/: ()%$€eETZ'[]", "2024", "-01", "12:", "9" * 20, "inf", "Jan", "Q1", "W53", "pm"]
PIECES += ["٣", "²", "１", "\u00a0", "1e999", "0000", "9999-12-31", "+99:99", "tensor("]


def written(cells, name="value"):
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([[name, "n"], *([cell, 1] for cell in cells)])
    return io.StringIO(text.getvalue())


def test_numbers_are_read_as_written():
    for seed in range(CASES):
        rng = random.Random(seed)
        (thousands, point), unit, negative = rng.choice(MARKS), rng.choice(UNITS), rng.choice(NEGATIVES)
        places, digits = rng.choice([0, 1, 2, 3, 4]), rng.randint(1, 12)
        values = [Decimal(rng.randint(-(10**digits), 10**digits)).scaleb(-places) for _ in range(rng.randint(1, 12))]
        marks = str.maketrans({",": thousands, ".": point})
        sizes = [unit.format(f"{abs(value):,f}".translate(marks)) for value in values]
        cells = [negative.format(size) if value < 0 else size for value, size in zip(values, sizes, strict=True)]
        expected = pytest.approx([float(value / (100 if "%" in unit else 1)) for value in values], rel=1e-14)
        like = {"value": pl.Float64()}
        assert read_frame(written(cells), Spelling(decimal=point), like)["value"].to_list() == expected, cells
        # Three decimals can pass for thousands, where the documented rules choose.
        if places != 3:
            with suppress(InputError):
                assert read_frame(written(cells), like=like)["value"].to_list() == expected, cells


def test_dates_are_read_as_strptime_reads_them():
    for seed in range(CASES):
        rng = random.Random(seed)
        day, clock = rng.choice(DAYS), rng.choice(CLOCKS)
        pattern = ("%Y-%m-%d" if clock.startswith("T") else day) + clock
        zone = timezone(timedelta(minutes=rng.choice([0, 60, -300, 330, -210, 765])))
        moments = [
            datetime(1970, 1, 1, tzinfo=zone) + timedelta(rng.uniform(0, 35_000)) for _ in range(rng.randint(1, 9))
        ]
        cells = [moment.strftime(pattern) for moment in moments]
        parsed = [datetime.strptime(cell, pattern) for cell in cells]
        expected = [moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment for moment in parsed]
        for order in ("mdy" if pattern.startswith("%m") else "dmy", None):
            found = read_frame(written(cells), Spelling(date_order=order))["value"]
            # Without the order, dates that can be read both ways stay text.
            if order or found.dtype != pl.String:
                assert found.cast(pl.Datetime("us")).to_list() == expected, cells


@pytest.mark.parametrize("role", ["actual", "time", "by"])
def test_junk_is_read_or_refused(read, role):
    for seed in range(CASES):
        rng = random.Random(seed)
        sound = rng.choice(["1.5", "1,5", "20240131", "2024-01-31", "13/01/2024 10:30", "2024-01-31T10:30:00+01:00"])
        cells = [sound] * rng.choice([0, 3, 40])
        for _ in range(rng.randint(1, 4)):
            at, junk = rng.randint(0, len(sound)), "".join(rng.choices(PIECES, k=rng.randint(1, 5)))
            cells.append(rng.choice([junk, sound[:at] + junk + sound[at + 1 :]]))
        name = rng.choice(["value", "date"])
        with suppress(InputError):
            table = read({name: cells, "y": [1] * len(cells), "pred": [2] * len(cells)}, **{role: name})
            assert table.frame.height == len(cells), cells
