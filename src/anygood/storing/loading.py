"""Reads a result from a saved file, which may come from anyone."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from functools import reduce
from math import inf, nan
from operator import getitem
from pathlib import Path
from typing import Any, NoReturn

from anygood.errors import InputError
from anygood.metrics.catalogue import METRICS
from anygood.result import Result
from anygood.storing.typed import NotAReportError, build
from anygood.storing.writing import SCHEMA

WAY_OUT = "Give a file that anygood saved as .json."
RESTORERS: dict[str, Callable[[Any], object]] = {
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "nan": lambda _: nan,
    "inf": lambda _: inf,
    "-inf": lambda _: -inf,
}


def read_result(path: Path) -> Result | dict[str, Result]:
    """Give the result, or with several targets each one's."""
    return result_of(_parsed(path), repr(str(path)))


def result_of(saved: Any, name: str) -> Result | dict[str, Result]:
    """`saved` is parsed JSON, and is changed."""
    if (
        isinstance(saved, dict)
        and saved.get("schema") == SCHEMA
        and isinstance(saved.get("targets"), dict)
        and saved["targets"]
    ):
        return {target: _result(each, f"{name}, for {target!r},") for target, each in saved["targets"].items()}
    return _result(saved, name)


def holds_report(path: Path) -> bool:
    """Tell a saved report from a table, which may be JSON too."""
    with suppress(InputError):
        saved = _parsed(path) if path.suffix.lower() == ".json" else None
        return isinstance(saved, dict) and type(saved.get("schema")) is int
    return False


def _result(saved: Any, name: str) -> Result:
    schema = saved.get("schema") if isinstance(saved, dict) else None
    if type(schema) is not int or schema < 1:
        raise InputError(f"{name} is not a report: it has no schema number. {WAY_OUT}")
    if schema > SCHEMA:
        raise InputError(f"{name} has schema {schema}, and this release reads schema {SCHEMA}. Upgrade anygood.")
    try:
        _restore_special_values(saved)
        result: Result = build(Result, saved)
        _check_references(result)
    except NotAReportError as error:
        raise InputError(f"{name} is not a valid report: {error}. {WAY_OUT}") from error
    deciding = {result.decision.metric, *(each.metric for model in result.models.values() for each in model.baselines)}
    if unknown := deciding - METRICS.keys():
        raise InputError(f"{name} is judged by {min(unknown)!r}, a metric that this release lacks. Upgrade anygood.")
    return result if result.version else _from_first_release(result)


def _from_first_release(result: Result) -> Result:
    """Its gates were of the best model alone."""
    best = replace(result.models[result.best], failed=[gate.requirement for gate in result.gates if not gate.passed])
    return replace(result, models=result.models | {result.best: best})


def _parsed(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes(), parse_constant=_refuse_constant)
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror or error}. {WAY_OUT}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{str(path)!r} is not JSON: {error}. {WAY_OUT}") from error


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _restore_special_values(saved: dict[str, Any]) -> None:
    """Put back the dates, and the numbers that are not finite, where the writer noted them."""
    noted = build(dict[str, list[list[str | int]]], saved.pop("special_values", {}), ("special_values",))
    for kind, restore in RESTORERS.items():
        for index, path in enumerate(noted.get(kind, [])):
            try:
                holder: Any = reduce(getitem, path[:-1], saved)
                holder[path[-1]] = restore(holder[path[-1]])
            except (LookupError, TypeError, ValueError) as error:
                raise NotAReportError(("special_values", kind, index), "leads to no such value") from error


def _check_references(result: Result) -> None:
    """Check the names by which one part of a result is looked up from another."""
    if result.best not in result.models:
        raise NotAReportError(("best",), "should name one of the models")
    if set(result.decision.ranking) != result.models.keys():
        raise NotAReportError(("decision", "ranking"), "should name the models")
    for name, model in result.models.items():
        if not {"all", "test"} & model.metrics.keys():
            raise NotAReportError(("models", name, "metrics"), "should hold all or test")
