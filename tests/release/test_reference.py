"""Whether a model is worse than at sign-off."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import anygood
from anygood.cli import main
from benchmarks.changes import month, outcome
from tests.reports import finding

FIRST_RELEASE = sorted((Path(__file__).parents[1] / "stored/release_0_1").glob("*.json"))
FIRST_RELEASE = [path for path in FIRST_RELEASE if path.name != "predictions.json"]


def months(**now):
    random = np.random.default_rng(0)
    return month(random), month(random, **now)


def rmse(table):
    return np.sqrt(((table["actual"] - table["predicted"]) ** 2).mean())


def test_a_report_its_json_and_its_table_give_the_same_change(tmp_path):
    before, now = months(size=1.4)
    report = anygood.check(before)
    before.write_json(tmp_path / "table.json")
    for reference in (report, report.to_dict(), report.save(tmp_path / "then.json"), before, tmp_path / "table.json"):
        checked = anygood.check(now, reference=reference, require="change<10%")
        change = checked.to_dict()["change"]
        assert (change["before"], change["now"]) == pytest.approx((rmse(before), rmse(now)))
        assert change["difference"]["value"] == pytest.approx(rmse(now) / rmse(before) - 1)
        assert (change["worse"], checked.verdict.level, checked.passed) == (True, "caution", False)
    assert anygood.load(checked.save(tmp_path / "now.json")).result.change == checked.result.change


@pytest.mark.parametrize("path", FIRST_RELEASE, ids=lambda path: path.name)
def test_a_report_of_the_first_release_is_a_reference(path):
    saved = json.loads(path.read_text("utf-8"))
    scores = saved["models"].get("predicted", saved["models"][saved["best"]])["metrics"]
    change = anygood.check(months()[1], reference=path).result.change
    assert change.before == scores.get("test", scores.get("all"))["rmse"]["value"]


def test_mix_and_decay_get_different_verdicts():
    mixed, decayed = (anygood.check(now, reference=then) for then, now in (months(noisy_share=0.5), months(size=1.4)))
    assert (mixed.result.change.column, mixed.verdict.level, finding(mixed, "worse").severity) == (
        "region",
        "good",
        "info",
    )
    assert mixed.result.change.mix > 0.8 > 0.2 > decayed.result.change.mix
    assert "region is north went from" in repr(mixed).replace("\n", " ")
    assert decayed.verdict.level == "caution"


def test_a_column_that_names_the_month_does_not_explain_decay():
    before, now = months(size=1.4)
    change = anygood.check(
        now.with_columns(batch=pl.lit("b")), reference=before.with_columns(batch=pl.lit("a"))
    ).result.change
    assert (change.worse, change.column) == (True, None)


@pytest.mark.parametrize(
    ("case", "right"),
    [("unchanged", None), ("unchanged, 50 groups", None), ("pure decay of 35%", "decay"), ("pure mix of 35%", "mix")],
)
def test_simulated_months(case, right):
    assert [outcome(case, seed) for seed in range(8)].count(right) >= 7


def test_a_cost_is_compared_only_at_the_same_rates():
    before, now = months()
    saved = anygood.check(before, cost_over=1, cost_under=4)
    metrics = [
        anygood.check(now, reference=saved, cost_over=1, cost_under=rate).result.change.metric for rate in (4, 9)
    ]
    assert metrics == ["cost", "rmse"]


def test_values_are_never_paired_with_the_earlier_table():
    before, now = months(size=2)
    change = anygood.check(now["actual"].to_numpy(), now["predicted"].to_numpy(), reference=before).result.change
    assert change.before == pytest.approx(rmse(before))


def test_the_reference_is_never_overwritten(tmp_path):
    before, now = months()
    now.write_csv(tmp_path / "now.csv")
    saved = anygood.check(before).save(tmp_path / "then.json")
    text = saved.read_text()
    assert main(["check", str(tmp_path / "now.csv"), "--reference", str(saved), "-o", str(saved)]) == 2
    assert saved.read_text() == text


def test_an_earlier_table_gets_its_actual_values_from_the_join_and_its_predictions_from_the_model():
    before, now = (each.with_row_index("case", start) for each, start in zip(months(size=2), (0, 5_000), strict=True))
    sales = pl.concat([before, now]).select("case", sales="actual")
    report = anygood.check(
        now[["case", "x"]],
        actual="sales",
        join=sales,
        model=lambda rows: 50 + 5 * rows["x"],
        reference=before[["case", "x"]],
    )
    assert (report.result.change.before, report.result.change.now) == pytest.approx((rmse(before), rmse(now)))
