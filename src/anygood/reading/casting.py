"""Gives the columns of a table their roles, from the user's word and from their names."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.options import Columns, each, finite
from anygood.reading import guess
from anygood.reading.long import check_models
from anygood.reading.names import INDEX, find_column, matches, words
from anygood.reading.split import find_split
from anygood.reading.survey import Want
from anygood.reading.table import SourceTable
from anygood.roles import Bounds, Roles

# The finest first, since a table with both a date and its month is ordered by the date.
_TIME_NAMES = (
    "timestamp",
    "datetime",
    "date time",
    "ds",
    "date",
    "datum",
    "fecha",
    "time",
    "day",
    "week",
    "week start",
    "week ending",
    "month",
    "quarter",
    "period",
    INDEX,
)
_FEW_ROWS = 20


def cast(table: SourceTable, given: Columns, *, predictions: bool, fitting: bool) -> Roles:
    """Find every role, and have the table type its columns to suit. `given` holds names only."""
    names = table.source.names
    weight, id_, model = (_one(value, names, flag) for value, flag in _singles(given))
    split = _one(given.split_column, names, "--split-column") or find_split(table.head)
    actual = _one(given.actual, names, "--target" if fitting else "--actual")
    by, group = _several(given.by, names), _several(given.group, names)
    rates = [_rate(given.cost_over, names, "--cost-over"), _rate(given.cost_under, names, "--cost-under")]
    lower, upper = _several(given.lower, names), _several(given.upper, names)
    predicted = _models(given.predicted, names)
    time = _time(table, given.time, actual)
    cutoff = next(iter(matches("cutoff", names)), None) if time and not fitting else None
    if cutoff and (cutoff in time or table.holds_dates(cutoff) != table.holds_dates(time[0])):
        cutoff = None
    if given.group is None and time and matches("ds", names):
        group = tuple(matches("unique_id", names)[:1])

    taken = {actual, weight, id_, model, split, cutoff, *time, *group, *rates, *lower, *upper, *predicted.values()}
    free = [name for name in names if name not in taken and not table.holds_dates(name)]
    numeric = [name for name in free if table.holds_numbers(name)]
    if predictions and not predicted:
        predicted = {
            name: name for name in guess.guess_predicted([n for n in free if n not in by], numeric, names, actual)
        }
        free = [name for name in free if name not in predicted]
    check_models(len(predicted))
    if actual is None:
        if fitting:
            raise InputError("Name the column to predict with --target.")
        actual = guess.guess_actual(
            _nearest_last(table.head, free, predicted), numeric, list(predicted.values()), names
        )
    bounds = _bounds(predicted, lower, upper, given.level, [name for name in numeric if name != actual])
    if actual in predicted.values():
        raise InputError(f"{actual!r} cannot be both the actual values and the predictions. Name another column.")
    if actual in by:
        raise InputError(
            f"--by cannot be {actual!r}: split by the actual value, even a perfect model looks biased. "
            "Use the prediction or another column."
        )

    ends = [name for pairs in bounds.values() for pair in pairs for name in (pair.lower, pair.upper)]
    numbers = [actual, *predicted.values(), *ends, *(name for name in (weight, *rates) if isinstance(name, str))]
    wants: dict[str, Want] = dict.fromkeys(by, "label")
    wants |= {name: "key" for name in (*group, id_, model) if name}
    wants |= {name: "time" for name in (*time, cutoff) if name}
    require(table, wants | dict.fromkeys(numbers, "number"), split)

    kept = {*time, *group, *by}
    left_out = {*numbers, split, cutoff, model} | ({id_} - kept)
    candidates = [name for name in names if name not in left_out]
    keys = [name for name in candidates if name not in kept and _is_identifier(table.head[name])]
    features = [name for name in candidates if name not in keys]
    if not fitting:
        stems = [actual, *predicted.values()]
        other_models = numeric if predicted and guess.is_nixtla(names) else []
        features = [
            name
            for name in features
            if name in kept
            or not (guess.says_answer(name, stems) or guess.is_prophet_part(name, names) or name in other_models)
        ]
    named_keys = [name for name in keys if guess.says_key(name) and not guess.says_index(name)]
    return Roles(
        actual=actual,
        predicted=predicted,
        bounds=bounds,
        split=split is not None,
        time=time,
        cutoff=cutoff,
        group=group,
        weight=weight,
        id=id_ or next(iter(named_keys), None),
        by=by,
        cost_over=rates[0],
        cost_under=rates[1],
        features=tuple(features),
    )


def _nearest_last(head: pl.DataFrame, names: Sequence[str], predicted: dict[str, str]) -> list[str]:
    """Put last the column that lies nearest the predictions, since an error offers the last candidate."""
    first = next(iter(predicted.values()), None)
    numeric = [name for name in names if head[name].dtype.is_numeric()]
    if first is None or len(numeric) < 2 or not head[first].dtype.is_numeric():
        return list(names)
    rows = head.head(1_000)
    nearest = min(numeric, key=lambda name: (rows[name].cast(pl.Float64) - rows[first]).abs().quantile(0.5) or 0)
    return sorted(names, key=lambda name: name == nearest)


def require(table: SourceTable, wants: dict[str, Want], split: str | None = None) -> None:
    """Have the table type columns for their roles, and refuse those that cannot serve."""
    dated = [name for name in wants if table.holds_dates(name) and table.head[name].dtype.is_temporal()]
    strays = {name: table.stray(name) for name in wants if table.head[name].dtype in (pl.String, pl.Boolean)}
    table.require(wants, split)
    for name, want in wants.items():
        column = table.head[name]
        if want == "number" and name in dated and not table.holds_numbers(name):
            raise InputError(f"Column {name!r} holds dates, where numbers are needed. Name another column.")
        if (
            want == "number"
            and not column.count()
            and (stray := strays.get(name)) is not None
            and table.is_unread(name)
        ):
            raise InputError(f"Column {name!r} holds text such as {str(stray)[:40]!r}, where numbers are needed.")


def _singles(given: Columns) -> list[tuple[Any, str]]:
    return [(given.weight, "--weight"), (given.id, "--id"), (given.model_column, "--model-column")]


def _one(value: Any, names: Sequence[str], flag: str) -> str | None:
    found = _several(value, names)
    if len(found) > 1:
        raise InputError(f"{flag} takes one column, not {len(found)}.")
    return found[0] if found else None


def _several(value: Any, names: Sequence[str]) -> tuple[str, ...]:
    """Resolve one name, a list of them, or several parted by commas."""
    found: list[str] = []
    for item in each(value, str):
        parts = [item] if matches(item, names) else item.split(",")
        found += [find_column(part, names) for part in parts]
    return tuple(dict.fromkeys(found))


def _models(value: Any, names: Sequence[str]) -> dict[str, str]:
    if isinstance(value, dict):
        return {str(model): find_column(str(column), names) for model, column in value.items()}
    return {name: name for name in _several(value, names)}


def _rate(value: Any, names: Sequence[str], flag: str) -> float | str | None:
    if value is None:
        return None
    if not isinstance(value, Real):
        try:
            value = float(value)
        except (TypeError, ValueError):
            return _one(value, names, flag)
    if (rate := finite(value, flag)) < 0:
        raise InputError(f"{flag} takes a cost of 0 or more, not {rate:g}.")
    return rate


def _time(table: SourceTable, value: Any, actual: str | None) -> tuple[str, ...]:
    names = table.source.names
    if value is not None:
        return () if [item.lower() for item in each(value, str)] == ["none"] else _several(value, names)
    dated = {" ".join(words(name)): name for name in reversed(names) if table.holds_dates(name) and name != actual}
    if found := [dated[name] for name in _TIME_NAMES if name in dated]:
        return (found[0],)
    # Nixtla's libraries also count periods in whole numbers.
    return ("ds",) if "unique_id" in names and "ds" in names and table.holds_numbers("ds") else ()


def _bounds(
    predicted: dict[str, str], lower: Sequence[str], upper: Sequence[str], level: Any, free: Sequence[str]
) -> dict[str, tuple[Bounds, ...]]:
    share = None
    if level is not None:
        share = finite(level.strip().removesuffix("%") if isinstance(level, str) else level, "--level")
        share = share / 100 if share > 1 else share
        if not 0 < share < 1:
            raise InputError(f"--level takes the share of rows that the interval claims, as 0.8 or 80, not {level!r}.")
    if lower or upper:
        if not len(lower) == len(upper) == len(predicted):
            raise InputError("Give one --lower and one --upper for each prediction column, in the same order.")
        return {model: (Bounds(low, high, share),) for model, low, high in zip(predicted, lower, upper, strict=True)}
    found = {model: guess.guess_bounds(column, free, len(predicted) == 1) for model, column in predicted.items()}
    if share is not None and not any(found.values()):
        raise InputError("--level describes an interval. Name its columns with --lower and --upper.")
    return {
        model: (Bounds(pairs[0].lower, pairs[0].upper, share),) if share and len(pairs) == 1 else pairs
        for model, pairs in found.items()
        if pairs
    }


def _is_identifier(column: pl.Series) -> bool:
    """Say whether a column names each row, and so says nothing about any other."""
    if guess.says_index(column.name):
        return True
    named = guess.says_key(column.name) and "index" not in words(column.name)
    if not (named or column.dtype in (pl.String, pl.Int64)) or column.head(1000).drop_nulls().is_duplicated().any():
        return False
    values = column.drop_nulls()
    if len(values) < 2 or values.n_unique() < len(values):
        return False
    if named:
        return values.dtype != pl.Float64 or bool((values == values.round()).all())
    if values.dtype == pl.String:
        return len(values) >= _FEW_ROWS / 4
    # A count of years or days is a feature, so a counter must also go without a telling name.
    unnamed = words(column.name) in (["no"], ["nr"], ["n"], ["obs"], ["number"], ["case"], ["record"], ["s", "no"])
    unnamed |= column.name in ("X", "_c0", "V1", "column_1") and len(values) >= _FEW_ROWS
    return unnamed and values[0] in (0, 1) and bool((values.diff().drop_nulls() == 1).all())
