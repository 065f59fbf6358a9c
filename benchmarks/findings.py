"""How often sound models get a warning, and how often a planted fault gets its name.

python -m benchmarks.findings [--runs 200] [--seed 2000000] [--sizes 150 500 5000 150000] [--only NAME ...]
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import anygood
from benchmarks.simulate import FAULTS, SOUND, trivial_effects
from benchmarks.tables import print_table, single_threaded

LARGE = 20_000


def warnings_of(make, seed, size):
    table, options = make(seed, size)
    report = anygood.check(table, actual="actual", predicted="predicted", **options)
    return [finding.code for finding in report.findings if finding.severity != "info"]


def trial(name, seeds, size):
    """Give the warnings of each run of one case."""
    make = SOUND.get(name) or (FAULTS[name][1] if name in FAULTS else trivial_effects)
    return [warnings_of(make, seed, size) for seed in seeds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help=f"for each case and size; a twentieth past {LARGE} rows")
    parser.add_argument("--seed", type=int, default=2_000_000)
    parser.add_argument("--sizes", type=int, nargs="+", default=[150, 500, 5_000, 150_000])
    parser.add_argument("--only", nargs="+")
    given = parser.parse_args()
    names = given.only or [*SOUND, "trivial_effects", *FAULTS]
    single_threaded()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        jobs = {}
        for name in names:
            for size in given.sizes:
                first = given.seed + len(jobs) * given.runs
                seeds = range(first, first + (given.runs if size < LARGE else max(1, given.runs // 20)))
                jobs[name, size] = pool.submit(trial, name, seeds, size)
        runs = {key: job.result() for key, job in jobs.items()}
    sizes = [f"{size:,} rows" for size in given.sizes]

    def rates(chosen, hit):
        cells = [[hit(name, codes) for name in chosen for codes in runs[name, size]] for size in given.sizes]
        return [f"{100 * sum(cell) / len(cell):.1f}%" for cell in cells]

    def others(chosen):
        every = [(name, codes) for name in chosen for size in given.sizes for codes in runs[name, size]]
        extra = Counter(code for name, codes in every for code in codes if code != FAULTS.get(name, [None])[0])
        return f"{extra.total() / len(every):.2f}", ", ".join(f"{code} {n}" for code, n in extra.most_common(3))

    for title, chosen, hit in (
        ("Sound model, any warning", [n for n in names if n not in FAULTS], lambda name, codes: bool(codes)),
        ("Fault, named", [n for n in names if n in FAULTS], lambda name, codes: FAULTS[name][0] in codes),
    ):
        if chosen:
            rows = [[name, *rates([name], hit), *others([name])] for name in chosen]
            rows.append(["all", *rates(chosen, hit), *others(chosen)])
            print_table([title, *sizes, "Other warnings a run", "Which"], rows)


if __name__ == "__main__":
    main()
