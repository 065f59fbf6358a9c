"""Opens a database from its file or address, and keeps the rows of one query."""

import os
import re
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.reading.formats.queries import frames_of, library_of
from anygood.reading.formats.temporary import kept_table
from anygood.reading.raw import RawTable, first_line

PASSWORD_VARIABLE = "ANYGOOD_DB_PASSWORD"
NAME = "the query's result"
_ADDRESS = re.compile(r"(postgres(ql)?|mysql|mariadb|oracle|mssql|sqlite|duckdb)(\+\w+)?://")
_FILE_ADDRESS = re.compile(r"(?:sqlite|duckdb)(?:\+\w+)?:///(.*)")
_MAGIC = {"sqlite3": rb"SQLite format 3\0", "duckdb": rb"(?s).{8}DUCK"}
_MAGIC_BYTES = 16
_TABLES = "select name from sqlite_master where type in ('table', 'view') and name not like 'sqlite_%' order by 1"
# Otherwise DuckDB reads other files and addresses, and downloads extensions.
_SEALED = {"enable_external_access": False, "autoinstall_known_extensions": False}


def is_database(data: Any) -> bool:
    if isinstance(data, str | os.PathLike):
        return bool(_ADDRESS.match(os.fsdecode(data)) or _kind_of(file_of(data)))
    return library_of(data) == "sqlalchemy" or callable(getattr(type(data), "cursor", None))


def file_of(data: str | os.PathLike[str]) -> Path:
    """Give the file that a path, or the address of SQLite or DuckDB, names."""
    named = _FILE_ADDRESS.fullmatch(text := os.fsdecode(data))
    return Path(os.path.expanduser(named[1] if named else text))  # noqa: PTH111 - Path raises for "~draft.db".


def database_table(data: Any, query: str | None) -> RawTable:
    """Every row is fetched before any is judged, so a result that breaks off is never taken for the whole."""
    if not isinstance(data, str | os.PathLike):
        return _fetched(frames_of(data, _given(query)), NAME)
    if not _ADDRESS.match(text := os.fsdecode(data)) or _FILE_ADDRESS.match(text):
        path = file_of(data)
        return replace(_fetched(_of_file(path, query), path.name), paths=(path.absolute(),))
    address = _address(text)
    return _fetched(_of_server(address, _given(query)), NAME, address.password)


def _fetched(frames: Generator[pl.DataFrame, None, None], name: str, password: str | None = None) -> RawTable:
    try:
        with closing(frames):
            return kept_table(frames, name)
    except InputError:
        raise
    except Exception as error:
        # Each driver has its own kinds of error.
        cause = getattr(error, "orig", None) or error
        reason = first_line(Exception(str(cause).replace(password, "***")) if password else cause, most=400)
    # Raised out here, it does not keep the driver's error, which may hold the password.
    raise InputError(f"The query failed, and nothing was judged: {reason}.")


def _given(query: str | None) -> str:
    if query is None:
        raise InputError('Say which rows to take from the database, as in --query "select * from predictions".')
    return query


def _kind_of(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                magic = file.read(_MAGIC_BYTES)
            return next((kind for kind, start in _MAGIC.items() if re.match(start, magic)), None)
    return None


def _of_file(path: Path, query: str | None) -> Generator[pl.DataFrame, None, None]:
    if (kind := _kind_of(path)) is None:
        raise InputError(f"There is no SQLite or DuckDB file {str(path)!r}.")
    if kind == "sqlite3":
        connection = _library(kind).connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
    else:
        connection = _library(kind).connect(str(path), read_only=True, config=_SEALED)
    with closing(connection):
        yield from frames_of(connection, query or _only_table(connection, path.name))


def _only_table(connection: Any, name: str) -> str:
    tables = [table for (table,) in connection.execute(_TABLES).fetchall()]
    if len(tables) != 1:
        raise InputError(f"{name} has the tables {listing(map(repr, tables)) or 'none'}. Choose the rows with --query.")
    return 'select * from "{}"'.format(tables[0].replace('"', '""'))


def _address(text: str) -> Any:
    sqlalchemy, address = _library("sqlalchemy"), None
    with suppress(sqlalchemy.exc.ArgumentError, ValueError):
        address = sqlalchemy.make_url(re.sub(r"^postgres(ql)?://", "postgresql+psycopg://", text))
    # The rest of a password with an @ would be taken for the host, and sent out as its name.
    if address is None or text.partition("?")[0].count("@") > 1:
        raise InputError(
            "Cannot read the database's address. Write it as postgresql://user@host:5432/name, "
            f"and put the password in {PASSWORD_VARIABLE}."
        )
    return address if address.password else address.set(password=os.environ.get(PASSWORD_VARIABLE))


def _of_server(address: Any, query: str) -> Generator[pl.DataFrame, None, None]:
    sqlalchemy = _library("sqlalchemy")
    yield from frames_of(sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool), query)


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f'This database needs {name}. Install it with pip install "anygood[sql]".') from None
