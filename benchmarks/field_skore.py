"""Whether skore says that a boosting model does better. It is started in skore's environment: field_skore.py FILE...

Each file holds `actual`, `split`, the features, and a column `model=NAME` of each model's predictions. The answers go
in a .json file beside it.
"""

import json
import sys
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from skore import EstimatorReport
from skore._checks import skd009_worse_than_baseline as tip


class LookUp(RegressorMixin, BaseEstimator):
    """The check reads only a model's test scores, so its saved predictions can stand in for it."""

    def __init__(self, predictions):
        self.predictions = predictions

    def fit(self, X, y):
        self.fitted_ = True
        return self

    def predict(self, X):
        return self.predictions.loc[X.index].to_numpy()


def flags(path):
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    models = [name for name in table if name.startswith("model=")]
    data = {}
    for split, rows in table.groupby("split"):
        data |= {f"X_{split}": rows.drop(columns=["actual", "split", *models]), f"y_{split}": rows.actual}
    reports = {name.removeprefix("model="): EstimatorReport(LookUp(table[name]), **data) for name in models}
    # skore would fit the same boosting model again for each report on these rows.
    baseline = tip.baseline_estimator_report(next(iter(reports.values())), kind="performance")
    with patch.object(tip, "baseline_estimator_report", return_value=baseline):
        check = tip.CheckWorseThanBaseline().check_function
        return {name: "significantly worse" in check(report) for name, report in reports.items()}


if __name__ == "__main__":
    for name in sys.argv[1:]:
        Path(name).with_suffix(".json").write_text(json.dumps(flags(name)), encoding="utf-8")
