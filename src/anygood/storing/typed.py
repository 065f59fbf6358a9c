"""Builds dataclasses from parsed JSON, and checks every value against its field's type."""

import sys
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from math import nan
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from anygood.result import Scores
from anygood.storing.writing import JsonPath

EXPECTED = {str: "text", bool: "true or false", int: "a whole number", float: "a number", list: "a list"}


class NotAReportError(ValueError):
    """A part of a file that no report has."""

    def __init__(self, path: JsonPath, fault: str) -> None:
        super().__init__(f"{'.'.join(map(str, path))!r} {fault}")


def build(hint: Any, value: Any, path: JsonPath = ()) -> Any:
    """Give `value` as the type `hint`. Keys that are no field are passed over, since later releases may add some."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return value
    if origin in (Union, UnionType):
        return _one_of(arguments, value, path)
    if origin is Literal:
        if value not in arguments:
            raise NotAReportError(path, f"should be one of {', '.join(arguments)}")
        return value
    if origin in (list, tuple):
        items = _checked(list, value, path)
        return origin(build(arguments[0], item, (*path, index)) for index, item in enumerate(items))
    if origin is dict:
        return {key: build(arguments[1], item, (*path, key)) for key, item in _checked(dict, value, path).items()}
    if is_dataclass(hint):
        return _instance(hint, _checked(dict, value, path), path)
    # The first release wrote null for a number that is not finite, and did not say which it was.
    return nan if hint is float and value is None else _checked(hint, value, path)


def _checked(kind: type, value: Any, path: JsonPath) -> Any:
    if type(value) is int and kind in (int, float):
        if abs(value) > sys.float_info.max:
            raise NotAReportError(path, "is too large")
    elif type(value) is not kind:
        raise NotAReportError(path, f"should be {EXPECTED.get(kind, 'an object')}")
    return value


def _one_of(hints: tuple[Any, ...], value: Any, path: JsonPath) -> Any:
    if value is None and NoneType in hints:
        return None
    options = [hint for hint in hints if hint is not NoneType]
    return build(max(options, key=lambda hint: _likeness(hint, value)), value, path)


def _likeness(hint: Any, value: Any) -> int:
    """Rate an alternative: a class by how many of its fields the value has, and any other type by the value's own."""
    if isinstance(hint, type) and is_dataclass(hint) and isinstance(value, dict):
        return len(value.keys() & _hints(hint).keys())
    return int(type(value) is (get_origin(hint) or hint))


def _instance(kind: Any, value: dict[str, Any], path: JsonPath) -> Any:
    hints = _hints(kind)
    if kind is Scores:
        scores = {name: each for name, each in value.items() if name != "n"}
        return Scores(n=build(int, value.get("n"), (*path, "n")), values=build(hints["values"], scores, path))
    given = {}
    for part in fields(kind):
        if part.name in value:
            given[part.name] = build(hints[part.name], value[part.name], (*path, part.name))
        elif part.default is MISSING and part.default_factory is MISSING:
            raise NotAReportError((*path, part.name), "is missing")
    try:
        return kind(**given)
    except ValueError as error:
        raise NotAReportError(path, f"is inconsistent: {error}") from error


_hints = cache(get_type_hints)
