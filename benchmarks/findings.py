"""How often sound models get a warning, and how often a planted fault gets its name, alone or beside another.

python -m benchmarks.findings [--runs 100] [--seed 2000000] [--sizes 150 500 5000] [--only NAME ...]
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context

import anygood
from benchmarks.account import contradictions
from benchmarks.simulate import FAULTS, PAIRS, SOUND, trivial_effects, two_faults
from benchmarks.tables import print_table, single_threaded

LARGE = 1_000
LARGE_RUNS = 0.2
MAKERS = SOUND | {"trivial_effects": trivial_effects} | {name: make for name, (_, make) in FAULTS.items()}
MAKERS |= {"+".join(pair): partial(two_faults, pair) for pair in PAIRS}


@dataclass
class Run:
    warned: list
    # On the first screen: a warning, a trait, or related rows.
    named: list
    contradictions: list


def run_of(name, seed, size):
    table, options = MAKERS[name](seed, size)
    report = anygood.check(table, actual="actual", predicted="predicted", **options)
    warned = [each.code for each in report.findings if each.severity != "info"]
    told = [each.code for each in report.findings if each.kind == "trait" or each.code == "related_rows"]
    return Run(warned, warned + told, contradictions(report))


def trial(name, seeds, size):
    return [run_of(name, seed, size) for seed in seeds]


def planted(name):
    return [FAULTS[part][0] for part in name.split("+") if part in FAULTS]


def hits(name, run):
    """Say whether each planted fault was named, or whether a sound model got a warning."""
    return [code in run.named for code in planted(name)] or [bool(run.warned)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help=f"for each case and size; a fifth past {LARGE} rows")
    parser.add_argument("--seed", type=int, default=2_000_000)
    parser.add_argument("--sizes", type=int, nargs="+", default=[150, 500, 5_000])
    parser.add_argument("--only", nargs="+", default=list(MAKERS))
    given = parser.parse_args()
    single_threaded()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        jobs = {}
        for name in given.only:
            for size in given.sizes:
                first = given.seed + len(jobs) * given.runs
                seeds = range(first, first + max(1, int(given.runs * (1 if size < LARGE else LARGE_RUNS))))
                jobs[name, size] = pool.submit(trial, name, seeds, size)
        runs = {key: job.result() for key, job in jobs.items()}

    def rates(names):
        cells = [[hit for n in names for run in runs[n, size] for hit in hits(n, run)] for size in given.sizes]
        return [f"{100 * sum(cell) / len(cell):.1f}%" for cell in cells]

    def others(names):
        every = [(name, run) for name in names for size in given.sizes for run in runs[name, size]]
        extra = Counter(code for name, run in every for code in run.warned if code not in planted(name))
        return f"{extra.total() / len(every):.2f}", ", ".join(f"{code} {n}" for code, n in extra.most_common(3))

    for faults, title in enumerate(("Sound model, any warning", "Fault, named", "Two faults, named")):
        if names := [name for name in given.only if len(planted(name)) == faults]:
            rows = [[name, *rates([name]), *others([name])] for name in names]
            rows.append(["all", *rates(names), *others(names)])
            print_table([title, *(f"{size:,} rows" for size in given.sizes), "Other warnings a run", "Which"], rows)
    found = Counter(each.kind for cell in runs.values() for run in cell for each in run.contradictions)
    print(
        f"Contradictions in {sum(map(len, runs.values())):,} reports: {found.total()}", *found.most_common(10), sep="\n"
    )


if __name__ == "__main__":
    main()
