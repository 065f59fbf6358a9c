"""The natural size of an error follows the law that made it."""

import numpy as np
import pytest

from anygood.diagnosis.patterns.scale import ErrorScale

RANDOM = np.random.default_rng(0)
MEAN = RANDOM.lognormal(2, 0.8, 20_000)


@pytest.mark.parametrize(
    ("actual", "power"),
    [
        (RANDOM.normal(MEAN + 50, 3) - 50, 0),
        (RANDOM.poisson(MEAN), 0.5),
        (MEAN * RANDOM.gamma(20, 1 / 20, len(MEAN)), 1),
    ],
    ids=["even", "counts", "prices"],
)
def test_the_power_of_the_prediction(actual, power):
    size = ErrorScale.of(actual * 1.0, MEAN).size
    assert np.polyfit(np.log(MEAN), np.log(size), 1)[0] == pytest.approx(power, abs=0.05)


def test_rare_claims_are_not_clipped_away():
    mean = MEAN / 200
    actual = RANDOM.poisson(mean) * 1.0
    scale = ErrorScale.of(actual, mean)
    kept = scale.standardised(actual - mean) * scale.size
    assert kept[actual > 0].sum() > 0.99 * (actual - mean)[actual > 0].sum()
