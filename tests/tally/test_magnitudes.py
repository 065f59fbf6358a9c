import numpy as np
import pytest

import anygood
from anygood.metrics import terms
from anygood.metrics.catalogue import tss
from anygood.metrics.sums import WEIGHT, Sums
from tests.reports import model_of, sales, scores

Y, P = sales(0, 60)
STEPS = np.arange(60)
ONES = np.ones(60)


def ending_in(value, values):
    return np.r_[values[:-1], value]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"y": ending_in(1e300, Y)}, r"'y' is 1e\+300 in row 59"),
        ({"y": np.tile([-1e308, 1e308], 30)}, r"'y' is -1e\+308 in row 0"),
        ({"p": ending_in(-1e308, P)}, r"The prediction of 'p' is -1e\+308 in row 59"),
        ({"p": ending_in(1e250, P), "w": 1e100 * ONES}, r"only sizes up to 1e\+200"),
        ({"w": 1e200 * ONES}, r"'w' is 1e\+200 in row 0"),
        ({"w": 1e-200 * ONES}, "The weights in 'w' are at most 1e-200"),
        ({"y": 1e-200 * Y, "p": 1e-200 * P}, "too small to square"),
        ({"y": 0 * Y, "p": 1e-200 * P}, "too small to square"),
        ({"y": 1e-120 * Y, "p": 1e-120 * P, "w": 1e-100 * ONES}, "with weights of at most 1e-100"),
        ({"t": ending_in(np.inf, STEPS)}, "'t' is inf in row 59"),
        ({"t": ending_in(-1e18, STEPS)}, "The times in 't' lie too many steps apart"),
        ({"cutoff": ending_in(1e17, STEPS - 1)}, "The times in 'cutoff' lie too many steps apart"),
        ({"t": np.datetime64("9999-12-20") + STEPS}, "'t' lies outside the years 1 to 9999 in row 12"),
    ],
)
def test_values_that_cannot_be_computed_with_are_refused(changed, message):
    with pytest.raises(anygood.InputError, match=message):
        anygood.check(
            {"y": Y, "p": P, "w": ONES, "t": STEPS} | changed, actual="y", predicted="p", weight="w", time="t"
        )


@pytest.mark.parametrize(("unit", "weight"), [(1e145, 1), (1e-135, 1), (1, 1e145), (1, 1e-135)])
def test_scores_and_intervals_hold_up_to_the_limits(unit, weight):
    plain, scaled = scores(Y, P), scores(unit * Y, unit * P, weight=weight * ONES)
    assert scaled["r2"].value == pytest.approx(plain["r2"].value)
    assert scaled["rmse"].value / unit == pytest.approx(plain["rmse"].value)
    assert scaled["rmse"].high / unit == pytest.approx(plain["rmse"].high)


def test_a_huge_value_in_a_row_that_is_left_out_and_a_tiny_one_among_others_are_fine():
    found = scores([1e300, 1e-300, 2, 4], [0, 1, 3, 5], weight=[0, 1, 1e-300, 1])
    assert (found.n, found["mae"].value) == (3, 1)


def test_a_model_that_diverged_keeps_its_mae_and_loads_back(tmp_path):
    report = anygood.check(actual=Y, predicted=ending_in(6e200, P), by={"half": STEPS // 30})
    model = model_of(report)
    assert (model.scores["mae"].value, model.scores["rmse"].value) == (pytest.approx(1e199), None)
    assert "inf" not in report.to_markdown().split()
    assert model_of(anygood.load(report.save(tmp_path / "report.json"))).segments == model.segments


def test_a_placeholder_in_a_feature_stops_no_search():
    table = {"y": Y, "p": P, "x": np.where(STEPS % 4, P, -1e308), "part": np.where(STEPS % 3, "train", "test")}
    report = anygood.check(table, actual="y", predicted="p", split_column="part")
    assert model_of(report).scores["mae"].value == pytest.approx(np.abs(Y - P)[::3].mean())


@pytest.mark.parametrize(
    ("days", "written"),
    [
        (ending_in(np.datetime64("9999-12-31"), np.datetime64("2025-01-01") + STEPS), "31 Dec 9999"),
        (np.datetime64("0001-01-01") + STEPS, "1 Jan "),
    ],
)
def test_the_ends_of_the_calendar_get_a_page(days, written):
    page = anygood.check(actual=Y, predicted=P, time=days).to_html()
    assert 'data-figure="over_time"' in page
    assert written in page


def test_r2_keeps_its_digits_where_most_rows_weigh_next_to_nothing():
    found = scores([1e9, 1e9, 1e9, 1, 3], [1e9, 1e9, 1e9, 1.5, 2.5], weight=[1e-40, 1e-40, 1e-40, 1, 1])
    assert found["r2"].value == pytest.approx(0.75)


def test_sums_add_about_the_centre_of_the_heavier():
    def one_row(actual, weight):
        centred = (terms.error, terms.centred_actual, terms.centred_squared_actual, terms.centred_squared_error)
        return Sums(dict.fromkeys(centred, 0.0) | {WEIGHT: weight}, centre=actual)

    assert tss(one_row(1e9, 1e-40) + one_row(1, 1) + one_row(3, 1)) == pytest.approx(2)


def test_the_cheapest_fixed_guess_depends_only_on_the_ratio_of_the_rates():
    def guess(rate):
        options = {"cost_over": rate, "cost_under": 9 * rate, "cost_shape": "quadratic", "weight": 1e20 * ONES}
        return model_of(anygood.check(actual=[0, 10] * 30, predicted=P, **options)).baselines[1].text

    assert guess(1) == guess(1e300) == "the cheapest fixed guess of 9"
