"""A worst row is named by the number that a spreadsheet shows beside it."""

import csv

import numpy as np
import openpyxl
import pytest

import anygood
from anygood.reading.formats import text
from tests.reports import finding, model_of


def untidy_rows(seed):
    """A title, blank lines, a repeated header and cells of two lines, with one far miss."""
    rng = np.random.default_rng(seed)
    header, rows = ["remark", "actual", "predicted"], [["Sales, north"], []]
    rows.append(header)
    for place in range(400):
        predicted = round(rng.uniform(50, 150), 3)
        actual = round(predicted + rng.normal(0, 3) + 900 * (place == 333), 3)
        rows.append(["two\nlines" if rng.random() < 0.02 else "plain", actual, predicted])
        rows += [[]] * (rng.random() < 0.02) + [header] * (place == 200)
    return rows


def assert_lines_hold_their_rows(path, rows, **options):
    report = anygood.check(path, **options)
    worst = model_of(report).worst
    assert [rows[miss.line - 1][1] for miss in worst] == [miss.actual for miss in worst]
    return report


@pytest.mark.parametrize("block_bytes", [700, 2**20])
@pytest.mark.parametrize("seed", range(3))
def test_a_text_file(tmp_path, monkeypatch, seed, block_bytes):
    monkeypatch.setattr(text, "FIRST_BYTES", 5 * block_bytes)
    monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
    with (path := tmp_path / "sales.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows := untidy_rows(seed))
    report = assert_lines_hold_their_rows(path, rows)
    line = model_of(report).worst[0].line
    assert f"(line {line})" in finding(report, "outliers").text
    assert f"| {line} |" in report.to_markdown()


def test_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    for row in (rows := [[], [], *untidy_rows(0)]):
        book.active.append(row)
    book.save(tmp_path / "sales.xlsx")
    assert_lines_hold_their_rows(tmp_path / "sales.xlsx", rows)


def test_a_fitted_table_keeps_its_lines(tmp_path):
    with (path := tmp_path / "sales.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows := untidy_rows(0))
    worst = model_of(anygood.fit(path, target="actual", features="predicted")).worst
    assert [rows[miss.line - 1][1] for miss in worst] == [miss.actual for miss in worst]


def test_parts_and_frames_have_no_lines(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("actual,predicted\n1,2\n3,5\n")
    for data in (tmp_path, {"actual": [1, 3], "predicted": [2, 5]}):
        assert {miss.line for miss in model_of(anygood.check(data)).worst} == {None}
