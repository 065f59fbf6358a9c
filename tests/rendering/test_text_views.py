import io
import os
import re
import subprocess
import sys
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from markdown_it import MarkdownIt

import anygood
from anygood.diagnosis.findings import RULES
from anygood.rendering.document import digest
from anygood.rendering.markdown import escape
from anygood.rendering.numbers import score, to_places
from anygood.rendering.terminal import Terminal
from anygood.rendering.text import cells, wrap
from anygood.result import Estimate
from tests.reports import full

REPORTS = ["demo", "hostile", "forecast", "line"]
GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def flat(text):
    return " ".join(text.split())


def inline_texts(markdown):
    """Each paragraph or cell as a reader sees it, and the kinds of markup inside them."""
    parts = [token.children for token in GITHUB.parse(markdown) if token.type == "inline"]
    return ["".join(each.content for each in part) for part in parts], {each.type for part in parts for each in part}


@pytest.mark.parametrize("name", REPORTS)
def test_the_terminal_fits_80_columns_and_holds_no_control_character(name, request):
    text = str(request.getfixturevalue(name))
    assert max(map(cells, text.split("\n"))) <= 80
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)
    assert "__anygood" not in text


@pytest.mark.parametrize("name", REPORTS)
def test_every_view_holds_the_results_own_sentences(name, request, html):
    report = request.getfixturevalue(name)
    model = report.result.models[report.best]
    views = [full(report), " ".join(inline_texts(report.to_markdown())[0]), unescape(html(report))]
    for sentence in (model.conclusion, *model.summary, *(finding.text for finding in model.findings)):
        assert all(flat(sentence) in flat(view) for view in views), sentence


def test_the_terminal_is_short_and_full_has_every_section_and_model(forecast, capsys):
    short = str(forecast)
    forecast.show(full=True)
    everything = capsys.readouterr().out
    assert re.findall("PASS|FAIL", short.partition("Which model?")[0]) == ["PASS", "FAIL"]
    assert len(short.splitlines()) < len(everything.splitlines()) / 3
    for title in ("Simple rules", "More scores", "Every check", "Method"):
        assert title in everything
        assert title not in short
    assert all(
        flat(each.text) in flat(everything) for model in forecast.result.models.values() for each in model.findings
    )


@pytest.mark.parametrize("name", [*REPORTS, "large", "stores"])
def test_no_view_sends_the_reader_to_json(name, request, html):
    report = request.getfixturevalue(name)
    assert "JSON" not in str(report) + full(report) + html(report)


def test_a_term_is_explained_in_each_section_that_uses_it(demo):
    for section in re.split("\n#+ ", demo.to_markdown())[1:]:
        if "RMSE" in section:
            assert "the typical miss, with large ones counting more" in section


def test_every_check_has_a_plain_title_beside_its_code(demo):
    for code, rule in RULES.items():
        assert f"| {rule.title} | {code} |" in demo.to_markdown()


def test_only_sections_that_apply_are_shown(forecast):
    plain = anygood.check(actual=[10, 20, 30], predicted=[13, 19, 33]).to_markdown()
    for title in ("## Cost", "## Which model?", "## Margin of error\n\n|"):
        assert title in forecast.to_markdown()
        assert title not in plain
    assert "## Segments" not in plain


def test_directions_are_said_in_words():
    report = anygood.check(
        {"y": [10, 20, 30, 40], "p": [13, 23, 29, 39], "k": list("aabb")}, actual="y", predicted="p", by="k"
    )
    assert re.search(r"a +2 .* 3\.00 too high", str(report))
    assert re.search(r"b +2 .* 1\.00 too low", str(report))
    assert re.search(r"0 +10\.00 +13\.00 +3\.00 too high", str(report))


def test_an_undefined_score_comes_with_its_reason():
    report = anygood.check(actual=[0, 10, 20], predicted=[3, 11, 18])
    assert re.search(r"MAPE +n/a", str(report))
    assert report.result.models[report.best].scores["mape"].reason in flat(str(report))


def test_a_difference_is_from_the_best_model_whichever_came_first():
    actual = np.random.default_rng(0).normal(0, 10, 200)
    table = {"y": actual, "good": actual + 1, "bad": actual + 3}
    for order in (["good", "bad"], ["bad", "good"]):
        assert re.search(r"bad +3\.00 +2\.0 .*worse", str(anygood.check(table, actual="y", predicted=order)))


def test_long_tables_are_cut_and_samples_marked(large):
    text = large.to_markdown()
    assert "These 50 of 3,000 segments hold the most error." in text
    assert "These are the first 100 of 2,000." in text
    assert re.search(r"Median miss \| \\~", text)
    assert not re.search(r"MAE \| \\~\d+\.\d+ \|", text)


def test_rounding_hides_neither_an_interval_nor_a_shortfall(demo):
    about = replace(demo.result.about, unit="kg")
    assert str(score("mae", Estimate(2.5512, 2.5491, 2.5533), about)) == "2.551 kg (2.549 to 2.553)"
    assert score("r2", Estimate(0.999996), about).value == "0.999996"
    assert str(score("bias", Estimate(-3e-15, -0.451, 0.449), about)) == "0.000 kg (-0.451 to 0.449)"
    assert to_places(1234.5)(1234.5) == "1,234"


def test_users_text_stays_text_in_the_terminal(hostile, labels):
    text = Terminal(width=400).write(digest(hostile.result))
    assert all(label in text for label in labels)
    assert r"bell\x07\x1b[31m\nline\u202e" in text


def test_users_text_stays_text_in_markdown(hostile, labels):
    texts, kinds = inline_texts(hostile.to_markdown())
    assert set(labels) <= set(texts)
    assert kinds <= {"text", "strong_open", "strong_close"}


@pytest.mark.parametrize("text", ["1. one", "- two", "# three", "> four", "a_b _c_", "\\*", "![x](y)", "---", "+ 5"])
def test_markdown_keeps_what_would_start_a_block(text):
    tokens = GITHUB.parse(escape(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert inline_texts(escape(text)) == ([text], {"text"})


@pytest.mark.parametrize(("metric", "added"), [("rmse", []), ("mape", []), ("smape", ["sMAPE"]), ("wape", ["WAPE"])])
def test_segments_show_the_deciding_metric_unless_it_has_a_column(metric, added):
    table = {"y": [10, 20, 30, 40], "p": [13, 23, 29, 39], "k": list("aabb")}
    result = anygood.check(table, actual="y", predicted="p", by="k").result
    model = result.models["p"]
    model = replace(model, segments={"k": [replace(each, loss=12.34) for each in model.segments["k"]]})
    model = replace(model, baselines=[replace(each, metric=metric) for each in model.baselines])
    result = replace(result, models={"p": model}, decision=replace(result.decision, metric=metric))
    shown = next(each for each in digest(result).opening[0].sections if each.title == "Segments").elements[1]
    assert shown.header == ["k", "Rows", "MAE", "RMSE", "On average", *added, "MAPE", "Spread"]
    assert ("12.3%" in shown.rows[0]) == bool(added)


def test_wide_letters_count_twice_when_wrapping():
    assert wrap("東京都千代田区 is e\u0301", 6) == ["東京都", "千代田", "区 is", "e\u0301"]


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "no_colour", "coloured"), [(Screen, "", True), (Screen, "1", False), (io.StringIO, "", False)]
)
def test_colour_is_for_terminals_that_want_it(demo, monkeypatch, stream, no_colour, coloured):
    monkeypatch.setattr(os, "environ", {"NO_COLOR": no_colour, "COLUMNS": "80", "LINES": "24"})
    monkeypatch.setattr(sys, "stdout", out := stream())
    demo.show()
    assert ("\x1b[" in out.getvalue()) == coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", out.getvalue()) == f"{demo}\n"


def test_show_survives_a_stream_that_is_not_utf8(hostile, monkeypatch):
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    hostile.show()
    text = out.buffer.getvalue().decode("cp1252")
    assert "R²" in text
    assert r"\u6771\u4eac" in text


def test_the_terminal_imports_no_template_engine_and_no_table_of_widths():
    code = (
        "import sys, anygood; str(anygood.check(actual=[1, 2, 4], predicted=[1, 3, 3]));"
        "print({'jinja2', 'wcwidth'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_matplotlib_waits_for_a_page_and_pyplot_for_a_plot():
    code = (
        "import sys, anygood; report = anygood.check(actual=[1, 2, 4], predicted=[1, 3, 3]);"
        "str(report); report.to_markdown(); print('matplotlib' in sys.modules);"
        "report.to_html(); print('matplotlib' in sys.modules, 'matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "True", "False"]
