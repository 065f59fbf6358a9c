"""Ranges in weak segments, and the words for all ranges."""

import re

import numpy as np
import polars as pl
import pytest

import anygood
from anygood.diagnosis.patterns.columns import calendar
from anygood.measures.segment_ranges import is_inside, opened
from benchmarks.calibration import held_in_segment, rates
from benchmarks.outcomes import OUTCOMES
from tests.reports import model_of

ROWS = 2_000
PREDICTED = np.random.default_rng(0).uniform(20, 100, ROWS)
NOISE = np.random.default_rng(1).normal(size=ROWS)
# The 90th percentile of the standard normal.
Z = 1.2816


def said(report):
    return [line for line in model_of(report).summary if " in 10 " in line]


@pytest.fixture(scope="module")
def noisy_north():
    region = np.random.default_rng(2).choice(["North", "South", "West"], ROWS, p=[0.15, 0.45, 0.4])
    actual = PREDICTED + NOISE * np.where(region == "North", 5, 1)
    return anygood.check(pl.DataFrame({"actual": actual, "predicted": PREDICTED, "region": region}), at=PREDICTED[0])


@pytest.mark.parametrize("kind", ["level", "range", "weekday"])
def test_ranges_hold_on_new_rows_in_a_noisy_segment_and_elsewhere(kind):
    assert rates(held_in_segment, (kind, 2_000), range(3)) == pytest.approx([0.8, 0.8], abs=0.05)


def test_a_segment_has_its_own_range_wherever_one_is_given(noisy_north):
    general, asked = said(noisy_north)
    assert re.fullmatch(r"Where region is North, 8 in 10 actual values fall .*\. Elsewhere, 8 in 10 fall .*", general)
    assert re.search(r"where region is North, and between .* elsewhere\.", asked)
    north, elsewhere = model_of(noisy_north).ranges[0].segments
    assert [north.high - north.low, elsewhere.high - elsewhere.low] == pytest.approx([10 * Z, 2 * Z], rel=0.2)
    first = noisy_north.rows.row(0, named=True)
    own = north if first["region"] == "North" else elsewhere
    assert (first["range_low"], first["range_high"]) == (own.low, own.high)
    assert "| Where region is North |" in noisy_north.to_markdown()


def test_segments_survive_saving_and_reach_the_export(noisy_north, tmp_path):
    noisy_north.save(tmp_path / "report.json")
    noisy_north.save(tmp_path / "rows.csv")
    loaded, model = model_of(anygood.load(tmp_path / "report.json")), model_of(noisy_north)
    assert (loaded.margin, loaded.ranges) == (model.margin, model.ranges)
    assert pl.read_csv(tmp_path / "rows.csv")["range_high"].equals(noisy_north.rows["range_high"])


def test_each_part_of_the_calendar_is_matched_in_any_batch():
    rows = pl.DataFrame({"day of sale": np.datetime64("2020-01-01T00", "ms") + np.arange(3_000) * 13 * 3_600_000})
    parts = calendar(rows["day of sale"])
    assert len(parts) == 3
    for part in parts:
        inside = is_inside(rows.head(50), [{"column": part.name, "values": [part[0]]}])
        assert inside.tolist() == (part.head(50) == part[0]).to_list()


def test_a_slice_at_the_end_of_a_column_takes_in_new_values_beyond_it():
    where = opened(pl.DataFrame({"x": [1.0, 2.0, 3.0, np.nan]}), [{"column": "x", "low": 2.0, "high": 3.0}])
    new = pl.DataFrame({"x": [0.0, 2.0, 9.0, np.nan, None]})
    assert is_inside(new, where).tolist() == [False, True, True, False, False]
    assert is_inside(new, [{"column": "x", "values": [None]}]).tolist() == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (
            (-1.0) ** np.arange(ROWS),
            r"At least 8 in 10 actual values fall between 1 below and 1 above the prediction\.",
        ),
        (3 + NOISE / 2, r"8 in 10 actual values fall between 2\.\d and 3\.\d above the prediction\."),
        (3, r".*8 in 10 actual values are about 3 above the prediction\."),
        (
            NOISE * (1 + 6 * np.exp(-(((PREDICTED - 60) / 12) ** 2))),
            r".*, between 5\d.* and 6\d.*, and between 8.*",
        ),
    ],
)
def test_words_for_a_shape_of_errors(error, words):
    (sentence,) = said(anygood.check(actual=PREDICTED + error, predicted=PREDICTED))
    assert re.fullmatch(words, sentence)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("rare_counts", r"At least 8 in 10 actual values are 0, whether it predicts 0\.03\d* or 0\.08\d*\."),
        ("claims", r"At least 8 in 10 actual values are 0 when it predicts 6.*, and between 0 and \d{3} when it .*"),
    ],
)
def test_words_for_mostly_zeros(name, words):
    (sentence,) = said(anygood.check(OUTCOMES[name](1).select("actual", "predicted")))
    assert re.fullmatch(words, sentence)
