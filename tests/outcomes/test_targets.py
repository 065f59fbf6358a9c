import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

import anygood
from anygood.cli import main

TARGETS = ["sales", "net_sales"]


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    x, z, noise, other = random.normal(size=(4, 240))
    columns = {"x": x, "z": z, "sales": 50 + 5 * x + noise, "net_sales": 20 + 3 * z + noise}
    return pd.DataFrame(columns | {"pred_net_sales": 20 + other, "pred_sales": 50 + 5 * x})


def maes(report):
    return report.metrics.filter(pl.col("part") != "train", metric="mae")["value"].to_list()


def test_each_target_has_its_own_report_and_the_worst_verdict_leads(table):
    report = anygood.check(table, actual=TARGETS, require="mae<1")
    assert {name: each.verdict.level for name, each in report.targets.items()} == {"sales": "good", "net_sales": "poor"}
    assert (report.verdict.level, report.passed) == ("poor", False)
    for name, each in report.targets.items():
        alone = anygood.check(table[["x", "z", name, f"pred_{name}"]], actual=name, require="mae<1")
        assert each.result.models == alone.result.models
        assert each.result.about.columns.features == ("x", "z")


def test_every_way_of_giving_them_agrees(table):
    y, p = table[TARGETS], table[["pred_sales", "pred_net_sales"]]
    plain = table.rename(columns={"pred_sales": "first", "pred_net_sales": "second"})
    for report in (
        anygood.check(table, actual="sales,net_sales", predicted=["pred_net_sales", "pred_sales"]),
        anygood.check(plain, actual=TARGETS, predicted="first,second"),
        anygood.check(actual=y.to_numpy(), predicted=p.to_numpy(), train=y.to_numpy()[:50]),
        anygood.check(actual=y.to_numpy().tolist(), predicted={"model": p.to_numpy()}),
        anygood.check(actual=y, predicted=p.iloc[:, ::-1]),
        anygood.check(actual=pl.from_pandas(y), predicted=p.to_numpy()),
    ):
        assert maes(report) == pytest.approx(np.abs(y.to_numpy() - p.to_numpy()).mean(axis=0))
        assert report.rows.select("^.*(sales|[12])_error$").width == 2


def test_a_fitted_model_of_both(table):
    x, y = table[["x", "z"]], table[TARGETS]
    model = LinearRegression().fit(x, y)
    for report in (anygood.check(x.join(y), actual=TARGETS, model=model), anygood.check(x, actual=y, model=model)):
        assert maes(report) == pytest.approx(np.abs(y - model.predict(x)).mean().to_list())
        assert report.predict(x) == pytest.approx(model.predict(x))
        assert [each.drivers["column"][0] for each in report.targets.values()] == ["x", "z"]


def test_no_target_is_a_feature_of_another(table):
    report = pickle.loads(pickle.dumps(anygood.fit(table[["x", "z", *TARGETS]], TARGETS)))
    assert [each.model.features for each in report.targets.values()] == [("x", "z")] * 2
    assert report.predict({"x": [1], "z": [0]})[0] == pytest.approx([55, 20], abs=0.3)
    assert report.predict({"x": [1], "z": [0]}, ranges=True).columns[3] == "net_sales_predicted"
    with pytest.raises(anygood.InputError, match="'net_sales' belongs to another target"):
        anygood.fit(table, TARGETS, features="x,net_sales")


def test_the_command_writes_one_report_and_reads_its_input_once(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outputs = [word for name in ("a.json", "a.html", "a.md", "a.csv") for word in ("-o", name)]
    command = [sys.executable, "-m", "anygood", "check", "-", "--actual", "sales", "--actual", "net_sales", *outputs]
    done = subprocess.run(command, input=table.to_csv(index=False), capture_output=True, text=True, check=True)
    assert done.stdout.startswith("POOR   2 targets")
    saved = json.loads((tmp_path / "a.json").read_text())
    assert (list(saved), saved["targets"]["sales"]["verdict"]["level"]) == (["schema", "verdict", "targets"], "good")
    assert main(["render", "a.json", "-o", "b.html", "--figures", "figures"]) == 0
    assert (tmp_path / "a.html").read_text() == (tmp_path / "b.html").read_text()
    assert (tmp_path / "figures/2/residuals.svg").exists()
    rows = pd.read_csv("a.csv")
    assert rows["net_sales_error"].to_list() == pytest.approx(list(table["net_sales"] - table["pred_net_sales"]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predicted": "pred_sales"}, "Which predictions belong"),
        ({"predicted": np.zeros((240, 3))}, "one column for each of the 2 targets"),
        ({"baseline": "x"}, "one column for each"),
        ({"model": LinearRegression().fit(pd.DataFrame({"x": [0, 1]}), [0, 1])}, "not one column for each"),
    ],
)
def test_predictions_that_do_not_pair_are_refused(table, options, message):
    with pytest.raises(anygood.InputError, match=message):
        anygood.check(table, actual=TARGETS, **options)
