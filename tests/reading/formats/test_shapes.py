"""Line breaks in cells, many parts and times of day take quick paths, which must read what the careful ones do."""

import csv
import io
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from anygood import InputError

REMARKS = ["paid", "called,\nno answer", 'said "no"\n\ntwice', "a,b", "open"]


def written(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", range(4))
def test_line_breaks_in_cells_across_blocks(read, seed):
    remarks = np.random.default_rng(seed).choice(REMARKS, 500).tolist()
    rows = [[row, remark, "shop", "north", row + 0.5] for row, remark in enumerate(remarks)]
    rows[431][0] = "oops"
    table = read(written([["actual", "remark", "kind", "region", "predicted"], *rows]))
    assert table["remark"] == remarks
    assert table.predicted == [row + 0.5 for row in range(500)]
    assert f"'oops' at line {2 + 431 + ''.join(remarks[:431]).count(chr(10))}," in table.notes


def parts(save, count, ending=lambda part, rows: ""):
    for part in range(count):
        rows = [(f"shop {row % 7}", 10 + (part * 20 + row) * 7 % 31, 20 + row) for row in range(20)]
        path = save("shop,actual,predicted\n" + written(rows) + ending(part, rows), f"parts/{part:02}.csv")
    return path.parent


def test_many_parts_keep_their_rows_and_places(read, save):
    table = read(parts(save, 30, lambda part, _: "shop 1,oops,3\nshop 2,4,3\n" if part == 17 else ""))
    assert table.frame.height == 602
    assert "'oops' at line 22 of 17.csv" in table.notes


def test_each_part_may_end_with_a_total_or_a_note(read, save):
    def total(_, rows):
        return f"Total,{sum(row[1] for row in rows)},{sum(row[2] for row in rows)}\n"

    assert read(parts(save, 12, total)).table.dropped == {"totals row": 12}
    noted = parts(save, 12, lambda part, _: "Source: the ledger,,\n" if part == 5 else "")
    assert read(noted).table.dropped == {"note below the table": 1}


def test_a_later_part_with_the_same_header_is_still_checked(read, save):
    with pytest.raises(InputError, match=r"4 cells on line 22 of 03\.csv"):
        read(parts(save, 5, lambda part, _: "a,b,1,2\n" if part == 3 else ""))


@pytest.mark.parametrize(
    "spelling", ["%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M:%S,%f", "%Y-%m-%dT%H:%M:%S.%f%z", "%d %b %Y %H:%M"]
)
def test_times_of_day_are_those_that_python_reads(read, spelling):
    start, steps = datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=-5.5))), np.random.default_rng(0).random(400)
    cells = [(start + timedelta(days=365 * step)).strftime(spelling) for step in steps]
    table = read(written([["date", "actual", "predicted"], *([cell, row, row + 1] for row, cell in enumerate(cells))]))
    moments = (datetime.strptime(cell, spelling) for cell in cells)
    assert table["date"] == [each.replace(tzinfo=None) - (each.utcoffset() or timedelta()) for each in moments]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("sign", ["", "$"])
def test_a_subtotal_is_found_however_late_the_first_comes(read, sign):
    rows = []
    for region in ("North", "South"):
        own = [(region, 10 + row * 7 % 31, 20 + row % 9) for row in range(400)]
        rows += [*own, (f"{region} Total", sum(row[1] for row in own), sum(row[2] for row in own))]
    table = read(written([("region", "actual", "predicted"), *((a, f"{sign}{b}", f"{sign}{c}") for a, b, c in rows)]))
    assert (table.frame.height, table.table.dropped) == (800, {"totals row": 2})


@pytest.mark.parametrize("label", ["", "-", "2024"])
def test_each_part_may_end_with_a_total_that_has_no_name(read, save, label):
    def total(_, rows):
        return f"{label},{sum(row[1] for row in rows)},{sum(row[2] for row in rows)}\n"

    assert read(parts(save, 6, total)).table.dropped == {"totals row": 6}


def test_a_later_part_may_have_units_or_other_quotes(read, save):
    folder = parts(save, 2)
    save("shop,actual,predicted\n,kg,kg\nshop 1,3,4\nshop 2,5,4\n", "parts/02.csv")
    save("shop,actual,predicted\n'a, b',3,4\n'c, d',5,4\n", "parts/03.csv")
    assert read(folder)["shop"][40:] == ["shop 1", "shop 2", "a, b", "c, d"]
