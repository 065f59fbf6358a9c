"""What a user of each peer would run. Each is started in that peer's own environment: peers.py JOB FILE [TARGET]."""

import sys
from pathlib import Path


def bare_metrics(path):
    import pandas as pd
    from sklearn import metrics

    table = pd.read_csv(path)
    for name in ("r2_score", "mean_squared_error", "root_mean_squared_error", "mean_absolute_error"):
        print(getattr(metrics, name)(table["actual"], table["predicted"]))
    print(metrics.mean_absolute_percentage_error(table["actual"], table["predicted"]))


def skore_page(path):
    import pandas as pd
    from sklearn.base import BaseEstimator, RegressorMixin
    from skore import EstimatorReport

    class Given(RegressorMixin, BaseEstimator):
        """skore judges estimators, so this one hands back the file's predictions."""

        def fit(self, X, y):
            self.fitted_ = True
            return self

        def predict(self, X):
            return X["predicted"].to_numpy()

    table = pd.read_csv(path)
    report = EstimatorReport(Given().fit(None, None), X_test=table.drop(columns="actual"), y_test=table["actual"])
    Path(path).with_suffix(".skore.html").write_text(report._repr_html_(), encoding="utf-8")


def skore_fit(path, target):
    import pandas as pd
    import skore
    from sklearn.linear_model import LinearRegression

    table = pd.get_dummies(pd.read_csv(path), drop_first=True, dtype=float)
    report = skore.evaluate(LinearRegression(), table.drop(columns=target), table[target], splitter=0.3)
    print(report.metrics.summarize().frame(), report.checks.summarize().frame())


def evidently_page(path):
    import pandas as pd
    from evidently import DataDefinition, Dataset, Regression, Report
    from evidently.presets import RegressionPreset

    roles = DataDefinition(regression=[Regression(target="actual", prediction="predicted")])
    page = Report([RegressionPreset()]).run(Dataset.from_pandas(pd.read_csv(path), data_definition=roles))
    page.save_html(str(Path(path).with_suffix(".evidently.html")))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
