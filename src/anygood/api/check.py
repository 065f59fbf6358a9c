"""`anygood.check`."""

# Keeps the names of the types in `help`, which would otherwise spell each one out.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from anygood.api.keywords import with_options
from anygood.api.types import Data, NameOrValues, NamesOrValues, Predictor
from anygood.judging.judge import check_options
from anygood.judging.run import judge_predictions
from anygood.judging.several import judge_each
from anygood.options import Options
from anygood.report import Report


@with_options
def check(
    data: Data | None = None,
    *,
    actual: NamesOrValues | None = None,
    predicted: NamesOrValues | None = None,
    model: Predictor | Sequence[Predictor] | Mapping[str, Predictor] | None = None,
    train: Data | None = None,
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
    mute: str | Sequence[str] = (),
    metric: str | None = None,
    baseline: NamesOrValues | None = None,
    cost_over: float | NameOrValues | None = None,
    cost_under: float | NameOrValues | None = None,
    cost_shape: Literal["linear", "quadratic", "percent"] | None = None,
    currency: str | None = None,
    domain: Literal["finance", "marketing", "manufacturing"] | None = None,
    at: float | Sequence[float] = (),
    require: str | Sequence[str] = (),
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

    Examples
    --------
    >>> report = check(actual=[10, 20], predicted=[13, 19])
    >>> report.to_dict()["models"]["predicted"]["metrics"]["all"]["mae"]["value"]
    2.0
    """
    return judge_each(dict(locals()), "actual", _check)


def _check(options: Options) -> Report:
    check_options(options)
    data, train, model = (options.given[name] for name in ("data", "train", "model"))
    if type(data).__module__.startswith("pyspark."):
        from anygood.api.spark import check_on_spark

        return check_on_spark(data, train, model, options)
    return judge_predictions(data, train, model, options)
