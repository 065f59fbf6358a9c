"""Runs the command at and past each limit that the docs state, and checks its answer and its peak memory.

    python -m benchmarks.limits [CASE ...]

At a limit the answer is a report, and past it one line that names the limit. Linux only.
"""

import itertools
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from anygood.reading.formats.delimited import CSV_LINE
from anygood.reading.formats.quoting import LONGEST_CELL
from anygood.reading.formats.records import LARGEST_DOCUMENT
from anygood.reading.formats.sheets.outline import letters_of
from anygood.reading.formats.workbook import LARGEST_UNPACKED, MOST_CELLS
from anygood.reading.raw import MOST_COLUMNS
from anygood.reading.roles.long import MOST_MODELS

CAP_MEGABYTES = 2048
# A process inherits its parent's peak memory, so a small one in between starts the command, and stops it at the cap.
LAUNCHER = """
import os, subprocess, sys, time
child = subprocess.Popen(sys.argv[2:], stdout=subprocess.DEVNULL)
while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
    with open(f"/proc/{child.pid}/statm") as memory:
        if int(memory.read().split()[1]) * os.sysconf("SC_PAGESIZE") > int(sys.argv[1]) * 2**20:
            os.kill(child.pid, 9)
    time.sleep(0.02)
print(os.waitstatus_to_exitcode(ended[1]), ended[2].ru_maxrss // 1024)
"""
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


@dataclass(frozen=True)
class Case:
    write: Callable[[Path], object]
    flags: tuple[str, ...] = ()
    # Part of the error's text, or None where a report is due.
    refusal: str | None = None
    # Quick enough for the test suite.
    quick: bool = False


@dataclass(frozen=True)
class Answer:
    status: int
    error: str
    megabytes: int

    def suits(self, case):
        if case.refusal is None:
            return (self.status, self.error) == (0, "") and self.megabytes < CAP_MEGABYTES
        one_line = case.refusal in self.error and "\n" not in self.error
        return self.status == 2 and one_line and self.megabytes < CAP_MEGABYTES


def answer_to(path, flags=()):
    command = [sys.executable, "-c", "from anygood.cli import start; exit(start())", "check", str(path), *flags]
    launch = [sys.executable, "-S", "-c", LAUNCHER, str(CAP_MEGABYTES), *command]
    done = subprocess.run(launch, capture_output=True, text=True, check=True)
    status, megabytes = map(int, done.stdout.split())
    return Answer(status=status, error=done.stderr.strip(), megabytes=megabytes)


def table(rows, features=0):
    random = np.random.default_rng(0)
    actual = random.normal(50, 10, rows).round(2)
    columns = {"actual": actual, "predicted": (actual + random.normal(size=rows)).round(2)}
    return pl.DataFrame(columns | {f"x{n}": random.normal(size=rows).round(2) for n in range(features)})


def wide(columns):
    return lambda path: table(100, columns - 2).write_csv(path)


def stacked(models):
    parts = (table(100).with_row_index("id").with_columns(model=pl.lit(f"m{n}")) for n in range(models))
    shifted = (part.with_columns(pl.col("predicted") + n / 100) for n, part in enumerate(parts))
    return lambda path: pl.concat(shifted).write_csv(path)


def long_line(cells, characters):
    """One row holds long cells, each with a line break, so that the slow parser reads them."""

    def write(path):
        text = pl.when(pl.int_range(pl.len()) == 50).then(pl.lit("x" * characters)).otherwise(pl.lit('a\n"b"'))
        table(100).with_columns(text.alias(f"note{n}") for n in range(cells)).write_csv(path)

    return write


def labelled(labels):
    return lambda path: table(labels).with_columns(shop=pl.format("s{}", pl.int_range(labels))).write_csv(path)


def rows_of(count):
    return lambda path: table(count).write_csv(path)


def json_records(size, end=""):
    """Short rows cost the most memory for their size."""
    rows = "".join(f'{{"y":{n % 7},"pred":{n % 5}}}{end or ","}' for n in range(35))
    return lambda path: path.write_text(rows * (size // len(rows)) if end else f"[{(rows * (size // len(rows)))[:-1]}]")


def json_columns(size):
    """As pandas writes by default."""

    def write(path):
        rows = size // len('"1234567":1,"1234567":1,')
        y, pred = (",".join(f'"{row}":{row % period}' for row in range(rows)) for period in (7, 5))
        path.write_text(f'{{"y":{{{y}}},"pred":{{{pred}}}}}')

    return write


def write_workbook(path, rows):
    """Write the least that is an .xlsx file, from the XML of its rows. A library would take minutes."""
    link = f'<Relationship Id="r1" Type="{OFFICE}/{{}}" Target="{{}}"/>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name, kind, target in [
            ("_rels/", "officeDocument", "xl/workbook.xml"),
            ("xl/_rels/workbook.xml", "worksheet", "worksheets/sheet1.xml"),
        ]:
            book.writestr(f"{name}.rels", f"<Relationships>{link.format(kind, target)}</Relationships>")
        sheets = '<sheets><sheet name="data" sheetId="1" r:id="r1"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{OFFICE}">{sheets}</workbook>')
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            for text in itertools.chain(["<worksheet><sheetData>"], rows, ["</sheetData></worksheet>"]):
                sheet.write(text.encode())


def row_xml(number, values, first_column=0):
    def cell(column, value):
        content = f' t="str"><v>{value}' if isinstance(value, str) else f"><v>{value}"
        return f'<c r="{letters_of(column)}{number}"{content}</v></c>'

    return f'<row r="{number}">{"".join(itertools.starmap(cell, enumerate(values, first_column)))}</row>'


def workbook(rows, columns=2, stray=None, note=0):
    """`stray` is the row and column of a far cell, from 1. `note` is the length of a text in each row."""

    def write(path):
        frame = table(rows - 1, columns - 2)
        if note:
            frame = frame.with_columns(note=pl.int_range(pl.len()).cast(pl.String).str.pad_start(note, "x"))
        lines = itertools.starmap(row_xml, enumerate(itertools.chain([frame.columns], frame.iter_rows()), 1))
        write_workbook(path, itertools.chain(lines, [row_xml(stray[0], ["x"], stray[1] - 1)] if stray else []))

    return write


MODELS = ("--model-column", "model", "--id", "id")
LINE_CELLS = CSV_LINE.characters // LONGEST_CELL
CASES = {
    "columns": Case(wide(MOST_COLUMNS)),
    "columns-past": Case(wide(MOST_COLUMNS + 1), refusal="limit is 20,000", quick=True),
    "models": Case(stacked(MOST_MODELS), MODELS),
    "models-past": Case(stacked(MOST_MODELS + 1), MODELS, refusal="limit is 200", quick=True),
    "cell": Case(long_line(1, LONGEST_CELL), quick=True),
    "cell-past": Case(long_line(1, LONGEST_CELL + 1), refusal="1,000,000 characters", quick=True),
    "line": Case(long_line(LINE_CELLS, LONGEST_CELL)),
    "line-past": Case(long_line(LINE_CELLS + 2, LONGEST_CELL), refusal="line of over 16 MB", quick=True),
    "json-records": Case(json_records(LARGEST_DOCUMENT - 1)),
    "json-columns": Case(json_columns(LARGEST_DOCUMENT)),
    "json-past": Case(json_records(LARGEST_DOCUMENT + 2**21), refusal="Save it as JSON Lines", quick=True),
    "json-lines": Case(json_records(2 * LARGEST_DOCUMENT, end="\n")),
    "workbook-cells": Case(workbook(MOST_CELLS // 10, 10)),
    "workbook-text": Case(workbook(500_000, note=LARGEST_UNPACKED // 500_000 - 130)),
    "workbook-text-past": Case(workbook(20_000, note=LARGEST_UNPACKED // 20_000), refusal="unpacks to over"),
    "stray-cell": Case(workbook(50, stray=(MOST_CELLS // 16_384, 16_384))),
    "stray-XFD5000": Case(workbook(50, stray=(5_000, 16_384)), refusal="row 5,000 and column XFD", quick=True),
    "stray-XFD1048576": Case(workbook(50, stray=(2**20, 16_384)), refusal="row 1,048,576 and column XFD", quick=True),
    "bands": Case(rows_of(100_000), ("--predicted", "predicted", "--by", "predicted", "--bands", "1000")),
    "bands-past": Case(rows_of(100), ("--by", "predicted", "--bands", "1001"), refusal="--bands", quick=True),
    "worst": Case(rows_of(200_000), ("--worst", "100000")),
    "worst-past": Case(rows_of(100), ("--worst", "100001"), refusal="--worst", quick=True),
    "labels": Case(labelled(10**6), ("--by", "shop")),
    "labels-past": Case(labelled(10**6 + 1), ("--by", "shop"), refusal="over 1,000,000 values"),
}


def main(names):
    failed = False
    for name in names or CASES:
        with tempfile.TemporaryDirectory() as folder:
            case, path = CASES[name], Path(folder, "table")
            case.write(path)
            start = time.perf_counter()
            answer = answer_to(path, case.flags)
        failed |= not answer.suits(case)
        figures = f"{answer.megabytes:5} MB {time.perf_counter() - start:4.0f} s"
        print(f"{name:20} {'ok' if answer.suits(case) else 'FAILED':6} {figures}  {answer.error[-300:]}", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
