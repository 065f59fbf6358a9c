from datetime import date, datetime

import numpy as np
import openpyxl
import pytest

import anygood
from anygood.cli import main
from anygood.rendering.workbook import writer


def sheets(report, folder):
    return openpyxl.load_workbook(report.save(folder / "report.xlsx"))


def records(sheet):
    headings, *rows = sheet.iter_rows(values_only=True)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def test_the_summary_comes_first_and_is_the_first_screen(demo, tmp_path):
    book = sheets(demo, tmp_path)
    summary = dict(book.active.iter_rows(values_only=True))
    assert book.active.title == "Summary"
    assert book.active["A1"].value == "USE WITH CARE"
    assert book.active["A1"].font.bold
    assert summary["Can the test be trusted?"].startswith("Yes.")
    assert "$1.50" in summary["Cost of misses"]
    assert summary["What to do"].startswith("Try allowing for")
    assert {"Findings", "Scores", "Cost", "Coefficients", "Drivers", "Checks", "Notes"} <= set(book.sheetnames)


def test_every_table_is_whole_and_its_numbers_are_exact(large, tmp_path):
    book, model = sheets(large, tmp_path), large.result.models["p"]
    segments = records(book["Segments"])
    assert [(row["Label"], row["Rows"]) for row in segments] == [
        (s.label, s.n) for each in model.segments.values() for s in each
    ]
    assert len(segments) == 6_000
    assert [row["Actual"] for row in records(book["Worst rows"])] == pytest.approx(
        [m.actual for m in model.worst], rel=1e-15
    )
    [rmse] = (row for row in records(book["Scores"]) if row["Score"] == "RMSE")
    assert rmse["Value, 95% low"] == pytest.approx(model.scores["rmse"].low, rel=1e-15)


def test_every_model_and_series_is_there_with_dates_as_dates(stores, tmp_path):
    book = sheets(stores, tmp_path)
    assert [row["Model"] for row in records(book["Verdicts"])] == stores.result.decision.ranking
    assert len(records(book["Series"])) == 36
    assert all(isinstance(row["week"], datetime) for row in records(book["Worst rows"]))


def test_labels_stay_text_and_none_is_a_formula_or_a_link(tmp_path):
    labels = [
        "=1+1",
        "007",
        "1e5",
        "2024-01-02",
        "@SUM(A1)",
        "http://example.invalid",
        "{=A1}",
        "TRUE",
        "<r>x</r>",
        "_x0041_",
    ]
    table = {
        "y": np.arange(20.0),
        "p": np.arange(20.0) + 1,
        "=kind": labels * 2,
        "Actual": 10**17 + np.arange(20),
        "old": [date(1850, 1, 1)] * 20,
    }
    book = sheets(
        anygood.check(table, actual="y", predicted="p", by="=kind", show=["Actual", "old"], unit="=2"), tmp_path
    )
    assert sorted(row["Label"].replace("_x005F", "") for row in records(book["Segments"])) == sorted(labels)
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f" or cell.hyperlink]
    first = records(book["Worst rows"])[0]
    assert (first["Actual"], first["Actual (yours)"], first["old"]) == (0, str(10**17), "1850-01-01")


def test_a_table_longer_than_a_sheet_goes_on_in_the_next(stores, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SHEET_ROWS", 20)
    book = sheets(stores, tmp_path)
    assert [len(records(book[name])) for name in ("Series", "Series 2")] == [20, 16]


def test_several_targets_and_a_saved_report_give_a_workbook(tmp_path):
    values = np.random.default_rng(0).normal(size=(4, 50))
    report = anygood.check(dict(zip(["a", "b", "pred_a", "pred_b"], values, strict=True)), actual=["a", "b"])
    assert main(["render", str(report.save(tmp_path / "two.json")), "-o", str(tmp_path / "two.xlsx")]) == 0
    assert [row["Target"] for row in records(openpyxl.load_workbook(tmp_path / "two.xlsx")["Verdicts"])] == ["a", "b"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["two.json", "two.xlsx"]
