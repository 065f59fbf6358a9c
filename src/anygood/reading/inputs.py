"""The ways in: whatever the user passed becomes a typed table with roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.metrics.undo import Undo
from anygood.options import Columns, Options, Spelling, each
from anygood.reading.formats.in_python import frame_table
from anygood.reading.formats.paths import is_file
from anygood.reading.formats.workbook import Sheets
from anygood.reading.frames import check_pairing, frame_of, is_pair, is_table, series_of
from anygood.reading.indexes import check_indexes, dated_level, row_labels
from anygood.reading.names import MOST_LISTED, distinct, find_column, matches, tidy
from anygood.reading.opening import main_table, opened, raw_table
from anygood.reading.raw import RawTable
from anygood.reading.roles.assign import FromIndex, assign_roles, require
from anygood.reading.roles.given import one_column
from anygood.reading.roles.long import widen
from anygood.reading.roles.long_quantiles import level_column, widen_quantiles
from anygood.reading.roles.stacked import refuse_stacked_models
from anygood.reading.roles.values import named_values
from anygood.reading.tables.checksum import Checksums
from anygood.reading.tables.streamed import StreamedTable, open_table
from anygood.reading.tables.table import Table
from anygood.reading.tables.undone import undone
from anygood.reading.types.evidence import Want
from anygood.reading.vocabulary import says_predicted, says_role
from anygood.roles import ROW, Roles


@dataclass(frozen=True)
class Input:
    table: Table
    roles: Roles
    train: Table | None = None

    def in_original_units(self, undo: Undo | None) -> "Input":
        if undo is None:
            return self
        table, train = (each and undone(each, self.table.head, self.roles, undo) for each in (self.table, self.train))
        return Input(table or self.table, self.roles, train)


def read_predictions(data: Any, options: Options, train: Any = None, *, model_given: bool = False) -> Input:
    """Read what `check` judges. With `model_given`, a fitted model will supply the predictions."""
    table, given, index = _open(data, options)
    table, roles = assign_roles(
        table, given, predictions=not model_given, fitting=False, index=index, others=options.others
    )
    trained = None if train is None else _read_train(train, table, roles, options)
    names = table.raw.names
    levels = (
        None
        if roles.quantiles or model_given
        else one_column(given.quantile, names, "--quantile") or level_column(table.head, roles)
    )
    if levels:
        # An index that names each row would keep the rows of one case apart.
        roles = replace(roles, id=None) if roles.id == index.id else roles
        return Input(
            *widen_quantiles(table, roles, levels, one_column(given.model_column, names, "--model-column")), trained
        )
    if given.model_column is None:
        refuse_stacked_models(table, roles)
        return Input(table, roles, trained)
    model = find_column(str(given.model_column), table.raw.names)
    if trained and {model, *roles.predicted.values()} <= set(trained.head.columns):
        trained, _ = widen(trained, _present(roles, trained.head.columns), model)
    return Input(*widen(table, roles, model), trained)


def _present(roles: Roles, names: Sequence[str]) -> Roles:
    """Keep the roles that pair rows, as far as another table has their columns."""
    id_, cutoff, lead = (name if name in names else None for name in (roles.id, roles.cutoff, roles.lead))
    time, group = (tuple(name for name in role if name in names) for role in (roles.time, roles.group))
    return Roles(
        actual=roles.actual, predicted=roles.predicted, time=time, cutoff=cutoff, lead=lead, group=group, id=id_
    )


def read_training(data: Any, options: Options) -> Input:
    """Read what `fit` learns from. The target is `options.columns.actual`."""
    table, given, index = _open(data, options)
    return Input(*assign_roles(table, given, predictions=False, fitting=True, index=index, others=options.others))


def read_frame(
    data: Any, spelling: Spelling | None = None, like: Mapping[str, pl.DataType] | None = None
) -> pl.DataFrame:
    """Read any table as one typed frame. Columns that `like` also has are spelled and typed as there."""
    spelling = spelling or Spelling()
    raw = raw_table(data, Sheets(spelling.sheet, lambda _: True), spelling)
    return _like(raw, spelling, like or {}).whole().drop(ROW)


def column_names(data: Any, options: Options) -> list[str]:
    """Open the table, if there is one. Of a workbook, take the sheet that has the first of the actual columns."""
    if data is None or type(data).__module__.startswith("pyspark."):
        return distinct(getattr(data, "columns", ()))
    first = next(iter(each(options.columns.actual, str)), "") if isinstance(options.columns.actual, str | list) else ""

    def suits(names: Sequence[str]) -> bool:
        return any(matches(name, names) for name in (first, first.partition(",")[0]))

    return list(main_table(data, Sheets(options.spelling.sheet, suits), options).names)


def _open(data: Any, options: Options) -> tuple[StreamedTable, Columns, FromIndex]:
    """Open the table, with any arrays as further columns. Also name each role, and what a pandas index holds."""
    named = [value for value in (options.columns.actual, options.columns.predicted) if isinstance(value, str)]

    def suits(names: Sequence[str]) -> bool:
        if options.join:
            return any(map(says_predicted, names)) or any(matches(name, names) for name in named[1:])
        return all(matches(name, names) for name in named) if named else any(map(says_role, names))

    raw = None if data is None else main_table(data, Sheets(options.spelling.sheet, suits), options)
    given, arrays = named_values(options.columns, raw.names if raw else [])
    dates, index = dated_level(data), None
    if raw is None:
        if options.join or options.query:
            raise InputError("join= and query= need a table or a database as the first argument.")
        if not arrays or named:
            raise InputError("There is no table. Pass one first, or pass the values: actual=y, predicted=p.")
        raw, dates = frame_table(arrays), dated_level(arrays)
    elif arrays:
        check_pairing(arrays)
        check_indexes((dict(data) if isinstance(data, Mapping) else {"the table": data}) | arrays)
        raw = _beside(raw, frame_of(arrays)[:, : len(arrays)], options.spelling)
    # In long format the rows of a case are yet to be paired, and a label of each row would part them.
    if (
        given.id is None
        and given.model_column is None
        and (labels := row_labels(arrays if data is None else data, arrays))
    ):
        raw, index = _with_labels(raw, *labels, options.spelling)
    table = open_table(raw, options.spelling)
    in_users_memory = bool(arrays) or not (is_file(data) or raw.columnar)
    table = replace(table, checksums=Checksums.of(raw) if in_users_memory else None)
    return table, given, FromIndex(time=tidy(dates[0]) if dates else None, id=index)


def _with_labels(raw: RawTable, name: str, labels: Any, spelling: Spelling) -> tuple[RawTable, str | None]:
    """Give the name of the column that holds a pandas index, which is added if the table lacks it."""
    if name in raw.names:
        return raw, name
    column = series_of(labels, name).to_frame()
    rows = sum(block.frame.height for block in raw.blocks(raw.names[:1], {}))
    return (_beside(raw, column, spelling), name) if rows == column.height else (raw, None)


def _beside(raw: RawTable, arrays: pl.DataFrame, spelling: Spelling) -> RawTable:
    """Put arrays beside a table's rows, which are read into memory too."""
    notes, paths, dropped = raw.notes, raw.paths, raw.dropped
    if raw.typed:
        frame = pl.concat((block.frame for block in raw.blocks(raw.names, {})), how="vertical_relaxed")
    else:
        table = open_table(raw, spelling).in_memory()
        frame, notes, dropped = table.frame.drop(ROW), table.notes, table.dropped
    if frame.height != arrays.height:
        raise InputError(
            f"The table has shape {frame.shape} and {listing(arrays.columns)} has shape ({arrays.height},). "
            "Give one value for each row."
        )
    return replace(frame_table(frame.hstack(arrays)), name=raw.name, notes=notes, paths=paths, dropped=dropped)


def _read_train(train: Any, table: StreamedTable, roles: Roles, options: Options) -> Table:
    if is_pair(train):
        rows, actual = train
        check_indexes({"the training rows": rows, "their actual values": actual})
        check_pairing({"train": actual})
        raw = opened(rows, Sheets(None, lambda _: True), options)
        # The values that were given apart stand, even if the rows have a column of that name.
        raw = raw.renamed({roles.actual: distinct([*raw.names, roles.actual])[-1]} if roles.actual in raw.names else {})
        raw = _beside(raw, series_of(actual, roles.actual).to_frame(), options.spelling)
    elif is_file(train) or is_table(train):
        raw = opened(train, Sheets(None, lambda names: bool(matches(roles.actual, names))), options)
    else:
        check_pairing({"train": train})
        raw = frame_table(series_of(train, roles.actual).to_frame())
    if not matches(roles.actual, raw.names):
        # The actual values of the training rows often go by their own name: sales beside actual, y_train beside y_test.
        bare = [name for name in raw.names if len(raw.names) == 1 or name.lower() in ("y_train", "ytrain")]
        if not bare:
            present = listing(map(repr, raw.names), MOST_LISTED)
            raise InputError(
                f"The training rows have no column {roles.actual!r}, only {present}. "
                "Give the actual values the same name in both tables."
            )
        raw = raw.renamed({bare[0]: roles.actual})
    if raw.name == table.name and not raw.paths:
        raw = replace(raw, name="the training table")
    return _like(raw, options.spelling, table.head.schema, table)


def _like(
    raw: RawTable, spelling: Spelling, schema: Mapping[str, pl.DataType], main: StreamedTable | None = None
) -> StreamedTable:
    """Open a table with the column spelling and types of another."""
    found = {name: matches(name, raw.names) for name in schema if name not in raw.names}
    raw = raw.renamed({own[0]: name for name, own in found.items() if len(own) == 1 and own[0] not in schema})
    table = open_table(raw, spelling, main.inference.conventions if main else None)
    needs: dict[str, Want] = {}
    for name in (name for name in raw.names if name in schema):
        if schema[name] == pl.String:
            needs[name] = Want.TEXT
        elif main and name in main.inference.wants:
            needs[name] = main.inference.wants[name]
        elif schema[name] == pl.Float64 or (schema[name] == pl.Int64 and table.head[name].dtype == pl.String):
            needs[name] = Want.NUMBER
    return require(table, needs)
