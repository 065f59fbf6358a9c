"""Pairs the columns of prediction intervals, and gives each pair to its model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from anygood.reading.names import words
from anygood.reading.vocabulary import PREDICTED
from anygood.roles import Bounds

_SIDES = dict.fromkeys(["lower", "lo", "low", "lwr", "lb"], "lower")
_SIDES |= dict.fromkeys(["upper", "hi", "high", "upr", "ub"], "upper")
_FILLERS = {"bound", "pi", "interval", "limit"}
# The bounds of `NHITS-median` or `lgbm_pred` leave this word out.
_POINT_WORDS = PREDICTED | {"median", "mean", "y"}
# Alone, these are as likely to be a day's prices or temperatures.
_NO_BOUND_ALONE = {"lo", "hi", "low", "high"}
# A level such as 97.5 is two words.
_MOST_LEVEL_WORDS = 2
# Prophet's columns name no level, and this is its default.
PROPHET_LEVEL = 0.8


@dataclass(frozen=True)
class _End:
    """One end of an interval: `AutoETS-lo-80` has the owner auto ets, the side lower and the level 80."""

    owner: tuple[str, ...]
    side: str
    level: tuple[str, ...]


def bound_columns(names: Sequence[str]) -> set[str]:
    """Find the ends of intervals. Without a partner, `predicted_high` is a prediction of the day's high."""
    ends = _ends(names)
    sides = {(end.owner, end.side) for end in ends.values()}
    paired = {name for name, end in ends.items() if {(end.owner, "lower"), (end.owner, "upper")} <= sides}
    return paired | {name for name in ends if not {"lower", "upper"}.isdisjoint(words(name))}


def guess_bounds(predicted: Mapping[str, str], free: Sequence[str]) -> dict[str, tuple[Bounds, ...]]:
    """Give each model that has any its intervals, with the levels that their names state."""
    intervals: dict[tuple[str, ...], dict[tuple[str, ...], dict[str, str]]] = {}
    for name, end in _ends(free).items():
        if name.lower() not in _NO_BOUND_ALONE and name not in predicted.values():
            intervals.setdefault(end.owner, {}).setdefault(end.level, {})[end.side] = name
    found: dict[str, list[Bounds]] = {model: [] for model in predicted}
    for owner, levels in intervals.items():
        if (model := model_of(owner, predicted, free)) is not None:
            pairs = {digits: ends for digits, ends in levels.items() if len(ends) == 2}
            found[model] += [Bounds(ends["lower"], ends["upper"], _level(digits)) for digits, ends in pairs.items()]
    return {model: tuple(pairs) for model, pairs in found.items() if pairs}


def is_prophets(pair: Bounds) -> bool:
    return (pair.lower, pair.upper) == ("yhat_lower", "yhat_upper")


def model_of(owner: tuple[str, ...], predicted: Mapping[str, str], free: Sequence[str]) -> str | None:
    """Find the model with the owner's very name, or else the only one that has it but for a word such as median."""
    if same := [model for model, column in predicted.items() if _name_words(column) == owner]:
        return same[0]
    core = _core(owner)
    alike = [model for model, column in predicted.items() if not core or _core(_name_words(column)) == core]
    # Bounds that name nothing belong to the only model, unless they are named after a column that is not judged.
    is_anothers = bool(owner) and not core and any(_name_words(name) == owner for name in free)
    return alike[0] if len(alike) == 1 and not is_anothers else None


def _ends(names: Sequence[str]) -> dict[str, _End]:
    sided = [name for name in names if not _SIDES.keys().isdisjoint(words(name))]
    columns = set(map(_name_words, names)) if sided else set()
    return {name: end for name in sided if (end := _end(name, columns))}


def _end(name: str, columns: set[tuple[str, ...]]) -> _End | None:
    parts = _name_words(name)
    at = max(place for place, word in enumerate(parts) if word in _SIDES)
    before, after = parts[:at], parts[at + 1 :]
    if after in columns and not before:
        return _End(owner=after, side=_SIDES[parts[at]], level=())
    # Digits before the side are the level in `pred_80_lower`, but part of the name in `LGBMRegressor2-lo-80`.
    in_name = any(map(str.isdigit, after)) or before in columns
    kept, rest = (before, after) if in_name else ((), before + after)
    level = tuple(word for word in rest if word.isdigit())
    owner = (*kept, *(word for word in rest if not word.isdigit()))
    return _End(owner=owner, side=_SIDES[parts[at]], level=level) if len(level) <= _MOST_LEVEL_WORDS else None


def _name_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if word not in _FILLERS)


def _core(parts: Sequence[str]) -> list[str]:
    return [word for word in parts if word not in _POINT_WORDS]


def _level(digits: Sequence[str]) -> float | None:
    """Read an interval's level from the digits in its name, as a share or a percentage."""
    if not all(map(str.isdecimal, digits)):
        return None
    number = float(".".join(digits) or 0)
    share = number if number < 1 else number / 100
    return share if 0 < share < 1 else None
