"""Resolves the user's word on the roles to the table's own column names."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

from anygood.errors import InputError
from anygood.options import each, finite
from anygood.reading.names import find_column, matches


def one_column(value: Any, names: Sequence[str], flag: str) -> str | None:
    found = several_columns(value, names)
    if len(found) > 1:
        raise InputError(f"{flag} takes one column, not {len(found)}.")
    return found[0] if found else None


def several_columns(value: Any, names: Sequence[str]) -> tuple[str, ...]:
    """Resolve one name, a list of them, or several parted by commas."""
    found: list[str] = []
    for item in each(value, str):
        parts = [item] if matches(item, names) else item.split(",")
        found += [find_column(part, names) for part in parts]
    return tuple(dict.fromkeys(found))


def model_columns(value: Any, names: Sequence[str]) -> dict[str, str]:
    if isinstance(value, dict):
        return {str(model): find_column(str(column), names) for model, column in value.items()}
    return {name: name for name in several_columns(value, names)}


def rate_or_column(value: Any, names: Sequence[str], flag: str) -> float | str | None:
    if value is None:
        return None
    if not isinstance(value, Real):
        try:
            value = float(value)
        except (TypeError, ValueError):
            return one_column(value, names, flag)
    if (rate := finite(value, flag)) < 0:
        raise InputError(f"{flag} takes a cost of 0 or more, not {rate:g}.")
    return rate


def interval_level(level: Any) -> float | None:
    if level is None:
        return None
    number = finite(level.strip().removesuffix("%") if isinstance(level, str) else level, "--level")
    share = number / 100 if number > 1 else number
    if not 0 < share < 1:
        raise InputError(f"--level takes the share of rows that the interval claims, as 0.8 or 80, not {level!r}.")
    return share


def quantile_level(value: Any) -> float | None:
    """Give the level, as a share. None stands for no quantile, and for the name of a column of levels."""
    try:
        number = float(value.strip().removesuffix("%") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        return None
    if not 0 < (share := number / 100 if number > 1 else number) < 1:
        raise InputError(f"--quantile takes a level such as 0.9 or 90, not {value!r}.")
    return share
