"""What a reader can do with the page in a browser."""

import re

import numpy as np
import pytest
from matplotlib import image

import anygood


def top_of(locator):
    return locator.bounding_box()["y"]


@pytest.mark.parametrize("width", [1280, 390])
def test_the_contents_stay_in_reach_and_unfold_what_they_lead_to(demo, visit, width):
    page = visit(demo, width)
    targets = page.locator("nav a").evaluate_all("links => links.map(link => link.hash)")
    assert len(targets) > 12
    for target in targets:
        if width < 1000:
            page.locator("nav summary").click()
        link = page.locator(f"nav a[href='{target}']")
        assert 0 <= top_of(page.locator("nav")) < 1
        link.click()
        assert -1 <= top_of(page.locator(target)) < 720
        assert page.locator(target).evaluate("part => part.open ?? true")
    assert page.locator("#worst-rows table").is_visible()


def test_another_model_opens_at_the_same_section_with_its_own_named_figures(stores, visit):
    page = visit(stores)
    assert page.locator("h1").text_content() == "Use new."
    page.get_by_role("link", name="The errors").click()
    section = page.locator("[data-place=the-errors]:visible")
    before = top_of(section)
    page.locator("nav select").select_option("flat")
    assert abs(top_of(section) - before) < 3
    assert set(page.locator(".models figcaption small:visible").all_text_contents()) == {"flat"}
    assert section.locator("figure:visible").count() >= 3
    assert stores.result.models["flat"].findings[0].text in page.locator(".flag:visible").first.text_content()

    page.get_by_role("link", name="The answer").click()
    assert 0 < top_of(page.locator(".step:visible", has_text="Use new instead")) < 720

    page.get_by_role("link", name="Worst rows").click()
    worst = stores.result.models["flat"].worst[0]
    assert f"{worst.predicted:.0f}" in page.locator("[data-place=worst-rows]:visible tbody tr").first.text_content()


def test_series_and_models_with_hostile_names_are_switched_as_text(stores, labels, visit):
    page = visit(stores)
    page.get_by_role("link", name="Series", exact=True).click()
    picker, title = page.locator("#series select"), page.locator("#series figcaption b:visible")
    assert re.fullmatch(re.escape(labels[0]) + r" is predicted \d\d% too high", title.text_content())
    picker.select_option(next(name for name in picker.locator("option").all_text_contents() if "Mall" in name))
    assert title.text_content().startswith("Mall is")
    page.locator("nav select").select_option("<b>old</b>")
    assert page.locator("h2.model:visible").text_content() == "<b>old</b>"
    assert page.locator("[data-place=series] figcaption b:visible").text_content().startswith("Mall is")
    assert page.locator(".anygood :is(script, h2 b, option *)").count() == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_figure_is_saved_on_white_in_either_theme(demo, visit, scheme):
    page = visit(demo, color_scheme=scheme)
    page.get_by_role("link", name="Segments").click()
    with page.expect_download() as saved:
        page.locator("[data-figure=segments]").get_by_role("button").click()
    assert saved.value.suggested_filename.startswith("By region the average miss runs from")
    with saved.value.path().open("rb") as file:
        pixels = image.imread(file, "png")
    assert pixels.shape[1] > 1_200
    assert (pixels[..., 3] == 1).all()
    assert 0.6 < (pixels == 1).all(axis=2).mean() < 0.95
    # The title is in it, and so are the blue bars.
    assert (pixels[:100, :, :3] == 0).all(axis=2).any()
    assert (pixels[..., 2] - pixels[..., 0] > 0.2).mean() > 0.05


def test_a_figure_that_is_copied_from_a_dark_page_needs_nothing_of_it(demo, visit, tab):
    copied = visit(demo, color_scheme="dark").locator("figure svg").first.evaluate("svg => svg.outerHTML")
    assert "var(" not in copied
    tab.set_content(copied)
    assert tab.locator("path").first.evaluate("path => getComputedStyle(path).fill") == "rgb(255, 255, 255)"


def test_the_keyboard_reaches_the_switch_the_contents_a_fold_and_a_sort(stores, visit):
    page = visit(stores)

    def tab_to(selector):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
                return
        pytest.fail(f"Tab never reached {selector}")

    tab_to("nav select")
    page.keyboard.press("ArrowDown")
    assert page.locator("h2.model:visible").text_content() == stores.result.decision.ranking[1]
    tab_to("[data-to=worst-rows]")
    page.keyboard.press("Enter")
    table = page.locator("[data-place=worst-rows]:visible table")
    assert table.is_visible()
    page.keyboard.press("Enter")
    assert not table.is_visible()
    page.keyboard.press("Enter")
    tab_to("th button")
    page.keyboard.press("Enter")
    lines = [int(text) for text in table.locator("td:first-child").all_text_contents()]
    assert lines == sorted(lines)


@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("Actual", lambda miss: miss.actual),
        ("Miss", lambda miss: miss.error),
        ("day", lambda miss: miss.columns["day"]),
    ],
)
def test_tables_sort_by_value_and_not_by_spelling(visit, heading, value):
    rng = np.random.default_rng(0)
    actual = rng.normal(0, 2_000, 60)
    days = (np.datetime64("2023-10-01") + 9 * np.arange(60)).tolist()
    report = anygood.check(
        {"day": days, "y": actual, "p": actual + rng.normal(0, 900, 60)}, actual="y", predicted="p", time="day"
    )
    page = visit(report)
    page.get_by_role("link", name="Worst rows").click()
    rising = [str(each.row) for each in sorted(report.result.models["p"].worst, key=value)]
    seen = []
    for _ in range(2):
        page.locator("#worst-rows").get_by_role("button", name=heading).click()
        seen.append(page.locator("#worst-rows td:first-child").all_text_contents())
    assert sorted(seen) == sorted([rising, rising[::-1]])


def test_two_reports_in_a_notebook_keep_to_themselves_and_follow_its_theme(stores, forecast, tab):
    tab.set_content(f'<body data-jp-theme-light="false">{forecast._repr_html_()}{stores._repr_html_()}')
    ids = tab.locator("[id]").evaluate_all("parts => parts.map(part => part.id)")
    assert len(ids) == len(set(ids))
    first, second = tab.locator(".anygood").all()
    assert [each.locator("nav select").count() for each in (first, second)] == [1, 1]
    second.get_by_role("link", name="Scores", exact=True).click()
    assert [each.locator("[data-place=scores][open]").count() for each in (first, second)] == [0, 1]
    assert first.evaluate("report => getComputedStyle(report).colorScheme") == "dark"
