"""Random tables read back as the csv module wrote them, and damaged ones raise nothing but InputError.

Set ANYGOOD_FUZZ to a number of seeds for a longer run.
"""

import csv
import io
import os
import random
from contextlib import suppress

import pytest

from anygood.errors import InputError
from anygood.reading.formats.files import file_table
from anygood.reading.formats.workbook import Sheets

SEEDS = range(int(os.environ.get("ANYGOOD_FUZZ", "40")))
LABELS = ["north", "New York", "'Hamlet'", "'90s", "Kids'", "it's", "'", "''", "Smith, John", "x;y", "a|b", "a\tb"]
LABELS += ['5" pipe', '12"', '"Big', '"quoted"', '"', 'a",b', "C:\\data\\", "a\\b", "#1", "Zürich", "", "'a', 'b'"]
BROKEN_LINES = ["two\nlines", "a, b\nc, d", 'ends"\n"starts']
TITLES = [[], [], [["Weekly report"], []], [["Ana's export"]], [["Exported", "2024-05-01"]]]
NOISE = ['"', "'", ",", ";", "\t", "|", " ", "\n", "\r", "\\", '\\"', "\0", "\ufeff", "{", "[", "1", "é", '""', "\n\n"]


def opened(path):
    return file_table(path, Sheets(None, lambda _: True), "utf-8")


def cells_in(path):
    table = opened(path)
    rows = [row for block in table.blocks(table.names, {}) for row in block.frame.rows()]
    return [list(table.names), *([(cell or "").strip() for cell in row] for row in rows)]


def random_table(rng, labels):
    header = ["actual", "predicted", *rng.sample(["shop", "title", "note"], rng.randint(1, 3))]
    rng.shuffle(header)
    labels = rng.sample(labels, rng.randint(1, 5)) + ["plain"] * rng.choice([1, 5, 100])

    def cell(name):
        return round(rng.gauss(50, 30), 2) if name in ("actual", "predicted") else rng.choice(labels)

    return [header, *([cell(name) for name in header] for _ in range(rng.choice([3, 20, 150])))]


def as_spark_writes(rows, separator):
    def cell(text):
        needs_quotes = any(mark in text for mark in (separator, '"', "\n"))
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' if needs_quotes else text

    return "".join(separator.join(cell(str(value)) for value in row) + "\n" for row in rows)


def random_file(rng):
    """Give a file's text, and the table in it."""
    style, separator = rng.choice(["double", "double", "single", "spark"]), rng.choice(",,;\t|")
    rows = random_table(rng, LABELS if style == "single" else LABELS + BROKEN_LINES)
    if style == "spark":
        return as_spark_writes(rows, separator), rows
    quoting = [csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC] + ([csv.QUOTE_MINIMAL] * 3 if style == "double" else [])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=separator,
        quotechar="'" if style == "single" else '"',
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice(quoting),
    ).writerows([*rng.choice(TITLES), *rows])
    return text.getvalue(), rows


@pytest.fixture(params=SEEDS)
def rng(request):
    if request.param % 2:
        request.getfixturevalue("small_blocks")
    return random.Random(request.param)


def test_a_written_table_reads_back(save, rng):
    text, rows = random_file(rng)
    assert cells_in(save(text)) == [list(map(str, row)) for row in rows]


def test_quotes_that_nobody_escaped_lose_no_row_in_silence(save, rng):
    header, *rows = random_table(rng, [label for label in LABELS if "," not in label])
    text = "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])
    with suppress(InputError):
        names, *found = cells_in(save(text))
        assert (names, len(found)) == (header, len(rows)) or "Skipped" in " ".join(opened(save(text)).notes)


def test_a_damaged_file_is_read_or_refused(read, save, rng):
    text, _ = random_file(rng)
    for _ in range(rng.choice([1, 3, 30])):
        at = rng.randrange(min(len(text), rng.choice([30, 10_000])) + 1)
        text = text[:at] + rng.choice(NOISE) + text[at + rng.choice([0, 1, 20]) :]
    with suppress(InputError):
        read(save(text), encoding="utf-8")


def test_noise_is_read_or_refused(read, save, rng):
    text = "".join(rng.choices([*NOISE, "y", "pred", "2.5", ",", "\n"], k=rng.choice([3, 10, 40, 400])))
    with suppress(InputError):
        read(save(text), encoding="utf-8")
