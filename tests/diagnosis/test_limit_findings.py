"""`capped` and `impossible`, which read the same limits."""

import numpy as np
import pytest

import anygood
from benchmarks.outcomes import OUTCOMES
from tests.reports import finding, model_of


def checked(name):
    return anygood.check(OUTCOMES[name](1).select("actual", "predicted").head(2_000))


def assert_ranges_within(report, floor, cap):
    assert (report.rows["range_low"].min() >= floor, report.rows["range_high"].max()) == (True, cap)
    assert all(floor <= each.low <= each.high <= cap for each in model_of(report).ranges)


@pytest.mark.parametrize(("cap", "scale"), [(500, 300), (1, 0.4)])
def test_a_cap_is_named_and_ranges_stay_under_it(cap, scale):
    random = np.random.default_rng(0)
    centre = cap - scale * random.uniform(0, 1, 2_000)
    actual = (centre + scale * 0.12 * random.normal(size=2_000)).clip(max=cap)
    report = anygood.check(actual=actual, predicted=centre, at=[cap, 2 * cap])
    capped = finding(report, "capped")
    assert (capped.kind, capped.severity, capped.evidence["cap"]) == ("trait", "info", cap)
    assert capped.evidence["share_at_cap"] == pytest.approx(np.mean(actual == cap))
    assert capped.evidence["share_at_cap"] == pytest.approx(0.05, abs=0.01)
    assert f"is capped at {cap}:" in capped.text
    assert_ranges_within(report, 0, cap)


def test_a_rating_of_5_4_is_impossible():
    random = np.random.default_rng(0)
    predicted = random.uniform(0.7, 5.4, 2_000)
    actual = (predicted + random.normal(0, 0.6, 2_000)).round().clip(1, 5)
    report = anygood.check(actual=actual, predicted=predicted, at=[0, 5.4])
    impossible = finding(report, "impossible")
    assert impossible.severity == "warning"
    assert impossible.evidence == {
        "share": pytest.approx(np.mean((predicted < 1) | (predicted > 5))),
        "limit": 5,
        "floor": 1,
        "cap": 5,
    }
    assert impossible.remedy.text.startswith("Clipping them at 1 and 5")
    before, after = (np.sqrt(np.mean((actual - each) ** 2)) for each in (predicted, predicted.clip(1, 5)))
    assert impossible.remedy.gain.value == pytest.approx(1 - after / before)
    assert "runs from 1 to 5" in finding(report, "capped").text
    assert_ranges_within(report, 1, 5)


@pytest.mark.parametrize(
    ("name", "words"), [("ratings", "from 1 to 5"), ("capped_score", "capped at 100"), ("claims", "a floor at 0")]
)
def test_a_limit_lowers_no_verdict(name, words):
    report = checked(name)
    assert words in finding(report, "capped").text
    assert (report.verdict.level, finding(report, "impossible")) == ("good", None)


@pytest.mark.parametrize("name", ["counts", "rare_counts", "overdispersed_counts", "prices", "waiting_times"])
def test_ordinary_outcomes_are_not_capped(name):
    assert finding(checked(name), "capped") is None
