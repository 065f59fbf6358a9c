"""Whole commands against skore, Evidently and bare scikit-learn metrics, and memory as the rows grow.

python -m benchmarks.speed [--folder build/benchmarks] [--only peers fit memory] [--sizes 200 1000000 10000000]
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.tables import print_table
from benchmarks.timing import ANYGOOD, race, run, saved

PEERS = {"skore": ["skore==0.28.*", "pandas"], "evidently": ["evidently==0.7.*", "pandas<3"]}
SHARED = Path(__file__).parents[2] / "shared/data"


def peer(folder, name, job):
    """Give the command of a peer's job, and make its environment if need be."""
    python = folder / name / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS[name]], check=True)
    return [python, Path(__file__).with_name("peers.py"), job]


def peers(given):
    rows = []
    for size in given.sizes:
        path = saved(given.folder, size, ".csv")
        commands = {
            "terminal": [*ANYGOOD, "check", path],
            "skore": [*peer(given.folder, "skore", "skore_page"), path],
            "bare": [*peer(given.folder, "skore", "bare_metrics"), path],
        }
        pages = {
            "page": [*ANYGOOD, "check", path, "-o", path.with_suffix(".html")],
            "evidently": [*peer(given.folder, "evidently", "evidently_page"), path],
        }
        found = race(commands, 5) | race(pages, 5 if size < 10**5 else 3 if size < 5 * 10**6 else 1)
        cells = {name: f"{seconds:.2f} s, {megabytes:,.0f} MB" for name, (seconds, megabytes) in found.items()}
        for name, ours in (("skore", "terminal"), ("bare", "terminal"), ("evidently", "page")):
            cells[name] += f" ({found[name][0] / found[ours][0]:.1f}×)"
        rows.append([f"{size:,}", *cells.values()])
    print_table(
        ["Rows", "anygood, terminal", "skore page", "Five bare metrics", "anygood, page", "Evidently page"], rows
    )


def fit(given):
    rows = []
    for name, target in (("textbook/Advertising.csv", "sales"), ("real/diamonds.csv", "price")):
        ours = [*ANYGOOD, "fit", given.data / name, "--target", target]
        found = race({"ours": ours, "skore": [*peer(given.folder, "skore", "skore_fit"), given.data / name, target]}, 5)
        ours, theirs = found["ours"][0], found["skore"][0]
        rows.append([Path(name).stem, f"{ours:.2f} s", f"{theirs:.2f} s ({theirs / ours:.1f}×)"])
    print_table(["Table", "anygood fit", "skore report with checks"], rows)


def memory(given):
    rows = []
    for size in (10**6, 10**7, 10**8):
        found = [run([*ANYGOOD, "check", saved(given.folder, size, suffix)]) for suffix in (".csv", ".parquet")]
        rows.append([f"{size:,}", *(f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in found)])
    print_table(["Rows", "CSV", "Parquet"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"), help="for data and environments")
    parser.add_argument(
        "--data", type=Path, default=SHARED, help="holds textbook/Advertising.csv and real/diamonds.csv"
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 10**6, 10**7])
    parser.add_argument("--only", nargs="+", choices=["peers", "fit", "memory"], default=["peers", "fit", "memory"])
    given = parser.parse_args()
    for study in given.only:
        globals()[study](given)


if __name__ == "__main__":
    main()
