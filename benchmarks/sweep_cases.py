"""Draws an awkward table and random options from a seed."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from anygood.metrics.deciding import LOSS_NAMES

ROWS = (1, 2, 3, 5, 9, 25, 70, 130, 300, 1_200)
SCALES = (1e-200, 1e-130, 1e-60, 1e-12, 1e9, 1e18, 1e60, 1e140, 1e300)
STRAYS = (np.nan, np.nan, np.nan, np.inf, -np.inf, 0.0, 1e-300, 1e12, 1e140, 1e200, -1e299, -1e308)
LABELS = ["Total", "Mean", "O'Hare", 'say "hi"', "a,b", "two\nlines", "$x_{", "<b>|*", "東京", "=1+1", "w" * 90, "é"]
# Names that anygood gives to things of its own, and names that mean something to Polars or Matplotlib.
NAMES = ["horizon", "label", "low", "high", "n", "row", "error", "weight", "mean", "last", "season", "scatter", "now"]
NAMES += ["end", "count", "len", "literal", "cost", "range_low", "model", "a.b", "lot area", "$y_{", "値"]
GATES = ("rmse<3", "r2>=0.5", "mape<10%", "n>=20", "verdict>=caution", "mase<1", "cost<5", "bias>0")
MODELS = ("linear", "ridge", "poly:2")
FIT_SHARE = 0.25


@dataclass
class Case:
    """A call of `check` or `fit`. The options name the columns of the table."""

    command: str
    table: pl.DataFrame
    options: dict


@dataclass
class Draft:
    """A case in the making."""

    random: np.random.Generator
    rows: int
    columns: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)

    def chance(self, share):
        return self.random.random() < share

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def add(self, name, values):
        """Add a column, now and then under an odd name, and give its name."""
        odd = self.pick(*NAMES)
        name = odd if self.chance(0.15) and odd not in self.columns else name
        self.columns[name] = pl.Series(values)
        return name

    def numbers(self):
        random, rows = self.random, self.rows
        return self.pick(
            random.normal(size=rows),
            random.normal(100, 15, rows),
            random.lognormal(0, 2, rows),
            random.standard_cauchy(rows),
            random.poisson(self.pick(0.1, 3), rows) * 1.0,
            random.integers(0, 2, rows) * 1.0,
            np.arange(rows) + self.pick(0.0, 1e9),
            np.full(rows, self.pick(0.0, 0.1, -7.0)),
        )

    def scale(self, share=0.2):
        return self.pick(*SCALES) if self.chance(share) else 1.0

    def spoiled(self, values, share=0.2, strays=STRAYS):
        """Now and then, put a stray value in one cell or in many."""
        if not self.chance(share):
            return values
        hit = self.random.random(self.rows) < self.pick(0, 0.05, 0.4)
        hit[self.random.integers(self.rows)] = True
        return np.where(hit, self.pick(*strays), values)

    def with_blanks(self, values):
        values = pl.Series(values)
        return values.scatter(np.flatnonzero(self.random.random(self.rows) < 0.1), None) if self.chance(0.2) else values

    def labels(self):
        pool = self.random.permutation(LABELS)[: self.pick(1, 2, 6, 12)]
        codes = self.random.integers(self.pick(2, 7, 40), size=self.rows)
        return self.with_blanks(self.pick(self.random.choice(pool, self.rows), codes, codes == 0))

    def periods(self):
        order = np.arange(self.rows)
        return self.pick(order, order, order // 4, order[::-1], order * 0, self.random.integers(40, size=self.rows))

    def clock(self):
        """Give a function from period numbers to times of one kind."""
        start, step = self.pick(
            (0, 1),
            (1990.5, 0.25),
            (0.0, self.scale(1)),
            (np.datetime64("2024-02-20"), self.pick(1, 7)),
            (np.datetime64("2024-01"), self.pick(1, 3)),
            (np.datetime64("2025-03-29T12", "us"), self.pick(1, 10**6, 3_600 * 10**6)),
            (np.datetime64("0001-01-09"), 1),
            (np.datetime64("9999-12-23"), -1),
        )
        if not isinstance(start, np.datetime64):
            return lambda periods: self.spoiled(start + step * periods, 0.15)
        unit = "datetime64[us]" if start.dtype == "datetime64[us]" else "datetime64[D]"
        ends = np.array(["9999-12-31", "9999-12-31", "0001-01-01", "10000-01-01"], unit)
        return lambda periods: self.spoiled((start + step * periods).astype(unit), 0.15, ends)


def draw(seed):
    random = np.random.default_rng(seed)
    draft = Draft(random, int(random.choice(ROWS)))
    command = "fit" if draft.chance(FIT_SHARE) else "check"
    with np.errstate(all="ignore"):
        signal, scale = draft.numbers(), draft.scale()
        actual = signal + draft.pick(0, 0.1, 1) * draft.numbers()
        target = draft.add("y", draft.spoiled(actual * scale))
        features = [draft.add("x", draft.spoiled(signal * draft.scale())), draft.add("kind", draft.labels())]
        features.append(draft.add("z", draft.spoiled(draft.numbers())))
        _structure(draft, command)
        _questions(draft, features)
        if command == "fit":
            _training(draft, target, features)
        else:
            _predictions(draft, target, signal, scale)
    table = pl.DataFrame(draft.columns)
    if command == "check" and draft.chance(0.15):
        trained = table.head(draft.rows // 2 + 1)
        draft.options["train"] = draft.pick(trained, trained.drop(_exactly(draft.options["predicted"])))
        table = table.tail(draft.rows // 2 + 1)
    return Case(command, table, draft.options)


def _exactly(names):
    return pl.selectors.by_name(names)


def _structure(draft, command):
    """Add time, groups, weights and a split."""
    options, random, rows = draft.options, draft.random, draft.rows
    options["time"] = "none"
    if draft.chance(0.45):
        periods, clock = draft.periods(), draft.clock()
        options["time"] = [draft.add("when", draft.with_blanks(clock(periods)))]
        if draft.chance(0.15):
            options["time"].append(draft.add("hr", np.arange(rows) % draft.pick(1, 4, 24)))
        elif command == "check" and draft.chance(0.3):
            draft.columns["cutoff"] = draft.with_blanks(clock(periods // 4 * 4 - 1))
        elif command == "check" and draft.chance(0.2):
            draft.columns["horizon"] = draft.with_blanks(periods % 4)
    for name in ("horizon", "season"):
        if draft.chance(0.05 if options["time"] == "none" else 0.3):
            options[name] = draft.pick(1, 2, 7, 500, 10**9)
    if draft.chance(0.3 if options["time"] == "none" else 0.6):
        options["group"] = draft.add("shop", draft.labels())
    if draft.chance(0.35):
        weight = draft.pick(random.lognormal(0, 2, rows), random.integers(4, size=rows), 0.7 ** np.arange(rows))
        options["weight"] = draft.add("w", draft.spoiled(weight * draft.scale(0.3)))
    if draft.chance(0.25):
        trained = draft.pick(np.arange(rows) < 0.7 * rows, random.random(rows) < 0.5)
        options["split_column"] = draft.add("part", draft.with_blanks(np.where(trained, "train", "test")))


def _questions(draft, features):
    """Add what a user may ask for."""
    options = draft.options
    if draft.chance(0.5):
        columns = features + ([] if options["time"] == "none" else options["time"])
        options["by"] = [name for name in columns if draft.chance(0.5)]
    if draft.chance(0.3):
        rate = draft.add("rate", draft.spoiled(np.abs(draft.numbers()) * draft.scale()))
        options["cost_over"], options["cost_under"] = draft.pick((2, 2), (1, 9), (0, 1), (rate, 1), (draft.scale(1), 1))
    if draft.chance(0.2):
        options["total"] = [draft.pick(features[1], "month", f"{features[1]},year", features[2]) for _ in range(2)]
    if draft.chance(0.15):
        options["baseline"] = draft.add("before", draft.spoiled(draft.numbers() * draft.scale()))
    if draft.chance(0.1):
        options["id"] = draft.add("key", draft.pick(draft.labels(), np.arange(draft.rows)))
    choices = {
        "cost_shape": ("linear", "quadratic", "percent"),
        "metric": LOSS_NAMES,
        "bands": (1, 2, 10, 1_000),
        "worst": (0, 1, 500),
        "tolerance": (0, [1, "10%"], 1e300),
        "at": (0, [-5, 100], 1e300),
        "unit": ("$", "%", "kg"),
        "currency": ("€", "CHF"),
        "domain": ("finance", "manufacturing"),
        "mute": ("bias", "no_skill", ["outliers", "small_sample"]),
        "require": GATES,
    }
    options |= {name: draft.pick(*values) for name, values in choices.items() if draft.chance(0.2)}


def _predictions(draft, target, signal, scale):
    options = draft.options
    options |= {"actual": target, "predicted": []}
    for name in "pqr"[: draft.pick(1, 1, 1, 2, 3)]:
        predicted = draft.pick(signal, signal, signal * 0.8, signal + draft.numbers(), draft.numbers()) * scale
        options["predicted"].append(draft.add(name, draft.spoiled(predicted)))
    if draft.chance(0.1):
        options["quantile"] = draft.pick(0.5, 0.9, 0.001)
    if len(options["predicted"]) == 1 and draft.chance(0.35):
        for end, side in (("lower", -1), ("upper", 1)):
            bound = predicted + side * scale * draft.pick(0, 1, 1, draft.numbers(), np.inf)
            options[end] = draft.add(f"{end} end", draft.spoiled(bound))
        options["level"] = draft.pick(None, 0.8, 0.99)


def _training(draft, target, features):
    options = draft.options
    options |= {"target": target, "features": features[: draft.pick(1, 2, 3)]}
    options["model"] = list(dict.fromkeys(draft.pick(*MODELS) for _ in range(draft.pick(1, 1, 2))))
    if draft.chance(0.1):
        options["model"] = ["poisson"]
    if draft.chance(0.15):
        options["features"].append(draft.pick("log({})", "log1p({})", "{}^2").format(features[0]))
    if draft.chance(0.04):
        options["model"] = [draft.pick("boosting", "auto")]
    if "split_column" not in options:
        options |= draft.pick({}, {}, {"cv": draft.pick(2, 5)}, {"test_size": draft.pick(0, 0.5)}, {"split": "random"})
