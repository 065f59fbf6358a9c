"""The first screen is for a reader who knows no statistics."""

import re
from dataclasses import replace

import numpy as np
import pytest

import anygood
from anygood.formatting import rough_percent, supported
from anygood.rendering.brief import brief_of, first_screen
from anygood.rendering.elements import Document
from anygood.rendering.terminal import Terminal
from benchmarks.sweep import JARGON

RNG = np.random.default_rng(0)
X, NOISE = RNG.uniform(20, 100, 600), RNG.normal(0, 4, 600)


def words(brief):
    said = [brief.headline, brief.lead, brief.step, *brief.expect, *(each.text for each in brief.answers)]
    return " ".join(filter(None, [*said, *(f"{each.label} {each.value} {each.detail}" for each in brief.tiles)]))


def screen(**options):
    return first_screen(anygood.check(**options).result)


def assert_plain(report):
    for result in (each.result for each in report.targets.values()):
        for brief in (first_screen(result), *(brief_of(result, name) for name in result.models)):
            assert not JARGON.search(words(brief)), words(brief)
            assert brief.step
        assert not any(
            JARGON.search(f"{each.title} {each.gist}") for m in result.models.values() for each in m.findings
        )


@pytest.mark.parametrize("name", ["demo", "forecast", "line", "stores", "large"])
def test_it_has_no_term_of_statistics_and_fits_a_terminal(name, request):
    report = request.getfixturevalue(name)
    assert_plain(report)
    answer = Terminal().write(Document(brief=replace(first_screen(report.result), gates=[])))
    assert str(report).startswith(answer)
    assert len(answer.splitlines()) <= 24


@pytest.mark.parametrize(
    ("value", "low", "high", "expected"),
    [
        (17_568, 16_102, 19_420, 18_000),
        (619.4, 586, 653, 620),
        (2.5512, 2.5491, 2.5533, 2.55),
        (55.7, 27, 224, 55),
        (0.01234, None, None, 0.012),
        (7, -300, 300, 7),
    ],
)
def test_a_number_keeps_the_digits_that_its_interval_supports(value, low, high, expected):
    assert supported(value, low, high) == expected


def test_a_share_never_rounds_to_all_or_nothing():
    assert [rough_percent(*each) for each in [(0.51, 0.38, 0.59), (0.99, 0.7, 0.999), (0.004, -0.2, 0.2)]] == [
        "50%",
        "99%",
        "0.4%",
    ]


def test_the_miss_is_in_the_users_unit_and_money_with_the_rates():
    miss, cost = screen(
        actual=X + 10 * np.sign(NOISE), predicted=X, unit="kg", row="order", cost_over=2, cost_under=2, currency="€"
    ).tiles
    assert (miss.value, cost.value) == ("about 10 kg", "about €20")
    assert miss.detail.startswith("for an order")
    assert cost.detail == "for an order, or €12,000 over these 600 rows. Each unit too high costs €2, and too low €2."


@pytest.mark.parametrize(
    ("columns", "options", "expected"),
    [
        ({}, {}, "a row"),
        ({"house_id": np.arange(600)}, {"id": "house_id"}, "a house"),
        ({"hr": np.arange(600)}, {"time": "hr"}, "an hour"),
        (
            {"unique_id": np.repeat(["a", "b"], 300), "t": np.tile(np.arange(300), 2)},
            {"time": "t", "group": "unique_id"},
            "a series' period",
        ),
    ],
)
def test_it_says_what_a_row_is(columns, options, expected):
    assert (
        anygood.check({"y": X + NOISE, "p": X, **columns}, actual="y", predicted="p", **options).result.about.row
        == expected
    )


def test_a_row_of_a_panel_is_a_stores_week(stores):
    assert "for a store's week" in first_screen(stores.result).tiles[0].detail


@pytest.mark.parametrize(
    ("models", "options", "headline", "lead"),
    [
        ({"a": X + 9, "b": X}, {}, "Use b.", "It is clearly the best of the 2 models."),
        ({"a": X, "b": X + 1e-4 * X[::-1] - 0.006}, {}, "Use [ab].", "Of the other models, [ab] may be as good."),
        ({"a": X[::-1], "b": 200 - X}, {}, "Use none of the 2 models.", "a is the best of them."),
        ({"a": X + 9, "b": X}, {"require": "mae<1"}, "None of the 2 models is ready for use.", "b is the best"),
    ],
)
def test_with_several_models_it_opens_with_which_to_use(models, options, headline, lead):
    brief = screen(actual=X + NOISE, predicted=models, **options)
    assert re.fullmatch(headline, brief.headline)
    assert re.match(lead, brief.lead)


def test_the_step_follows_the_verdict_and_the_gates():
    assert screen(actual=X + NOISE, predicted=X).step.startswith("Use it")
    assert screen(actual=X + NOISE, predicted=X, require="mae<1").step.startswith("Do not release it")
    assert re.match(
        r"Try lowering the predictions by (8\.\d+|9\.\d+|9)\.", screen(actual=X + NOISE, predicted=X + 9).step
    )
    assert screen(actual=[1, 2, 4], predicted=[1, 3, 3]).step.startswith("Test it on more rows")


def test_rows_that_were_left_out_are_told_at_once():
    assert (
        "10% of the table was left out"
        in screen(actual=np.r_[np.full(60, np.nan), X[60:]], predicted=X + NOISE).subject
    )
