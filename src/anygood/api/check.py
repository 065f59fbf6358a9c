"""`anygood.check`."""

# Keeps the names of the types in `help`, which would otherwise spell each one out.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from anygood.api.keywords import with_options
from anygood.api.types import Data, Frame, NameOrValues, NamesOrValues, Predictor, Values
from anygood.errors import InputError
from anygood.judging.judge import check_options
from anygood.judging.run import judge_predictions
from anygood.judging.several import judge_each
from anygood.options import Options
from anygood.reading.formats.paths import is_file
from anygood.reading.frames import is_table
from anygood.report import Report


@with_options
def check(
    data: Data | None = None,
    values: Values | Frame | None = None,
    *,
    actual: NamesOrValues | None = None,
    predicted: NamesOrValues | None = None,
    model: Predictor | Sequence[Predictor] | Mapping[str, Predictor] | None = None,
    train: Data | tuple[Data, Values] | None = None,
    join: Data | None = None,
    on: str | Sequence[str] | None = None,
    join_sheet: str | int | None = None,
    reference: Data | Report | None = None,
    cutoff: NameOrValues | None = None,
    model_column: str | None = None,
    lower: NamesOrValues | None = None,
    upper: NamesOrValues | None = None,
    quantile: float | NameOrValues | None = None,
    undo: Literal["log", "log1p", "log10"] | float | None = None,
    level: float | None = None,
    split_column: NameOrValues | None = None,
    time: NamesOrValues | None = None,
    horizon: int | NameOrValues | None = None,
    season: int | None = None,
    group: NamesOrValues | None = None,
    weight: NameOrValues | None = None,
    id: NameOrValues | None = None,
    by: NamesOrValues | None = None,
    total: str | Sequence[str | Sequence[str]] = (),
    bands: int | None = None,
    worst: int = 8,
    show: str | Sequence[str] = (),
    tolerance: float | str | Sequence[float | str] = (),
    unit: str | None = None,
    row: str | None = None,
    mute: str | Sequence[str] = (),
    metric: str | None = None,
    baseline: NamesOrValues | Predictor | None = None,
    cost_over: float | NameOrValues | None = None,
    cost_under: float | NameOrValues | None = None,
    cost_shape: Literal["linear", "quadratic", "percent"] | None = None,
    currency: str | None = None,
    domain: Literal["finance", "marketing", "manufacturing"] | None = None,
    at: float | Sequence[float] = (),
    require: str | Sequence[str] = (),
    query: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
) -> Report:
    """Judge predictions, or a model that is already fitted.

    Parameters
    ----------
    data
        A path, a glob or folder of parts, a pandas, Polars, Arrow or Spark table, or a dict of columns.
        With `query`, a database's file, URL or open connection.
    values
        The predictions in `check(y, p)`, and the actual values in `check(X, y, model=model)`.

    Examples
    --------
    >>> report = check(actual=[10, 20], predicted=[13, 19])
    >>> report.to_dict()["models"]["predicted"]["metrics"]["all"]["mae"]["value"]
    2.0
    """
    return judge_each(_by_keyword(dict(locals())), "actual", _check)


def _by_keyword(given: dict[str, Any]) -> dict[str, Any]:
    if (values := given.pop("values")) is None:
        return given
    data, has_model = given["data"], given["model"] is not None
    meant = {"actual": values} if has_model else {"data": None, "actual": data, "predicted": values}
    is_unclear = isinstance(values, str) or (not has_model and (is_file(data) or is_table(data)))
    if is_unclear or any(given[name] is not None for name in meant.keys() - {"data"}):
        raise InputError(
            "Two arguments are check(y, p), or check(X, y, model=model). Otherwise use actual= and predicted=."
        )
    return given | meant


def _check(options: Options) -> Report:
    check_options(options)
    data, train, model = (options.given[name] for name in ("data", "train", "model"))
    if type(data).__module__.startswith("pyspark."):
        from anygood.api.spark import check_on_spark

        return check_on_spark(data, train, model, options)
    return judge_predictions(data, train, model, options)
