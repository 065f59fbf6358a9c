from datetime import date

import pandas as pd
import polars as pl
import pytest

from anygood.errors import InputError
from anygood.options import parse_options
from anygood.reading import find_column, read_predictions, read_training
from anygood.roles import SPLIT, Bounds


def headed(header):
    names = header.split(",")
    rows = (
        ",".join(f"2024-01-0{row}" if name in ("ds", "cutoff") else f"{row * 3 + n}.5" for n, name in enumerate(names))
        for row in (1, 2, 3)
    )
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("header", "actual", "predicted", "features"),
    [
        ("label,prediction", "label", "prediction", ""),
        ("y_test,y_pred", "y_test", "y_pred", ""),
        ("obs,pred", "obs", "pred", ""),
        ("mpg,.pred", "mpg", ".pred", ""),
        ("prediction,total_amount", "total_amount", "prediction", ""),
        ("Year,Month,Sales,Predicted_Sales", "Sales", "Predicted_Sales", "Year,Month"),
        ("LSTAT,MEDV Actual,MEDV Predicted", "MEDV Actual", "MEDV Predicted", "LSTAT"),
        ("actual_rul,lightgbm_pred,svm_pred,lstm_pred", "actual_rul", "lightgbm_pred,svm_pred,lstm_pred", ""),
        ("ds,trend,yhat_lower,yhat_upper,yearly,yhat,y", "y", "yhat", "ds"),
        ("unique_id,ds,cutoff,y,Naive,AutoETS,AutoETS-lo-80,AutoETS-hi-80", "y", "Naive,AutoETS", "unique_id,ds"),
        ("x,y,z,price,predictedPrice", "price", "predictedPrice", "x,y,z"),
        ("Errors,residual sugar,actual,pred,pred_std", "actual", "pred", "Errors,residual sugar"),
        ("target,actual,forecast", "actual", "forecast", "target"),
        ("actual_load,forecast_load,forecast_wind", "actual_load", "forecast_load", "forecast_wind"),
        ("high,low,actual_high,predicted_high", "actual_high", "predicted_high", "high,low"),
        ("ACTUAL , Predicted", "ACTUAL", "Predicted", ""),
    ],
)
def test_headers_that_need_no_flags(read, header, actual, predicted, features):
    roles = read(headed(header)).roles
    assert (roles.actual, ",".join(roles.predicted), ",".join(roles.features)) == (actual, predicted, features)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("a,b,c", "predictions: 'a', 'b' or 'c'.*--predicted c"),
        ("area,sale price,pred", "actual values: 'area' or 'sale price'.*--actual 'sale price'"),
        ("x,y,z,price,pred", "--actual"),
        ("actual,actual,pred", r"'actual' or 'actual \(2\)'"),
        ("actual_sales,pred_sales,actual_cost,pred_cost", "--actual"),
    ],
)
def test_unclear_headers_list_the_candidates(read, header, message):
    with pytest.raises(InputError, match=message):
        read(headed(header))


def test_a_named_target_takes_only_its_own_predictions(read):
    roles = read(headed("actual_sales,pred_sales,actual_cost,pred_cost"), actual="actual_cost").roles
    assert list(roles.predicted) == ["pred_cost"]


def test_intervals(read):
    assert read(headed("ds,yhat_lower,yhat_upper,yhat,y")).roles.bounds == {
        "yhat": (Bounds("yhat_lower", "yhat_upper", 0.8),)
    }
    roles = read(headed("unique_id,ds,cutoff,y,A,B,B-lo-95,B-lo-80,B-hi-80,B-hi-95")).roles
    assert roles.bounds == {"B": (Bounds("B-lo-95", "B-hi-95", 0.95), Bounds("B-lo-80", "B-hi-80", 0.8))}
    assert (roles.group, roles.time, roles.cutoff) == (("unique_id",), ("ds",), "cutoff")
    assert read(headed("y,fit,lwr,upr")).roles.bounds == {"fit": (Bounds("lwr", "upr", None),)}
    for level in (0.9, 90, "90%"):
        roles = read(headed("y,pred,a,b"), lower="a", upper="b", level=level).roles
        assert (roles.bounds, roles.features) == ({"pred": (Bounds("a", "b", 0.9),)}, ())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "y"}, "perfect model looks biased"),
        ({"actual": "pred", "predicted": "pred"}, "both"),
        ({"weight": "xx"}, "Did you mean 'x'"),
        ({"lower": "x"}, "--upper"),
        ({"level": 0.8}, "--lower"),
        ({"cost_over": "-1"}, "0 or more"),
        ({"split_column": "x"}, "train or test"),
        ({"actual": "ds"}, "holds dates"),
        ({"decimal": "x"}, "point or comma"),
    ],
)
def test_roles_that_cannot_be(read, options, message):
    with pytest.raises(InputError, match=message):
        read(headed("ds,x,y,pred"), **options)


def test_rates_are_numbers_or_columns(read):
    roles = read(headed("rate,y,pred"), cost_over="2.5", cost_under="Rate").roles
    assert (roles.cost_over, roles.cost_under, roles.features) == (2.5, "rate", ())


@pytest.mark.parametrize(
    ("name", "cells", "sides"),
    [
        ("split", ["Train", "TEST ", None], ["train", "test", None]),
        ("Set", ["training", "holdout", "val"], ["train", "test", "test"]),
        ("is_train", [1, 0, 1], ["train", "test", "train"]),
        ("is_test", [True, False, None], ["test", "train", None]),
        ("split", ["left", "right", "left"], None),
    ],
)
def test_the_split_is_recognised(read, name, cells, sides):
    table = read({name: cells, "y": [1, 2, 3], "pred": [1, 2, 3]})
    assert (table[SPLIT] if table.roles.split else None) == sides
    assert table.roles.features == (() if sides else (name,))


def test_identifiers_are_no_features():
    n = range(30)
    data = {"ID": [7 * i for i in n], "name": [f"n{i}" for i in n], "store_id": [i % 3 for i in n], "year": list(n)}
    data |= {"Unnamed: 0": list(n), "price index": [3 * i for i in n], "abs_error": [1] * 30, "y": list(n)}
    roles = read_training(data, parse_options({"actual": "Y"})).roles
    assert (roles.actual, roles.id, roles.features) == ("y", "ID", ("store_id", "year", "price index", "abs_error"))


def test_a_given_model_needs_no_predictions():
    roles = read_predictions({"x": [1], "y": [2]}, parse_options({"actual": "y"}), model_given=True).roles
    assert (roles.predicted, roles.features) == ({}, ("x",))


def test_find_column():
    assert find_column(" unit price", ["Unit_Price", "x"]) == "Unit_Price"
    assert find_column("X", ["x", "X"]) == "X"
    with pytest.raises(InputError, match="could be 'ab' or 'AB'"):
        find_column("Ab", ["ab", "AB"])


def test_training_rows_are_typed_like_the_table(read, save):
    table = read("date;c;y;pred\n13/03/2024;x;1,5;2\n", train=save("DATE;C;Y\n01/02/2024;7;1.251\n", "train.csv"))
    assert table.train.whole().to_dicts()[0].items() >= {"date": date(2024, 2, 1), "c": "7", "y": 1251}.items()
    for bare in ([1, 2], pd.Series([1, 2], name="other")):
        assert read("y,pred\n1,2\n", train=bare).train.whole()["y"].to_list() == [1, 2]
    with pytest.raises(InputError, match="training rows have no column 'y'"):
        read("y,pred\n1,2\n", train={"a": [1], "b": [2]})


LONG = pl.DataFrame(
    {
        "model": ["A", "A", "A", "B", "B"],
        "case": [1, 2, 3, 3, 1],
        "y": [10, 10, 30, 30, 10],
        "pred": [11, 12, 31, 32, 12],
        "miss": [1, 2, 1, 2, 2],
    }
)


@pytest.mark.parametrize("options", [{"id": "case"}, {"time": "case"}, {}])
def test_long_format_is_paired(read, options):
    table = read(LONG, model_column="model", **options)
    assert table.roles.predicted == {"A": "A", "B": "B"}
    assert (table.actual, table["A"], table["B"]) == ([10, 10, 30], [11, 12, 31], [12, None, 32])


def test_long_format_that_cannot_be_paired(read):
    with pytest.raises(InputError, match=r"Cannot pair.*--id"):
        read(LONG.drop("case", "miss"), model_column="model")
    with pytest.raises(InputError, match="'y' differs between models"):
        read(LONG.with_columns(y=pl.int_range(5)), model_column="model", id="case")
    with pytest.raises(InputError, match="limit is 200"):
        read({"m": range(201), "y": [1] * 201, "pred": [1] * 201}, model_column="m")
