import numpy as np
import pandas as pd
import pytest

import anygood
from tests.reports import model_of, sales, scores

NEAR = np.array([100001, 100002, 100003]), np.array([100001, 100002, 100004])


@pytest.mark.parametrize(
    ("y", "p", "expected"),
    [
        ([0.1] * 3, [0.1, 0.2, 0.3], {"r2": None, "mae": 0.1}),
        (*(side.astype("float32") for side in NEAR), {"r2": 0.5}),
        (*(side + 1e9 for side in NEAR), {"r2": 0.5}),
        (*(side * 1e-12 for side in NEAR), {"r2": 0.5}),
        (np.uint8([10, 200]), np.uint8([30, 100]), {"mae": 60, "mse": 5200}),
        ([1, 2, 3], [[1], [2], [3]], {"mse": 0}),
        ([1, 2, 3], [11, 12, 13], {"r2": -149}),
        ([0, 10, 20], [3, 11, 18], {"mape": None, "wape": 20}),
        ([-10, 10], [-12, 12], {"mape": 20, "wape": 20}),
        ([0, 0], [1, 2], {"mape": None, "wape": None, "mae": 1.5}),
        ([5], [7], {"mae": 2, "r2": None, "bias": -2}),
    ],
)
def test_check_and_score_agree_on_awkward_values(y, p, expected):
    checked, fast = scores(y, p), anygood.score(y, p)
    for name, value in expected.items():
        assert checked[name].value == (None if value is None else pytest.approx(value))
        assert value is not None or checked[name].reason
        assert getattr(fast, name) == pytest.approx(np.nan if value is None else value, nan_ok=True)


def test_rarer_metrics_at_their_edges():
    assert "10%" in scores([0, 10, 20], [3, 11, 18])["mape"].reason
    assert "near zero" in scores([0.001, 10, 20, 30], [3, 11, 18, 30])["mape"].reason
    assert scores([0, 100], [0, 50])["smape"].value == pytest.approx(100 / 3)
    assert scores([14, 24], [13, 21], train=[10, 20, 12, 22], season=2)["mase"].value == 1
    negative = scores([1, 3], [-2, 3])
    assert (negative["rmsle"].value, negative["mae"].value) == (None, 1.5)
    assert scores(np.arange(4.0) + 1e9, np.array([0, 1, 2, 4.0]))["explained_variance"].value == pytest.approx(0.85)


@pytest.mark.parametrize("call", [scores, anygood.score])
def test_series_whose_labels_disagree_with_their_order(call):
    with pytest.raises(anygood.InputError, match="by label and by position"):
        call(pd.Series([30, 10, 20], index=[2, 0, 1]), pd.Series([10, 20, 30]))


def test_models_are_compared_on_shared_rows():
    report = anygood.check(
        {"y": [10, 20, 100], "A": [11, 21, np.nan], "B": [12, 22, 110]}, actual="y", predicted=["A", "B"]
    )
    assert [model_of(report, name).scores["mae"].value for name in "AB"] == [1, 2]
    assert "A covers 2 of 3" in str(report)


def test_excluded_rows_are_counted_by_reason_on_the_first_screen():
    report = anygood.check(
        actual=[1, 2, None, 4, 5, 6], predicted=[1, np.inf, 3, None, 5, 7], weight=[1, 1, 1, 1, 0, 1]
    )
    reasons = ["infinite prediction", "missing actual value", "missing prediction", "zero weight"]
    assert report.to_dict()["rows"] == {"read": 6, "used": 2, "excluded": [{"reason": r, "count": 1} for r in reasons]}
    assert "infinite prediction" in " ".join(str(report).split("Scores")[0].split())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"actual": [1, 2, 3], "predicted": [1, 2, 3], "weight": [1, -1, 1]}, "negative in row 1"),
        ({"actual": [1, None], "predicted": [None, 2]}, "No row can be judged"),
        ({"actual": [1, 2], "predicted": [1, 2], "split_column": ["train", "train"]}, "no usable test rows"),
        ({"actual": [1, 2], "predicted": [1, 2], "wieght": [1, 1]}, "Did you mean 'weight'"),
        ({"actual": [1, 2], "predicted": [1, 2], "cost_over": 2}, "both --cost-over and --cost-under"),
        ({"actual": [1, 2], "predicted": [1, 2], "mute": "biass"}, "Did you mean 'bias'"),
        ({"actual": [1, 2], "predicted": [1, 2], "tolerance": "wide"}, "--tolerance"),
    ],
)
def test_bad_input_is_refused(given, message):
    with pytest.raises(anygood.InputError, match=message):
        anygood.check(**given)


def test_a_table_of_training_rows_leaves_the_split_column_in_force():
    table = {"actual": [1, 2, 3, 4], "predicted": [1, 2, 4, 6], "split": ["train", "train", "test", "test"]}
    model = model_of(anygood.check(table, train=[0, 5]))
    assert (model.scores.n, model.baselines[0].value) == (2, pytest.approx(2.5**0.5))


def test_a_perfect_prediction_has_no_finding():
    y = sales(0)[0]
    report = anygood.check({"actual": y, "predicted": y, "x": y / 2})
    assert (report.findings, report.verdict.level) == ([], "good")


def test_bands_keep_ties_together():
    table = {"actual": range(8), "predicted": [1] * 8, "x": [0, 0, 0, 0, 0, 0, 5, 9], "z": [1, 2, 9, 9, 9, 9, 9, 9]}
    segments = model_of(anygood.check(table, by=["x", "z"])).segments
    assert [(each.label, each.n) for each in segments["x"]] == [("0", 6), ("5 to 9", 2)]
    assert [each.n for each in segments["z"]] == [2, 6]


def test_a_miss_of_exactly_the_tolerance_is_within_it():
    report = anygood.check(actual=[1.1, 100, 50], predicted=[1.0, 110, 60], tolerance=[0.1, "10%"])
    assert [(each.share, each.outside) for each in model_of(report).within] == [(1 / 3, 2), (2 / 3, 1)]
