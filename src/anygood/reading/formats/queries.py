"""Runs a query on an open connection: once, read-only and in batches. The connection is left as it was."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.reading.frames import series_of
from anygood.reading.names import distinct
from anygood.reading.raw import block_rows, check_width

# A driver gives each cell as an object of its own, so its batches are this many times shorter than a block.
_SHORTER = 8
_READ_ONLY = "SET TRANSACTION READ ONLY"
_NO_SELECT = "--query takes one statement that reads rows, such as a SELECT."


def library_of(thing: Any) -> str | None:
    known = ("sqlalchemy", "sqlite3", "duckdb", "psycopg")
    modules = (kind.__module__.partition(".")[0].lstrip("_") for kind in type(thing).__mro__)
    return next((module for module in modules if module in known), None)


def frames_of(connection: Any, query: str) -> Generator[pl.DataFrame, None, None]:
    readers = {"sqlalchemy": _of_sqlalchemy, "sqlite3": _of_sqlite, "duckdb": _of_duckdb, "psycopg": _of_psycopg}
    if (library := library_of(connection)) is None:
        raise InputError("This kind of connection cannot be made read-only. Give its URL, or a SQLAlchemy engine.")
    yield from readers[library](connection, query)


def _of_sqlite(connection: Any, query: str) -> Iterator[pl.DataFrame]:
    with closing(connection.cursor()) as cursor:
        cursor.row_factory = None
        [before] = cursor.execute("PRAGMA query_only").fetchone()
        cursor.execute("PRAGMA query_only = 1")
        try:
            yield from _of_cursor(cursor.execute(query))
        finally:
            cursor.execute(f"PRAGMA query_only = {before}")


def _of_duckdb(connection: Any, query: str) -> Iterator[pl.DataFrame]:
    if [statement.type.name for statement in connection.extract_statements(query)] != ["SELECT"]:
        raise InputError(_NO_SELECT)
    result = connection.sql(query)
    names = _names(result.columns)
    for batch in result.to_arrow_reader(block_rows(len(names))):
        yield pl.DataFrame([series_of(column, name) for name, column in zip(names, batch.columns, strict=True)])


def _of_psycopg(connection: Any, query: str) -> Iterator[pl.DataFrame]:
    from psycopg.rows import tuple_row

    with connection.transaction(force_rollback=True):
        connection.execute(_READ_ONLY)
        # A cursor with a name keeps its rows on the server, and takes only one SELECT.
        with connection.cursor("anygood", row_factory=tuple_row) as cursor:
            yield from _of_cursor(cursor.execute(query))


def _of_sqlalchemy(connection: Any, query: str) -> Iterator[pl.DataFrame]:
    if not hasattr(connection, "exec_driver_sql"):
        with connection.connect() as opened:
            yield from _of_sqlalchemy(opened, query)
    elif library_of(driver := connection.connection.driver_connection):
        yield from frames_of(driver, query)
    elif ";" in query.strip().removesuffix(";"):
        # Such a driver may run several statements, of which a COMMIT would end the read-only transaction.
        raise InputError(f"{_NO_SELECT} With this driver it can hold no semicolon.")
    else:
        with closing(connection.begin_nested() if connection.in_transaction() else connection.begin()):
            connection.exec_driver_sql(_READ_ONLY)
            streaming = {"stream_results": True, "no_parameters": True}
            with connection.exec_driver_sql(query, execution_options=streaming) as result:
                yield from _batches(result, list(result.keys()))


def _of_cursor(cursor: Any) -> Iterator[pl.DataFrame]:
    if cursor.description is None:
        raise InputError(_NO_SELECT)
    return _batches(cursor, [column[0] for column in cursor.description])


def _batches(cursor: Any, labels: list[str]) -> Iterator[pl.DataFrame]:
    names = _names(labels)
    while rows := cursor.fetchmany(block_rows(len(names)) // _SHORTER):
        yield pl.DataFrame([series_of(cells, name) for name, cells in zip(names, zip(*rows, strict=True), strict=True)])


def _names(labels: list[str]) -> list[str]:
    check_width(len(labels), "the query's result")
    return distinct(labels)
