"""A result as values that strict JSON can hold, and as text."""

import json
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date, datetime
from math import isfinite
from typing import Any

from anygood.result import Estimate, Result, Scores, Verdict

SCHEMA = 1
# The keys and indices that lead to a value.
JsonPath = tuple[str | int, ...]


def as_dict(result: Result) -> dict[str, Any]:
    writer = _PlainWriter()
    return {"schema": SCHEMA, **writer.plain(result, ()), "special_values": writer.special_values}


def as_targets_dict(verdict: Verdict, targets: dict[str, Result]) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "verdict": vars(verdict).copy(),
        "targets": {name: as_dict(each) for name, each in targets.items()},
    }


def as_text(value: Any, indent: str = "") -> str:
    """Indent as `json.dumps` does, but keep a list of numbers on one line: figures hold thousands of them."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{json.dumps(key)}: {as_text(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and _needs_lines(value):
        return "[\n" + ",\n".join(inner + as_text(item, inner) for item in value) + f"\n{indent}]"
    return _ONE_LINE.encode(value)


_ONE_LINE = json.JSONEncoder(allow_nan=False, separators=(",", ": "))


def _needs_lines(items: list[Any]) -> bool:
    kinds = set(map(type, items))
    return kinds == {str} or bool(kinds & {dict, list})


@dataclass
class _PlainWriter:
    # JSON holds a date as text and a number that is not finite as null. These paths, by kind, let a reader undo that.
    special_values: dict[str, list[list[str | int]]] = field(default_factory=dict)

    def plain(self, value: Any, path: JsonPath) -> Any:
        if isinstance(value, float):
            return float(value) if isfinite(value) else self._special(str(float(value)), path, None)
        if value is None or type(value) in (str, int, bool):
            return value
        if isinstance(value, dict):
            return {str(key): self.plain(item, (*path, str(key))) for key, item in value.items()}
        if isinstance(value, list | tuple):
            if set(map(type, value)) in ({int}, {float}) and all(map(isfinite, value)):
                return list(value)
            return [self.plain(item, (*path, index)) for index, item in enumerate(value)]
        if is_dataclass(value):
            return self.plain(_fields_of(value), path)
        if isinstance(value, date):
            return self._special("datetime" if isinstance(value, datetime) else "date", path, value.isoformat())
        if hasattr(value, "item"):
            return self.plain(value.item(), path)
        return str(value)

    def _special(self, kind: str, path: JsonPath, stand_in: str | None) -> str | None:
        self.special_values.setdefault(kind, []).append(list(path))
        return stand_in


def _fields_of(value: Any) -> dict[str, Any]:
    if isinstance(value, Scores):
        return {"n": value.n, **value.values}
    if isinstance(value, Estimate):
        ends = {} if value.value is None else {"low": value.low, "high": value.high}
        remarks = {"reason": value.reason, "approximate": value.approximate}
        return {"value": value.value, **ends, **{key: said for key, said in remarks.items() if said}}
    return {part.name: getattr(value, part.name) for part in fields(value)}
