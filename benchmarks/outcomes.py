"""How often the true mean of a realistic kind of outcome is called good.

python -m benchmarks.outcomes [--runs 40] [--seed 2000000] [--only NAME ...]
"""

import argparse
from collections import Counter

import numpy as np
import polars as pl
from scipy import special, stats

import anygood
from benchmarks.tables import print_table, single_threaded

FIRST_DAY = np.datetime64("2023-01-02")
OUTCOMES = {}


def outcome(rows):
    """Register a function from a generator and each row's linear score to its actual value and true mean."""

    def register(draw):
        def make(seed):
            random = np.random.default_rng(seed)
            x, region = random.normal(size=(3, rows)), random.integers(4, size=rows)
            score = 0.7 * x[0] + 0.5 * x[1] + 0.45 * (region - 1.5)
            columns = {"x1": x[0], "x2": x[1], "x3": x[2], "region": np.array(list("NESW"))[region]}
            actual, mean, *more = draw(random, score)
            return pl.DataFrame(columns | {"actual": actual * 1.0, "predicted": mean} | dict(*more))

        OUTCOMES[draw.__name__] = make
        return draw

    return register


@outcome(2_000)
def counts(random, score):
    mean = np.exp(1 + 0.6 * score)
    return random.poisson(mean), mean


@outcome(10_000)
def rare_counts(random, score):
    mean = 0.05 * np.exp(0.5 * score)
    return random.poisson(mean), mean


@outcome(2_000)
def overdispersed_counts(random, score):
    mean = np.exp(1 + 0.6 * score)
    return random.poisson(mean * random.gamma(1.5, 1 / 1.5, len(mean))), mean


@outcome(10_000)
def claims(random, score):
    chance = special.expit(-2.4 + 0.7 * score)
    return (random.random(len(score)) < chance) * random.gamma(1.5, 1_000, len(score)), 1_500 * chance


@outcome(2_000)
def prices(random, score):
    mean = np.exp(12 + 0.6 * score)
    return mean * random.lognormal(-(0.25**2) / 2, 0.25, len(mean)), mean


@outcome(2_000)
def waiting_times(random, score):
    mean = np.exp(3 + 0.5 * score)
    return random.exponential(mean), mean


@outcome(2_000)
def ratings(random, score):
    chance = special.expit(0.9 + 0.8 * score)
    return 1 + random.binomial(4, chance), 1 + 4 * chance


@outcome(2_000)
def shares(random, score):
    mean = special.expit(-1 + score)
    return random.beta(8 * mean, 8 * (1 - mean)), mean


@outcome(2_000)
def capped_score(random, score):
    centre, deviation, cap = 82 + 10 * score, 8, 100
    over = (centre - cap) / deviation
    excess = deviation * (stats.norm.pdf(over) + over * stats.norm.cdf(over))
    return np.minimum(cap, random.normal(centre, deviation)), centre - excess


@outcome(30 * 120)
def unequal_shops(random, score):
    day, shop = np.divmod(np.arange(len(score)), 30)
    mean = random.lognormal(4, 1.3, 30)[shop] * np.exp(0.2 * score + 0.2 * (day % 7 > 4))
    labels = {"shop": [f"shop {each}" for each in shop], "date": FIRST_DAY + day}
    return random.poisson(mean * random.gamma(40, 1 / 40, len(mean))), mean, labels


@outcome(730)
def growing_series(random, score):
    day = np.arange(len(score))
    mean = 50 * np.exp(day / 350 + 0.05 * score) * (1 + 0.2 * (day % 7 > 4))
    return mean * random.normal(1, 0.08, len(mean)), mean, {"date": FIRST_DAY + day}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--seed", type=int, default=2_000_000)
    parser.add_argument("--only", nargs="+", default=list(OUTCOMES))
    given = parser.parse_args()
    single_threaded()
    rows = []
    for name in given.only:
        tables = [OUTCOMES[name](seed) for seed in range(given.seed, given.seed + given.runs)]
        reports = [anygood.check(table, actual="actual", predicted="predicted") for table in tables]
        levels = Counter(report.verdict.level for report in reports)
        codes = Counter(each.code for report in reports for each in report.findings if each.severity != "info")
        others = ", ".join(f"{word} {n}" for word, n in (*levels.items(), *codes.items()) if word != "good")
        rows.append([name, f"{tables[0].height:,}", f"{levels['good'] / given.runs:.0%}", others])
    print_table(["Outcome", "Rows", "Good", "Otherwise"], rows)


if __name__ == "__main__":
    main()
