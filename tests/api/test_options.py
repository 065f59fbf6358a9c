"""The flags, the keywords, their help and the reference page name the same options."""

import inspect
import re
import typing
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import Ridge

import anygood
from anygood.api.option_table import options_of
from anygood.cli import main
from tests.reports import sales

REFERENCE = (Path(__file__).parents[2] / "docs/reference.md").read_text("utf-8")
COMMANDS = ["check", "fit"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_a_typed_and_explained_keyword(command):
    function, names = getattr(anygood, command), [option.name for option in options_of(command)]
    names = ["values", *names] if command == "check" else names
    assert list(inspect.signature(function).parameters) == ["data", *names]
    assert typing.Any not in typing.get_type_hints(function).values()
    assert re.findall(r"^(\w+)\n    \w", function.__doc__, re.MULTILINE) == ["data", *names]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_page_and_the_help_list_the_same_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    in_help = set(re.findall(r"^  (?:-\w(?: FILE)?, )?(--[\w-]+)", capsys.readouterr().out, re.MULTILINE)) - {"--help"}
    rows = re.findall(rf"^\| (`-.*?) \| (?:{command}|both|all) \|", REFERENCE, re.MULTILINE)
    documented = dict(re.findall(r"`(--[\w-]+)`(\+?)", " ".join(rows)))
    assert documented.keys() == in_help
    flags = [option for option in options_of(command) if option.value]
    assert {each.flag: each.repeats for each in flags}.items() <= {f: bool(m) for f, m in documented.items()}.items()


def test_an_option_of_the_other_command_is_an_error(capsys):
    table = {"y": [1, 2, 3, 4], "z": [2, 3, 5, 4]}
    with pytest.raises(anygood.InputError, match=r"predicted= is an option of anygood\.check"):
        anygood.fit(table, "y", predicted="z")
    with pytest.raises(anygood.InputError, match=r"cv= is an option of anygood\.fit"):
        anygood.check(table, cv=5)
    assert main(["check", "table.csv", "--test-size=0.2"]) == 2
    assert "--test-size is an option of anygood fit" in capsys.readouterr().err


def test_a_report_records_its_version_and_options_but_no_data(tmp_path):
    y, p = sales(0, 40)
    pl.DataFrame({"y": y, "p": p, "kind": ["a", "b"] * 20}).write_csv(tmp_path / "table.csv")
    names = [f"Person {n}" for n in range(40)]
    report = anygood.check(tmp_path / "table.csv", predicted=["p"], id=names, weight=np.ones(40), at=np.array([5.0]))
    assert report.to_dict()["version"] == anygood.__version__
    assert report.to_dict()["options"] == {
        "data": "table.csv",
        "predicted": ["p"],
        "weight": "(values)",
        "id": "(values)",
        "worst": 8,
        "at": [5.0],
    }
    fitted = anygood.fit({"y": y, "p": p}, "y", model=["linear", Ridge()], cv=np.int64(3)).result.options
    assert (fitted["model"], fitted["cv"], fitted["seed"]) == (["linear", "Ridge"], 3, 42)
