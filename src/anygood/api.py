"""The entry points: `check`, `fit` and `demo`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from anygood.errors import InputError
from anygood.judged import Judged
from anygood.judging.about import Origin
from anygood.judging.judge import check_options, judge
from anygood.judging.scored_rows import scored_rows
from anygood.options import Options, Shared, parse_options
from anygood.reading import Input, read_predictions, read_training, settled
from anygood.report import Report
from anygood.roles import Roles
from anygood.tally.clock import ORDER
from anygood.tally.source import LocalSource
from anygood.training import Training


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
    options = _options({**keywords, **columns, "lower": lower, "upper": upper, "level": level})
    if type(data).__module__.startswith("pyspark."):
        from anygood.spark import check_on_spark

        return Report(check_on_spark(data, train, model, options))
    given = read_predictions(data, options, train, model_given=model is not None)
    if model is None:
        return settled(lambda: _report(given, options, Training(), _origin(given)))
    from anygood.judging.predict import with_fitted

    def job() -> Report:
        predictions, training = with_fitted(given, model, data, train)
        return _report(predictions, options, training, _origin(given))

    return settled(job)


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
    from anygood.judging.predict import with_trained

    if target is None:
        raise InputError("fit needs the column to predict: give --target.")
    if type(data).__module__.startswith("pyspark."):
        raise InputError(
            "fit trains in memory. Give it a sample with .toArrow(), or check a Spark model's predictions."
        )
    options = _options({**keywords, "actual": target})
    given = read_training(data, options)
    how = {"features": features, "model": model, "test_size": test_size, "seed": seed, "split": split, "gap": gap}
    predictions, training = with_trained(given, options, how | {"cv": cv})
    return _report(predictions, options, training, _origin(given))


def demo() -> Report:
    """Judge a linear model of a simulated bakery chain's orders."""
    from anygood.bakery import NOTE, bakery_orders
    from anygood.judging.predict import with_trained

    costs = {"cost_over": 0.8, "cost_under": 1.5, "currency": "$"}
    options = _options({"actual": "loaves", "unit": "loaves", "by": "region", "worst": 5, **costs})
    predictions, training = with_trained(read_training(bakery_orders(), options), options, {})
    return _report(predictions, options, training, Origin("simulated bakery orders", [], [NOTE]))


def _options(keywords: dict[str, Any]) -> Options:
    options = parse_options(keywords)
    check_options(options)
    return options


def _origin(given: Input) -> Origin:
    return Origin(given.table.name, [table for table in (given.table, given.train) if table is not None])


def _report(given: Input, options: Options, training: Training, origin: Origin) -> Report:
    table, train, roles = given.table, given.train, _in_order(given.roles, options)
    if train is not None:
        roles = replace(roles, split=True)
    trained_columns: Sequence[str] = (train or table).head.columns
    source = LocalSource(roles, table.head.schema, table.batches, trained_columns, train.batches if train else None)
    found = judge(source, roles, options, training, origin)
    paths = tuple(path for each in origin.tables for path in each.paths)
    rows = partial(scored_rows, table, found, training)
    return Report(Judged(found.result, found.test, found.train, rows, paths, training.models))


def _in_order(roles: Roles, options: Options) -> Roles:
    """Let the order of the rows stand for time, where a season or a horizon comes without a time column."""
    if roles.time or not (options.season or options.horizon):
        return roles
    if roles.group:
        raise InputError("--season and --horizon need --time when there are several series.")
    return replace(roles, time=(ORDER,))
