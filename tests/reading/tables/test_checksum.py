import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import anygood
from anygood.errors import InputError

CALLS = {
    "arrays": lambda c: anygood.check(actual=c["y"], predicted=c["pred"], by=c["x"]),
    "beside": lambda c: anygood.check(pl.DataFrame(c).drop("pred"), predicted=c["pred"]),
    "pandas": lambda c: anygood.check(pd.DataFrame(c, copy=False)),
    "polars": lambda c: anygood.check(pl.DataFrame(c)),
    "arrow": lambda c: anygood.check(pa.table(c)),
    "fit": lambda c: anygood.fit(c, target="y", model="linear"),
}


@pytest.mark.parametrize("call", CALLS)
def test_rows_are_those_that_were_judged_or_an_error(call):
    rng = np.random.default_rng(0)
    columns = {"x": rng.integers(0, 9, 60), "y": rng.normal(size=60), "pred": rng.normal(size=60)}
    report = CALLS[call](columns)
    judged = report.rows.rows()
    for values in columns.values():
        before = values.copy()
        values[:] = before[::-1]
        try:
            assert report.rows.rows() == judged
        except InputError as error:
            assert "changed in place" in str(error)  # noqa: PT017
        values[:] = before
    assert report.rows.rows() == judged


def test_a_pandas_cell_that_is_set_is_an_error_and_a_new_column_is_not():
    frame = pd.DataFrame({"y": [1.0, 2.0, 4.0], "pred": [1.5, 2.0, 3.0]})
    report = anygood.check(frame)
    frame["pred"] = 0.0
    assert report.rows["error"].to_list() == [-0.5, 0, 1]
    frame.loc[0, "y"] = 9.0
    with pytest.raises(InputError, match="'y' were changed in place"):
        _ = report.rows


def test_score_copies_no_series():
    actual = pd.Series(np.arange(900_000.0))
    predicted = actual + 1
    tracemalloc.start()
    assert anygood.score(actual, predicted).mae == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < actual.nbytes
