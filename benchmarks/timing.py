"""Times whole processes and calls, and makes the table that they read."""

import compileall
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

ANYGOOD = [str(Path(sys.executable).with_name("anygood"))]
# A process inherits its parent's peak memory, so a small one in between starts it and reports.
LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(status, time.perf_counter() - start, usage.ru_maxrss / 1024)
"""


@cache
def compiled():
    """Compile the checkout to bytecode, as pip does for the peers when it installs them."""
    compileall.compile_dir(Path(__file__).parents[1] / "src", quiet=1)


def run(command):
    """Give a process's seconds and peak megabytes."""
    compiled()
    words = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | {"DO_NOT_TRACK": "1"}, check=True)
    status, seconds, megabytes = map(float, done.stdout.split())
    if status:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return seconds, megabytes


def race(commands, repeats):
    """Run the commands in turn, so that a slow spell of the machine hits all alike, and give their medians."""
    runs = [[run(command) for command in commands.values()] for _ in range(repeats)]
    return dict(zip(commands, np.median(runs, axis=0), strict=True))


def seconds(call, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def predictions(rows, seed=0):
    """Six numbers, two categories, and a prediction that misses an interaction and is noisier in one region."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(6, rows))
    region, product = random.integers(5, size=rows), random.integers(20, size=rows)
    predicted = 100 + np.array([9, 7, 5, 3, 2, 1]) @ x
    actual = predicted + 2 * x[0] * x[1] + random.normal(0, 5, rows) * np.where(region == 3, 2, 1)
    labels = {
        "region": pl.Series(["North", "South", "East", "West", "Centre"]).gather(region),
        "product": pl.Series([f"product {n}" for n in range(20)]).gather(product),
    }
    numbers = {f"x{n}": values.round(4) for n, values in enumerate(x, 1)}
    return pl.DataFrame(numbers | labels | {"actual": actual.round(4), "predicted": predicted.round(4)})


def saved(folder, rows, suffix):
    """Write that table once, a million rows at a time."""
    path = Path(folder, f"{rows}{suffix}")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if suffix == ".parquet":
            pl.scan_csv(saved(folder, rows, ".csv")).sink_parquet(path)
        else:
            with path.open("wb") as file:
                for start in range(0, rows, 10**6):
                    predictions(min(10**6, rows - start), start).write_csv(file, include_header=not start)
    return path
