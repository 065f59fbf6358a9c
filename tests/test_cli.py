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
    assert "simulated" in lines[0]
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
    # LightGBM asks for several, and is told that they are absent. A part of each shows a real import.
    assert not loaded & {"scipy.stats", "scipy.optimize", "jinja2", "sklearn.utils", "matplotlib.cbook", "pandas.core"}


@pytest.fixture
def wide(tmp_path):
    y, p = sales(0, 48)
    row = pl.int_range(48)
    keys = {"a": row % 2, "b": row // 2 % 2, "c": row // 4 % 2, "day": row // 16, "hr": row // 8 % 2}
    ends = {"lo1": y - 1, "hi1": y + 1, "lo2": y + 1, "hi2": y + 2}
    pl.DataFrame({"y": y, "p": p, "q": p + 1, **ends}).with_columns(**keys).write_csv(tmp_path / "wide.csv")
    return ["check", str(tmp_path / "wide.csv"), "--actual=y", "--predicted=p,q", "--json"]


def test_repeats_and_commas_add_up(wide, capsys):
    flags = "--group a --group b,c --group a --time day --time hr --lower lo1 --lower lo2 --upper hi1,hi2 --actual y"
    assert main([*wide, *flags.split()]) == 0
    saved = json.loads(capsys.readouterr().out)
    roles = saved["about"]["columns"]
    assert (roles["group"], roles["time"]) == (["a", "b", "c"], ["day", "hr"])
    assert [model["own_intervals"][0]["coverage"]["value"] for model in saved["models"].values()] == [1, 0]
    assert saved["options"]["group"] == ["a", "b,c"]


@pytest.mark.parametrize("flag", ["--weight", "--id", "--worst", "--unit", "--cost-over", "--train", "--figures"])
def test_two_values_for_a_flag_that_takes_one_are_refused(wide, flag, capsys):
    assert main([*wide, flag, "1", flag, "2"]) == 2
    assert f"{flag} takes one value, but was given" in capsys.readouterr().err
