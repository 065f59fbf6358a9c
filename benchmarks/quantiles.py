"""How often right intervals and quantiles get a warning, and how often wrong ones do.

python -m benchmarks.quantiles [--runs 200] [--seed 2000000]
"""

import argparse

import numpy as np
from scipy import stats

import anygood
from benchmarks.simulate import persistent
from benchmarks.tables import print_table, single_threaded


def outcome(random, kind, rows):
    """Give the columns, and the true distribution of each row."""
    x, shop = random.uniform(1, 10, rows), random.integers(8, size=rows)
    columns, share = {"x": x, "shop": shop.astype(str), "other": random.normal(size=rows)}, random.random(rows)
    truth = {"skewed": stats.gamma(3, scale=5 * x), "counts": stats.poisson(x / 2)}.get(kind, stats.norm(10 * x, 1 + x))
    if kind == "over time":
        share = stats.norm.cdf(persistent(random.normal(size=rows), 0.7))
        columns["date"] = np.datetime64("2024-01-01") + np.arange(rows)
    return columns | {"y": truth.ppf(share)}, truth


def with_interval(random, kind, rows, low=0.05, high=0.95):
    columns, truth = outcome(random, kind, rows)
    return columns | {"pred": truth.mean(), "pred_lower_90": truth.ppf(low), "pred_upper_90": truth.ppf(high)}


def with_quantiles(random, kind, rows, levels=(10, 50, 90), true=None):
    columns, truth = outcome(random, kind, rows)
    return columns | {f"p{level}": truth.ppf(at / 100) for level, at in zip(levels, true or levels, strict=True)}


def narrow_in_one_shop(random):
    columns = with_interval(random, "normal", 1_000)
    shrink = np.where(columns["shop"] == "3", 0.5, 1.1)
    ends = ("pred_lower_90", "pred_upper_90")
    return columns | {end: columns["pred"] + shrink * (columns[end] - columns["pred"]) for end in ends}


KINDS = ("normal", "skewed", "counts", "over time")
RIGHT = {f"90% interval, {kind}": lambda r, kind=kind: with_interval(r, kind, 1_000) for kind in KINDS}
RIGHT |= {f"p10, p50 and p90, {kind}": lambda r, kind=kind: with_quantiles(r, kind, 1_000) for kind in KINDS}
RIGHT |= {
    "90% interval, 100 rows": lambda r: with_interval(r, "normal", 100),
    "nine quantiles, 200 rows": lambda r: with_quantiles(r, "skewed", 200, range(10, 100, 10)),
    "p90 alone": lambda r: with_quantiles(r, "skewed", 1_000, [90]),
}
WRONG = {
    "90% interval that holds 80%": lambda r: with_interval(r, "normal", 1_000, 0.1, 0.9),
    "90% interval, all misses on one side": lambda r: with_interval(r, "normal", 1_000, 0.001, 0.901),
    "90% interval, half as wide in one shop": narrow_in_one_shop,
    "p90 that is the 82% quantile": lambda r: with_quantiles(r, "skewed", 1_000, true=(10, 50, 82)),
}


def warnings_of(name, seed):
    report = anygood.check((RIGHT | WRONG)[name](np.random.default_rng(seed)), actual="y")
    return [each for each in report.findings if each.severity != "info"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2_000_000)
    given = parser.parse_args()
    single_threaded()
    rows = []
    for place, name in enumerate(RIGHT | WRONG):
        first = given.seed + place * given.runs
        codes = [[each.code for each in warnings_of(name, seed)] for seed in range(first, first + given.runs)]
        shares = np.mean([["miscalibrated" in each, bool(each)] for each in codes], axis=0)
        rows.append([name, "right" if name in RIGHT else "wrong", *(f"{share:.1%}" for share in shares)])
    print_table(["Claim", "Is", "`miscalibrated`", "Any warning"], rows)


if __name__ == "__main__":
    main()
