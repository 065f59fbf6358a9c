"""Every pass, and the row export, sees the same rows."""

import gc
import os
import tempfile

import numpy as np
import polars as pl
import pytest

import anygood
from anygood.errors import InputError

FRAME = pl.DataFrame({"y": np.arange(300) % 9, "pred": np.arange(300) % 7})
WRITERS = {"csv": pl.DataFrame.write_csv, "parquet": pl.DataFrame.write_parquet, "arrow": pl.DataFrame.write_ipc}
WRITERS |= {"jsonl": pl.DataFrame.write_ndjson}


def test_a_query_is_run_once():
    runs = []

    def noisy(frame):
        runs.append(frame.height)
        return frame.with_columns(pred=pl.col("y") + np.random.default_rng(len(runs)).normal(size=frame.height))

    query = FRAME.cast(pl.Float64).lazy().map_batches(noisy, streamable=False)
    report = anygood.check(query, predicted="pred", by="pred")
    rows = report.rows
    assert report.metrics.filter(metric="mae")["value"][0] == pytest.approx((rows["y"] - rows["pred"]).abs().mean())
    assert report.rows.equals(rows)
    assert runs == [300]


def test_a_query_keeps_its_order_and_types_and_leaves_no_file(read, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    shops = FRAME.with_row_index("shop").with_columns(kind=pl.col("y").cast(pl.String).cast(pl.Categorical))
    table = read(shops.lazy().group_by("shop").first())
    assert table.opened.whole().equals(table.frame)
    assert table.frame.sort("shop")["kind"].to_list() == shops["kind"].to_list()
    assert list(tmp_path.iterdir())
    del table
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_odd_queries(read):
    assert read(FRAME.with_columns(thing=pl.Series([object()] * 300)).lazy()).actual == FRAME["y"].to_list()
    with pytest.raises(InputError, match="no rows"):
        read(FRAME.lazy().filter(pl.col("y") < 0))
    with pytest.raises(InputError, match="Cannot read the table"):
        read(FRAME.lazy().with_columns(pl.lit("x").cast(pl.Int64)))


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("kind", WRITERS)
def test_a_rewritten_file_gives_no_rows(tmp_path, kind):
    path = tmp_path / f"in.{kind}"
    WRITERS[kind](FRAME, path)
    report, before = anygood.check(path), path.stat()
    WRITERS[kind](FRAME.reverse(), path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(InputError, match=f"in.{kind} has been changed or removed"):
        report.save(tmp_path / "rows.csv")
    assert not (tmp_path / "rows.csv").exists()
    path.unlink()
    with pytest.raises(InputError, match="has been changed or removed"):
        _ = report.rows


def test_a_small_file_keeps_its_rows(save):
    report = anygood.check(save(FRAME.write_csv()))
    save(FRAME.reverse().write_csv())
    assert report.rows["y"].to_list() == FRAME["y"].to_list()


@pytest.mark.usefixtures("small_blocks")
def test_a_file_that_changes_within_a_pass(read, save):
    text = pl.concat([FRAME] * 20).write_csv()
    table = read(text).opened
    with pytest.raises(InputError, match="has been changed"):
        table.scan(lambda _: save(text[:999]))


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("given", ["in/a.{}", "in", "in/*.{}"])
def test_rows_come_from_the_same_file_in_another_folder(tmp_path, monkeypatch, kind, given):
    for folder, frame in (("first", FRAME), ("second", FRAME.reverse())):
        (tmp_path / folder / "in").mkdir(parents=True)
        WRITERS[kind](frame, tmp_path / folder / f"in/a.{kind}")
    monkeypatch.chdir(tmp_path / "first")
    report = anygood.check(given.format(kind))
    monkeypatch.chdir(tmp_path / "second")
    assert report.rows["y"].to_list() == FRAME["y"].to_list()
