from datetime import datetime

import numpy as np

import anygood
from tests.reports import model_of


def test_the_users_horizon_column_keeps_its_name_beside_a_cutoff():
    day = np.arange(12)
    table = {"y": day, "p": day - 1 - day // 6, "day": day, "cutoff": day // 3 * 3 - 1}
    table["horizon"] = np.where(day < 6, "near", "far")
    segments = model_of(anygood.check(table, actual="y", predicted="p", time="day", by="horizon")).segments
    assert [(each.label, each.n, each.mae) for each in segments["horizon"]] == [("far", 6, 2), ("near", 6, 1)]
    assert [(each.label, each.n) for each in segments["horizon from cutoff"]] == [("1", 4), ("2", 4), ("3", 4)]


def test_times_that_differ_by_seconds_get_different_labels():
    times = [datetime(2025, 1, 1, 9, 30, second) for second in (0, 1)]
    segments = model_of(anygood.check(actual=[1, 2], predicted=[2, 2], by={"at": times})).segments["at"]
    assert [each.label for each in segments] == ["1 Jan 2025 09:30", "1 Jan 2025 09:30:01"]
