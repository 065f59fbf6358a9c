import numpy as np
import pytest

from anygood.measures.limits import Limits, find_limits


def limits_of(actual):
    return find_limits(np.asarray(actual, float), never_negative=min(actual) >= 0)


@pytest.mark.parametrize(
    ("draw", "floor", "cap"),
    [
        (lambda random: random.normal(400, 60, 1_000).clip(max=500), 0, 500),
        (lambda random: random.normal(84, 10, 2_000).clip(max=100).round(), 0, 100),
        (lambda random: random.normal(0, 5, 1_000).clip(-8, 8), -8, 8),
        (lambda random: random.normal(20, 5, 1_000).clip(15), 15, None),
        (lambda random: random.beta(4, 1, 1_000), 0, 1),
        (lambda random: 1 + random.binomial(4, 0.75, 2_000), 1, 5),
        (lambda random: random.integers(2, 11, 500) / 2, 1, 5),
    ],
)
def test_a_pile_or_an_abrupt_end_is_a_limit(draw, floor, cap):
    assert {limits_of(draw(np.random.default_rng(seed))) for seed in range(10)} == {Limits(floor, cap)}


@pytest.mark.parametrize(
    "draw",
    [
        lambda random, rows: random.normal(50, 8, rows),
        lambda random, rows: random.normal(50, 8, rows).round(),
        lambda random, rows: random.normal(97, 0.5, rows).round(1),
        lambda random, rows: random.uniform(0, 0.9, rows),
        lambda random, rows: random.lognormal(0, 1, rows).round(1),
        lambda random, rows: random.poisson(3, rows),
        lambda random, rows: random.poisson(0.8, rows),
        lambda random, rows: np.repeat(random.normal(50, 8, rows // 25), 25),
    ],
)
def test_a_tail_that_thins_out_has_no_cap(draw):
    found = [limits_of(draw(np.random.default_rng(seed), rows)) for seed in range(20) for rows in (100, 1_000, 5_000)]
    assert {each.cap for each in found} == {None}


def test_few_values_show_no_limit_but_their_sign():
    assert limits_of([1, 2, 3] + [5] * 10) == Limits(floor=0)
    assert limits_of([-4.0] * 50) == Limits()
