"""How often a model is called worse than its reference, and whether mix and decay are told apart."""

import argparse

import numpy as np
import polars as pl

import anygood

ROWS = 1_000


def month(random, size=1.0, noisy_share=0.2, errors="normal"):
    """Sales in four regions, one of which has errors three times as large. `size` multiplies every error."""
    region = random.choice(["north", "south", "east", "west"], ROWS, p=[noisy_share, *[(1 - noisy_share) / 3] * 3])
    x, noise = random.uniform(0, 10, ROWS), random.normal(size=ROWS)
    table = pl.DataFrame({"region": region, "x": x, "z": random.normal(size=ROWS), "predicted": 50 + 5 * x})
    if errors == "heavy":
        noise = random.standard_t(4, ROWS)
    if errors == "grouped":
        shop = random.integers(0, 50, ROWS)
        noise, table = noise + random.normal(size=50)[shop], table.with_columns(shop=np.char.add("s", shop.astype(str)))
    if errors == "serial":
        for row in range(1, ROWS):
            noise[row] = 0.8 * noise[row - 1] + 0.6 * noise[row]
        table = table.with_columns(date=np.datetime64("2024-01-01") + np.arange(ROWS))
    return table.with_columns(actual=table["predicted"] + size * noise * np.where(region == "north", 3, 1))


# What was before, and what is now.
CASES = {
    "unchanged": ({}, {}),
    "unchanged, heavy tails": ({"errors": "heavy"}, {"errors": "heavy"}),
    "unchanged, 50 groups": ({"errors": "grouped"}, {"errors": "grouped"}),
    "unchanged, AR(1) of 0.8": ({"errors": "serial"}, {"errors": "serial"}),
    "20% larger, even errors": ({"noisy_share": 0}, {"noisy_share": 0, "size": 1.2}),
    "20% larger, a noisy region": ({}, {"size": 1.2}),
    "pure decay of 35%": ({}, {"size": 1.35}),
    "pure mix of 35%": ({}, {"noisy_share": 0.47}),
}


def outcome(case, seed):
    """Give None where it is not called worse, and else "mix" or "decay"."""
    random = np.random.default_rng(seed)
    before, now = (month(random, **each) for each in CASES[case])
    report = anygood.check(now, reference=before)
    worse = next((each for each in report.findings if each.code == "worse"), None)
    if worse is None:
        return None
    return "mix" if worse.severity == "info" and report.result.change.column == "region" else "decay"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    print("| Case | Called worse | As decay | As mix |\n| --- | --- | --- | --- |")
    for case in CASES:
        found = [outcome(case, 2_000_000 + run) for run in range(runs)]
        shares = (runs - found.count(None), found.count("decay"), found.count("mix"))
        print(f"| {case} | {' | '.join(f'{each / runs:.1%}' for each in shares)} |", flush=True)


if __name__ == "__main__":
    main()
