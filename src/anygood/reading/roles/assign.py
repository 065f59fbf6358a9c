"""Gives the columns of a table their roles, from the user's word, their names and their numbers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.options import Columns, each
from anygood.reading.cells import excerpt
from anygood.reading.names import INDEX, matches, words
from anygood.reading.roles import naming
from anygood.reading.roles.bounds import PROPHET_LEVEL, guess_bounds, is_prophets
from anygood.reading.roles.by_products import without_by_products
from anygood.reading.roles.evidence import RoleEvidence
from anygood.reading.roles.given import (
    interval_level,
    model_columns,
    one_column,
    quantile_level,
    rate_or_column,
    several_columns,
)
from anygood.reading.roles.guess import Guesser
from anygood.reading.roles.identifiers import counts_rows, is_identifier
from anygood.reading.roles.long import check_models
from anygood.reading.roles.quantiles import all_at_level, credible, quantile_sets, with_quantiles
from anygood.reading.tables.notes import encoding_notes
from anygood.reading.tables.streamed import StreamedTable
from anygood.reading.types.evidence import Want
from anygood.reading.types.split import find_split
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
# Unasked, a column named `horizon` counts periods ahead if it holds whole numbers up to this.
USUAL_AHEAD = 1_000
_FOLD_NAMES = {"fold", "kfold", "k fold", "cv fold", "fold id", "fold index", "fold number"}
MOST_FOLDS = 24
_PROPHET_NOTE = (
    f"The level of yhat_lower to yhat_upper is assumed to be {PROPHET_LEVEL:.0%}, Prophet's default. "
    "If it is another, give --level."
)


@dataclass(frozen=True)
class FromIndex:
    """The columns that came from a pandas index: one of dates, and one that names each row."""

    time: str | None
    id: str | None


@dataclass(frozen=True)
class _Assignment:
    """The roles found so far. `roles.actual` is empty until that column is known."""

    roles: Roles
    split_column: str | None
    model_column: str | None
    lower: tuple[str, ...]
    upper: tuple[str, ...]

    @property
    def taken(self) -> set[str | float | None]:
        """The columns that cannot also be actual values or predictions."""
        roles = self.roles
        singles = {roles.actual, roles.weight, roles.id, roles.cost_over, roles.cost_under, roles.current}
        several = {*roles.when, *roles.group, *roles.predicted.values(), *self.lower, *self.upper}
        return singles | several | {self.split_column, self.model_column}


def assign_roles(
    table: StreamedTable,
    given: Columns,
    *,
    predictions: bool,
    fitting: bool,
    index: FromIndex,
    others: Collection[str] = (),
) -> tuple[StreamedTable, Roles]:
    """Find every role, and give the table with its columns typed to suit. `given` holds names only.

    `others` are the columns of other targets, which get no role.
    """
    found = _named(table, given, fitting)
    found = replace(found, roles=_with_time(table, found.roles, given, fitting, index.time))
    taken, evidence = found.taken.union(others), table.inference.evidence
    free = [name for name in table.raw.names if name not in taken and not evidence[name].holds_dates]
    numeric = [name for name in free if evidence[name].holds_numbers]
    roles = found.roles
    guesser = Guesser(names=table.raw.names, free=free, numeric=numeric, numbers=RoleEvidence(table.head))
    level = quantile_level(given.quantile)
    candidates = [name for name in (*numeric, *roles.predicted.values()) if name not in roles.by]
    sets = quantile_sets(candidates, guesser.numbers) if predictions and given.quantile is None else []
    if predictions and not roles.predicted:
        actual, models = guesser.with_sets(sets, roles.actual or None, roles.by)
        roles = replace(roles, actual=actual, predicted={name: name for name in models})
    if not roles.actual:
        if fitting:
            raise InputError("Name the column to predict with --target.")
        roles = replace(
            roles, actual=guesser.actual(list(roles.predicted.values()), [n for s in sets for n in s.columns])
        )
    roles = with_quantiles(roles, credible(sets, roles.actual, guesser.numbers), numeric)
    roles = all_at_level(roles, level) if level else roles
    check_models(len(roles.predicted))
    numbers = [name for name in (*numeric, *roles.predicted.values()) if name != roles.actual]
    roles = replace(roles, bounds=_bounds(roles.predicted, found.lower, found.upper, given.level, numbers))
    if not found.lower:
        table, roles = _with_prophet_level(table, roles)
    _check_actual(roles)
    table = require(table, _wants(roles, found.model_column), found.split_column)
    roles = _with_features(table, replace(found, roles=roles))
    if roles.id is None and index.id not in (*found.taken, *roles.features, *_scored_columns(roles)):
        roles = replace(roles, id=index.id)
    folds = () if fitting else _fold_columns(table.head, roles)
    roles = replace(
        roles, by=(*roles.by, *folds), features=tuple(name for name in roles.features if name not in others)
    )
    return table, roles if fitting else without_by_products(roles, table.head, numeric, _always_features(roles))


def require(table: StreamedTable, wants: Mapping[str, Want], split: str | None = None) -> StreamedTable:
    """Give the table with columns typed for their roles, and refuse those that cannot serve."""
    typed = table.requiring(wants, split)
    for name in (name for name, want in wants.items() if want is Want.NUMBER):
        before = table.head[name].dtype
        if before.is_temporal() and not typed.inference.evidence[name].holds_numbers:
            raise InputError(f"Column {name!r} holds dates, where numbers are needed. Name another column.")
        nothing_read = not typed.head[name].count() and typed.observed.unread[name].count > 0
        if nothing_read and before in (pl.String, pl.Boolean) and (stray := table.stray(name)) is not None:
            message = f"Column {name!r} holds text such as {excerpt(stray)}, where numbers are needed."
            # Under the wrong encoding, a currency sign becomes a letter.
            raise InputError(" ".join([message, *encoding_notes(table.raw)]))
    return typed


def _named(table: StreamedTable, given: Columns, fitting: bool) -> _Assignment:
    names = table.raw.names
    split_column = one_column(given.split_column, names, "--split-column") or find_split(table.head)
    current = one_column(given.baseline, names, "--baseline")
    named_models = model_columns(given.predicted, names)
    models = {model: column for model, column in named_models.items() if column != current}
    if named_models and not models:
        raise InputError(f"{current!r} cannot be both the baseline and the only prediction. Name the candidate.")
    roles = Roles(
        actual=one_column(given.actual, names, "--target" if fitting else "--actual") or "",
        predicted=models,
        current=current,
        split=split_column is not None,
        group=_columns_or_none(given.group, names),
        weight=one_column(given.weight, names, "--weight"),
        id=one_column(given.id, names, "--id"),
        by=several_columns(given.by, names),
        cost_over=rate_or_column(given.cost_over, names, "--cost-over"),
        cost_under=rate_or_column(given.cost_under, names, "--cost-under"),
    )
    return _Assignment(
        roles=roles,
        split_column=split_column,
        model_column=one_column(given.model_column, names, "--model-column"),
        lower=several_columns(given.lower, names),
        upper=several_columns(given.upper, names),
    )


def _with_time(table: StreamedTable, roles: Roles, given: Columns, fitting: bool, dated_index: str | None) -> Roles:
    """Add the time, and the cutoff and series that go with it."""
    names = table.raw.names
    time = _time(table, given.time, roles.actual, dated_index)
    cutoff, lead = one_column(given.cutoff, names, "--cutoff"), one_column(given.horizon, names, "--horizon")
    if lead and fitting:
        raise InputError("In fit, --horizon takes a number of periods. A column of horizons is for check.")
    if not time:
        if cutoff or lead:
            raise InputError(
                f"{cutoff or lead!r} says when each forecast was made. Name the period it is for with --time."
            )
        return roles
    if cutoff in time or lead in time:
        raise InputError("--time is the period that a forecast is for, so it cannot also be --cutoff or --horizon.")
    if not fitting:
        cutoff = cutoff or _cutoff(table, time)
        lead = lead or (None if cutoff else _lead(table, time))
    if given.group is None and matches("ds", names):
        roles = replace(roles, group=tuple(matches("unique_id", names)[:1]))
    return replace(roles, time=time, cutoff=cutoff, lead=lead)


def _cutoff(table: StreamedTable, time: tuple[str, ...]) -> str | None:
    evidence = table.inference.evidence
    named = (name for name in matches("cutoff", table.raw.names) if name not in time)
    return next((name for name in named if evidence[name].holds_dates == evidence[time[0]].holds_dates), None)


def _lead(table: StreamedTable, time: tuple[str, ...]) -> str | None:
    named = (table.head[name] for name in matches("horizon", table.raw.names) if name not in time)
    return next(
        (each.name for each in named if each.dtype.is_integer() and each.is_between(0, USUAL_AHEAD).all()), None
    )


def _columns_or_none(value: Any, names: Sequence[str]) -> tuple[str, ...]:
    return () if [item.lower() for item in each(value, str)] == ["none"] else several_columns(value, names)


def _time(table: StreamedTable, value: Any, actual: str, dated_index: str | None) -> tuple[str, ...]:
    names, evidence = table.raw.names, table.inference.evidence
    if value is not None:
        return _columns_or_none(value, names)
    dated = {" ".join(words(name)): name for name in reversed(names) if evidence[name].holds_dates and name != actual}
    if found := [dated[name] for name in _TIME_NAMES if name in dated]:
        return (found[0],)
    if dated_index in dated.values():
        return (str(dated_index),)
    # Nixtla's libraries also count periods in whole numbers.
    return ("ds",) if "unique_id" in names and "ds" in names and evidence["ds"].holds_numbers else ()


def _bounds(
    predicted: Mapping[str, str], lower: Sequence[str], upper: Sequence[str], level: Any, free: Sequence[str]
) -> dict[str, tuple[Bounds, ...]]:
    share = interval_level(level)
    if lower or upper:
        if not len(lower) == len(upper) == len(predicted):
            raise InputError("Give one --lower and one --upper for each prediction column, in the same order.")
        return {model: (Bounds(low, high, share),) for model, low, high in zip(predicted, lower, upper, strict=True)}
    found = guess_bounds(predicted, free)
    if share is not None and not found:
        raise InputError("--level describes an interval. Name its columns with --lower and --upper.")
    return {
        model: (replace(pairs[0], level=share),) if share and len(pairs) == 1 else pairs
        for model, pairs in found.items()
    }


def _with_prophet_level(table: StreamedTable, roles: Roles) -> tuple[StreamedTable, Roles]:
    """Assume the level of Prophet's interval, unless it was given, and say so."""
    bounds = {
        model: tuple(replace(pair, level=pair.level or PROPHET_LEVEL) if is_prophets(pair) else pair for pair in pairs)
        for model, pairs in roles.bounds.items()
    }
    if bounds == roles.bounds:
        return table, roles
    return table.noting([_PROPHET_NOTE]), replace(roles, bounds=bounds)


def _check_actual(roles: Roles) -> None:
    actual = roles.actual
    if actual in roles.predicted.values():
        raise InputError(f"{actual!r} cannot be both the actual values and the predictions. Name another column.")
    if actual == roles.current:
        raise InputError(f"{actual!r} cannot be both the actual values and the baseline. Name another column.")
    if actual in roles.by:
        raise InputError(
            f"--by cannot be {actual!r}: split by the actual value, even a perfect model looks biased. "
            "Use the prediction or another column."
        )


def _scored_columns(roles: Roles) -> list[str]:
    factors = [
        name for name in (roles.weight, roles.cost_over, roles.cost_under, roles.current) if isinstance(name, str)
    ]
    return [roles.actual, *roles.model_columns, *factors]


def _wants(roles: Roles, model_column: str | None) -> dict[str, Want]:
    """Where a column has several roles, the later need here wins."""
    wants = dict.fromkeys(roles.by, Want.LABEL)
    wants |= {name: Want.KEY for name in (*roles.group, roles.id, model_column) if name}
    wants |= dict.fromkeys(roles.when, Want.TIME)
    return wants | dict.fromkeys(filter(None, [*_scored_columns(roles), roles.lead]), Want.NUMBER)


def _fold_columns(head: pl.DataFrame, roles: Roles) -> list[str]:
    """Out-of-fold predictions get scores for each fold."""
    named = (name for name in roles.features if " ".join(words(name)) in _FOLD_NAMES and name not in roles.by)
    return [name for name in named if not head[name].dtype.is_float() and 1 < head[name].n_unique() <= MOST_FOLDS]


def _always_features(roles: Roles) -> set[str]:
    return {*roles.time, *roles.group, *roles.by}


def _with_features(table: StreamedTable, found: _Assignment) -> Roles:
    """Make features of the columns that are left, but for identifiers. One of those may serve as the id."""
    roles = found.roles
    kept = _always_features(roles)
    left_out = {*_scored_columns(roles), found.split_column, roles.cutoff, found.model_column} | ({roles.id} - kept)
    candidates = [name for name in table.raw.names if name not in left_out]
    keys = [name for name in candidates if name not in kept and is_identifier(table.head[name])]
    if len(others := [name for name in candidates if name not in keys]) > 2:
        keys += [name for name in others if name not in kept and counts_rows(table.head[name])]
    named_keys = [name for name in keys if naming.says_key(name) and not naming.says_index(name)]
    features = tuple(name for name in candidates if name not in keys)
    return replace(roles, features=features, id=roles.id or next(iter(named_keys), None))
