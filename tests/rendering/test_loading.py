import json
import pickle
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import reduce
from operator import getitem

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anygood
from anygood import InputError

MARKUP = '"><script>alert(1)</script>\x1b[31m$\\frac$'


def awkward(time):
    """Times, blanks and numbers that JSON lacks, among the worst rows, the segments and the evidence."""
    rng = np.random.default_rng(0)
    predicted = 1e9 + rng.uniform(0, 50, 300)
    table = {
        "when": time,
        "due": time.reverse(),
        "y": predicted + rng.normal(size=300) + 4 * (np.arange(300) >= 200),
        "p": predicted,
        "odd": rng.choice([np.nan, np.inf, -np.inf, 1e300, 0.5], 300),
        "looks dated": rng.choice(["2024-01-02", "nan", "a/b~c", MARKUP], 300),
        "blank": [None if row % 3 else "x" for row in range(300)],
        "big": 2**62 + np.arange(300),
    }
    by = ["due", "odd", "blank", "looks dated"]
    return anygood.check(pl.DataFrame(table), actual="y", predicted="p", time="when", id="when", by=by, worst=40)


def hours():
    return pl.Series([datetime(2024, 3, 25) + timedelta(hours=hour, minutes=30) for hour in range(300)])


@pytest.fixture(scope="module")
def dated():
    return awkward(pl.Series([date(2024, 1, 1) + timedelta(day) for day in range(300)]))


@pytest.fixture(scope="module")
def timed():
    return awkward(hours())


@pytest.fixture(scope="module")
def zoned():
    """The clocks go forward within it."""
    return awkward(hours().dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Berlin"))


@pytest.fixture(scope="module")
def overflowing():
    predicted = np.r_[np.arange(59.0), 1e200]
    return anygood.check(actual=np.arange(60) + 1.5, predicted=predicted, cost_over=1, cost_under=2)


@pytest.fixture
def load(tmp_path):
    def load(saved):
        (path := tmp_path / "edited.json").write_text(saved if isinstance(saved, str) else json.dumps(saved))
        return anygood.load(path)

    return load


@pytest.mark.parametrize(
    "name", ["demo", "hostile", "forecast", "line", "large", "dated", "timed", "zoned", "overflowing"]
)
def test_a_loaded_report_is_the_original(name, request, html, tmp_path):
    report = request.getfixturevalue(name)
    loaded = anygood.load(path := report.save(tmp_path / "report.json"))
    assert loaded.to_dict() == json.loads(path.read_bytes())
    assert loaded.to_json() == report.to_json()
    assert str(loaded) == str(report)
    assert loaded.to_markdown() == report.to_markdown()
    assert loaded.to_html() == html(report)
    for table in ("metrics", "baselines", "segments", "within", "ranges", "comparison"):
        assert_frame_equal(getattr(loaded, table), getattr(report, table))
    assert loaded.worst["error"].equals(report.worst["error"])
    assert [m.figures for m in loaded.result.models.values()] == [m.figures for m in report.result.models.values()]


def test_dates_come_back_as_dates_and_text_as_text(dated, load):
    model = load(dated.to_json()).result.models["p"]
    assert model.worst[0].id == dated.result.models["p"].worst[0].id
    assert type(model.segments["due"][0].low) is date
    assert type(next(finding for finding in model.findings if finding.code == "drift").evidence["at"]) is date
    assert {type(miss.columns["looks dated"]) for miss in model.worst} <= {str, type(None)}
    assert {np.inf, -np.inf} <= {miss.columns["odd"] for miss in model.worst}


def test_a_loaded_report_writes_the_same_figure_files(zoned, load, tmp_path):
    loaded = load(zoned.to_json())
    files = [{p.name: p.read_bytes() for p in each.save_figures(tmp_path / "figures")} for each in (zoned, loaded)]
    assert "error_over_time.png" in files[0]
    assert files[0] == files[1]


def test_a_report_pickles_with_its_models_and_without_its_rows(line, html):
    copy = pickle.loads(pickle.dumps(line))
    assert copy.to_html() == html(line)
    assert copy.predict({"spend": [100]}) == line.predict({"spend": [100]})
    with pytest.raises(InputError, match="holds no rows"):
        _ = copy.rows
    assert line.rows.height == 400


def test_a_loaded_report_says_what_it_lacks_and_keeps_its_file(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loaded = anygood.load(line.save("report.json"))
    for name in ("rows.csv", "rows.parquet"):
        with pytest.raises(InputError, match="holds no rows"):
            loaded.save(name)
    with pytest.raises(InputError, match="pickle the report"):
        loaded.predict({"spend": [100]})
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(InputError, match="is an input"):
        loaded.save(tmp_path / "report.json")
    assert [path.name for path in tmp_path.iterdir()] == ["report.json"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not JSON"),
        ("a,b\n1,2", "is not JSON"),
        ('{"schema": NaN}', "is not JSON"),
        pytest.param("[" * 100_000, "is not JSON", id="deep"),
        ("[1]", "is not a report"),
        ('{"schema": "1"}', "is not a report"),
        ('{"schema": 2}', "Upgrade anygood"),
        ('{"schema": 1}', "'verdict' is missing"),
    ],
)
def test_a_file_that_is_no_report_is_refused_in_one_line(load, text, message):
    with pytest.raises(InputError, match=message) as error:
        load(text)
    assert "\n" not in str(error.value)


def test_a_file_that_cannot_be_read_is_refused(tmp_path):
    for path in (tmp_path / "missing.json", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            anygood.load(path)
    with pytest.raises(InputError, match="takes the path"):
        anygood.load({})


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("verdict.level", MARKUP, "'verdict.level' should be one of good"),
        ("verdict.text", 5, "should be text"),
        ("rows.used", True, "should be a whole number"),
        ("rows.used", 10**400, "is too large"),
        ("about.notes", "one", "should be a list"),
        ("models.p", [], "should be an object"),
        ("models.p.metrics", {}, "should hold all or test"),
        ("models.p.metrics.all.mae.value", "1", "'models.p.metrics.all.mae.value' should be a number"),
        ("models.p.figures.timeline.x", [1], "differ in length"),
        ("best", "other", "should name one of the models"),
        ("decision.ranking", ["other"], "should name the models"),
        ("decision.metric", "new\nmetric", "Upgrade anygood"),
        ("special_values.date", [["nowhere"]], "leads to no such value"),
        ("special_values.date", [[]], "leads to no such value"),
        ("special_values.inf", [["best"]], "'best' should be text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_field_is_named_in_one_line(dated, load, path, value, message):
    saved = dated.to_dict()
    *parents, key = path.split(".")
    reduce(getitem, parents, saved)[key] = value
    if parents and parents[0] == "models":
        del saved["special_values"]
    with pytest.raises(InputError, match=message) as error:
        load(saved)
    assert "\n" not in str(error.value)


def test_what_a_later_release_adds_or_an_earlier_one_lacks_is_passed_over(line, load):
    saved = line.to_dict() | {"new": 1}
    model = saved["models"][line.best]
    for scores in model["metrics"].values():
        scores["later"] = scores.pop("smape")
        del scores["mase"], scores["cost"], scores["mape"]
    model["findings"][0]["figure"] = "later"
    page = load(saved).to_html()
    assert ">RMSLE</td>" in page
    assert "sMAPE" not in page


@pytest.mark.parametrize("name", ["forecast", "line", "hostile"])
def test_no_text_of_a_file_becomes_markup(name, request, load):
    fixed = {"level", "severity", "status", "kind", "metric", "relation", "best", "ranking", "figure", "special_values"}
    fixed |= {"question", "answer", "nearly_everywhere", "move", "chosen_as"}

    def marked(value):
        if isinstance(value, dict):
            return {key: each if key in fixed else marked(each) for key, each in value.items()}
        if isinstance(value, list):
            return [marked(each) for each in value]
        return value + MARKUP if isinstance(value, str) else value

    saved = marked(request.getfixturevalue(name).to_dict())
    saved["special_values"].clear()
    loaded = load(saved)
    page = loaded.to_html()
    assert page.count("&lt;script&gt;") > 20
    assert page.count("<script") == 1
    assert "<script>" not in loaded.to_markdown()
    assert "\x1b" not in page + str(loaded) + loaded.to_markdown()


def test_a_number_that_is_not_finite_comes_back_in_any_field(demo, load):
    model = demo.result.models[demo.best]
    model = replace(model, worst=[replace(model.worst[0], error=-np.inf, cost=np.nan)])
    report = anygood.Report(replace(demo.result, models={demo.best: model}))
    miss = load(report.to_json()).result.models[demo.best].worst[0]
    assert miss.error == -np.inf
    assert np.isnan(miss.cost)
