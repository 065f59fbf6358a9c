import numpy as np
import polars as pl
import pytest

import anygood


def test_a_total_is_reported_and_a_row_so_named_stays(read):
    table = read("name,y,p\na,10,12\nb,20,23\nTotal,30,35\n")
    assert (table.actual, table.table.dropped) == ([10, 20], {"totals row": 1})
    assert "line 4" in table.notes
    table = read("name,y,p\na,10,12\nb,20,23\nTotal,31,33\n")
    assert (table.actual, table.table.dropped) == ([10, 20, 31], {})
    assert "Kept line 4" in table.notes
    assert read("y,p\n" + "1,2\n" * 5 + "5,10\n").actual == [1] * 5
    assert read("y,p\n1,1\n2,2\n3,3\n6,6\n").actual == [1, 2, 3, 6]


def test_a_total_does_not_spoil_a_column_of_dates(read):
    table = read("date,y,p\n2024-01-01,10,12\n2024-01-02,20,23\nTotal,30,35\n")
    assert (table.roles.time, table.actual) == (("date",), [10, 20])


def graded(rows=2000, spread=1.0, labels=("Poor", "Average", "Good"), centre=300, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.normal(centre, spread, rows)
    columns = {"grade": rng.choice(labels, rows), "y": y, "pred": y + rng.normal(0, spread / 3, rows)}
    return pl.DataFrame(columns).with_columns(pl.col("y", "pred").round(2))


@pytest.mark.parametrize(("centre", "spread"), [(300, 1), (300, 0.01), (300, 40), (0, 1), (2, 0.01)])
@pytest.mark.parametrize("labels", [("Poor", "Average", "Good"), ("Shell", "Total", "BP", "Total Gas", "Esso")])
def test_a_category_is_no_total(read, centre, spread, labels):
    frame = graded(spread=spread, labels=labels, centre=centre)
    for data in (frame, frame.write_csv()):
        table = read(data)
        assert (table.actual, table.table.dropped) == (frame["y"].to_list(), {})


@pytest.mark.usefixtures("small_blocks")
def test_a_category_at_the_end_of_a_block_is_no_total(read):
    assert len(read(graded(1000, spread=30).write_csv()).actual) == 1000


def test_a_true_total_is_found_below_a_category(read):
    frame = graded()
    table = read(frame.write_csv() + f"Total,{frame['y'].sum():.0f},{frame['pred'].sum():.0f}\n")
    assert (len(table.actual), table.table.dropped) == (2000, {"totals row": 1})


def test_a_mean_counts_only_beyond_chance(read):
    frame = graded(200, labels=("a", "b"))
    close = read(frame.write_csv() + "Average,300.2,299.9\n")
    assert (len(close.actual), "Kept line 202" in close.notes) == (201, True)
    assert len(read(frame.write_csv() + f"Average,{frame['y'].mean()},{frame['pred'].mean()}\n").actual) == 200
    wide = graded(200, spread=90, labels=("a", "b"))
    assert len(read(wide.write_csv() + f"Average,{wide['y'].mean():.1f},{wide['pred'].mean():.1f}\n").actual) == 200


def test_subtotals_named_after_their_parts(read):
    table = read("name,y,p\na,10,12\nb,20,23\nNorth Total,30,35\nc,5,6\nSouth Total,5,6\nGrand Total,35,41\n")
    assert (table.actual, table.table.dropped) == ([10, 20, 5], {"totals row": 3})


@pytest.mark.parametrize("write", [None, "write_parquet", "write_ipc", "write_json", "write_ndjson"])
def test_only_a_sheet_has_totals(read, tmp_path, write):
    data = pl.DataFrame({"name": ["a", "b", "Total", "RMSE"], "y": [10, 20, 30, None], "pred": [12, 23, 35, 2]})
    if write:
        getattr(data, write)(data := tmp_path / "table")
    table = read(data)
    assert (table.actual, table.table.dropped) == ([10, 20, 30, None], {})


@pytest.mark.parametrize(
    ("ending", "notes"),
    [("Mae,30,31\n", 0), ("Bias,,31\n", 0), ("\nMAE,2.5,2.5\n", 1), ("MAE,,2.5\n", 1), ("Source: the ledger,,\n", 1)],
)
def test_a_note_below_must_stand_apart(read, ending, notes):
    table = read("name,y,p\nBias,10,12\nBo,20,23\n" + ending)
    assert (len(table.actual), sum(table.table.dropped.values())) == (3 - notes, notes)


def test_a_total_is_counted_beside_arrays(save):
    rows = anygood.check(save("name,y,x\na,10,1\nb,20,2\nTotal,30,3\n"), predicted=[11, 19]).result.rows
    assert (rows.read, rows.used, [each.reason for each in rows.excluded]) == (3, 2, ["totals row"])


@pytest.mark.parametrize("seed", range(12))
def test_rows_read_used_and_left_out_add_up(save, request, seed):
    rng = np.random.default_rng(seed)
    if seed % 2:
        request.getfixturevalue("small_blocks")
    labels = rng.choice(["Average", "Total", "Mean", "All", "Mae"], 2).tolist() + list("abcd")
    frame = graded(int(rng.integers(60, 300)), rng.choice([1, 100]), labels, seed=seed)
    frame = frame.with_columns(pl.when(pl.Series(rng.random(frame.height) > 0.05)).then(name) for name in ("y", "pred"))
    endings = [f"Grand Total,{frame['y'].sum()},{frame['pred'].sum()}\n", "\nSource: the ledger\n"]
    endings = [ending for ending in endings if rng.random() < 0.5]
    report = anygood.check(save(frame.write_csv() + "".join(endings)))
    rows = report.result.rows
    assert rows.read == frame.height + len(endings) == rows.used + sum(each.count for each in rows.excluded)
    assert (rows.used, report.rows.height) == (frame.drop_nulls().height, frame.height)
