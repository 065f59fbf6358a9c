import bz2
import gzip
import io
import json
import lzma
import sys
import warnings
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from anygood.errors import InputError
from anygood.reading import read_frame
from anygood.reading.formats import workbook

FRAME = pl.DataFrame({"shop": ["a", "b", "c"], "y": [1.5, 2e-12, 1 / 3], "pred": [4, 5, 6]})
CSV = FRAME.write_csv().encode()


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("t.csv", CSV)


def book(**sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(made.save)


FORMATS = {
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zip": written(zipped),
    "parquet": written(FRAME.write_parquet),
    "arrow": written(FRAME.write_ipc),
    "arrow stream": written(FRAME.write_ipc_stream),
    "xlsx": book(only=[FRAME.columns, *FRAME.rows()]),
    "ods": written(lambda buffer: FRAME.to_pandas().to_excel(buffer, engine="odf", index=False)),
    "json lines": FRAME.write_ndjson().encode(),
    "json lists": json.dumps(FRAME.to_dict(as_series=False), indent=2).encode(),
    **{
        f"json {orient}": FRAME.to_pandas().to_json(orient=orient, double_precision=15).encode()
        for orient in ("records", "columns", "index", "split", "table")
    },
}


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_from_a_file_and_from_standard_input(read, monkeypatch, kind):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMATS[kind])))
    for table in (read(FORMATS[kind]), read("-")):
        assert table.actual == pytest.approx(FRAME["y"].to_list(), rel=1e-14, abs=0)
        assert (table["shop"], table.predicted) == (["a", "b", "c"], [4, 5, 6])
        assert table.opened.whole().equals(table.frame)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_truncated_file_gets_one_line(read, kind):
    with pytest.raises(InputError, match=r"^[^\n]*(cut short|damaged)[^\n]*$"):
        read(FORMATS[kind][: len(FORMATS[kind]) * 3 // 4])


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "t.csv", "is empty"),
        (CSV, "t.parquet", "not the Parquet file"),
        (b"<!DOCTYPE html><p>Sign in", "t.csv", "web page"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "t.csv", "not a table"),
        (b'{"y": 1, "pred": 2}\n{"y": 1, "pred": 2}\n{"y": 1,}\n', "t.jsonl", "line 3"),
    ],
)
def test_other_files_are_refused(read, save, content, name, message):
    with pytest.raises(InputError, match=message):
        read(save(content, name))


def test_a_missing_file_suggests_its_neighbour(read, save):
    with pytest.raises(InputError, match=r"Did you mean 'table\.csv'"):
        read(save(CSV).with_name("tabel.csv"))


def test_json_lines_with_untidy_values(read):
    table = read('{"y": 1, "pred": NaN}\n\n{"y": "2.5", "pred": [3.5]}\n{"y": "lots", "pred": 4, "x": {"a": 1}}\n')
    assert (table.actual, table.predicted) == ([1, 2.5, None], [None, 3.5, 4])
    assert "'lots' at line 4" in table.notes
    assert read('{"y": 1, "pred": 0.123456789012}\n{"y": 2.5, "pred": "n/a"}\n').predicted == [0.123456789012, None]


def test_parts_as_spark_writes_them(read, save, tmp_path):
    save("y,pred\n1,2\n", "out/area=north/part-2.csv")
    save("Pred;Y\n4,5;3\n", "out/area=north/part-10.csv")
    save("y,pred\n", "out/area=south/part-0.csv")
    save("y,pred\nx,6\n", "out/area=south/part-1.csv")
    save("", "out/_SUCCESS")
    save("junk", "out/area=south/.part-1.csv.crc")
    for data in (tmp_path / "out", str(tmp_path / "out/*/part-*.csv")):
        table = read(data)
        assert (table.actual, table.predicted) == ([1, 3, None], [2, 4.5, 6])
        assert (table["area"], len(table.table.paths)) == (["north", "north", "south"], 4)
        assert "line 2 of area=south" in table.notes
    save("y,other\n1,2\n", "out/area=south/part-3.csv")
    with pytest.raises(InputError, match="not parts of one table"):
        read(tmp_path / "out")


def test_parquet_parts_may_differ_in_type(read, save, tmp_path):
    for number, x in enumerate([[], [1], [1.5]]):
        save(written(pl.DataFrame({"x": x, "y": x, "pred": x}).write_parquet), f"out [1]/{number}.parquet")
    assert read(tmp_path / "out [1]")["x"] == [1, 1.5]


def test_a_workbook_names_its_bad_cell(read):
    rows = [[], [None, "Report"], [None, "y", "p"], [None, 10, 12], [None, 20, "#DIV/0!"], [None, 30, 27]]
    table = read(book(data=rows))
    assert table.predicted == [12, None, 27]
    assert "cell C5" in table.notes


def test_a_workbook_keeps_numbers_dates_and_codes(read):
    rows = [["date", "code", "y", "pred"], [date(2024, 1, 2), "007", 1.234, "1.251"], [date(2024, 1, 3), 7, 2, "3,5"]]
    assert read(book(data=rows)).frame.rows() == [
        (date(2024, 1, 2), "007", 1.234, 1251, 0),
        (date(2024, 1, 3), "7", 2, 3.5, 1),
    ]


def test_choosing_a_sheet(read):
    first, second = [["y", "pred"], [1, 2]], [["y", "pred"], [3, 4]]
    table = read(book(about=[["Notes"], ["Made by Ana"]], rates=[["tax", "rate"], [1, 2]], data=first))
    assert (table.actual, table.notes) == ([1], "Read the sheet 'data'.")
    both = book(May=first, June=second)
    with pytest.raises(InputError, match=r"'May' and 'June'. Choose one with --sheet"):
        read(both)
    assert read(both, sheet="june").actual == read(both, sheet="2").actual == read(both, sheet=2).actual == [3]
    with pytest.raises(InputError, match="no sheet 'July'"):
        read(both, sheet="July")


def test_a_workbook_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(workbook, "LARGEST_UNPACKED", 1000)
    with pytest.raises(InputError, match="unpacks to over"):
        read(FORMATS["xlsx"])


def test_a_pandas_date_index_is_the_time(read):
    frame = pd.DataFrame({"y": [1, 2], "pred": [3, 4]}, index=pd.date_range("2024-01-01", periods=2))
    assert read(frame.to_csv()).roles.time == read(frame).roles.time == ("index",)


DAYS = pd.date_range("1969-12-31", periods=3, freq="200D")
SAVERS = {
    "parquet": lambda frame: written(frame.to_parquet),
    "arrow": lambda frame: written(frame.to_feather),
    "arrow table": pa.Table.from_pandas,
    **{
        f"json {orient} {dates}": lambda frame, orient=orient, dates=dates: as_json(frame, orient, dates)
        for orient in ("columns", "index", "split")
        for dates in ("iso", "epoch")
    },
}


def as_json(frame, orient, dates):
    with warnings.catch_warnings(action="ignore"):
        return frame.to_json(orient=orient, date_format=dates).encode()


@pytest.mark.parametrize("kind", SAVERS)
def test_a_saved_index_is_read_as_in_the_frame(read, kind):
    frame = pd.DataFrame({"y": [1, 2, 4], "pred": [3, 4, 5]})
    dated = read(SAVERS[kind](frame.set_axis(DAYS)))
    assert (dated.roles.time, dated.actual) == (("index",), [1, 2, 4])
    assert dated.frame["index"].cast(pl.Date).to_list() == list(DAYS.date)
    assert read(SAVERS[kind](frame.set_axis(list("abc"))))["index"] == list("abc")
    codes = read(SAVERS[kind](frame.set_axis([4006381333931, 7, 12])))
    assert (codes.roles.time, codes.roles.features) == ((), ())


@pytest.mark.parametrize("level", range(1, 10))
def test_bzip2_at_any_level(read, level):
    assert read(bz2.compress(CSV, level)).predicted == [4, 5, 6]


def test_a_json_document_on_one_long_line(read):
    frame = pd.DataFrame({"y": range(35_000), "pred": 1.5, "note": "x" * 1000})
    assert read(frame.to_json().encode()).actual == list(range(35_000))


@pytest.mark.parametrize(
    "parts",
    [
        ["split=train/0.csv"],
        ["split=train/0.csv", "split=train/1.csv"],
        ["split=train/a=1/0.csv", "split=train/a=2/0.csv"],
    ],
)
@pytest.mark.parametrize("pattern", ["", "**/*.csv"])
def test_a_partition_with_one_value_is_a_column(save, tmp_path, parts, pattern):
    for part in parts:
        save("y,pred\n1,2\n", f"run=7/{part}")
    frame = read_frame(tmp_path / "run=7" / pattern)
    assert (frame["split"].to_list(), "run" in frame) == (["train"] * len(parts), False)
    assert "split" not in read_frame(tmp_path / "run=7/split=train")


@pytest.mark.parametrize("frequency", "YQMWD")
def test_a_saved_index_of_periods_is_their_first_days(read, frequency):
    periods = pd.period_range("1969-12-30", periods=3, freq=frequency)
    file = written(pd.DataFrame({"y": [1, 2, 4], "pred": 3}, index=periods).to_parquet)
    if hasattr(pl, "BaseExtension"):
        assert ((table := read(file)).roles.time, table["index"]) == (("index",), list(periods.start_time.date))
    else:
        with pytest.raises(InputError, match=r"pandas\.period.*Upgrade Polars"):
            read(file)
