import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from anygood.errors import InputError
from anygood.reading import read_frame

COLUMNS = {"c": ["a", None, " b"], "y": [1, 2, 3], "pred": [1.5, float("nan"), None]}


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        pa.record_batch,
        pd.DataFrame,
        lambda columns: pa.table(columns).to_reader(),
        lambda columns: pl.DataFrame(columns).to_dicts(),
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
        lambda columns: pd.DataFrame(columns).astype(object),
        lambda columns: pd.DataFrame(columns).astype({"c": "category"}).set_index("c"),
        lambda columns: pd.DataFrame(columns).to_records(index=False),
    ],
)
def test_every_kind_of_table(read, make):
    table = read(make(COLUMNS))
    assert (table["c"], table.actual, table.predicted) == (["a", None, "b"], [1, 2, 3], [1.5, None, None])
    assert table.frame["y"].dtype == pl.Float64


def test_types_are_reduced_to_a_few():
    frame = pd.DataFrame(
        {
            0: np.array([10, 200], np.uint8),
            "money": [Decimal("1.50"), None],
            "zip": ["10115", "80331"],
            "nested": [{"a": 1}, [1, 2]],
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "zoned": pd.to_datetime(["2024-01-01 01:30", None]).tz_localize("Europe/Berlin"),
            "day": [date(2024, 1, 1), None],
            "flag": [True, None],
            "wait": pd.to_timedelta([90, None], unit="s"),
        }
    )
    first = (
        10,
        1.5,
        "10115",
        '{"a": 1}',
        datetime(2024, 1, 1),
        datetime(2024, 1, 1, 0, 30),
        date(2024, 1, 1),
        True,
        90,
    )
    for data in (frame, pa.Table.from_pandas(frame.drop(columns=["nested", "month"]).rename(columns=str))):
        typed = read_frame(data)
        assert typed.row(0, named=True).items() <= dict(zip(map(str, frame.columns), first, strict=True)).items()
        assert (typed["0"].dtype, typed["money"].dtype) == (pl.Int64, pl.Float64)


def test_new_rows_are_typed_like_the_old(save):
    assert read_frame(save("Code,x\n7,1\n"), like={"code": pl.String(), "x": pl.Float64()}).to_dicts() == [
        {"code": "7", "x": 1.0}
    ]


def test_pandas_needs_no_pyarrow():
    code = (
        "import sys; sys.modules['pyarrow'] = None; import pandas as pd; from anygood.reading import read_frame;"
        "frame = pd.DataFrame({'c': ['a', None], 'n': pd.array([1, None]), 'k': pd.Categorical(['x', 'y'])});"
        "print(read_frame(frame).rows())"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[('a', 1, 'x'), (None, None, 'y')]"


def test_arrays_take_the_names_of_their_roles(read):
    table = read(actual=[1, 2, 3], predicted=[[1], [2], [4]], weight=np.ones(3), by=["a", "b", "a"], time=range(3))
    assert table.frame.columns[:-1] == ["actual", "predicted", "time", "weight", "by"]
    assert table.predicted == [1, 2, 4]
    models = read(
        actual=pd.Series([1, 2], name="sales"), predicted={"A": [1, 2], "sales": np.ma.array([3, 4], mask=[0, 1])}
    )
    assert models.roles.actual == "sales"
    assert [models[column] for column in models.roles.predicted.values()] == [[1, 2], [3, None]]


@pytest.mark.parametrize("data", ["y,c\n1,a\n\n2,b\n", {"y": [1, 2], "c": ["a", "b"]}])
def test_arrays_beside_a_table(read, data):
    table = read(data, predicted=np.array([3, 4]), by=["c"])
    assert (table.actual, table.predicted, table.roles.by) == ([1, 2], [3, 4], ("c",))
    with pytest.raises(InputError, match=r"\(2, 2\).*\(3,\)"):
        read(data, predicted=[3, 4, 5])


@pytest.mark.parametrize(
    ("actual", "predicted", "message"),
    [
        ([1, 2, 3], [1, 2], r"\(2,\).*\(3,\)"),
        ([1, 2, 3], np.ones((3, 2)), r"\(3, 2\).*\(3,\)"),
        (np.ones((3, 2)), np.ones((3, 2)), r"\(3, 2\).*\(3, 2\)"),
        ([1, 2, 3], [[1, 2, 3]], r"\(1, 3\).*\(3,\)"),
        (pd.Series([30, 10, 20], index=[2, 0, 1]), pd.Series([10, 20, 30]), "by label and by position"),
        ([], [], "no rows"),
        ("y", "p", "no table"),
    ],
)
def test_values_that_cannot_be_paired(read, actual, predicted, message):
    with pytest.raises(InputError, match=message):
        read(actual=actual, predicted=predicted)


def test_freshly_numbered_predictions_pair_by_position(read):
    assert read(actual=pd.Series([1, 2], index=[7, 0]), predicted=pd.Series([3, 4])).predicted == [3, 4]


def test_one_untidy_label_in_a_long_column():
    assert read_frame({"c": ["a", "b"] * 10_000 + [" a", ""]})["c"].to_list()[-3:] == ["b", "a", None]
