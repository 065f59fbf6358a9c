import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from anygood.cli import main
from tests.reports import sales


@pytest.fixture
def path(tmp_path):
    y, p = sales(0)
    pl.DataFrame({"actual": y, "predicted": p}).write_csv(tmp_path / "predictions.csv")
    return str(tmp_path / "predictions.csv")


def test_the_demo_says_that_it_is_simulated(capsys):
    assert main(["demo"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert any("simulated" in line for line in lines[:25])
    assert max(map(len, lines)) <= 80


def test_a_failed_gate_exits_with_1_and_still_writes(path, tmp_path):
    assert main(["check", path, "--require", "rmse<0.1", "-o", str(tmp_path / "report.json")]) == 1
    assert json.loads((tmp_path / "report.json").read_text())["gates"][0]["passed"] is False
    assert main(["check", path, "--require", "rmse<100"]) == 0


@pytest.mark.parametrize(
    "flags", [["--actual", "sales"], ["--bands", "x"], ["--what"], ["--require", "size<1"], ["-o", "x.doc"]]
)
def test_bad_input_is_one_line_and_exits_with_2(path, flags, capsys):
    assert main(["check", path, *flags]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)


def test_repeated_features_are_sets_to_compare(tmp_path, capsys):
    y, p = sales(0)
    pl.DataFrame({"y": y, "a": p, "b": p[::-1]}).write_csv(tmp_path / "table.csv")
    assert main(["fit", str(tmp_path / "table.csv"), "--target=y", "--features=a,b", "--features=b", "--json"]) == 0
    models = json.loads(capsys.readouterr().out)["models"].values()
    assert [list(model["coefficients"]) for model in models] == [["intercept", "a", "b"], ["intercept", "b"]]


def test_a_saved_report_is_drawn_again_without_its_data(path, tmp_path, capsys):
    saved, first, second = (str(tmp_path / name) for name in ("report.json", "first.html", "second.html"))
    assert main(["check", path, "--require", "rmse<0.1", "-o", saved, "-o", first]) == 1
    printed = capsys.readouterr().out
    Path(path).unlink()
    assert main(["render", saved, "-o", second]) == 0
    assert (Path(second).read_bytes(), capsys.readouterr().out) == (Path(first).read_bytes(), printed)
    assert main(["render", saved, "-o", saved]) == main(["render", saved, "-o", str(tmp_path / "rows.csv")]) == 2


def test_two_runs_agree_and_load_nothing_heavy(path):
    command = [sys.executable, "-X", "importtime", "-m", "anygood", "check", path, "--json"]
    first, second = (subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2))
    assert first.stdout == second.stdout
    loaded = {line.rpartition("|")[2].strip() for line in first.stderr.splitlines()}
    assert "polars" in loaded
    assert not loaded & {"scipy.stats", "scipy.optimize", "jinja2", "sklearn", "matplotlib", "pandas"}
