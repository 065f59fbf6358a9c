import re
from html import unescape

import numpy as np
import pytest

import anygood

# Texts of a figure that leave its frame, or lie on each other.
MISPLACED = """() => [...document.querySelectorAll("svg")].filter(svg => svg.checkVisibility()).flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
    const outside = a => a.left < frame.left - 1 || a.right > frame.right + 1
        || a.top < frame.top - 1 || a.bottom > frame.bottom + 1;
    const overlap = (a, b) => a !== b && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > Math.min(a.height, b.height) / 2;
    return texts.filter(([, a]) => outside(a) || texts.some(([, b]) => overlap(a, b))).map(([text]) => text);
})"""
UNFOLD = "document.querySelectorAll('.flag, .section').forEach(part => part.open = true)"
# Cells that leave the column of text, or whose own text does not fit them.
CUT = """() => [...document.querySelectorAll("td")].filter(cell => cell.checkVisibility() && (
    cell.scrollWidth > cell.clientWidth + 1
    || cell.getBoundingClientRect().right > cell.closest(".body").getBoundingClientRect().right + 8
)).map(cell => cell.textContent)"""
STYLE = "(element, name) => getComputedStyle(element)[name]"


def brightness(locator, name):
    return sum(map(int, re.findall(r"\d+", locator.first.evaluate(STYLE, name))[:3])) / 3


@pytest.mark.parametrize("name", ["demo", "hostile", "forecast", "line", "large", "stores"])
def test_the_page_is_sound_in_both_themes_at_every_width(name, request, tab, html, tmp_path):
    path, events = tmp_path / "report.html", []
    path.write_text(html(request.getfixturevalue(name)), "utf-8")
    assert path.stat().st_size < 1_000_000
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda seen: events.append(str(seen)))
    tab.on("request", lambda sent: events.append(sent.url))
    tab.goto(path.as_uri())
    tab.evaluate(UNFOLD)
    for width in (1280, 1050, 760, 560, 360):
        for scheme in ("light", "dark"):
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(color_scheme=scheme)
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert tab.evaluate(MISPLACED) == []
            assert tab.evaluate(CUT) == []
            assert (brightness(tab.locator(".anygood"), "backgroundColor") < 128) == (scheme == "dark")
            assert (brightness(tab.locator("svg text"), "fill") > 128) == (scheme == "dark")
    assert [event for event in events if not event.startswith("data:")] == [path.as_uri()]
    assert tab.locator("script").count() == 1
    assert tab.locator("figure > svg[role=img][aria-label]").count() == tab.locator("figure").count() >= 4
    tab.emulate_media(media="print")
    assert brightness(tab.locator(".anygood"), "backgroundColor") == 255


def test_users_text_stays_text(hostile, labels, tab, html):
    tab.set_content(html(hostile))
    assert set(labels) <= set(tab.locator("td").all_text_contents())
    assert tab.locator(".anygood :is(script, i, u, td b)").count() == 0
    assert tab.title().endswith(hostile.result.about.subject)
    assert {"$x^2$", "東京都千代田区"} <= set(tab.locator("svg text").all_text_contents())


def test_a_finding_stands_beside_its_figure_which_is_drawn_once(line, tab, html):
    tab.set_content(html(line))
    spread = next(finding for finding in line.findings if finding.code == "spread")
    assert tab.locator(".flag", has_text=spread.text).locator("[data-figure=residuals]").count() == 1
    assert tab.locator("[data-figure=residuals]").count() == 1


@pytest.mark.parametrize("name", ["demo", "forecast", "line", "stores"])
@pytest.mark.parametrize(("width", "height"), [(1280, 720), (390, 780)])
def test_the_first_screen_holds_the_answer_the_questions_the_miss_and_the_step(name, width, height, request, visit):
    page = visit(request.getfixturevalue(name), width, height)
    assert page.locator(".first .answers dt").count() == 3
    for part in ("h1", ".answers", ".tiles", ".step"):
        box = page.locator(f".first {part}").bounding_box()
        assert box["y"] + box["height"] <= height, part


def test_the_page_is_short_until_it_is_unfolded(demo, visit):
    page = visit(demo)
    assert page.evaluate("document.body.scrollHeight") < 3_200
    assert not page.locator("#scores table").is_visible()


def test_without_scripts_every_model_and_series_can_be_unfolded(stores, visit):
    page = visit(stores, java_script_enabled=False)
    assert page.locator("select, button").count() == 0
    page.locator(".models > .option > summary", has_text="flat").click()
    assert page.locator("[data-name=flat] .headline").is_visible()
    page.get_by_role("link", name="Series", exact=True).click()
    assert page.locator("#series > summary").bounding_box()["y"] < 100
    page.locator("#series > summary").click()
    page.locator("#series .option > summary").last.click()
    assert page.locator("#series figure:visible").count() == 2


@pytest.mark.parametrize("scripts", [True, False])
def test_print_unfolds_everything_of_the_model_that_is_shown(stores, visit, scripts):
    page = visit(stores, java_script_enabled=scripts)
    page.emulate_media(media="print")
    assert not page.locator("nav").is_visible()
    heights = [each.bounding_box()["height"] for each in page.locator("#worst-rows, #series").all()]
    assert heights[0] > 150 * len(stores.result.models["new"].figures.series)
    assert heights[1] > 200


def test_many_models_fit_a_megabyte_and_all_findings_are_there():
    rng = np.random.default_rng(0)
    truth = rng.uniform(50, 150, 900)
    models = {f"model {n}": truth + rng.normal(n / 4, 5, 900) for n in range(30)}
    table = {"y": truth + rng.normal(0, truth / 10), "kind": rng.integers(0, 60, 900).astype(str), **models}
    report = anygood.check(table, actual="y", predicted=list(models), by="kind")
    page = report.to_html()
    assert len(page.encode()) < 1_000_000
    assert "no room for more figures" in page
    assert all(each.text in unescape(page) for model in report.result.models.values() for each in model.findings)


def test_the_footer_names_the_version(line, html):
    assert f"Made by anygood {anygood.__version__} from" in html(line)


def test_a_notebook_keeps_its_own_styles(line, tab):
    host = '<div id="host"><h1>A</h1><p class="quiet">b</p><table><tr><td>c</td></tr></table><svg><path/></svg></div>'
    styles = """() => [...document.querySelectorAll("html, body, #host *")].map(element => {
        const style = getComputedStyle(element);
        return [...style].filter(name => !/size$|height|origin/.test(name) || name == "font-size")
            .map(name => style.getPropertyValue(name));
    })"""
    tab.set_content(f"<!doctype html>{host}")
    before = tab.evaluate(styles)
    tab.set_content(f"<!doctype html>{host}{line._repr_html_()}")
    assert tab.locator(".anygood figure").count() >= 4
    assert tab.evaluate(styles) == before
