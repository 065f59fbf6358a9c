from typing import Any, Unpack

from anygood.errors import InputError
from anygood.judging.judge import check_options
from anygood.judging.run import judge_trained
from anygood.options import Shared, parse_options
from anygood.report import Report


def fit(
    data: Any,
    target: Any = None,
    *,
    features: Any = None,
    model: Any = "linear",
    test_size: float | None = None,
    seed: int = 42,
    split: str | None = None,
    gap: int = 0,
    cv: Any = None,
    **keywords: Unpack[Shared],
) -> Report:
    """Split a table, train on one part and judge on the other.

    Parameters
    ----------
    data
        A path, a glob or folder of parts, a pandas, Polars or Arrow table, or a dict of columns.
    target
        The column to predict.
    features
        The columns to predict from, or several such sets to compare. By default, all but identifiers.
    model
        "linear", "poly:N", "ridge", "boosting", "auto", a scikit-learn estimator, or a list or dict of these.
    test_size, seed, split, gap
        The share held out (0.3), the seed, "random", "time" or "group", and the periods left between the two sides.
    cv
        A number of folds, or a scikit-learn splitter, to use instead of one split.
    **keywords
        The command's other flags, such as `time`, `group`, `by`, `cost_over` and `require`.

    Examples
    --------
    >>> report = fit({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}, target="y", test_size=0)
    >>> report.predict({"x": [10]}).round(6).tolist()
    [21.0]
    """
    if target is None:
        raise InputError("fit needs the column to predict: give --target.")
    if type(data).__module__.startswith("pyspark."):
        raise InputError(
            "fit trains in memory. Give it a sample with .toArrow(), or check a Spark model's predictions."
        )
    options = parse_options({**keywords, "actual": target})
    check_options(options)
    how = {"features": features, "model": model, "test_size": test_size, "seed": seed, "split": split, "gap": gap}
    return judge_trained(data, options, how | {"cv": cv})
