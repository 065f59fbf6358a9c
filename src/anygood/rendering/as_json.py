"""The result as values that strict JSON can hold."""

from dataclasses import fields, is_dataclass
from datetime import date
from math import isfinite
from typing import Any

from anygood.result import Estimate, Result, Scores

SCHEMA = 1


def as_dict(result: Result) -> dict[str, Any]:
    return {"schema": SCHEMA, **_plain(result)}


def _plain(value: Any) -> Any:
    if isinstance(value, Scores):
        return {"n": value.n, **_plain(value.values)}
    if isinstance(value, Estimate):
        ends = {} if value.value is None else {"low": value.low, "high": value.high}
        remarks = {"reason": value.reason, "approximate": value.approximate}
        return _plain({"value": value.value, **ends, **{key: said for key, said in remarks.items() if said}})
    if is_dataclass(value):
        return {part.name: _plain(getattr(value, part.name)) for part in fields(value)}
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(value) if isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "item"):
        return _plain(value.item())
    return value if value is None or isinstance(value, str | int) else str(value)
