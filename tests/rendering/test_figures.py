import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import anygood
from anygood import InputError
from anygood.figure_data.collect import with_figures
from anygood.judging import assemble
from anygood.rendering.figures.axes import Short
from anygood.rendering.figures.catalogue import FIGURES
from anygood.rendering.figures.style import PALETTE
from anygood.result import Finding

RNG = np.random.default_rng(0)
X, NOISE = RNG.uniform(20, 100, 600), RNG.normal(size=600)


def draw(report, name, **more):
    return getattr(report.plot, name)(Figure().add_subplot(), **more)


def title(ax):
    return " ".join(ax.get_title("left").split())


def labelled(ax, label):
    return next(line for line in ax.lines if line.get_label() == label)


def test_every_figure_can_be_plotted_and_is_in_the_manual(demo, line, forecast, hostile, stores):
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text("utf-8")
    assert set(vars(demo.plot)) == set(FIGURES)
    quantile = anygood.check(actual=X + NOISE, predicted=X + 1.3, quantile=0.9)
    kind = np.arange(600) % 10
    table = {"y": X + NOISE, "new": X + 6 * (kind == 0), "old": X + 3 * NOISE[::-1], "kind": kind.astype(str)}
    release = anygood.check(table, actual="y", predicted="new", baseline="old")
    homes = dict.fromkeys(FIGURES, demo) | dict.fromkeys(("over_time", "error_over_time", "comparison"), forecast)
    for name, report in (
        homes
        | {"fitted_line": line, "weak_segment": hostile, "calibration": quantile, "series": stores, "setbacks": release}
    ).items():
        ax = draw(report, name)
        assert ax.has_data()
        assert ax.get_xlabel() or ax.texts
        assert f"| `{name}` |" in manual


def test_a_figure_that_does_not_apply_says_what_it_needs(demo):
    with pytest.raises(InputError, match="It needs time="):
        demo.plot.over_time()
    with pytest.raises(InputError, match="model cannot be 'other'"):
        demo.plot.residuals(model="other")
    with pytest.raises(InputError, match=r"cannot be drawn for 'price'\. Give 'region'"):
        demo.plot.segments(column="price")


def test_without_axes_a_plot_is_a_pyplot_figure(demo):
    matplotlib.use("agg")
    figure = demo.plot.residuals().figure
    assert pyplot.gcf() is figure
    pyplot.close(figure)


def test_residuals_are_actual_minus_predicted_for_the_chosen_model(forecast):
    rows, ax = forecast.rows, draw(forecast, "residuals", model="model 30")
    assert ax.lines[0].get_xdata() == pytest.approx(rows["model 30"].to_numpy(), abs=0.005)
    assert ax.lines[0].get_ydata() == pytest.approx((rows["orders"] - rows["model 30"]).to_numpy(), abs=0.005)
    assert ax.get_xlabel() == "Predicted orders"


@pytest.mark.parametrize(
    ("error", "mute", "expected"),
    [
        (NOISE, [], "No bend or fan stands out along the prediction"),
        (NOISE + 3, [], "Predictions run too low"),
        (NOISE - 3, [], "Predictions run too high"),
        (NOISE * X / 20, [], "The size of the misses changes with the prediction"),
        (NOISE * X / 20, ["spread"], "Misses average"),
    ],
)
def test_a_title_follows_the_findings(error, mute, expected):
    assert title(draw(anygood.check(actual=X + error, predicted=X, mute=mute), "residuals")).startswith(expected)


@pytest.mark.parametrize("name", ["residuals", "predicted_vs_actual", "qq", "error_over_time", "baselines"])
def test_a_new_finding_needs_only_to_name_its_figure(name):
    result = anygood.check(actual=X + NOISE, predicted=X, time=np.arange(600)).result
    new = Finding("new", "warning", "Odd.", "Look.", {}, figure=name, caption="it is odd in NYC")
    report = anygood.Report(replace(result, models={result.best: replace(result.models[result.best], findings=[new])}))
    assert title(draw(report, name)) == "It is odd in NYC"
    assert re.search('data-figure="(.*?)"', report.to_html())[1] == name


def test_the_marks_stand_at_the_results_numbers(demo, forecast):
    model = demo.result.models[demo.best]
    assert [line.get_xdata()[0] for line in draw(demo, "misses").lines] == [
        model.scores[m].value for m in ("mae", "rmse")
    ]
    bars = sorted(draw(demo, "worst").patches, key=lambda bar: bar.get_y())
    assert [bar.get_width() for bar in bars] == [miss.error for miss in model.worst]
    assert [bar.get_width() for bar in draw(demo, "segments").patches] == [s.mae for s in model.segments["region"]]
    costs = {name: each.scores["cost"].value for name, each in forecast.result.models.items()}
    ax = draw(forecast, "comparison")
    names, clear = [label.get_text() for label in ax.get_yticklabels()], labelled(ax, "Clear difference")
    assert len(clear.get_xdata()) >= 3
    assert list(clear.get_xdata()) == pytest.approx(
        [costs[names[row]] - costs[forecast.best] for row in clear.get_ydata()]
    )


def test_a_drift_is_dated(forecast):
    ax = draw(forecast, "error_over_time")
    at = next(finding for finding in forecast.findings if finding.code == "drift").evidence["at"]
    assert title(ax) == f"The error changes over time, around {at.day} {at:%b %Y}"
    assert ax.lines[-1].get_xdata()[0] == np.datetime64(at)


def test_the_fitted_line_is_the_models(line):
    ax = draw(line, "fitted_line")
    x, y = labelled(ax, "Predicted").get_data()
    assert y == pytest.approx(line.predict({"spend": x}), abs=0.008)
    assert [len(labelled(ax, side).get_xdata()) for side in ("Train", "Test")] == [280, 120]


def test_an_interaction_shows_as_opposite_slopes():
    a, b = RNG.uniform(-1, 1, (2, 2000))
    ax = draw(anygood.fit({"a": a, "b": b, "y": a + b + a * b + RNG.normal(0, 0.1, 2000)}, target="y"), "underfit")
    slopes = {line.get_label().split()[1]: np.polyfit(*line.get_data(), 1)[0] for line in ax.lines[:2]}
    assert slopes == pytest.approx({"≤": -0.5, ">": 0.5}, abs=0.1)


def test_an_interaction_of_categories_shows_as_paired_bars(monkeypatch):
    shop, day = np.tile(["a", "b", "c"], 200), np.repeat(["open", "shut"], 300)
    error = np.select([shop == "a", shop == "b"], [1.0, -1.0]) * np.where(day == "open", 3, -1)
    evidence = {"columns_of": {"day × shop": ["day", "shop"]}}
    found = Finding("new", "warning", "Odd.", "Look.", evidence, figure="underfit")

    def with_finding(result, *rows):
        return with_figures(replace(result, models={"p": replace(result.models["p"], findings=[found])}), *rows)

    monkeypatch.setattr(assemble, "with_figures", with_finding)
    ax = draw(anygood.check({"y": X + error, "p": X, "shop": shop, "day": day}, actual="y", predicted="p"), "underfit")
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "b", "c"]
    bars = {each.get_label(): [bar.get_width() for bar in each] for each in ax.containers}
    assert bars == {"day is open": [3, -3, 0], "day is shut": [-1, 1, 0]}


def test_a_large_table_shows_density_and_keeps_its_worst_row(large):
    ax, worst = draw(large, "residuals"), large.result.models["p"].worst[0]
    assert len(ax.images) == 1
    assert worst.predicted in labelled(ax, "Worst, off scale").get_xdata()
    assert ax.get_ylim()[1] < worst.error / 10


def test_files_are_light_dark_and_png_and_keep_the_users_text(hostile, labels, tmp_path):
    names = {path.name for path in hostile.save_figures(tmp_path / "new")}
    assert names == {path.name for path in (tmp_path / "new").iterdir()}
    assert (tmp_path / "new" / "segments.png").read_bytes().startswith(b"\x89PNG")
    for name, paper in zip(("segments.svg", "segments-dark.svg"), PALETTE["paper"], strict=True):
        root = ElementTree.parse(tmp_path / "new" / name).getroot()
        texts = [each.text for each in root.findall(".//{http://www.w3.org/2000/svg}text")]
        assert {label for label in labels if len(label) < 20} <= set(texts)
        assert root.find(".//{*}path").get("fill") == paper


def test_drawing_neither_changes_nor_follows_the_users_settings(line, html):
    page = html(line)
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red", "svg.fonttype": "path", "axes.grid": True}):
        before = dict(dict.items(matplotlib.rcParams))
        assert line.to_html() == page
        draw(line, "residuals")
        assert dict(dict.items(matplotlib.rcParams)) == before


@pytest.mark.parametrize(
    ("actual", "predicted"),
    [
        ([1], [2]),
        (X, X),
        (np.zeros(50), np.zeros(50)),
        (np.full(2000, 0.1), np.full(2000, 0.3)),
        (1e-14 * (X + NOISE), 1e-14 * X),
        (X + NOISE, np.r_[X[:-1], 1e200]),
    ],
    ids=["one row", "exact", "zeros", "constant", "tiny", "overflow"],
)
def test_degenerate_input_gets_a_page(actual, predicted):
    page = anygood.check(actual=actual, predicted=predicted, cost_over=1, cost_under=2).to_html()
    assert 'data-figure="predicted_vs_actual"' in page
    assert not re.search(r"\b(nan|inf|None)\b", re.sub(r'href="data:[^"]*"', "", page))
    assert ('data-figure="residuals"' in page) == bool(np.any(np.subtract(actual, predicted)))


@pytest.mark.parametrize(
    ("ticks", "expected"),
    [
        ([0, 25_000, 50_000], ["0", "25k", "50k"]),
        ([-500_000, 0, 1_000_000], ["−0.5M", "0", "1.0M"]),
        ([100_001, 100_002], ["100,001", "100,002"]),
        ([0.1, 0.15000000000000002], ["0.10", "0.15"]),
        ([2020, 2022], ["2020", "2022"]),
    ],
)
def test_ticks_are_short_and_distinct(ticks, expected):
    assert Short().format_ticks(ticks) == expected
