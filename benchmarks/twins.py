"""Each awkward shape beside its plain twin, as whole commands in one run. Every table has flaws to find.

python -m benchmarks.twins [--folder build/benchmarks] [--only WORD ...]
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.tables import print_table
from benchmarks.timing import ANYGOOD, predictions, race

MILLION = 10**6


def panel(rows, shops):
    day, shop = np.divmod(np.arange(rows), shops)
    return predictions(rows).with_columns(date=np.datetime64("2000-01-01") + day, shop=shop)


def wide(rows, columns):
    noise = np.random.default_rng(1).normal(size=(rows, columns - 10)).round(3)
    return predictions(rows).hstack(pl.DataFrame(noise))


def models(count):
    noise = np.random.default_rng(1).normal(size=(count - 1, 2_000))
    return predictions(2_000).with_columns(
        (pl.col("predicted") + (1 + n / count) * each).round(4).alias(f"predicted_{n}") for n, each in enumerate(noise)
    )


def remarks(gap):
    texts = pl.Series([f"called,{gap}no answer", "paid", "paid late", "open"])
    return predictions(2 * MILLION).with_columns(remark=texts.gather(np.arange(2 * MILLION) % 4))


def moments(spelling):
    when = pl.Series(np.datetime64("2020-01-01", "us") + np.arange(2 * MILLION) * 61 * 10**6)
    return predictions(2 * MILLION).with_columns(logged=when.dt.strftime(spelling))


def parts(table, path):
    path.mkdir()
    for number, part in enumerate(table.iter_slices(table.height // 1_000)):
        part.write_csv(path / f"part-{number:04}.csv")


TABLES = {
    "10 million plain": lambda: predictions(10 * MILLION),
    "10 million panel": lambda: panel(10 * MILLION, 2_000),
    "1,250 columns": lambda: wide(100, 1_250),
    "5,000 columns": lambda: wide(100, 5_000),
    "20,000 columns": lambda: wide(100, 20_000),
    "200,000 plain": lambda: predictions(200_000),
    "200,000 wide": lambda: wide(200_000, 300),
    "20 models": lambda: models(20),
    "200 models": lambda: models(200),
    "remarks": lambda: remarks(" "),
    "line breaks": lambda: remarks("\n"),
    "ISO times": lambda: moments("%Y-%m-%d %H:%M:%S"),
    "AM PM times": lambda: moments("%m/%d/%Y %I:%M:%S %p"),
    "zoned times": lambda: moments("%Y-%m-%dT%H:%M:%S+02:00"),
    "2 million plain": lambda: predictions(2 * MILLION),
    "parts": lambda: predictions(2 * MILLION),
}
# What is compared: the twin, the shape, and the shape's flags.
PAIRS = {
    "10 million rows, with a date and 2,000 groups": ("10 million plain", "10 million panel", ["--group", "shop"]),
    "100 rows: 1,250 columns, and 5,000": ("1,250 columns", "5,000 columns", []),
    "100 rows: 5,000 columns, and 20,000": ("5,000 columns", "20,000 columns", []),
    "200,000 rows: 10 columns, and 300": ("200,000 plain", "200,000 wide", []),
    "2,000 rows: 20 models, and 200": ("20 models", "200 models", []),
    "2 million rows, a quarter with quoted line breaks": ("remarks", "line breaks", []),
    "2 million times: ISO, and AM/PM": ("ISO times", "AM PM times", []),
    "2 million times: ISO, and with a zone": ("ISO times", "zoned times", []),
    "2 million rows: one file, and 1,000 parts": ("2 million plain", "parts", []),
}


def saved(folder, name):
    path = folder / (name if name == "parts" else f"{name}.csv")
    if not path.exists():
        (parts if name == "parts" else pl.DataFrame.write_csv)(TABLES[name](), path)
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--only", nargs="+", default=[""])
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for name, (twin, shape, flags) in PAIRS.items():
        if any(word in name for word in given.only):
            commands = {
                "twin": [*ANYGOOD, "check", saved(given.folder, twin)],
                "shape": [*ANYGOOD, "check", saved(given.folder, shape), *flags],
            }
            found = race(commands, given.repeats)
            cells = [f"{took:.1f} s, {megabytes:,.0f} MB" for took, megabytes in found.values()]
            rows.append([name, *cells, f"{found['shape'][0] / found['twin'][0]:.1f}"])
    print_table(["Work", "Plain twin", "Shape", "Times as long"], rows)


if __name__ == "__main__":
    main()
