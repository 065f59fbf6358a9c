"""The exit status keeps its meaning, and nothing stays behind, whatever happens to the process."""

import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import anygood
from anygood.cli import main
from tests.reports import sales

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A folder that holds only in.csv, and takes the temporary files too."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    y, p = sales(0)
    pl.DataFrame({"actual": y, "predicted": p}).write_csv("in.csv")


def left():
    return sorted(path.name for path in Path().iterdir())


def shell(arguments, before=""):
    command = f'{before} "$0" -m anygood {arguments}'
    done = subprocess.run(["sh", "-c", command, sys.executable], capture_output=True, text=True, check=False)
    return done.returncode, done.stderr


class Panic(BaseException):
    pass


@pytest.mark.parametrize("fault", [ZeroDivisionError, MemoryError, Panic])
def test_a_fault_exits_with_3_and_keeps_its_traceback(fault, monkeypatch, capsys):
    def fail():
        raise fault

    monkeypatch.setattr(anygood, "demo", fail)
    assert main(["demo"]) == 3
    first, *_, cause, last = capsys.readouterr().err.splitlines()
    assert first.startswith("Traceback")
    assert cause.endswith(fault.__name__)
    assert last.startswith("anygood: This is a fault in anygood")


@linux
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("check in.csv >/dev/full", 2, "Cannot write to standard output: No space left on device."),
        ("check in.csv --json >&-", 2, "Standard output is closed."),
        ("--help >/dev/full", 2, "No space left on device."),
        ("--version >&-", 2, "Standard output is closed."),
        ("check in.csv 2>&-", 0, ""),
        ("--what 2>&-", 2, ""),
        ("--what 2>/dev/full", 2, ""),
    ],
)
def test_a_full_or_closed_stream(arguments, status, message):
    found, error = shell(arguments)
    assert (found, error.count("\n")) == (status, 1 if message else 0)
    assert message in error


@linux
def test_a_reader_that_stops_early_leaves_the_gate_its_status():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "anygood", "check", "in.csv", "--require", "rmse<1000"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@linux
@pytest.mark.parametrize("arguments", ["in.csv -o a.json", "in.csv -o a.csv", "in.csv -o a.parquet", "- <in.csv"])
def test_a_disk_with_no_room(arguments):
    status, error = shell(f"check {arguments}", before="ulimit -f 1;")
    assert (status, error.count("\n"), left()) == (2, 1, ["in.csv"])
    assert "File too large" in error


# Says when it is under way, and then reads or writes without end.
ENDLESS = """
import itertools, sys
from anygood import cli, report

class Input:
    isatty = bool
    def read(self, size):
        print(flush=True)
        return sys.__stdin__.read()

def batches(self):
    batch = next(self._scored_rows(""))
    yield from (batch, batch)
    print(flush=True)
    yield from itertools.repeat(batch)

report.Report._batches = batches
if "-o" not in sys.argv:
    sys.stdin = Input()
sys.exit(cli.start())
"""


@linux
@pytest.mark.parametrize(("name", "output"), [("SIGTERM", None), ("SIGHUP", "a.csv"), ("SIGTERM", "a.parquet")])
def test_a_signal_leaves_no_draft_and_no_copy(name, output):
    command = [sys.executable, "-c", ENDLESS, "check", "-", *(["-o", output] if output else [])]
    default = lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, preexec_fn=default) as process:
        try:
            if output:
                process.stdin.write(Path("in.csv").read_bytes())
                process.stdin.close()
            process.stdout.readline()
            assert len(left()) == (3 if output else 2)
            process.send_signal(signal.Signals[name])
            assert process.wait(timeout=100) == 128 + signal.Signals[name]
        finally:
            process.kill()
    assert left() == ["in.csv"]


@pytest.mark.parametrize("encoding", ["cp932", "ascii"])
def test_help_and_report_fit_any_encoding(encoding, monkeypatch):
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding))
    with pytest.raises(SystemExit, match="0"):
        main(["check", "--help"])
    assert main(["demo"]) == 0
    text = stream.buffer.getvalue().decode(encoding)
    assert "context for R2" in text
    assert "loaves = " in text
    assert "\\" not in text
