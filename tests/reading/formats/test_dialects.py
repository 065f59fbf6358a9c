"""Random tables, written in random dialects by the standard library, read back as they were."""

import csv
import gzip
import io
import random
from datetime import date, timedelta

import pytest

LABELS = ["north", "Zürich Süd", "a,b", "x;y", 'the "big" one', "two\nlines", "NA", "it's"]


def spell(value, decimal, thousands, negative, currency):
    text = f"{abs(value):,.2f}".translate({ord(","): thousands, ord("."): decimal})
    return negative.format(currency.format(text)) if value < 0 else currency.format(text)


@pytest.mark.parametrize("seed", range(30))
def test_any_dialect_reads_back(read, request, seed):
    rng = random.Random(seed)
    if seed % 2:
        request.getfixturevalue("small_blocks")
    n = rng.choice([5, 30, 120])
    days = [date(2024, 1, 10) + timedelta(row) for row in range(n)]
    labels = [rng.choice(LABELS) for _ in days]
    actual, predicted = ([round(rng.gauss(1, 2) * 10 ** rng.randint(0, 5), 2) for _ in days] for _ in range(2))
    decimal = rng.choice(".,")
    style = (
        decimal,
        rng.choice(["", " ", "'", "." if decimal == "," else ","]),
        rng.choice(["-{}", "({})", "{}-"]),
        rng.choice(["{}", "{}", "${}", "{} EUR"]),
    )
    spelling = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y"])
    rows = [
        [day.strftime(spelling), label, spell(y, *style), spell(p, *style)]
        for day, label, y, p in zip(days, labels, actual, predicted, strict=True)
    ]
    header = ["Date", "Area", "Actual", "Predicted"]
    for extra in (header, [], [""] * 4):
        if rng.random() < 0.3:
            rows.insert(rng.randint(1, len(rows)), extra)
    if rng.random() < 0.3:
        rows.append(["Total", "", spell(sum(actual), *style), spell(sum(predicted), *style)])
    title = rng.choice([[], [], [["Weekly report"], []], [["Exported", "2024-05-01"]]])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows([*title, header, *rows])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    content = text.getvalue().encode(encoding)
    # Only Unicode shows itself for certain.
    given = encoding if encoding == "cp1252" else None

    table = read(gzip.compress(content) if rng.random() < 0.2 else content, encoding=given)
    assert (table.actual, table.predicted, table["Date"], table["Area"]) == (actual, predicted, days, labels)
