"""Predictions and actual values from two tables, and sheets with a column for each period."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import anygood
from anygood.cli import main
from anygood.reading.joining import join
from tests.reports import values

WEEKS = [date(2024, 1, 1) + timedelta(weeks=each) for each in range(8)]


@pytest.fixture
def whole():
    random = np.random.default_rng(0)
    table = pl.DataFrame({"store": range(1, 16)}).join(pl.DataFrame({"week": WEEKS}), how="cross")
    forecast = random.integers(50, 500, table.height)
    return table.with_columns(forecast=forecast, actual=forecast + random.integers(-20, 20, table.height))


def mae(table):
    return pytest.approx((table["actual"] - table["forecast"]).abs().mean())


def notes(report):
    return " ".join(report.result.about.notes)


@pytest.mark.parametrize("on", [None, "store,week", ["store", "week"]])
@pytest.mark.parametrize("cells", [100, 2**22])
def test_keys_match_across_spellings_and_the_unmatched_are_counted(whole, tmp_path, monkeypatch, on, cells):
    monkeypatch.setattr(join, "PART_CELLS", cells)
    whole[5:].drop("actual").write_csv(tmp_path / "forecast.csv")
    spelled = {"Store": pl.col("store").cast(pl.String).str.zfill(3), "Week": pl.col("week").dt.strftime("%d/%m/%Y")}
    actuals = whole[:-3].select("actual", **spelled).sample(fraction=1, shuffle=True, seed=0)
    actuals.write_csv(tmp_path / "actuals.csv", separator=";")
    report = anygood.check(tmp_path / "forecast.csv", join=tmp_path / "actuals.csv", on=on)
    assert values(report)["mae"] == mae(whole[5:-3])
    assert "3 of the 115 rows of forecast.csv, and 5 of the 117 of actuals.csv" in notes(report)
    assert report.rows["forecast"].to_list() == whole[5:]["forecast"].to_list()


@pytest.mark.parametrize(
    "week",
    [
        pl.col("week").dt.strftime("%Y%m%d").cast(pl.Int64),
        pl.col("week").cast(pl.Datetime),
        pl.col("week").dt.strftime("%b %d, %Y"),
    ],
)
def test_keys_of_two_names_and_types(whole, week):
    actuals = whole.select("actual", shop=pl.col("store").cast(pl.Float64), start=week)
    assert values(anygood.check(whole.drop("actual"), join=actuals, on="store=shop,week=start"))["mae"] == mae(whole)


@pytest.mark.parametrize(
    ("text", "number"), [("100", 100), ("0", 0), ("7.50", 7.5), ("10.0", 10), ("0.5", 0.5), ("000", 0)]
)
def test_a_number_matches_its_text_and_no_other(text, number):
    left, right = {"k": [text, "x", "1"], "predicted": [1, 2, 3]}, {"k": [number, 1000], "actual": [5, 9]}
    assert anygood.check(left, join=right, on="k").rows["actual"].to_list() == [5, None, None]


def test_repeated_actuals_are_an_error_and_repeated_predictions_are_not(whole):
    with pytest.raises(anygood.InputError, match="more than one row where store is 1 and week is 1 Jan 2024"):
        anygood.check(whole.drop("actual"), join=pl.concat([whole, whole[:1]]).drop("forecast"))
    twice = pl.concat([whole, whole]).drop("actual")
    assert anygood.check(twice, join=whole.drop("forecast")).result.rows.used == twice.height


def test_blank_keys_pair_with_nothing():
    left, right = {"k": ["a", None, "b"], "predicted": [1, 2, 3]}, {"k": [None, None, "b"], "actual": [7, 8, 9]}
    assert anygood.check(left, join=right, on="k").rows["actual"].to_list() == [None, None, 9]


def test_one_name_for_both_figures_is_no_key(whole):
    left, right = whole.select("store", "week", sales="forecast"), whole.select("store", "week", sales="actual")
    assert values(anygood.check(left, join=right, actual="sales"))["mae"] == mae(whole)
    with pytest.raises(anygood.InputError, match="Name them with --on"):
        anygood.check(left, join=right)


def test_pairing_by_position_must_be_asked_for_and_needs_equal_lengths(whole):
    left, right = whole[["forecast"]].with_row_index(), whole[["actual"]].with_row_index()
    assert values(anygood.check(left, join=right, on="row"))["mae"] == mae(whole)
    for other, on, message in [(right, None, "--on"), (right[1:], "row", "120 rows and the table 119")]:
        with pytest.raises(anygood.InputError, match=message):
            anygood.check(left, join=other, on=on)


def test_no_match_shows_a_key_of_each(whole):
    with pytest.raises(anygood.InputError, match=r"store is 1 .* store is 101"):
        anygood.check(whole.drop("actual"), join=whole.with_columns(pl.col("store") + 100), on="store,week")


def test_large_tables_in_opposite_orders_with_a_late_stray_key(tmp_path):
    rows = 600_000
    table = pl.DataFrame({"id": np.arange(rows), "forecast": np.arange(rows) % 97, "actual": np.arange(rows) % 89})
    (tmp_path / "a.csv").write_text(table.drop("forecast").reverse().write_csv() + "x9,1.5\n")
    report = anygood.check(table.drop("actual"), join=tmp_path / "a.csv")
    assert values(report)["mae"] == mae(table)


def test_the_joined_file_is_never_overwritten(whole, tmp_path):
    whole.drop("actual").write_csv(first := tmp_path / "f.csv")
    whole.drop("forecast").write_csv(second := tmp_path / "a.csv")
    assert main(["check", str(first), "--join", str(second), "-o", str(second)]) == 2
    assert pl.read_csv(second).columns == ["store", "week", "actual"]


def wide(whole, name):
    table = whole.pivot("week", index="store", values=name)
    return table.with_columns(Total=pl.sum_horizontal(pl.exclude("store")))


def test_sheets_with_a_column_for_each_week(whole, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "plan.xlsx") as book:
        for name in ("forecast", "actual"):
            sheet = book.add_worksheet(name)
            sheet.write(0, 0, "Plan for 2024")
            sheet.write_row(2, 0, ["store", *WEEKS, "Total"], book.add_format({"num_format": "d mmm"}))
            for row, cells in enumerate(wide(whole, name).rows(), 3):
                sheet.write_row(row, 0, cells)
    both = anygood.check(path, sheet="forecast", join=path, join_sheet="actual")
    mixed = anygood.check(path, sheet="forecast", join=whole.drop("forecast"))
    for report, time in ((both, "period"), (mixed, "week")):
        columns = report.result.about.columns
        assert (values(report)["mae"], columns.time, columns.group) == (mae(whole), (time,), ("store",))
        assert "Total" not in columns.features
    with pytest.raises(anygood.InputError, match="--join-sheet"):
        anygood.check(path, sheet="forecast", join=path)


@pytest.mark.parametrize("heading", [str, lambda week: f"W{WEEKS.index(week) + 1}", lambda week: f"{week:%m/%d/%Y}"])
def test_one_sheet_with_a_row_for_each_measure(whole, tmp_path, heading):
    rows = [wide(whole, name).with_columns(kind=pl.lit(name.title())) for name in ("actual", "forecast")]
    pl.concat(rows).rename({str(week): heading(week) for week in WEEKS}).write_csv(tmp_path / "plan.csv")
    assert values(anygood.check(tmp_path / "plan.csv"))["mae"] == mae(whole)


def test_a_wide_sheet_loses_its_totals_and_no_other_column(read):
    months = np.random.default_rng(0).integers(10, 99, (8, 3))
    table = pl.DataFrame(months, ["Jan", "Feb", "Mar"]).with_columns(
        pl.Series("shop", np.repeat(list("abcd"), 2)),
        pl.Series("kind", ["Actual", "Forecast"] * 4),
        pl.Series("avg price", np.repeat([1.5, 2.5, 3.5, 4.5], 2)),
        pl.Series("sales ytd", months[:, :2].sum(axis=1)),
        Total=0,
    )
    found = read(table)
    assert "avg price" in found.frame.columns
    assert "Left out as their totals: sales ytd and Total." in found.notes
