"""The ways in which people hold their data and models in Python."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import PredefinedSplit, cross_val_predict, train_test_split

import anygood
from tests.reports import model_of, values


@pytest.fixture
def split():
    random = np.random.default_rng(0)
    x = pd.DataFrame({"a": random.normal(size=400), "b": random.normal(size=400)})
    return train_test_split(x, (3 * x["a"] - x["b"] + random.normal(size=400)).rename("y"), random_state=0)


def test_two_arguments_are_actual_and_predicted():
    assert values(anygood.check([10, 20], [13, 19]))["bias"] == -1
    for arguments, options in [(({"y": [1, 2], "p": [2, 3]}, "y"), {}), (([1, 2], [2, 3]), {"actual": [1, 2]})]:
        with pytest.raises(anygood.InputError, match="Two arguments"):
            anygood.check(*arguments, **options)


@pytest.mark.parametrize("form", [lambda each: each, np.asarray])
def test_training_rows_as_a_pair(split, form):
    x_train, x_test, y_train, y_test = map(form, split)
    model = LinearRegression().fit(x_train, y_train)
    scores = model_of(anygood.check(x_test, y_test, model=model, train=(x_train, y_train))).metrics
    assert scores["train"]["mae"].value == pytest.approx(mean_absolute_error(y_train, model.predict(x_train)))
    assert scores["test"]["mae"].value == pytest.approx(mean_absolute_error(y_test, model.predict(x_test)))


def test_a_pair_in_two_orders_is_refused(split):
    x_train, x_test, y_train, y_test = split
    with pytest.raises(anygood.InputError, match="different orders"):
        anygood.check(x_test, y_test, model=lambda rows: rows["a"], train=(x_train, y_train.sort_index()))


def test_a_function_and_a_booster_are_models(split):
    xgboost = pytest.importorskip("xgboost")
    x_train, x_test, y_train, y_test = split

    def rule(rows):
        return 3 * rows["a"]

    booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(x_train, y_train), 10)
    report = anygood.check(x_test[["b", "a"]], y_test, model=[rule, booster])
    assert values(report, "rule")["mae"] == pytest.approx(mean_absolute_error(y_test, rule(x_test)))
    expected = mean_absolute_error(y_test, booster.predict(xgboost.DMatrix(x_test)))
    assert values(report, "Booster")["mae"] == pytest.approx(expected)


def test_the_index_names_the_rows(split):
    _, x, _, y = split
    worst = (y - 3 * x["a"]).abs().idxmax()
    table = x.assign(actual=y, predicted=3 * x["a"])
    for report in (anygood.check(y, 3 * x["a"].to_numpy()), anygood.check(table)):
        assert report.worst["id"][0] == worst
        assert "index" not in report.result.about.columns.features
    assert anygood.check(table.rename(index="case {}".format)).worst["id"][0] == f"case {worst}"


def test_a_fold_column_sets_the_folds_and_is_no_feature(split):
    x, _, y, _ = split
    fold = np.arange(len(x)) % 4
    predicted = cross_val_predict(LinearRegression(), x, y, cv=PredefinedSplit(fold))
    for report in (anygood.fit(x.assign(y=y, k=fold), "y", cv="k"), anygood.fit(x.assign(y=y), "y", cv=fold)):
        assert values(report)["mae"] == pytest.approx(mean_absolute_error(y, predicted))
        assert model_of(report).fit.features == ["a", "b"]
    checked = anygood.check({"actual": y, "predicted": predicted, "fold": fold}).segments
    assert checked["mae"].to_list() == pytest.approx([np.abs(y - predicted)[fold == k].mean() for k in range(4)])


def test_an_index_does_not_part_the_quantiles_of_a_case(split):
    x, _, y, _ = split
    parts = [x.assign(actual=y, quantile=level, predicted=y + level) for level in (0.1, 0.5, 0.9)]
    shuffled = pd.concat(parts, ignore_index=True).sample(frac=1, random_state=0)
    assert values(anygood.check(shuffled))["mae"] == pytest.approx(0.5)
