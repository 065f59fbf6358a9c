"""Runs the same tally on Spark's executors. The driver gets tallies, and a few rows to tell the columns' roles."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NoReturn

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, functions

from anygood.api.spark_query import SparkQuery, as_polars, run_once
from anygood.errors import InputError
from anygood.judging.about import Origin
from anygood.judging.assemble import report_of
from anygood.judging.tallying import tally_rows
from anygood.options import Options
from anygood.reading import Input, MemoryTable, Table, read_predictions
from anygood.reading.formats.pieces import put_together
from anygood.reading.tables.undone import UndoneTable
from anygood.report import Report
from anygood.roles import ROW, Roles
from anygood.tally.narrow import Narrow, with_series
from anygood.tally.reducer import A, S, aligned
from anygood.tally.screen import TEST, TRAIN, Counts, screen
from anygood.training import Training

# So many rows come to the driver, to tell the columns' roles and types.
HEAD_ROWS = 2_000
# Spark's own batches are too short to hide the cost of each call to Polars.
BATCH_ROWS = 250_000
# However many partitions there are, the driver gets this many tallies.
TALLIES = 2
TALLY = "tally binary"
# A split column has only a few labels.
MOST_LABELS = 20
Prepare = Callable[[pl.DataFrame], pl.DataFrame]
# What turns a partition into typed batches, and what answers with those.
Typed = Callable[[Iterable[pa.RecordBatch]], Iterator[pl.DataFrame]]
Work = Callable[[Iterator[pl.DataFrame]], Iterator[pa.RecordBatch]]


@dataclass(frozen=True)
class SparkReducer:
    roles: Roles
    schema: pl.Schema
    trained_columns: Sequence[str]
    # The judged table, then any table of training rows, each with its first rows as they were read.
    tables: Sequence[tuple[SparkQuery, Table]]

    def survey(self, empty: S, narrow: Narrow, last: bool) -> S:
        """Twins need the features of every row. Otherwise only those of the selected rows reach Python."""
        if self.roles.split:
            return self._gathered(empty, self._each_partition(partial(_add_rows, pickle.dumps(empty)), TALLY, None))
        whole = deepcopy(empty.selections)
        filled = self.reduce(empty, narrow)
        kept = [each.rows() for each in (filled.selections.samples[TEST], *filled.selections.worst.values())]
        if kept[0].height and not set(self.schema) <= set(kept[0].columns):
            rows = with_series(self._rows_numbered(pl.concat(rows[ROW] for rows in kept).unique()), narrow.roles)
            for part, own in screen(rows, narrow.roles, Counts()).items():
                whole.add(part, own)
            filled.selections = whole
        return filled

    def reduce(self, empty: A, narrow: Narrow, shards: int = 0) -> A:
        blank = pickle.dumps(empty)
        if not shards:
            return self._gathered(empty, self._each_partition(partial(_add_rows, blank), TALLY, narrow.read))
        pieces = self._each_partition(partial(_deal_rows, narrow, shards), "shard long, piece binary", narrow.read)
        return self._gathered(empty, pieces.groupBy("shard").applyInArrow(_adding_shard(blank), TALLY))

    def _rows_numbered(self, numbers: pl.Series) -> pl.DataFrame:
        rows, typed = self._rows_and_typing(*self.tables[0], None, None)
        wanted = functions.broadcast(rows.sparkSession.createDataFrame(numbers.to_frame().to_arrow()))
        return pl.concat(typed(rows.join(wanted, ROW, "semi").select(rows.columns).toArrow().to_batches()))

    def _gathered(self, empty: A, tallies: DataFrame) -> A:
        blank = pickle.dumps(empty)
        tallies = tallies.repartition(TALLIES).mapInArrow(partial(_add_tallies, blank), TALLY)
        for part in tallies.toArrow()["tally"]:
            found = pickle.loads(part.as_py())
            if isinstance(found, InputError):
                raise found
            empty.merge(found)
        return empty

    def _each_partition(self, work: Work, answer: str, columns: Sequence[str] | None) -> DataFrame:
        sides = [None] if len(self.tables) == 1 else [TEST, TRAIN]
        typing = (self._rows_and_typing(*each, columns, side) for each, side in zip(self.tables, sides, strict=True))
        return reduce(
            lambda a, b: a.union(b), (rows.mapInArrow(partial(_work, work, typed), answer) for rows, typed in typing)
        )

    def _rows_and_typing(
        self, query: SparkQuery, table: Table, columns: Sequence[str] | None, side: str | None
    ) -> tuple[DataFrame, Typed]:
        split = table.typing.split.column if table.typing.split else None
        names = dict(zip(query.frame.columns, table.head.columns, strict=False))
        wanted = {place: name for place, name in names.items() if columns is None or name in (*columns, split)}
        rows = query.frame.select(*wanted, functions.monotonically_increasing_id().alias(ROW))
        kept = {*(columns or self.schema), ROW}
        schema = pl.Schema({name: dtype for name, dtype in self.schema.items() if name in kept})
        prepare = partial(
            _typed, table.typing, table.undoing if isinstance(table, UndoneTable) else None, schema, self.roles, side
        )
        return rows, partial(_batches, wanted, prepare)


def _typed(
    typing: Prepare, undoing: Prepare | None, schema: pl.Schema, roles: Roles, side: str | None, raw: pl.DataFrame
) -> pl.DataFrame:
    batch = typing(raw.drop(ROW)).with_columns(raw[ROW])
    batch = undoing(batch) if undoing else batch
    return batch if side is None else aligned(batch, schema, roles, side)


def _batches(names: dict[str, str], prepare: Prepare, batches: Iterable[pa.RecordBatch]) -> Iterator[pl.DataFrame]:
    held, rows = [], 0
    for batch in batches:
        held.append(batch)
        rows += batch.num_rows
        if rows >= BATCH_ROWS:
            yield prepare(as_polars(pa.Table.from_batches(held), names))
            held, rows = [], 0
    if rows:
        yield prepare(as_polars(pa.Table.from_batches(held), names))


def _work(work: Work, typed: Typed, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return work(typed(batches))


def _add_rows(blank: bytes, batches: Iterable[pl.DataFrame]) -> Iterator[pa.RecordBatch]:
    """Tally one partition. Each attempt starts afresh and answers once, so a retried task counts nothing twice."""
    tally = pickle.loads(blank)
    try:
        for batch in batches:
            tally.add(batch)
    except InputError as error:
        # Raised here, it would be retried, and reach the user inside a Java traceback.
        tally = error
    yield _packed(tally)


def _deal_rows(narrow: Narrow, shards: int, batches: Iterable[pl.DataFrame]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        numbers, pieces = zip(*narrow.pieces(shards, batch), strict=True)
        streams = [piece.write_ipc_stream(None).getvalue() for piece in pieces]
        yield pa.RecordBatch.from_pydict({"shard": pa.array(numbers, pa.int64()), "piece": streams})


def _adding_shard(blank: bytes) -> Callable[[pa.Table], pa.Table]:
    def add(shard: pa.Table) -> pa.Table:
        return pa.Table.from_batches(_add_rows(blank, [put_together(each.as_py() for each in shard["piece"])]))

    return add


def _add_tallies(blank: bytes, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    total = pickle.loads(blank)
    for part in (pickle.loads(each.as_py()) for batch in batches for each in batch["tally"]):
        if isinstance(part, InputError):
            yield _packed(part)
        else:
            total.merge(part)
    yield _packed(total)


def _packed(tally: object) -> pa.RecordBatch:
    return pa.RecordBatch.from_pydict({"tally": [pickle.dumps(tally)]})


def check_on_spark(data: DataFrame, train: Any, model: Any, options: Options) -> Report:
    if options.join or options.query:
        raise InputError("On Spark, join or query the tables there first.")
    if any(each is not None for each in (model, options.baseline_model, options.columns.model_column)):
        raise InputError("On Spark, give one column of predictions for each model: transform or pivot the table first.")
    if train is not None and not isinstance(train, DataFrame):
        raise InputError("The training rows of a Spark table must be a Spark table too.")
    with ExitStack() as held:
        return _judge([held.enter_context(run_once(frame)) for frame in (data, train) if frame is not None], options)


def _judge(queries: list[SparkQuery], options: Options) -> Report:
    given = _read_heads(queries, options)
    if isinstance(given.table, MemoryTable):
        raise InputError("On Spark, give one column for each quantile: pivot the table first.")
    given = given.in_original_units(options.undo)
    roles = replace(given.roles, split=given.roles.split or given.train is not None)
    if not roles.time and (options.season or options.horizon):
        raise InputError("A Spark table has no order of rows, so season and horizon need time.")
    tables = [table for table in (given.table, given.train) if table is not None]
    reducer = SparkReducer(
        roles=roles,
        schema=given.table.head.schema,
        trained_columns=tables[-1].head.columns,
        tables=list(zip(queries, tables, strict=True)),
    )
    tally = tally_rows(reducer, roles, options)
    return report_of(tally, reducer, options, Training(), Origin("the Spark table", notes=given.table.notes), _no_rows)


def _read_heads(queries: list[SparkQuery], options: Options) -> Input:
    # These frames are short-lived, so no table may be remembered by their ids.
    heads = [as_polars(query.frame.limit(HEAD_ROWS).toArrow(), query.names) for query in queries]
    given = read_predictions(heads[0], replace(options, opened={}), *heads[1:])
    if split := given.table.typing.split:
        # Whether validation rows stand in for test rows depends on all the labels, not only the first.
        judged = queries[0]
        labels = judged.frame.dropDuplicates([judged.column(split.column)]).limit(MOST_LABELS).toArrow()
        given = read_predictions(
            pl.concat([heads[0], as_polars(labels, judged.names)]), replace(options, opened={}), *heads[1:]
        )
    roles = given.roles
    for raw, table in zip(heads, (given.table, given.train or given.table), strict=False):
        for own, name in zip(raw.columns, table.head.columns, strict=False):
            in_use = name in (
                roles.actual,
                roles.weight,
                roles.cost_over,
                roles.cost_under,
                roles.current,
                *roles.model_columns,
            )
            # How text spells its numbers can only be told from all of it.
            if in_use and raw.schema[own] == pl.String:
                raise InputError(f"Column {name!r} is text. Cast it to double first.")
    return given


def _no_rows() -> NoReturn:
    raise InputError("The rows of a Spark table stay on the cluster, and cannot be exported. Save the report.")
