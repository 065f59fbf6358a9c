"""The ways in: whatever the user passed becomes a typed table with roles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.options import Columns, Options, Spelling
from anygood.reading.casting import cast, require
from anygood.reading.files import file_source, is_file
from anygood.reading.frames import check_indexes, check_pairing, frame_of, frame_source, is_pandas, is_table, series_of
from anygood.reading.guess import says_role
from anygood.reading.long import widen
from anygood.reading.names import distinct, find_column, matches
from anygood.reading.source import Block, Plain, Source
from anygood.reading.survey import Want
from anygood.reading.table import SourceTable, Table
from anygood.reading.workbook import Sheets
from anygood.roles import ROW, Roles

_MANY = ("predicted", "by", "time", "group", "lower", "upper")


@dataclass
class Input:
    table: Table
    roles: Roles
    train: Table | None = None


def read_predictions(data: Any, options: Options, train: Any = None, *, model_given: bool = False) -> Input:
    """Read what `check` judges. With `model_given`, a fitted model will supply the predictions."""
    table, given = _open(data, options)
    roles = cast(table, given, predictions=not model_given, fitting=False)
    model = None if given.model_column is None else find_column(str(given.model_column), table.source.names)
    trained = None if train is None else _read_train(train, table, roles, options.spelling)
    if model is None:
        return Input(table, roles, trained)
    if trained and {model, *roles.predicted.values()} <= set(trained.head.columns):
        trained = widen(trained, _present(roles, trained.head.columns), model)[0]
    return Input(*widen(table, roles, model), trained)


def _present(roles: Roles, names: Sequence[str]) -> Roles:
    """Keep the roles that pair rows, as far as another table has their columns."""
    id_, cutoff = (name if name in names else None for name in (roles.id, roles.cutoff))
    time, group = (tuple(name for name in role if name in names) for role in (roles.time, roles.group))
    return Roles(roles.actual, roles.predicted, time=time, cutoff=cutoff, group=group, id=id_)


def read_training(data: Any, options: Options) -> Input:
    """Read what `fit` learns from. The target is `options.columns.actual`."""
    table, given = _open(data, options)
    return Input(table, cast(table, given, predictions=False, fitting=True))


def read_frame(
    data: Any, spelling: Spelling | None = None, like: Mapping[str, pl.DataType] | None = None
) -> pl.DataFrame:
    """Read any table as one typed frame. Columns that `like` also has are spelled and typed as there."""
    spelling = spelling or Spelling()
    source = _source(data, Sheets(spelling.sheet, lambda _: True))
    return _like(source, spelling, like or {}).whole().drop(ROW)


def _source(data: Any, sheets: Sheets) -> Source:
    return file_source(data, sheets) if is_file(data) else frame_source(data)


def _open(data: Any, options: Options) -> tuple[SourceTable, Columns]:
    """Open the table, with any arrays as further columns, and say each role by name."""
    named = [value for value in (options.columns.actual, options.columns.predicted) if isinstance(value, str)]

    def suits(names: Sequence[str]) -> bool:
        return all(matches(name, names) for name in named) if named else any(map(says_role, names))

    source = None if data is None else _source(data, Sheets(options.spelling.sheet, suits))
    given, arrays = _arrays(options.columns, source.names if source else [])
    if source is None:
        if not arrays or named:
            raise InputError("There is no table. Pass one first, or pass the values: actual=y, predicted=p.")
        source = frame_source(arrays)
    elif arrays:
        check_pairing(arrays)
        check_indexes({"the table": data} | arrays)
        source = _beside(source, frame_of(arrays), options.spelling)
    return SourceTable(source, options.spelling), given


def _arrays(columns: Columns, present: Sequence[str]) -> tuple[Columns, dict[str, Any]]:
    """Take out the roles that were given as values, and name each."""
    arrays: dict[str, Any] = {}
    names: dict[str, Any] = {}

    def add(values: Any, fallback: str, own_name: bool = True) -> str:
        if isinstance(values, str):
            return values
        own = getattr(values, "name", None) if own_name else None
        name = own if isinstance(own, str) and own.strip() and own not in (*present, *arrays) else fallback
        name = distinct([*present, *arrays, name])[-1]
        arrays[name] = values
        return name

    for role in (part.name for part in fields(Columns) if part.name != "level"):
        value = getattr(columns, role)
        if value is None or isinstance(value, str | Real) or _are_names(value, present):
            continue
        label = role.removesuffix("_column")
        if role in _MANY and hasattr(value, "columns"):
            value = {name: value[name] for name in getattr(value, "column_names", value.columns)}
        if isinstance(value, Mapping) and role in _MANY:
            found = {str(key): add(values, str(key), own_name=False) for key, values in value.items()}
            names[role] = found if role == "predicted" else list(found.values())
        elif role in ("by", "time", "group") and isinstance(value, list | tuple) and any(map(_is_array, value)):
            names[role] = [add(values, label) for values in value]
        else:
            names[role] = add(value, label)
    return replace(columns, **names), arrays


def _is_array(value: Any) -> bool:
    return isinstance(value, list) or len(getattr(value, "shape", ())) == 1


def _are_names(value: Any, present: Sequence[str]) -> bool:
    """Tell `by=["region", "shop"]` from a list of labels, one for each row."""
    listed = isinstance(value, list | tuple) or (type(value).__name__ == "Index" and not is_pandas(value))
    if not listed or not (present or len(value) == 0) or not all(isinstance(item, str) for item in value):
        return False
    if len(value) == 0:
        return bool(present)
    return len(set(value)) == len(value) and (len(value) <= 2 or any(matches(item, present) for item in value[:50]))


def _beside(source: Source, arrays: pl.DataFrame, spelling: Spelling) -> Source:
    """Put arrays beside a table's rows. They are in memory, so the table is read into memory too."""
    notes, paths = source.notes, source.paths
    if source.typed:
        frame = pl.concat((block.frame for block in source.blocks(source.names, {})), how="vertical_relaxed")
    else:
        table = SourceTable(source, spelling)
        frame, notes = table.whole().drop(ROW), table.notes
    if frame.height != arrays.height:
        raise InputError(
            f"The table has shape {frame.shape} and {listing(arrays.columns)} has shape ({arrays.height},). "
            "Give one value for each row."
        )
    return replace(frame_source(frame.hstack(arrays)), name=source.name, notes=notes, paths=paths)


def _read_train(train: Any, table: SourceTable, roles: Roles, spelling: Spelling) -> Table:
    if is_file(train) or is_table(train):
        source = _source(train, Sheets(None, lambda names: bool(matches(roles.actual, names))))
    else:
        check_pairing({"train": train})
        source = frame_source(series_of(train, roles.actual).to_frame())
    if not matches(roles.actual, source.names):
        # The actual values of the training rows often go by their own name: sales beside actual, y_train beside y_test.
        bare = [name for name in source.names if len(source.names) == 1 or name.lower() in ("y_train", "ytrain")]
        if not bare:
            raise InputError(
                f"The training rows have no column {roles.actual!r}, only {listing(map(repr, source.names), 12)}. "
                "Give the actual values the same name in both tables."
            )
        source = _renamed(source, {bare[0]: roles.actual})
    if source.name == table.name and not source.paths:
        source = replace(source, name="the training table")
    return _like(source, spelling, table.head.schema, table)


def _like(
    source: Source, spelling: Spelling, schema: Mapping[str, pl.DataType], main: SourceTable | None = None
) -> SourceTable:
    """Open a table with the column spelling and types of another."""
    found = {name: matches(name, source.names) for name in schema if name not in source.names}
    source = _renamed(source, {own[0]: name for name, own in found.items() if len(own) == 1 and own[0] not in schema})
    table = SourceTable(source, spelling, main.habits() if main else frozenset())
    needs: dict[str, Want] = {}
    for name in (name for name in source.names if name in schema):
        if schema[name] == pl.String:
            needs[name] = "text"
        elif main and name in main.wants:
            needs[name] = main.wants[name]
        elif schema[name] == pl.Float64 or (schema[name] == pl.Int64 and table.head[name].dtype == pl.String):
            needs[name] = "number"
    require(table, needs)
    return table


def _renamed(source: Source, new: Mapping[str, str]) -> Source:
    if not new:
        return source
    old = {ours: theirs for theirs, ours in new.items()}

    def renamed(block: Block) -> Block:
        return Block(
            block.frame.rename(dict(new), strict=False), lambda row, name: block.place(row, old.get(name, name))
        )

    def blocks(names: Sequence[str], plain: Plain) -> Iterator[Block]:
        types = {old.get(name, name): kind for name, kind in plain.items()}
        return map(renamed, source.blocks([old.get(name, name) for name in names], types))

    return replace(source, names=[new.get(name, name) for name in source.names], blocks=blocks)
