from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn import model_selection as selection
from sklearn.linear_model import LinearRegression

from anygood.errors import InputError
from anygood.roles import ROW, SPLIT


@pytest.fixture
def panel():
    """Three shops over 40 days, in no order."""
    rng = np.random.default_rng(1)
    day = rng.permutation(np.repeat(np.arange(40), 3))
    return pl.DataFrame(
        {
            "date": [date(2024, 1, 1) + timedelta(int(d)) for d in day],
            "shop": rng.choice(["a", "b", "c"], 120),
            "y": day + rng.normal(size=120),
        }
    )


@pytest.mark.parametrize(("share", "seed"), [(None, 42), (0.1, 0), (0.55, 7), (0.333, 2**32 - 1)])
def test_a_random_split_is_scikit_learns_after_unusable_rows_are_dropped(fit, rows_of, predicted, table, share, seed):
    y, w = table["y"].clone().scatter([3, 9, 20], [None, np.nan, np.inf]), np.ones(200)
    w[[30, 31]] = 0, np.nan
    fitted = fit(table.with_columns(y, w=w), weight="w", test_size=share, seed=seed)
    usable = np.delete(np.arange(200), [3, 9, 20, 30, 31])
    train, test = selection.train_test_split(usable, test_size=share or 0.3, random_state=seed)
    assert (rows_of(fitted, "train"), rows_of(fitted, "test")) == (sorted(train), sorted(test))
    assert fitted.frame[ROW].to_list() == list(range(200))
    assert np.isfinite(predicted(fitted)).all()


def test_groups_are_held_out_whole_and_are_no_feature(fit, rows_of, table):
    site = np.arange(200) % 23
    fitted = fit(table.with_columns(site=site), group=("site",))
    _, test = next(selection.GroupShuffleSplit(test_size=0.3, random_state=42).split(site, groups=site))
    assert rows_of(fitted, "test") == sorted(test)
    assert (fitted.training.split, fitted.roles.features) == ("group", ("a", "b", "kind"))


def test_a_period_is_never_on_both_sides(fit, rows_of):
    fitted = fit({"day": [3, 1, 2, 3, 1, 3], "y": [5.0, 1, 2, 4, 2, 6]}, time=("day",), test_size=1 / 3)
    assert (rows_of(fitted, "train"), rows_of(fitted, "test")) == ([1, 2, 4], [0, 3, 5])


def test_a_gap_counts_periods(fit, panel):
    fitted = fit(panel, time=("date",), group=("shop",), gap=2)
    days = {side: rows["date"].dt.ordinal_day() for (side,), rows in fitted.frame.group_by(SPLIT)}
    assert (days["train"].max(), set(days[None]), days["test"].min()) == (26, {27, 28}, 29)
    assert "shop" in fitted.roles.features
    assert fitted.training.fits["linear"].repeated_splits is None


def test_several_time_columns_order_the_rows_and_undated_rows_are_left_out(fit, rows_of):
    data = {"day": [2, 2, 1, 1, None, 1, 2], "hr": [10, 9, 23, 2, 1, 5, 1], "y": [1.0, 2, 4, 3, 6, 5, 8]}
    fitted = fit(data, time=("day", "hr"))
    assert (rows_of(fitted, "train"), rows_of(fitted, "test")) == ([2, 3, 5, 6], [0, 1])
    assert "1 row without a time" in fitted.training.notes[0]


def test_dated_rows_can_be_split_at_random_or_not_at_all(fit, panel):
    assert fit(panel, time=("date",), split="random").training.split == "random"
    whole = fit(panel, time=("date",), test_size=0)
    assert (whole.training.split, whole.roles.split, SPLIT in whole.frame.columns) == ("none", False, False)


@pytest.mark.parametrize(
    ("options", "splitter"),
    [
        ({"cv": 4}, selection.KFold(4, shuffle=True, random_state=42)),
        ({"cv": selection.KFold(3)}, selection.KFold(3)),
        ({"cv": 4, "group": ("site",)}, selection.GroupKFold(4, shuffle=True, random_state=42)),
        ({"cv": selection.GroupKFold(3), "group": ("site",)}, selection.GroupKFold(3)),
        ({"cv": 4, "time": ("t",), "gap": 3}, selection.TimeSeriesSplit(4, gap=3)),
    ],
)
def test_folds_match_scikit_learn(fit, rows_of, predicted, table, options, splitter):
    site, x, y = np.arange(200) % 23, table.select("a", "b").to_numpy(), table["y"].to_numpy()
    fitted = fit(table.with_columns(site=site, t=np.arange(200)), features="a,b", **options)
    folds, tested = list(splitter.split(x, groups=site if "group" in options else None)), []
    for (train, test), fold in zip(folds, fitted.training.fits["linear"].folds, strict=True):
        oracle = LinearRegression().fit(x[train], y[train])
        assert predicted(fitted)[test] == pytest.approx(oracle.predict(x[test]))
        assert fitted.frame[fitted.roles.baseline].to_numpy()[test] == pytest.approx(y[train].mean())
        assert (fold.n_train, fold.r2) == (len(train), pytest.approx(oracle.score(x[test], y[test])))
        tested += list(test)
    assert (rows_of(fitted, "test"), rows_of(fitted, "train")) == (sorted(tested), list(range(200)))
    assert predicted(fitted)[200:] == pytest.approx(LinearRegression().fit(x, y).predict(x))
    assert fitted.training.cross_validated
    assert fitted.training.split == next((kind for kind in ("group", "time") if kind in options), "random")


def test_a_time_series_splitter_follows_the_dates_and_not_the_file(fit, panel):
    fitted = fit(panel, time=("date",), cv=selection.TimeSeriesSplit(6))
    assert fitted.training.split == "time"
    assert all(fold.n_train % 3 == 0 for fold in fitted.training.fits["linear"].folds)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_size": 1}, "share from 0 to below 1"),
        ({"test_size": "lots"}, "takes a number"),
        ({"test_size": 0.999}, "Lower --test-size"),
        ({"seed": -1}, "--seed takes a whole number"),
        ({"split": "tiem"}, "Did you mean 'time'"),
        ({"split": "time"}, "Name it with --time"),
        ({"gap": 2}, "needs a split by time"),
        ({"gap": 500, "time": ("b",)}, "nothing to train on"),
        ({"cv": 1}, "--cv takes a whole number"),
        ({"cv": 2.5}, "--cv takes a whole number"),
        ({"cv": 5, "test_size": 0.2}, "--test-size has no use"),
        ({"cv": 5, "group": ("kind",)}, "needs 5 groups"),
        ({"cv": selection.RepeatedKFold()}, "more than once"),
        ({"cv": selection.GroupKFold()}, "could not split"),
        ({"weight": "a"}, "negative weight"),
    ],
)
def test_bad_options(fit, table, options, message):
    with pytest.raises(InputError, match=message):
        fit(table, **options)


def test_a_split_column_settles_the_split(fit, rows_of, table):
    marked = table.with_columns(split=pl.Series(["train"] * 150 + [None] * 10 + ["test"] * 40))
    assert rows_of(fit(marked), "test") == list(range(160, 200))
    with pytest.raises(InputError, match="--cv has no use"):
        fit(marked, cv=5)
    with pytest.raises(InputError, match="no usable row as test"):
        fit(marked[:160])


def test_a_gap_as_long_as_the_training_period_leaves_no_ladder(fit):
    day = np.arange(200) // 10
    x = np.random.default_rng(0).normal(size=200)
    fitted = fit({"day": day, "x": x, "y": x + day % 3}, time=("day",), gap=7)
    assert fitted.training.fits["linear"].notes[0].startswith("No complexity ladder")
