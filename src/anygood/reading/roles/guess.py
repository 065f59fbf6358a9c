"""Recognises the actual values, the predictions and their intervals by their names."""

import re
import shlex
from collections.abc import Sequence

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.reading.names import INDEX, MOST_LISTED, words
from anygood.reading.vocabulary import ACTUAL, ACTUAL_ALONE, PREDICTED, says_actual
from anygood.roles import Bounds

# These name predictions only when nothing above does.
_PERHAPS_PREDICTED = {"estimate", "estimated", "est", "expected", "fit", "modelled", "modeled", "simulated", "sim"}
_LOWER = {"lower", "lo", "low", "lwr", "lb"}
_UPPER = {"upper", "hi", "high", "upr", "ub"}
_ERROR = {"error", "err", "residual", "residuals", "resid", "diff", "difference", "ape", "mape", "mae", "mse", "rmse"}
_ERROR_ALONE = {"errors", "delta", "deviation", "variance", "miss", "loss", "bias", "ae", "se", "res", "accuracy"}
_SIZE = {"abs", "absolute", "sq", "squared", "square", "pct", "percent", "percentage", "rel", "relative", "log", "std"}
_SIZE |= {"signed", "model", "standardized", "studentized", "y", "in", "of"}
_ABOUT = {"std", "sd", "se", "var", "variance", "sigma", "date", "time", "id", "horizon", "step", "interval", "lag"}
_CALENDAR = {"year", "month", "week", "day", "hour", "quarter", "date", "time", "ds", "fold", "horizon", "weight"}
_KEYS = {"id", "uuid", "guid", "key", "idx", INDEX, "rowid"}
# Prophet names no level, and this is its default.
_PROPHET_LEVEL = 0.8
# A level such as 97.5 is two words.
_MOST_LEVEL_WORDS = 2
_PROPHET = re.compile(r"(trend|additive_terms|multiplicative_terms|yearly|weekly|daily|holidays)(_lower|_upper)?")


def says_key(name: str) -> bool:
    return not _KEYS.isdisjoint(words(name)[-1:]) or words(name)[:1] == ["id"] or says_index(name)


def says_index(name: str) -> bool:
    return (
        re.fullmatch(r"(?i)index|unnamed: 0(\.\d)?|\.\.\.1|row_?(names?|num(ber)?)?|level_0|__index_level_0__|#", name)
        is not None
    )


def says_answer(name: str, stems: Sequence[str]) -> bool:
    """Say whether a name means a prediction or something worked out from one, as `abs_error` does."""
    parts = set(words(name))
    rest = parts - _SIZE - {word for stem in stems for word in words(stem)} - ACTUAL
    if parts & {"residual", "resid", "residuals"} and not rest - _ERROR:
        return True
    # `Errors` alone is counted in sport and in factories.
    errors = bool(rest) and rest <= _ERROR | _ERROR_ALONE and parts != {"errors"}
    # Beside `actual_load` and `forecast_load`, `forecast_wind` is an input.
    target = set.intersection(*(set(_stem(stem)) for stem in stems))
    is_input = len(stems) > 1 and target and not target & parts and parts & {"forecast", "forecasted"}
    return errors or bool(parts & PREDICTED and not is_input)


def is_nixtla(names: Sequence[str]) -> bool:
    """Nixtla's libraries name each further column after its model."""
    return {"unique_id", "ds", "y"} <= {name.lower() for name in names}


def is_prophet_part(name: str, names: Sequence[str]) -> bool:
    return "yhat" in names and "ds" in names and _PROPHET.fullmatch(name) is not None


def guess_predicted(free: Sequence[str], numeric: Sequence[str], names: Sequence[str], actual: str | None) -> list[str]:
    """Choose the prediction columns among those without a role."""
    points = [name for name in free if not _is_bound(name, names) and not says_actual(name)]
    points = [name for name in points if not set(words(name)) & (_ERROR | _ABOUT)]
    for vocabulary, among in ((PREDICTED, numeric), (PREDICTED, free), (_PERHAPS_PREDICTED, numeric)):
        if found := [name for name in points if name in among and vocabulary.intersection(words(name))]:
            return _of_the_target(found, [actual] if actual else list(filter(says_actual, free)))
    others = [name for name in points if name in numeric and not says_key(name) and name.lower() not in _CALENDAR]
    if is_nixtla(names) and others:
        return others
    if len(others) == 1 and (len(names) == 2 or others[0].lower() in ("p", "model", "output", "score")):
        return others
    raise _unclear("predictions", "--predicted", others or [name for name in numeric if name in free], names)


def _of_the_target(found: list[str], actuals: Sequence[str]) -> list[str]:
    """Beside `actual_sales` and `predicted_sales`, `forecast_temperature` is an input and not a model."""
    stems = [_stem(name) for name in actuals if _stem(name) not in ([], ["y"])]
    return [name for name in found if len(stems) == 1 and set(stems[0]) <= set(words(name))] or found


def guess_actual(free: Sequence[str], numeric: Sequence[str], predicted: Sequence[str], names: Sequence[str]) -> str:
    """Choose the column of actual values among those without a role."""
    stems = [_stem(name) for name in predicted]
    numbers = [
        name for name in free if name in numeric and not says_answer(name, predicted) and not _is_bound(name, names)
    ]
    named = [name for name in numbers if ACTUAL.intersection(words(name))]
    alone = [name for name in numbers if " ".join(words(name)) in ACTUAL_ALONE]
    # Beside x, y is as likely to be a coordinate.
    coordinate = {"x", "y", "z"} <= {name.lower() for name in names}
    others = [name for name in numbers if not says_key(name) and name.lower() not in _CALENDAR]
    for found in (
        [name for name in named if _stem(name) in stems],
        [name for name in numbers if _stem(name) and _stem(name) in stems],
        [name for name in named if not _stem(name)],
        [*named, *(name for name in alone if not (coordinate and name.lower() == "y"))],
        [name for name in numbers if any(set(words(name)) < set(stem) for stem in stems) and name in others],
        [name for name in free if says_actual(name) and name not in numeric],
        others,
    ):
        twins = [name for name in free if found and name.startswith(f"{found[0]} (") and name[-2].isdigit()]
        if len(found) == 1 and not twins:
            return found[0]
        if found:
            raise _unclear("actual values", "--actual", list(dict.fromkeys(found + twins)), names)
    raise _unclear("actual values", "--actual", [], names)


def guess_bounds(model: str, free: Sequence[str], only_model: bool) -> tuple[Bounds, ...]:
    """Pair the columns that are named as a model's lower and upper bounds."""
    sides: dict[tuple[str, ...], dict[str | None, str]] = {}
    own = words(model)
    for name in free:
        if side := _side(name):
            rest = [word for word in words(name) if word not in _LOWER | _UPPER | {"bound", "pi", "interval", "limit"}]
            level = rest[len(own) :] if rest[: len(own)] == own else None
            if level is None and only_model and {"lo", "hi", "low", "high"}.isdisjoint({name.lower()}):
                level = [word for word in rest if word not in PREDICTED | {"y"}]
            if level is not None and all(map(str.isdigit, level)) and len(level) <= _MOST_LEVEL_WORDS:
                sides.setdefault(tuple(level), {})[side] = name
    return tuple(
        Bounds(lower=pair["lower"], upper=pair["upper"], level=_level(digits, pair["lower"]))
        for digits, pair in sides.items()
        if pair.keys() == {"lower", "upper"}
    )


def _level(digits: Sequence[str], lower: str) -> float | None:
    """Read an interval's level from the digits in its name, as a share or a percentage."""
    if not digits:
        return _PROPHET_LEVEL if lower == "yhat_lower" else None
    number = float(".".join(digits))
    share = number if number < 1 else number / 100
    return share if 0 < share < 1 else None


def _is_bound(name: str, names: Sequence[str]) -> bool:
    """Without a partner, `predicted_high` is a prediction of the day's high."""
    if not (side := _side(name)):
        return False
    rest = set(words(name)) - _LOWER - _UPPER
    partners = (other for other in names if _side(other) not in (None, side))
    return "lower" in words(name) or "upper" in words(name) or any(rest <= set(words(other)) for other in partners)


def _side(name: str) -> str | None:
    parts = set(words(name))
    return "lower" if parts & _LOWER else "upper" if parts & _UPPER else None


def _stem(name: str) -> list[str]:
    return [word for word in words(name) if word not in ACTUAL | PREDICTED | _PERHAPS_PREDICTED]


def _unclear(what: str, flag: str, candidates: Sequence[str], names: Sequence[str]) -> InputError:
    if not candidates:
        present = listing(map(repr, names), MOST_LISTED)
        return InputError(f"No column of numbers is left for the {what} among {present}. Name it with {flag}.")
    choice = listing(map(repr, candidates), MOST_LISTED, "or")
    return InputError(
        f"Which column holds the {what}: {choice}? Add, for example, {flag} {shlex.quote(candidates[-1])}"
    )
