"""SQLite, DuckDB, and a PostgreSQL server that these tests start."""

import os
import pickle
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import traceback
from contextlib import closing
from datetime import date
from pathlib import Path

import duckdb
import numpy as np
import psycopg
import pytest
import sqlalchemy

import anygood
from anygood.cli import main
from anygood.reading.formats import queries
from tests.reports import values

PASSWORD = "s3cret-Pw"
ROWS = [(f"2024-01-{day:02}", None if day == 3 else 10.25 * day, 10 * day) for day in range(1, 29)]
MAE = pytest.approx(np.mean([actual - predicted for _, actual, predicted in ROWS if actual]))
ALL = "select * from sales where 'a:b%' like 'a%'"


def fill(connection, mark="?"):
    connection.execute("create table sales (day date, actual numeric(10, 2), predicted integer)")
    for row in ROWS:
        connection.execute(f"insert into sales values ({mark}, {mark}, {mark})", row)
    connection.commit()


@pytest.fixture(scope="module")
def server(need):
    """Its address, with a place for the password."""
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    need(programs, "PostgreSQL")
    folder, user = Path(tempfile.mkdtemp()), "postgres" if os.geteuid() == 0 else None
    (folder / "password").write_text(PASSWORD)
    if user:
        shutil.chown(folder, user)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def run(program, *arguments):
        subprocess.run(
            [programs[-1] / program, "-D", "data", *arguments],
            cwd=folder,
            user=user,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    run("initdb", "-N", "-U", "analyst", "-A", "scram-sha-256", "--pwfile", "password")
    run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
    try:
        address = f"postgresql://analyst{{}}@127.0.0.1:{port}/postgres"
        with psycopg.connect(address.format(":" + PASSWORD)) as connection:
            connection.execute("create sequence runs")
            fill(connection, "%s")
        yield address
    finally:
        run("pg_ctl", "stop", "-m", "immediate")
        shutil.rmtree(folder)


@pytest.fixture(params=["postgresql", "postgresql+psycopg2"])
def url(server, request):
    return server.format(":" + PASSWORD).replace("postgresql", request.param)


@pytest.fixture(params=[sqlite3, duckdb], ids=lambda library: library.__name__)
def file(request, tmp_path):
    with closing(request.param.connect(str(path := tmp_path / "my sales.db"))) as connection:
        fill(connection)
    return path, request.param


def assert_whole(report):
    assert values(report)["mae"] == MAE
    assert (report.result.rows.read, report.result.rows.used) == (28, 27)
    assert report.rows["day"][0] == date(2024, 1, 1)


def test_a_file_its_address_and_its_connection(file, monkeypatch):
    monkeypatch.setattr(queries, "block_rows", lambda _: 8)
    path, library = file
    assert_whole(anygood.check(path))
    assert_whole(anygood.check(f"{library.__name__.rstrip('3')}:///{path}", query=ALL))
    assert anygood.fit(path, "actual", query=ALL).result.rows.used == 27
    with closing(library.connect(str(path))) as connection:
        assert_whole(anygood.check(connection, query=ALL))
        connection.execute("create table other (a integer)")
        connection.commit()
    with pytest.raises(anygood.InputError, match=r"'other' and 'sales'.*--query"):
        anygood.check(path)


@pytest.mark.parametrize("query", ["delete from sales returning *", "select * from sales; delete from sales"])
def test_a_file_is_only_read(file, query):
    path, library = file
    with closing(library.connect(str(path))) as connection, pytest.raises(anygood.InputError):
        anygood.check(connection, query=query)
    assert main(["check", str(path), "--query", query]) == 2
    assert_whole(anygood.check(path))


def test_a_query_needs_a_database_and_no_file_is_made(tmp_path):
    with pytest.raises(anygood.InputError, match="needs a database"):
        anygood.check({"actual": [1], "predicted": [2]}, query=ALL)
    with pytest.raises(anygood.InputError, match="no SQLite or DuckDB file"):
        anygood.check(f"sqlite:///{tmp_path}/none.db", query=ALL)
    assert not list(tmp_path.iterdir())


def test_decimals_dates_and_nulls_in_many_batches(url, monkeypatch):
    monkeypatch.setattr(queries, "block_rows", lambda _: 8)
    assert_whole(anygood.check(url, query=ALL))
    odd = "select x as actual, 1 as predicted from unnest('{2, 2.5, NaN, 1e-30, 123456789.123456789}'::numeric[]) x"
    assert values(anygood.check(url, query=odd))["bias"] == pytest.approx((4.5 + 123456789.123456789) / 4 - 1)


def test_the_query_runs_once_for_several_targets_and_an_export(url):
    query = "select random() a, random() b, random() a_pred, random() b_pred from sales"
    report = anygood.check(url, query=query, actual="a,b")
    rows = report.rows
    for name in "ab":
        assert values(report.targets[name])["mae"] == pytest.approx((rows[name] - rows[f"{name}_pred"]).abs().mean())


@pytest.mark.parametrize(
    "query",
    ["delete from sales returning *", "select nextval('runs') from sales", "select 1; commit; delete from sales"],
)
def test_a_server_is_only_read(url, query):
    with pytest.raises(anygood.InputError):
        anygood.check(url, query=query)
    assert_whole(anygood.check(url, query=ALL))


def test_an_open_connection_keeps_its_work_and_can_still_write(server, url):
    with (
        psycopg.connect(server.format(":" + PASSWORD)) as own,
        sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as wrapped,
    ):
        for connection, execute in ((own, own.execute), (wrapped, wrapped.exec_driver_sql)):
            execute("create table draft as select * from sales")
            assert_whole(anygood.check(connection, query="select * from draft"))
            execute("drop table draft")
            connection.rollback()


def test_an_empty_result(url):
    with pytest.raises(anygood.InputError, match="no rows in the query's result"):
        anygood.check(url, query="select * from sales where false")


def test_a_lost_connection_judges_nothing(url, monkeypatch):
    monkeypatch.setattr(queries, "block_rows", lambda _: 800)
    cut = "case when n = 900 then pg_terminate_backend(pg_backend_pid()) end"
    with pytest.raises(anygood.InputError, match="nothing was judged"):
        anygood.check(url, query=f"select n actual, n + 1 predicted, {cut} from generate_series(1, 5000) n")


def test_the_password_is_in_nothing_that_is_kept(url):
    report = anygood.check(url, query=ALL)
    kept = [report.to_json(), report.to_html(), repr(report), str(pickle.dumps(report)), str(vars(report))]
    assert not any(PASSWORD in each for each in kept)


def test_the_password_may_come_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("ANYGOOD_DB_PASSWORD", PASSWORD)
    assert_whole(anygood.check(server.format(""), query=ALL))


def test_a_wrong_password_or_address_is_not_repeated(server, capsys):
    secret = "hunter" + "2"
    wrong = server.format(":" + secret)
    with pytest.raises(anygood.InputError, match="password authentication failed") as caught:
        anygood.check(wrong, query=ALL)
    assert secret not in "".join(traceback.format_exception(caught.value))
    mistakes = [server.format(f":a@{secret}"), wrong.replace("postgresql", "postgress"), f"user=a password={secret}"]
    for arguments in [[wrong], *([each] for each in mistakes), ["x.csv", wrong]]:
        assert main(["check", *arguments, "--query", ALL]) == 2
        assert secret not in capsys.readouterr().err
