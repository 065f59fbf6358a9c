"""Ranges hold on rows that they were not learned from."""

import numpy as np
import pytest

from benchmarks.calibration import held, held_for_outcome, inside_range, rates


@pytest.mark.parametrize("rows", [60, 500])
def test_each_third_of_a_fan(rows):
    assert rates(held, ("gamma", rows), range(100)) == pytest.approx([0.8] * 3, abs=0.035)


@pytest.mark.parametrize("name", ["prices", "waiting_times", "shares", "growing_series"])
def test_the_top_tenth_of_skewed_amounts(name):
    overall, _, top = rates(held_for_outcome, name, range(30))
    assert overall == pytest.approx(0.8, abs=0.02)
    assert top == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("name", ["counts", "rare_counts", "claims", "ratings", "capped_score"])
def test_ties_only_raise_the_share(name):
    assert min(rates(held_for_outcome, name, range(5))) >= 0.79


def test_errors_whose_shape_changes_at_the_top():
    random = np.random.default_rng(0)
    predicted = random.uniform(0, 100, 24_000)
    skewed = random.exponential(size=24_000) ** 2
    actual = predicted + np.where(predicted > 85, skewed, random.normal(size=24_000))
    inside = inside_range(actual, predicted, 4_000, random)
    assert inside[predicted[4_000:] > 90].mean() == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("rows", [30, 200, 2_000])
def test_errors_of_one_in_turn_fall_inside(rows):
    for seed in range(10):
        random = np.random.default_rng(seed)
        predicted = random.uniform(20, 100, rows + 500)
        assert inside_range(predicted + (-1.0) ** np.arange(rows + 500), predicted, rows, random).mean() > 0.98
