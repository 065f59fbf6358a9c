import numpy as np
import pytest
from sklearn import metrics as sk

import anygood
from tests.reports import full, model_of


@pytest.fixture(scope="module")
def policies():
    random = np.random.default_rng(0)
    exposure, young = random.uniform(0.1, 1, 20_000), random.random(20_000) < 0.2
    rate = (0.2 * random.lognormal(0, 0.6, 20_000)).round(2) + 0.01
    frequency = random.poisson(rate * exposure * np.where(young, 2, 1)) / exposure
    return {"frequency": frequency, "rate": rate, "exposure": exposure, "driver": np.where(young, "young", "older")}


def judge(policies, **options):
    return anygood.check(policies, actual="frequency", predicted="rate", weight="exposure", **options)


@pytest.mark.parametrize(
    ("metric", "power"), [("poisson", 1), ("tweedie", 1.5), ("tweedie:1.2", 1.2), ("tweedie:1", 1)]
)
def test_a_deviance_decides_and_matches_scikit_learn(policies, metric, power):
    report = judge(policies, metric=metric)
    y, p, w = (policies[name] for name in ("frequency", "rate", "exposure"))
    name = report.result.decision.metric
    assert model_of(report).scores[name].value == pytest.approx(
        sk.mean_tweedie_deviance(y, p, sample_weight=w, power=power), rel=1e-10
    )
    by_mean = sk.mean_tweedie_deviance(y, np.full(len(y), np.average(y, weights=w)), sample_weight=w, power=power)
    assert report.baselines.filter(name="mean")["value"].item() == pytest.approx(by_mean, rel=1e-10)
    assert "gamma" not in model_of(report).scores.values


def test_actual_over_expected_by_segment_and_by_tenth(policies):
    report = judge(policies, by="driver", metric="poisson")
    claims, expected = (policies[name] * policies["exposure"] for name in ("frequency", "rate"))
    young, tenths = policies["driver"] == "young", report.tenths
    assert model_of(report).scores["actual_to_expected"].value == pytest.approx(
        claims.sum() / expected.sum(), rel=1e-10
    )
    assert report.segments["actual_to_expected"][1] == pytest.approx(claims[young].sum() / expected[young].sum())
    top = policies["rate"] >= tenths["low"][-1]
    assert policies["exposure"][top].sum() / policies["exposure"].sum() == pytest.approx(0.1, abs=0.01)
    assert tenths["actual_to_expected"][-1] == pytest.approx(claims[top].sum() / expected[top].sum())
    assert tenths["lift"][-1] == pytest.approx(
        claims[top].sum() / claims.sum() / policies["exposure"][top].sum() * policies["exposure"].sum()
    )
    assert "Actual / expected" in full(report)
    assert "young" in report.verdict.text


def test_gini_is_twice_the_area_above_the_lorenz_curve(policies):
    rates, tie = np.unique(policies["rate"], return_inverse=True)
    sums = (np.bincount(tie, policies["exposure"] * each) for each in (1, policies["frequency"]))
    across, up = (np.r_[0, each.cumsum() / each.sum()] for each in sums)
    assert len(rates) < 300
    assert model_of(judge(policies)).scores["gini"].value == pytest.approx(1 - 2 * sk.auc(across, up), rel=1e-10)


def test_the_interval_of_gini_holds():
    def gini(seed, rows):
        random = np.random.default_rng(seed)
        mean = random.lognormal(0, 0.6, rows)
        return model_of(anygood.check(actual=random.poisson(mean), predicted=mean)).scores["gini"]

    truth, found = gini(0, 100_000).value, [gini(seed, 200) for seed in range(60)]
    assert sum(each.excludes(truth) for each in found) <= 7
    assert np.mean([each.high - each.low for each in found]) == pytest.approx(
        4 * np.std([each.value for each in found]), rel=0.3
    )


def test_a_rule_that_guesses_zero_loses_and_breaks_nothing():
    random = np.random.default_rng(0)
    mean = random.lognormal(0, 0.8, 600)
    report = anygood.check(
        actual=random.poisson(mean), predicted=mean, time=np.arange(600), horizon=1, metric="poisson"
    )
    assert report.verdict.level == "good"
    assert report.baselines.filter(name="last")["gain"].item() > 0.8


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("gamma", "actual values are zero"),
        ("poisson", "are zero where"),
        ("tweedie:0.5", "from 1 to 3"),
        ("mae:2", "Only tweedie"),
    ],
)
def test_a_deviance_that_cannot_be_is_refused(metric, message):
    with pytest.raises(anygood.InputError, match=message):
        anygood.check(actual=[0, 1, 2], predicted=[1, 0, 2], metric=metric)
