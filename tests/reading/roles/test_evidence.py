"""Roles come from the numbers as well as the names."""

import numpy as np
import polars as pl
import pytest

import anygood
from anygood.errors import InputError
from anygood.options import parse_options
from anygood.reading import read_predictions, read_training
from anygood.roles import Bounds

N = 120
RNG = np.random.default_rng(0)
Y = RNG.normal(100, 20, N)
P, Q = (Y + RNG.normal(0, spread, N) for spread in (5, 8))
X = RNG.normal(3, 1, N)
NIXTLA = {"unique_id": ["a"] * N, "ds": np.arange(N), "y": Y}
ERRORS = {
    "signed": Y - P,
    "reversed": P - Y,
    "absolute": np.abs(Y - P),
    "squared": (Y - P) ** 2,
    "share": (Y - P) / Y,
    "percent": (100 * np.abs(Y - P) / Y).round(1),
    "whole": (Y - P).round(),
    "ratio": P / Y,
}


def roles_of(data, **options):
    return read_predictions(data, parse_options(options)).roles


def scored(data, **options):
    roles = roles_of(data, **options)
    return roles.actual, *roles.predicted


@pytest.mark.parametrize("name", ["TimeGPT", "TimeMixer", "LagLlama", "VAR", "LowRank"])
def test_a_model_is_not_dropped_for_a_word_in_its_name(name):
    assert scored(NIXTLA | {name: P, "AutoETS": Q}) == ("y", name, "AutoETS")
    assert scored({"y": Y, f"{name}_pred": P, "ets_pred": Q}) == ("y", f"{name}_pred", "ets_pred")


@pytest.mark.parametrize(
    ("name", "values"),
    [("pred_var", P), ("pred_std", X), ("forecast_horizon", np.arange(N) % 14), ("prediction_id", np.arange(N) + 40)],
)
def test_what_describes_a_prediction_is_no_model(name, values):
    assert scored({"y": Y, "pred": P, name: values}) == ("y", "pred")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"actual_time": Y, "predicted_time": P}, ("actual_time", "predicted_time")),
        ({"age": X, "loss": Y, "predicted_loss": P}, ("loss", "predicted_loss")),
        ({"y": Y, "pred": P, "pred_lag": Q}, ("y", "pred", "pred_lag")),
        ({"Y": Y, "PRED": P, "FORECAST_ID": np.arange(N)}, ("Y", "PRED")),
        ({"loss": Y, "pred": P}, ("loss", "pred")),
        ({"rain": X, "Qobs": Y, "Qsim": P}, ("Qobs", "Qsim")),
        ({"真实值": Y, "预测值": P, "误差": Y - P}, ("真实值", "预测值")),
        ({"Umsatz": Y, "Prognose": P, "Abweichung": Y - P}, ("Umsatz", "Prognose")),
        ({"y": Y, "lgbm": P, "virhe": Y - P}, ("y", "lgbm")),
        ({"sales": Y, "p5": P - 9, "p50": P, "p95": P + 9}, ("sales", "p50")),
        ({"y": Y, "pred_q05": P - 9, "pred_q50": P, "pred_q95": P + 9}, ("y", "pred_q50")),
        ({"y": Y, "pred_p10": P, "pred_p20": Q}, ("y", "pred_p10", "pred_p20")),
        ({"y": Y, "pred": P, "pred_mean": np.full(N, Y.mean())}, ("y", "pred", "pred_mean")),
        ({"y": Y - 100, "pred_zero": np.zeros(N), "pred": Y - 100}, ("y", "pred_zero", "pred")),
        ({"Actual": Y, "Forecast": P, "Revenue_Actual": 9 * Y, "Revenue_Forecast": 9 * P}, ("Actual", "Forecast")),
    ],
)
def test_the_scored_columns(data, expected):
    assert scored(data) == expected


def test_a_named_pair_is_judged_when_asked_for():
    data = {"Actual": Y, "Forecast": P, "Revenue_Actual": 9 * Y, "Revenue_Forecast": 9 * P}
    assert scored(data, actual="Revenue_Actual") == ("Revenue_Actual", "Revenue_Forecast")
    assert scored(data, actual="Actual") == ("Actual", "Forecast")


def test_brooms_columns():
    data = {"mpg": Y, "wt": X, "hp": Q, ".fitted": P, ".resid": Y - P, ".hat": X / 50, ".std.resid": (Y - P) / 5}
    roles = roles_of(data)
    assert (roles.actual, list(roles.predicted), roles.features) == ("mpg", [".fitted"], ("wt", "hp"))


@pytest.mark.parametrize("form", ERRORS)
@pytest.mark.parametrize("decimals", [1, 12])
def test_an_error_is_never_a_model_or_a_suggestion(form, decimals):
    y, p, error = Y.round(decimals), P.round(decimals), ERRORS[form]
    assert scored({"y": y, "pred_virhe": error, "pred": p}) == ("y", "pred")
    assert scored(NIXTLA | {"y": y, "A": p, "B": Q, "virhe": error}) == ("y", "A", "B")
    with pytest.raises(InputError, match=r"'toteuma' or 'ennuste'\? Add, for example, --predicted ennuste$"):
        scored({"toteuma": y, "ennuste": p, "virhe": error})


def test_around_zero_the_later_column_is_the_error():
    signal, noise = X - 3, (Y - 100) / 2
    assert scored({"y": signal + noise, "pred": signal, "pred_virhe": noise}) == ("y", "pred")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"y": Y, "mid": P, "top": P + 9}, "--predicted mid$"),
        ({"age": X, "loss": Y, "pred": P}, "--actual loss$"),
        ({"pred": P - 100, "residual": Y - P}, "No column of numbers is left for the actual"),
        ({"Sales": Y, "Forecast": P, "Revenue": 9 * Y, "Revenue_Forecast": 9 * P}, "'Revenue' or 'Sales'"),
        ({"Actual": Y, "Forecast": P, "Forecast_wind": X}, "another scale.*--predicted Forecast$"),
    ],
)
def test_doubt_is_a_question(data, message):
    with pytest.raises(InputError, match=message):
        scored(data)


@pytest.mark.parametrize("name", ["loss", "delta", "variance", "difference", "index", "abs_error", "bias"])
def test_a_feature_is_not_dropped_for_its_name_alone(name):
    assert roles_of({name: X, "y": Y, "pred": P}).features == (name,)
    assert read_training({name: X, "y": Y}, parse_options({"actual": "y"})).roles.features == (name,)
    assert read_predictions({name: X, "y": Y}, parse_options({"actual": "y"}), model_given=True).roles.features


@pytest.mark.parametrize("values", [*ERRORS.values(), (Y - P) / 4.7])
def test_a_feature_named_and_made_like_an_error_is_dropped(values):
    assert roles_of({"x": X, "y": Y, "pred": P, "Difference": values}).features == ("x",)


@pytest.mark.parametrize("values", [RNG.permutation(N), np.arange(N) % 40])
def test_an_index_that_labels_rows_is_dropped(values):
    assert roles_of({"index": values, "y": Y, "pred": P}).features == ()


@pytest.mark.parametrize(
    ("models", "interval", "owner", "level"),
    [
        (["LGBMRegressor", "LGBMRegressor2"], "LGBMRegressor2-{}-80", "LGBMRegressor2", 0.8),
        (["LGBMRegressor", "LGBMRegressor2"], "LGBMRegressor-{}-97.5", "LGBMRegressor", 0.975),
        (["LGBMRegressor"], "LGBMRegressor2-{}-80", None, None),
        (["NHITS-median", "ETS"], "NHITS-{}-80.0", "NHITS-median", 0.8),
        (["NHITS-median", "NHITS"], "NHITS-{}-90", "NHITS", 0.9),
        (["HighRes", "ETS"], "HighRes-{}-90", "HighRes", 0.9),
        (["pred", "pred_2"], "pred_2_{}", "pred_2", None),
        (["pred", "ETS"], "pred_80_{}", "pred", 0.8),
    ],
)
def test_each_interval_goes_with_its_own_model(models, interval, owner, level):
    lower, upper = interval.format("lo"), interval.format("hi")
    roles = roles_of(NIXTLA | dict(zip(models, (P, Q), strict=False)) | {lower: P - 9, upper: P + 9})
    assert roles.bounds == ({owner: (Bounds(lower, upper, level),)} if owner else {})


def test_prophets_level_is_said_to_be_assumed():
    data = {"y": Y, "yhat": P, "yhat_lower": P - 6, "yhat_upper": P + 6}
    assert "is assumed to be 80%" in " ".join(repr(anygood.check(data)).split())
    for level in (0.8, 0.95):
        given = read_predictions(data, parse_options({"level": level}))
        assert (given.table.notes, given.roles.bounds["yhat"][0].level) == ((), level)


def stacked(y=Y):
    return pl.DataFrame({"model": ["ridge"] * N + ["forest"] * N, "y_true": [*y, *y], "y_pred": [*P, *Q]})


@pytest.mark.parametrize(
    "frame",
    [
        stacked(),
        stacked().sample(fraction=0.95, shuffle=True, seed=0),
        stacked((Y / 30).round()),
        stacked((Y / 30).round()).with_columns(case_id=pl.int_range(2 * N) % N).head(-5),
    ],
)
@pytest.mark.usefixtures("small_blocks")
def test_stacked_models_are_not_pooled_unasked(save, frame):
    for data in (frame, save(frame.write_csv())):
        with pytest.raises(InputError, match=r"'forest' and 'ridge'.*--model-column model .*--by model"):
            roles_of(data)


def test_either_answer_settles_stacked_models():
    assert scored(stacked(), model_column="model") == ("y_true", "ridge", "forest")
    assert scored(stacked(), by="model") == ("y_true", "y_pred")


@pytest.mark.parametrize("y", [Y, (Y / 30).round()])
def test_a_model_of_car_is_a_feature(y):
    assert roles_of({"model": ["Golf", "Polo"] * (N // 2), "y": y, "pred": P}).features == ("model",)
