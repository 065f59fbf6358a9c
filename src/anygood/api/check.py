from typing import Any, Unpack

from anygood.judging.judge import check_options
from anygood.judging.run import judge_predictions
from anygood.options import Shared, parse_options
from anygood.report import Report


def check(
    data: Any = None,
    *,
    actual: Any = None,
    predicted: Any = None,
    model: Any = None,
    train: Any = None,
    model_column: str | None = None,
    lower: Any = None,
    upper: Any = None,
    level: float | None = None,
    **keywords: Unpack[Shared],
) -> Report:
    """Judge predictions, or a model that is already fitted.

    Parameters
    ----------
    data
        A path, a glob or folder of parts, a pandas, Polars, Arrow or Spark table, or a dict of columns.
    actual, predicted
        Column names, or the values themselves. `predicted` may name several models. Usual names need not be given.
    model
        A fitted model, or a list or dict of them, to predict with. It is never refitted.
    train
        The training rows, with or without predictions.
    model_column
        Names the model, in a table with one row for each model and case.
    lower, upper, level
        The model's own prediction interval, and the share of rows that it claims to hold.
    **keywords
        The command's other flags, such as `time`, `group`, `by`, `cost_over` and `require`.

    Examples
    --------
    >>> report = check(actual=[10, 20], predicted=[13, 19])
    >>> report.to_dict()["models"]["predicted"]["metrics"]["all"]["mae"]["value"]
    2.0
    """
    columns = {"actual": actual, "predicted": predicted, "model_column": model_column}
    options = parse_options({**keywords, **columns, "lower": lower, "upper": upper, "level": level})
    check_options(options)
    if type(data).__module__.startswith("pyspark."):
        from anygood.api.spark import check_on_spark

        return check_on_spark(data, train, model, options)
    return judge_predictions(data, train, model, options)
