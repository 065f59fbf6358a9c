import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

import anygood
from benchmarks.outcomes import OUTCOMES
from tests.reports import model_of

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=600)
MEDIAN = np.exp(11 + 0.8 * X)
PRICE = MEDIAN * RANDOM.lognormal(0, 0.5, 600)
COUNT = RANDOM.poisson(np.exp(1.5 + 0.8 * X))


def scale_finding(report):
    return next((each for each in report.findings if each.code == "wrong_scale"), None)


@pytest.mark.parametrize(
    ("actual", "predicted", "undo", "meant"),
    [
        (PRICE, np.log(MEDIAN), "log", MEDIAN),
        (PRICE, np.log10(MEDIAN), "log10", MEDIAN),
        (PRICE / 1e7, np.log(MEDIAN / 1e7), "log", MEDIAN / 1e7),
        (COUNT, np.log1p(np.exp(1.5 + 0.8 * X)), "log1p", np.exp(1.5 + 0.8 * X)),
        (PRICE, MEDIAN / 1_000, "1000", MEDIAN),
        (PRICE / 1_000, MEDIAN, "0.001", MEDIAN / 1_000),
    ],
)
def test_the_advised_flag_scores_them_properly(actual, predicted, undo, meant):
    report = anygood.check(actual=actual, predicted=predicted)
    assert (report.verdict.level, [each.code for each in report.findings]) == ("poor", ["wrong_scale"])
    assert report.findings[0].next_step.endswith(f"--undo {undo}")
    again = anygood.check(actual=actual, predicted=predicted, undo=undo)
    assert model_of(again).scores["mae"].value == pytest.approx(np.abs(actual - meant).mean())
    assert scale_finding(again) is None


@pytest.mark.parametrize("factor", [0.15, 0.4, 0.6, 2.5])
def test_a_model_that_is_only_biased_has_no_wrong_scale(factor):
    for name in ("counts", "rare_counts", "overdispersed_counts", "waiting_times", "ratings", "shares"):
        table = OUTCOMES[name](0).head(2_000)
        assert not scale_finding(anygood.check(actual=table["actual"], predicted=table["predicted"] * factor)), name


def test_logged_actual_values_intervals_and_training_rows_are_undone_too():
    log = pl.DataFrame(
        {
            "y": np.log(PRICE),
            "pred": np.log(MEDIAN),
            "pred_lower": np.log(MEDIAN) - 0.6,
            "pred_upper": np.log(MEDIAN) + 0.6,
        }
    )
    plain = log.select(pl.all().exp())
    for train in (log[:200], log[:200].with_columns(y=PRICE[:200])):
        undone, expected = (
            anygood.check(log[200:], train=train, undo="log"),
            anygood.check(plain[200:], train=plain[:200]),
        )
        assert undone.metrics["value"].to_list() == pytest.approx(expected.metrics["value"].to_list())
    assert model_of(undone).own_intervals[0].coverage == model_of(expected).own_intervals[0].coverage
    assert undone.rows["error"].to_list() == pytest.approx(expected.rows["error"].to_list())


def test_the_bias_of_undoing_a_logarithm_is_pointed_out():
    model = LinearRegression().fit(X[:, None], np.log(PRICE))
    report = anygood.check(X[:, None], actual=PRICE, model=model, undo="log")
    predicted = np.exp(model.predict(X[:, None]))
    assert f"multiply the predictions by {PRICE.sum() / predicted.sum():.2f}" in " ".join(model_of(report).summary)
    assert report.predict(X[:5, None], ranges=True)["predicted"].to_list() == pytest.approx(predicted[:5])
    assert report.drivers["importance"].item() > 10_000


@pytest.mark.parametrize(
    ("undo", "message"), [("log", "too large for --undo log"), ("ln", "takes log"), (-1, "takes log")]
)
def test_what_cannot_be_undone_is_refused(undo, message):
    with pytest.raises(anygood.InputError, match=message):
        anygood.check(actual=PRICE, predicted=MEDIAN, undo=undo)
