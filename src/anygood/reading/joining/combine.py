"""Makes one table to judge from predictions and actual values that are kept apart, or laid out by period."""

import polars as pl

from anygood.options import Options, each
from anygood.reading.joining.join import Taken, join_tables
from anygood.reading.joining.keys import Key, KeyedTables, guessed_keys, named_keys
from anygood.reading.joining.periods import PERIOD, is_wide, lengthened, measure_column
from anygood.reading.names import distinct, matches
from anygood.reading.raw import RawTable
from anygood.reading.roles.values import are_names
from anygood.reading.tables.streamed import StreamedTable, open_table
from anygood.reading.vocabulary import says_actual, says_predicted


def by_period(raw: RawTable, options: Options) -> RawTable:
    """Lengthen a sheet that has a row of actual values and one of predictions for each series. Others stay."""
    if _named(options.columns.actual, raw) or not is_wide(raw.names):
        return raw
    table = open_table(raw, options.spelling)
    return lengthened(table, "", measure=measure) if (measure := measure_column(table)) else raw


def combined(first: RawTable, second: RawTable, options: Options) -> RawTable:
    assert options.join is not None
    left, right = (open_table(raw, options.spelling) for raw in (first, second))
    # The columns of a table that a model predicts from may be named as periods are.
    if options.given.get("model") is None:
        left = _long(left, right, options.columns.predicted, "predicted", options)
    right = _long(right, left, options.columns.actual, "actual", options)
    actual = _named(options.columns.actual, right.raw)
    if on := options.join.on:
        keys = named_keys(on, left.raw.names, right.raw.names)
    else:
        keys = guessed_keys(left, right, [*actual, *_named(options.columns.predicted, left.raw)])
    return join_tables(KeyedTables.of(left, right, keys), _taken(left, right, keys, actual, options), guessed=not on)


def _named(value: object, raw: RawTable) -> list[str]:
    """Give those of an option's columns that this table has."""
    items = each(value, str) if isinstance(value, str) or are_names(value, raw.names) else ()
    return [name for item in items for part in {item, *item.split(",")} for name in matches(part, raw.names)]


def _long(table: StreamedTable, other: StreamedTable, asked: object, value: str, options: Options) -> StreamedTable:
    """The periods take the name of the other table's dates, so that the two pair."""
    if _named(asked, table.raw) or not is_wide(table.raw.names):
        return table
    dates = [name for name in other.raw.names if other.inference.evidence[name].holds_dates]
    time = _named(options.columns.time, other.raw) or dates
    raw = lengthened(table, asked if isinstance(asked, str) else value, time[0] if len(time) == 1 else PERIOD)
    return open_table(raw, options.spelling)


def _taken(left: StreamedTable, right: StreamedTable, keys: list[Key], actual: list[str], options: Options) -> Taken:
    """Where both have a column, the actual values come from the second table and a label from the first."""
    ours = {name: name for name in left.raw.names}
    theirs = {name: name for name in right.raw.names if name not in dict(keys).values()}
    has_predictions = options.columns.predicted is not None or options.given.get("model") is not None
    twins = {name: found[0] for name in theirs if (found := matches(name, left.raw.names))}
    for name, twin in twins.items():
        if name in actual and not (has_predictions or any(map(says_predicted, ours))):
            ours[twin] = f"{twin} predicted"
        elif name in actual or says_actual(name):
            del ours[twin]
        elif right.head.schema[name] == pl.Float64 and not says_predicted(name):
            theirs[name] = f"{name} joined"
        elif left.head[twin].count():
            del theirs[name]
    names = distinct([*ours.values(), *theirs.values()])
    return Taken(dict(zip(ours, names, strict=False)), dict(zip(theirs, names[len(ours) :], strict=True)))
