import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import ExtraTreesRegressor

import anygood
from anygood.diagnosis.findings import RULES
from benchmarks.findings import trial
from benchmarks.simulate import FAULTS, SOUND, persistent
from tests.reports import finding, model_of, sales, warnings


def report_of(name, seed=0, rows=500, **more):
    table, options = FAULTS[name][1](seed, rows)
    return anygood.check(table, **options, **more)


def test_every_code_has_a_planted_fault():
    """These need other kinds of prediction or a reference, and have their own simulations."""
    assert {code for code, _ in FAULTS.values()} == set(RULES) - {
        "intermittent",
        "miscalibrated",
        "worse",
        "wrong_scale",
    }


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_gets_its_name(name):
    runs = trial(name, range(5), 500)
    assert sum(FAULTS[name][0] in run.named for run in runs) >= 4
    assert sum(len(run.warned) for run in runs) <= 8
    assert [each for run in runs for each in run.contradictions] == []


def test_sound_models_are_left_alone():
    runs = [run for name in SOUND for run in trial(name, range(6), 500)]
    assert np.mean([bool(run.warned) for run in runs]) <= 0.05
    assert [each for run in runs for each in run.contradictions] == []


def test_trivial_effects_in_a_large_table_get_no_warning():
    assert [run.warned for run in trial("trivial_effects", [0], 150_000)] == [[]]


@pytest.mark.parametrize("name", FAULTS)
def test_a_change_of_units_changes_no_finding(name):
    table, options = FAULTS[name][1](1, 500)
    rescaled = table.with_columns(pl.col("actual", "predicted") * 1e-7, pl.col("x1") * 1e6 + 3)
    first, second = (anygood.check(each, **options).findings for each in (table, rescaled))
    assert [(f.code, f.severity, pytest.approx(f.share, rel=1e-3)) for f in first] == [
        (f.code, f.severity, f.share) for f in second
    ]


def test_findings_speak_in_the_users_names():
    assert "too low" in (text := finding(report_of("biased_segment"), "weak_segment").text)
    assert "region is West" in text
    assert finding(report_of("missed_interaction"), "underfit").evidence["columns"] == ["x1", "x2"]
    y, p = sales(0, 400)
    days = np.datetime64("2025-01-01") + np.arange(400)
    late = np.where(days >= np.datetime64("2025-11-03"), 30, 0)
    assert "3 Nov 2025" in finding(anygood.check(actual=y + late, predicted=p, time=days), "drift").text


def test_one_cause_gives_one_finding():
    random, (y, p) = np.random.default_rng(0), sales(0, 2_000)
    region = random.choice(["North", "South", "East", "West"], 2_000)
    assert warnings(
        anygood.check({"actual": y, "predicted": p * np.where(region == "West", 0.8, 1), "region": region})
    ) == ["weak_segment"]
    assert warnings(anygood.check(actual=y, predicted=0.8 * p)) == ["bias"]


def test_columns_made_from_the_answer_explain_nothing():
    y, p = sales(0, 600)
    p = p + 0.3
    made = {
        "a": y - p,
        "b": np.abs(y - p).round(2),
        "c": np.log(y),
        "d": y > p,
        "e": np.abs(y - p) > 3,
        "f": (y - p) / y,
    }
    report = anygood.check({"actual": y, "predicted": p, "g": np.digitize(y, [40, 60, 80]), **made})
    assert warnings(report) == []
    assert "seem made from the actual value" in " ".join(report.result.about.notes)


def test_rare_faults_are_found_past_the_sample():
    random, rows = np.random.default_rng(0), 1_200_000
    x, error = random.normal(size=rows), persistent(random.normal(size=rows), 0.5)
    error[[17, 900_000, 1_100_000]] = 600
    table = pl.DataFrame({"x": x, "actual": 9 * x + error, "predicted": 9 * x})
    report = anygood.check(table, time=np.arange(rows), horizon=1)
    assert sorted(each.code for each in report.findings) == ["autocorrelation", "outliers"]
    assert sorted(finding(report, "outliers").evidence["rows"]) == [17, 900_000, 1_100_000]
    leak = finding(anygood.check(table[760_000:], train=table[:804_000]), "leakage")
    assert leak.evidence["share"] == pytest.approx(0.1, abs=0.01)


def test_leaks_through_groups_time_and_copies():
    (y, p), rows = sales(0, 600), np.arange(600)
    split = np.where(rows % 3, "train", "test")
    for kind, role in (("groups", {"group": rows // 10}), ("time", {"time": rows})):
        report = anygood.check(actual=y, predicted=p, split_column=split, **role)
        assert (report.verdict.level, report.findings[0].evidence["kind"]) == ("poor", kind)
    assert not finding(anygood.check(actual=y, predicted=p, split_column=split, group=rows % 30), "leakage")
    copied = pl.DataFrame({"x": p, "y": y})[np.r_[rows, rows[:300]]]
    assert "flatter" in finding(anygood.fit(copied, "y", model=ExtraTreesRegressor(10, random_state=0)), "leakage").text


def test_a_model_that_stops_working_is_poor():
    y, p = sales(0, 600)
    p[400:] = np.random.default_rng(1).permutation(p[400:])
    report = anygood.check(actual=y, predicted=p, time=np.arange(600))
    assert (report.verdict.level, report.findings[0].code) == ("poor", "drift")


def test_naive_forecasts_count_only_with_a_horizon():
    random = np.random.default_rng(0)
    y = 100 + 20 * np.sin(np.arange(500) / 30) + random.normal(0, 0.2, 500)
    given = {"actual": y, "predicted": y + random.normal(0, 3, 500), "time": np.arange(500)}
    assert finding(anygood.check(**given), "no_skill").severity == "warning"
    assert "but not repeating the last value" in anygood.check(**given).verdict.text.partition(". ")[0]
    assert anygood.check(**given, horizon=1).verdict.level == "poor"


def test_a_small_but_sure_gain_is_skill():
    random = np.random.default_rng(0)
    p = 0.2 * random.normal(size=50_000)
    y = p + random.normal(size=50_000)
    assert anygood.check(actual=y, predicted=p).verdict.level == "good"
    parts = zip((y + p)[:1_200].reshape(30, 40), 2 * p[:1_200].reshape(30, 40), strict=True)
    levels = [anygood.check(actual=actual, predicted=predicted).verdict.level for actual, predicted in parts]
    assert levels.count("unclear") >= 15
    assert levels.count("poor") <= 2


def test_a_muted_finding_leaves_the_verdict_and_is_listed():
    assert report_of("shape").verdict.level == "caution"
    report = report_of("shape", mute="shape")
    assert report.verdict.level == "good"
    checks = {check.code: check for check in model_of(report).checks}
    assert (checks["shape"].status, checks["drift"].status, checks["bias"].status) == ("muted", "skipped", "passed")
    assert set(checks) == set(RULES)
