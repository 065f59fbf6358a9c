"""Each feature on an awkward shape, through the command and through Python.

python -m benchmarks.shapes [--folder build/benchmarks] [--only WORD ...]
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

import anygood
from benchmarks.tables import print_table
from benchmarks.timing import ANYGOOD, predictions, run, seconds

MILLION = 10**6


def series(rows, count):
    day, shop = np.divmod(np.arange(rows), max(5, count * rows // (2 * MILLION)))
    return predictions(rows).with_columns(date=np.datetime64("2020-01-01") + day, shop=shop)


def minutes(rows):
    return predictions(rows).with_columns(date=np.datetime64("2020-01-01", "us") + np.arange(rows) * 60 * 10**6)


def models(rows):
    random = np.random.default_rng(1)
    more = {f"predicted_{n}": (pl.col("predicted") + random.normal(size=rows)).round(4) for n in range(19)}
    return predictions(rows).with_columns(**more)


def weighted(rows):
    return predictions(rows).with_columns(w=pl.col("x6").abs(), split=np.where(np.arange(rows) % 3, "train", "test"))


def features(rows):
    return predictions(rows).drop("predicted")


def european(table, path):
    table.write_csv(path, separator=";", decimal_comma=True)


def apart(table, path):
    table = table.with_row_index("id")
    table.drop("actual").write_csv(path)
    table.select("id", "actual").sample(fraction=1, shuffle=True, seed=0).write_csv(f"{path}.actuals")


def database(table, path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"create table predictions ({', '.join(table.columns)})")
        connection.executemany(f"insert into predictions values ({', '.join('?' * table.width)})", table.iter_rows())


WRITERS = {
    ".csv": pl.DataFrame.write_csv,
    ".eu.csv": european,
    ".xlsx": pl.DataFrame.write_excel,
    ".apart.csv": apart,
    ".db": database,
}
# Name: the large size, the table, its file type, and the options, in which {} stands for the file.
SHAPES = {
    "plain": (MILLION, predictions, ".csv", {}),
    "100,000 series": (2 * MILLION, lambda rows: series(rows, 100_000), ".csv", {"group": "shop", "horizon": 1}),
    "1,000 series": (2 * MILLION, lambda rows: series(rows, 1_000), ".csv", {"group": "shop", "horizon": 7}),
    "one long series": (MILLION, minutes, ".csv", {}),
    "20 models": (MILLION, models, ".csv", {}),
    "weights and a split": (MILLION, weighted, ".csv", {"weight": "w"}),
    "cost and bands": (MILLION, predictions, ".csv", {"cost_over": 1, "cost_under": 4, "by": "x1"}),
    "European CSV": (MILLION, predictions, ".eu.csv", {}),
    "workbook": (200_000, predictions, ".xlsx", {}),
    "join": (10 * MILLION, predictions, ".apart.csv", {"join": "{}.actuals"}),
    "reference table": (MILLION, predictions, ".csv", {"reference": "{}"}),
    "SQLite": (MILLION, predictions, ".db", {}),
    "row export": (MILLION, predictions, ".csv", {"output": "rows.csv"}),
    "page of 20 models": (100_000, models, ".csv", {"output": "page.html"}),
    "workbook of 1,000 series": (
        2 * MILLION,
        lambda rows: series(rows, 1_000),
        ".csv",
        {"group": "shop", "output": "a.xlsx"},
    ),
    "fit linear": (MILLION, features, ".csv", {"target": "actual"}),
    "fit boosting": (MILLION, features, ".csv", {"target": "actual", "model": "boosting"}),
}


def time_shape(folder, name, rows):
    _, make, suffix, options = SHAPES[name]
    path = folder / f"{name} {rows}{suffix}"
    options = {key: value.format(path) if isinstance(value, str) else value for key, value in options.items()}
    if not path.exists():
        WRITERS[suffix](make(rows), path)
    job, output = "fit" if "target" in options else "check", options.pop("output", None)
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    command, megabytes = run([*ANYGOOD, job, path, *flags, *(["-o", folder / output] if output else [])])

    def call():
        report = getattr(anygood, job)(path, **options)
        return report.save(folder / output) if output else str(report)

    return f"{command:.1f} s, {megabytes:,.0f} MB", f"{seconds(call, 3 if rows < 10_000 else 1):.2f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--only", nargs="+", default=[""])
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    rows = [
        [name, *time_shape(given.folder, name, 500), f"{large:,}", *time_shape(given.folder, name, large)]
        for name, (large, *_) in SHAPES.items()
        if any(word in name for word in given.only)
    ]
    print_table(["Shape", "500 rows, command", "Python", "Large", "Command", "Python"], rows)


if __name__ == "__main__":
    main()
