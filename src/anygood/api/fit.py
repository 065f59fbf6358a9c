"""`anygood.fit`."""

# Keeps the names of the types in `help`, which would otherwise spell each one out.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from anygood.api.keywords import with_options
from anygood.api.option_table import FIT
from anygood.api.types import Data, NameOrValues, NamesOrValues, Predictor, Splitter
from anygood.errors import InputError
from anygood.judging.judge import check_options
from anygood.judging.run import judge_trained
from anygood.judging.several import judge_each
from anygood.options import Options
from anygood.report import Report


@with_options
def fit(
    data: Data,
    target: NamesOrValues | None = None,
    *,
    features: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
    model: str | Predictor | Sequence[str | Predictor] | Mapping[str, str | Predictor] = "linear",
    log: bool = False,
    test_size: float | None = None,
    seed: int = 42,
    split: Literal["random", "time", "group"] | None = None,
    gap: int = 0,
    cv: int | NameOrValues | Splitter | None = None,
    split_column: NameOrValues | None = None,
    time: NamesOrValues | None = None,
    horizon: int | None = None,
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
    """Split a table, train on one part and judge on the other.

    Parameters
    ----------
    data
        A path, a glob or folder of parts, a pandas, Polars or Arrow table, or a dict of columns.
        With `query`, a database's file, URL or open connection.

    Examples
    --------
    >>> report = fit({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}, target="y", test_size=0)
    >>> report.predict({"x": [10]}).round(6).tolist()
    [21.0]
    """
    given = dict(locals())
    if target is None:
        raise InputError("fit needs the column to predict: give --target.")
    if type(data).__module__.startswith("pyspark."):
        raise InputError(
            "fit trains in memory. Give it a sample with .toArrow(), or check a Spark model's predictions."
        )
    return judge_each(given, "target", _fit)


def _fit(options: Options) -> Report:
    check_options(options)
    how = {option.name: options.given[option.name] for option in FIT if option.name != "target"}
    return judge_trained(options.given["data"], options, how)
