import csv
import json
import os

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anygood
from anygood import InputError, Report
from anygood.rendering.files import check_outputs
from anygood.rendering.protected import ProtectedFiles


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "input.csv"
    path.write_text("actual,predicted\n10,13\n20,19\n")
    return path


def with_rows(report, batches):
    return Report(report.result, scored_rows=batches)


def test_tables_hold_the_results_numbers(forecast, demo):
    models = forecast.to_dict()["models"]
    for row in forecast.metrics.iter_rows(named=True):
        assert row["value"] == models[row["model"]]["metrics"][row["part"]][row["metric"]]["value"]
    assert forecast.comparison["difference"].to_list() == [d.difference.value for d in forecast.result.comparison]
    best = models[forecast.best]
    assert forecast.worst.filter(model=forecast.best)["row"].to_list() == [miss["row"] for miss in best["worst"]]
    assert forecast.within.filter(model=forecast.best)["share"].to_list() == [each["share"] for each in best["within"]]
    assert forecast.ranges.filter(model=forecast.best)["high"].to_list() == [each["high"] for each in best["ranges"]]
    gains = forecast.baselines.filter(model=forecast.best).select("value", "gain").rows()
    assert gains == [(each["value"], each["gain"]["value"]) for each in best["baselines"]]
    assert demo.segments["n"].sum() == demo.result.models[demo.best].scores.n
    assert "region" in demo.worst["columns"].struct.fields


def test_an_empty_table_keeps_its_columns(forecast, demo):
    assert forecast.segments.is_empty()
    assert forecast.segments.schema == demo.segments.schema
    assert demo.comparison.schema == forecast.comparison.schema


def test_passed_needs_every_gate(forecast, demo):
    assert [gate.passed for gate in forecast.result.gates] == [True, False]
    assert not forecast.passed
    assert demo.passed


def test_predict_uses_the_fitted_model(line, forecast):
    weights = line.result.models[line.best].coefficients
    assert line.predict({"spend": [100]})[0] == pytest.approx(weights["intercept"] + 100 * weights["spend"])
    with pytest.raises(InputError, match="holds no model"):
        forecast.predict({"spend": [100]})


def test_each_suffix_gets_its_view(hostile, tmp_path, html):
    assert json.loads(hostile.save(tmp_path / "a.json").read_bytes(), parse_constant=pytest.fail) == hostile.to_dict()
    assert hostile.save(tmp_path / "a.MD").read_text("utf-8") == hostile.to_markdown()
    assert hostile.save(tmp_path / "a.html").read_text("utf-8") == html(hostile)
    assert_frame_equal(pl.read_parquet(hostile.save(tmp_path / "a.parquet")), hostile.rows)
    assert len(list(tmp_path.iterdir())) == 4


@pytest.mark.parametrize(("suffix", "read"), [(".csv", pl.read_csv), (".parquet", pl.read_parquet)])
def test_batches_follow_one_header_in_order(demo, tmp_path, suffix, read):
    rows = pl.DataFrame({"n": np.arange(5000), "text": "a"})
    path = with_rows(demo, lambda prefix: rows.iter_slices(70)).save(tmp_path / f"rows{suffix}")
    assert_frame_equal(read(path), rows)


def test_csv_text_that_a_spreadsheet_would_run_gets_an_apostrophe(demo, tmp_path):
    runs, stays = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "-1+1"], ["-5", "+1.5e3", "a=b", "'x"]
    text = pl.Series(runs + stays)
    rows = pl.DataFrame({"=name": text, "'=name": text.cast(pl.Categorical), "error": -1.5})
    with with_rows(demo, lambda prefix: iter([rows])).save(tmp_path / "rows.csv").open(newline="") as file:
        header, *cells = csv.reader(file)
    assert header == ["'=name", "'=name", "error"]
    assert cells == [[each, each, "-1.5"] for each in [*("'" + each for each in runs), *stays]]


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_a_failed_write_leaves_the_old_file(demo, tmp_path, name):
    def batches(prefix):
        yield pl.DataFrame({"n": [1]})
        raise InputError("Line 3 is broken.")

    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=r"^Line 3 is broken\.$"):
        with_rows(demo, batches).save(tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


@pytest.mark.parametrize("name", ["a.html", "a.xlsx", "a.json", "a.csv", "a.parquet"])
def test_a_new_file_gets_ordinary_permissions(demo, tmp_path, name):
    (tmp_path / "plain").touch()
    assert demo.save(tmp_path / name).stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_replaced_file_stays_private(demo, tmp_path):
    (path := tmp_path / "report.md").touch(0o600)
    mode = path.stat().st_mode
    assert demo.save(path).stat().st_mode == mode


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_never_replaced(source, link):
    report, before, target = anygood.check(source), source.read_bytes(), source
    if link:
        link(source, target := source.with_name("other.html"))
    with pytest.raises(InputError, match="is an input"):
        report.save(target)
    with pytest.raises(InputError, match="is an input"):
        check_outputs([target], None, ProtectedFiles.behind([source]))
    assert source.read_bytes() == before


def test_a_figure_never_replaces_an_input(source):
    (source.parent / "residuals.svg").symlink_to(source)
    with pytest.raises(InputError, match="is an input"):
        anygood.check(source).save_figures(source.parent)


@pytest.mark.parametrize(
    ("paths", "figures", "message"),
    [
        (["report.pdf"], None, r"End it in \.html, \.xlsx, \.md, \.json, \.csv or \.parquet"),
        (["missing/report.html"], None, "is not a folder"),
        (["folder.html"], None, "not a file"),
        (["x" * 300 + ".html"], None, "Cannot write"),
        ([], "input.csv/figures", "is not a folder"),
    ],
)
def test_bad_outputs_are_refused_in_one_line(source, monkeypatch, paths, figures, message):
    monkeypatch.chdir(source.parent)
    (source.parent / "folder.html").mkdir()
    with pytest.raises(InputError, match=message) as error:
        check_outputs(paths, figures, ProtectedFiles.behind([source]))
    assert "\n" not in str(error.value)


def test_checking_outputs_writes_nothing(tmp_path):
    check_outputs([tmp_path / "report.html"], tmp_path / "new" / "figures", ProtectedFiles())
    assert not list(tmp_path.iterdir())
