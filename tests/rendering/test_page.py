import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

import anygood

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Texts of a figure that leave its frame, or lie on each other.
MISPLACED = """() => [...document.querySelectorAll("svg")].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
    const outside = a => a.left < frame.left - 1 || a.right > frame.right + 1
        || a.top < frame.top - 1 || a.bottom > frame.bottom + 1;
    const overlap = (a, b) => a !== b && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > Math.min(a.height, b.height) / 2;
    return texts.filter(([, a]) => outside(a) || texts.some(([, b]) => overlap(a, b))).map(([text]) => text);
})"""
STYLE = "(element, name) => getComputedStyle(element)[name]"


@pytest.fixture(scope="module")
def browser(need):
    need(chromium := shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def tab(browser):
    with browser.new_page() as page:
        yield page


def brightness(locator, name):
    return sum(map(int, re.findall(r"\d+", locator.first.evaluate(STYLE, name))[:3])) / 3


@pytest.mark.parametrize("name", ["demo", "hostile", "forecast", "line", "large"])
def test_the_page_is_sound_in_both_themes_at_both_widths(name, request, tab, html, tmp_path):
    path, events = tmp_path / "report.html", []
    path.write_text(html(request.getfixturevalue(name)), "utf-8")
    assert path.stat().st_size < 600_000
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda seen: events.append(str(seen)))
    tab.on("request", lambda sent: events.append(sent.url))
    tab.goto(path.as_uri())
    for width in (1280, 360):
        for scheme in ("light", "dark"):
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(color_scheme=scheme)
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert tab.evaluate(MISPLACED) == []
            assert (brightness(tab.locator(".anygood"), "backgroundColor") < 128) == (scheme == "dark")
            assert (brightness(tab.locator("svg text"), "fill") > 128) == (scheme == "dark")
    assert tab.evaluate("[...document.querySelectorAll('.table')].every(t => t.scrollWidth <= t.clientWidth + 1)")
    assert [event for event in events if not event.startswith("data:")] == [path.as_uri()]
    assert tab.locator("script").count() == 0
    assert tab.locator("figure > svg[role=img][aria-label]").count() == tab.locator("figure").count() >= 4
    tab.emulate_media(media="print")
    assert brightness(tab.locator(".anygood"), "backgroundColor") == 255
    assert tab.locator("td.n").first.evaluate(STYLE, "whiteSpace") == "nowrap"


def test_users_text_stays_text(hostile, labels, tab, html):
    tab.set_content(html(hostile))
    assert set(labels) <= set(tab.locator("td").all_text_contents())
    assert tab.locator("script, i, u, td b").count() == 0
    assert tab.title().endswith(hostile.result.about.subject)
    assert {"$x^2$", "東京都千代田区"} <= set(tab.locator("svg text").all_text_contents())


def test_a_finding_stands_beside_its_figure_which_is_drawn_once(line, tab, html):
    tab.set_content(html(line))
    spread = next(finding for finding in line.findings if finding.code == "spread")
    assert tab.locator(".flag", has_text=spread.text).locator("[data-figure=residuals]").count() == 1
    assert tab.locator("[data-figure=residuals]").count() == 1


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
