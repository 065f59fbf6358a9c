"""Each finding's figures hold the rows, rules and numbers that its sentence names."""

import re
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

import anygood
from anygood.tally import selections
from tests.reports import finding, model_of

RNG = np.random.default_rng(0)
X, Z, NOISE = RNG.uniform(20, 100, 600), RNG.uniform(0, 1_000, 600), RNG.normal(size=600)
ROW = np.arange(600)


def draw(report, name, **more):
    return getattr(report.plot, name)(Figure().add_subplot(), **more)


def written(ax):
    return " ".join(" ".join(each.get_text() for each in (*ax.texts, *ax.get_yticklabels())).split())


def checked(error, **options):
    return anygood.check({"y": X + error, "p": X, "z": Z}, actual="y", predicted="p", **options)


def test_a_note_about_the_last_value_stands_beside_that_rule():
    walk = 500 + RNG.normal(size=600).cumsum()
    report = anygood.check(actual=walk, predicted=walk + RNG.normal(0, 2, 600), time=ROW)
    assert "repeating the last value" in (found := finding(report, "no_skill")).text
    assert found.figure == "baselines"
    assert "Repeating the last value *" in written(ax := draw(report, "baselines"))
    assert "repeating the last value" in " ".join(ax.get_title("left").split())


@pytest.mark.parametrize("options", [{}, {"worst": 1}, {"cost_over": 50, "cost_under": 1}])
def test_the_outliers_that_are_named_are_drawn(options):
    report = checked(NOISE + 60 * np.isin(ROW, [7, 300, 555]), **options)
    named = re.findall(r"row \d+", finding(report, "outliers").text)
    assert sorted(named) == ["row 300", "row 555", "row 7"]
    assert all(f"{name}:" in written(draw(report, "finding", of="outliers")) for name in named)


def test_a_thin_slice_gets_a_full_bar():
    report = checked(NOISE * np.where(Z > 950, 10, 1))
    found, ax = finding(report, "weak_segment"), draw(report, "weak_segment")
    assert f"Where {found.evidence['label']}" in written(ax)
    assert [bar.get_width() for bar in ax.patches[:2]] == [found.evidence["mae"], found.evidence["mae_elsewhere"]]
    assert ax.get_xlim()[1] == found.evidence["mae"]


def test_one_far_point_does_not_flatten_a_curve():
    report = checked(NOISE + ((Z - 500) / 150) ** 2 + 100 * (ROW == 9))
    ax = draw(report, "underfit", of="a curve in z")
    lines = {line.get_label(): line.get_ydata() for line in ax.lines}
    assert len(lines["Off scale"]) == 1
    assert np.ptp(lines["Average"]) > 0.3 * np.ptp(ax.get_ylim())


def test_every_term_that_is_named_has_a_figure():
    days = [date(2024, 1, 1) + timedelta(int(day)) for day in ROW]
    by_weekday = np.array([day.weekday() for day in days]) * 1.5
    table = {"day": days, "y": X + NOISE + by_weekday + ((Z - 500) / 150) ** 2, "p": X, "z": Z}
    report = anygood.check(table, actual="y", predicted="p", time="day")
    terms = finding(report, "underfit").evidence["terms"]
    assert sorted(terms) == ["a curve in z", "weekday of day"]
    assert "Sunday" in written(draw(report, "underfit", of="weekday of day"))
    assert report.to_html().count('data-figure="underfit"') == 2


@pytest.mark.parametrize("error", [5 * NOISE, 5 * NOISE + 6, NOISE * X / 8])
def test_the_shift_that_is_drawn_is_the_one_that_is_advised(error):
    report = checked(error, cost_over=1, cost_under=6)
    ax, text = draw(report, "cost"), report.to_markdown()
    [advised] = set(re.findall(r"[Rr]aising the predictions by ([\d.]+%?)", text.replace(". ", " ")))
    assert f" {advised} higher" in " ".join(ax.get_title("left").split())
    marked = next(line for line in ax.lines if line.get_label() == "Advised").get_xdata()[0]
    assert marked == pytest.approx(float(advised.rstrip("%")), rel=0.05)


@pytest.mark.parametrize(
    ("code", "error", "options"),
    [
        ("bias", NOISE + 3, {}),
        ("shape", NOISE + ((X - 60) / 15) ** 2, {}),
        ("spread", NOISE * X / 20, {}),
        ("drift", NOISE + 3 * (ROW > 400), {"time": ROW}),
        ("miscalibrated", NOISE, {"lower": X - 0.5, "upper": X + 0.5, "level": 0.9}),
        ("worse", 2 * NOISE, {"reference": {"y": X + NOISE, "p": X}}),
    ],
)
def test_the_bars_hold_numbers_of_the_sentence(code, error, options):
    report = checked(error, **options)
    found, ax = finding(report, code), draw(report, "finding", of=code)
    stated = set(re.findall(r"\d+(?:\.\d+)?", found.text))
    assert all(set(re.findall(r"\d+(?:\.\d+)?", bar.text)) <= stated for bar in found.bars if bar.marked)
    assert any(bar.marked for bar in found.bars)
    assert [bar.get_width() for bar in ax.patches] == [bar.value for bar in found.bars]


def test_a_limit_that_is_named_is_drawn():
    report = anygood.check(actual=np.minimum(X + 4 * NOISE, 85), predicted=X)
    lines = {line.get_label(): line for line in draw(report, "predicted_vs_actual").lines}
    assert lines["Cap"].get_ydata()[0] == lines["Above 85"].get_xdata()[0] == 85


def test_a_segment_that_got_worse_is_drawn():
    table = {"y": X + NOISE, "new": X + 6 * (ROW % 10 == 0), "old": X + 3 * NOISE[::-1], "kind": (ROW % 10).astype(str)}
    report = anygood.check(table, actual="y", predicted="new", baseline="old")
    assert f"Where {model_of(report).setbacks[0].label}:" in written(draw(report, "setbacks"))


def test_the_worst_and_the_largest_series_are_drawn_against_their_own_rows(stores, labels):
    drawn = {each.label: each for each in model_of(stores).figures.series}
    assert next(iter(drawn)) == model_of(stores).series[0].label == labels[0]
    assert {"Mall", "South", "North"} <= drawn.keys()
    for label, course in drawn.items():
        rows = stores.rows.filter(store_id=label)
        assert course.actual.x == rows["week"].dt.epoch("d").to_list()
        assert course.actual.y == pytest.approx(rows["sales"].to_list(), abs=0.01)
        assert course.predicted.y == pytest.approx(rows["new"].tail(20).to_list(), abs=0.01)


def test_a_series_is_whole_although_the_sample_is_not(stores, monkeypatch):
    monkeypatch.setattr(selections, "SAMPLE_ROWS", 50)
    table = stores.rows.select("store_id", "week", "sales", "split", "new")
    sampled = anygood.check(table, actual="sales", predicted="new", time="week", group="store_id")
    assert model_of(sampled).figures.series[0] == model_of(stores).figures.series[0]


def test_a_long_series_is_averaged_in_whole_periods():
    time = np.tile(np.arange(990), 2)
    table = pl.DataFrame({"shop": np.repeat(["a", "b"], 990), "t": time, "y": 2.0 * time + 3, "p": 2.0 * time})
    course = model_of(anygood.check(table, actual="y", predicted="p", time="t", group="shop")).figures.series[0]
    assert course.periods_a_point == 5
    assert course.predicted.y == pytest.approx([2 * np.mean(range(start, start + 5)) for start in range(0, 990, 5)])
