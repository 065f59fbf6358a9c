"""No output replaces an input, however that was given."""

import io
import pickle
import shutil
from pathlib import Path

import polars as pl
import pytest

import anygood
from anygood.cli import main
from tests.reports import sales


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    y, p = sales(0, 40)
    (table := pl.DataFrame({"actual": y, "predicted": p})).write_csv("in.csv")
    return table


def assert_refused(report, path):
    before = Path(path).read_bytes()
    with pytest.raises(anygood.InputError, match="is an input"):
        report.save(path)
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_an_open_file(table, mode):
    with Path("in.csv").open(mode) as judged, Path("in.csv").open(mode) as trained:
        reports = anygood.check(judged), anygood.check(table, train=trained)
    for report in reports:
        assert_refused(report, "in.csv")


def test_standard_input(monkeypatch, capsys):
    with Path("in.csv").open() as file:
        monkeypatch.setattr("sys.stdin", file)
        assert main(["check", "-", "-o", "in.csv"]) == 2
        assert file.tell() == 0
    assert "is an input" in capsys.readouterr().err


def test_after_a_change_of_folder(table, tmp_path, monkeypatch):
    reports = anygood.check("in.csv"), anygood.check(table, train="in.csv"), anygood.fit("in.csv", "actual")
    Path("other").mkdir()
    monkeypatch.chdir("other")
    for report in reports:
        assert_refused(report, tmp_path / "in.csv")
    assert reports[2].save("in.csv").exists()


@pytest.mark.parametrize("given", ["parts", "parts/*.csv", ["parts/1.csv", "parts/2.csv"]])
def test_a_part_of_a_folder(table, given):
    Path("parts").mkdir()
    for name in ("parts/1.csv", "parts/2.csv"):
        table.write_csv(name)
    assert_refused(report := anygood.check(given), "parts/2.csv")
    assert report.save("parts/report.md").exists()


def test_the_file_of_a_lazy_table():
    assert_refused(anygood.check(pl.scan_csv("in.csv").head(30)), "in.csv")


def test_a_file_that_was_renamed_or_saved_anew():
    report = anygood.check("in.csv")
    shutil.copy(Path("in.csv").rename("old.csv"), "in.csv")
    assert_refused(report, "old.csv")
    assert_refused(report, "in.csv")
    assert_refused(pickle.loads(pickle.dumps(report)), "old.csv")


def test_a_figure_and_the_training_table(capsys):
    shutil.copy("in.csv", "residuals.svg")
    assert main(["check", "in.csv", "--train", "residuals.svg", "--figures", "."]) == 2
    assert "is an input" in capsys.readouterr().err
    assert Path("residuals.svg").read_bytes() == Path("in.csv").read_bytes()


def test_a_stream_in_memory_protects_no_file():
    report = anygood.check(io.BytesIO(Path("in.csv").read_bytes()))
    assert "error" in pl.read_csv(report.save("in.csv")).columns
