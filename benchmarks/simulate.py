"""Simulated models: sound ones, and ones with one planted fault."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
import polars as pl

NOISES = ("normal", "laplace", "gamma")


def noise(random, kind, size):
    """Draw errors with mean 0 and deviation 1."""
    if kind == "laplace":
        return random.laplace(0, 2**-0.5, size)
    if kind == "gamma":
        return (random.gamma(4, 1, size) - 4) / 2
    if kind.startswith("t"):
        freedom = int(kind[1:])
        return random.standard_t(freedom, size) * (1 - 2 / freedom) ** 0.5
    return random.normal(size=size)


def persistent(shocks, memory):
    """Turn shocks into an AR(1) series with the same deviation."""
    from scipy.signal import lfilter

    series = lfilter([(1 - memory**2) ** 0.5], [1, -memory], shocks)
    return series + shocks[0] * (1 - (1 - memory**2) ** 0.5) * memory ** np.arange(len(shocks), dtype=float)


@dataclass
class World:
    """A table whose true mean is known. The noise has deviation 1 until `table` changes the units."""

    random: np.random.Generator
    rows: int
    trained: int = 0
    options: dict = field(default_factory=dict)

    def __post_init__(self):
        random, n = self.random, self.rows + self.trained
        self.n, self.kind = n, random.choice(NOISES)
        r2 = random.choice([0.3, 0.6, 0.9])
        self.strength = (r2 / (1 - r2)) ** 0.5
        self.x = random.normal(size=(4, n))
        self.x[1] = random.uniform(-(3**0.5), 3**0.5, n)
        self.region = random.choice(["North", "South", "East", "West", "Centre", "Islands"], n)
        self.columns = {f"x{i + 1}": values for i, values in enumerate(self.x)} | {"region": self.region}
        for i in range(random.choice([0, 5, 30])):
            draw = (random.normal(size=n), random.exponential(size=n), random.choice(list("abcd"), n))
            self.columns[f"other{i}"] = draw[i % 3]
        self.signal = self.strength * (np.array([0.6, 0.5, 0.5, 0.374]) @ self.x)
        self.noise = noise(random, self.kind, n)
        self.predicted, self.actual = self.signal.copy(), None
        self.unit, self.level = 10.0 ** random.integers(-3, 6), 30
        self.test = np.arange(n) >= self.trained

    def dated(self, **options):
        self.columns["date"] = np.datetime64(datetime(2024, 1, 1), "us") + np.arange(self.n) * np.timedelta64(1, "h")
        self.options |= options

    def least_squares(self):
        """Predict with a line through the training rows' number columns."""
        terms = np.column_stack([np.ones(self.n), *(v for v in self.columns.values() if v.dtype.kind == "f")])
        self.actual = self.signal + self.noise
        self.predicted = terms @ np.linalg.lstsq(terms[~self.test], self.actual[~self.test])[0]

    def learn(self, estimator):
        self.actual = self.signal + self.noise
        self.predicted = estimator.fit(self.x.T[~self.test], self.actual[~self.test]).predict(self.x.T)

    def table(self):
        actual = self.signal + self.noise if self.actual is None else self.actual
        answers = {"actual": (actual + self.level) * self.unit, "predicted": (self.predicted + self.level) * self.unit}
        split = {"split": np.where(self.test, "test", "train")} if self.trained else {}
        return pl.DataFrame(self.columns | answers | split)


SOUND, FAULTS, PLANTS = {}, {}, {}


def case(registry, code=None, trained=0.0, rows=None):
    """Register a simulation. `trained` is the number of training rows for each test row."""

    def register(plant):
        def make(seed, size):
            world = World(np.random.default_rng(seed), rows or size, min(int(trained * size), 150_000))
            plant(world)
            return world.table(), world.options

        PLANTS[plant.__name__] = plant
        registry[plant.__name__] = (code or plant.__name__, make) if registry is FAULTS else make
        return plant

    return register


@case(SOUND)
def independent(w):
    pass


@case(SOUND, trained=7 / 3)
def fitted_line(w):
    w.least_squares()


@case(SOUND)
def weighted(w):
    w.columns["weight"] = w.random.lognormal(0, 0.7, w.n)
    w.options["weight"] = "weight"


@case(SOUND)
def grouped_errors(w):
    groups = w.random.choice([15, 40]) if w.n < 5_000 else 200
    shop = w.random.integers(groups, size=w.n)
    w.noise = 0.8 * w.noise + 0.6 * w.random.normal(size=groups)[shop]
    w.columns |= {"shop": shop, "floor_area": w.random.normal(size=groups)[shop]}
    w.options["group"] = "shop"


@case(SOUND, trained=7 / 3)
def good_forest(w):
    from sklearn.ensemble import RandomForestRegressor

    w.signal = max(w.strength, 1.5) * (np.sign(w.x[0] - 0.2) + (np.abs(w.x[1]) > 0.9) * 1.5)
    w.learn(RandomForestRegressor(30, min_samples_leaf=2, max_samples=min(w.trained, 5_000), random_state=0))


@case(SOUND, trained=7 / 3)
def discrete_repeats(w):
    rooms, floor = w.random.integers(1, 6, (2, w.n))
    w.columns = {"rooms": rooms, "floor": floor, "region": w.region}
    w.predicted = w.strength * (0.6 * rooms + 0.37 * floor)
    w.actual = np.round(w.predicted + w.noise)


@case(SOUND)
def dated(w):
    w.dated(horizon=1)


@case(SOUND)
def forecast_ahead(w):
    """The best forecast of an AR(1), some steps ahead, plus what the columns tell. Its errors overlap."""
    steps, memory = int(w.random.choice([3, 7])), 0.8
    state = persistent(noise(w.random, w.kind, w.n + steps), memory)
    w.noise, w.predicted = state[steps:], w.signal + memory**steps * state[:-steps]
    w.dated(horizon=steps)


@case(SOUND)
def panel(w):
    shops = 10 if w.n < 5_000 else 100
    day, shop = np.divmod(np.arange(w.n), shops)
    w.noise = 0.8 * w.noise + 0.42 * w.random.normal(size=shops)[shop] + 0.42 * w.random.normal(size=w.n)[day]
    w.columns |= {"shop": shop, "date": np.datetime64("2024-01-01") + day}
    w.options |= {"group": "shop", "horizon": 1}


def trivial_effects(seed, size):
    """Real flaws that are too small to matter. In a large table each is far beyond chance."""
    w = World(np.random.default_rng(seed), size)
    w.noise = (
        w.noise * np.where(w.region == "West", 1.1, 1) + 0.05 + 0.08 * w.x[0] * w.x[1] + 0.1 * (w.region == "East")
    )
    return w.table(), {}


@case(FAULTS)
def no_skill(w):
    w.predicted = 0.5 * w.strength * w.random.normal(size=w.n)


@case(FAULTS)
def bias(w):
    w.predicted += w.random.choice([-0.5, 0.5])


@case(FAULTS)
def shape(w):
    """A bend that is a fifth of the squared error."""
    w.noise += 0.5 * ((w.signal / w.strength) ** 2 - 1) / 2**0.5


@case(FAULTS)
def spread(w):
    """Errors three times as large at the highest predictions as at the lowest."""
    size = 1 + 2 * w.signal.argsort().argsort() / w.n
    w.noise *= size / (size**2).mean() ** 0.5


@case(FAULTS)
def outliers(w):
    """One row in a hundred misses by 10 to 15 deviations."""
    rows = w.random.choice(w.n, max(2, w.n // 100), replace=False)
    w.noise[rows] = w.random.choice([-1, 1], len(rows)) * w.random.uniform(10, 15, len(rows))


@case(FAULTS, "weak_segment")
def noisy_segment(w):
    """A sixth of the rows have twice the error: a category, or a range of a column."""
    w.columns["age"] = w.random.uniform(18, 78, w.n)
    w.noise *= np.where(w.region == "West" if w.random.random() < 0.5 else w.columns["age"] > 68, 2, 1)


@case(FAULTS, "weak_segment")
def biased_segment(w):
    w.noise += w.region == "West"


@case(FAULTS, "underfit")
def missed_interaction(w):
    """An interaction that is a third of the squared error."""
    w.noise += 0.5**0.5 * w.x[0] * w.x[1]


@case(FAULTS, trained=7 / 3)
def overfit(w):
    from sklearn.tree import DecisionTreeRegressor

    w.strength, w.signal = 2, w.signal * 2 / w.strength
    w.learn(DecisionTreeRegressor(min_samples_leaf=2, random_state=0))


@case(FAULTS, trained=7 / 3)
def lucky_split(w):
    w.noise *= np.where(w.test, 0.6, 1)


@case(FAULTS, "leakage", trained=7 / 3)
def shared_rows(w):
    """A tenth of the test rows are also in training."""
    copies = w.trained + w.random.choice(w.rows, w.rows // 10, replace=False)
    originals = w.random.choice(w.trained, len(copies), replace=False)
    for values in (*w.columns.values(), w.signal, w.noise, w.predicted):
        values[copies] = values[originals]


@case(FAULTS, "drift")
def growing_error(w):
    """The error doubles from some date on."""
    w.strength, w.signal = 3, w.signal * 3 / w.strength
    w.predicted = w.signal.copy()
    w.noise[int(w.n * w.random.uniform(0.4, 0.75)) :] *= 2
    w.dated()


@case(FAULTS, "drift")
def shifted_error(w):
    w.noise[int(w.n * w.random.uniform(0.4, 0.75)) :] += 1
    w.dated()


@case(FAULTS)
def autocorrelation(w):
    w.noise = persistent(w.noise, 0.5)
    w.dated(horizon=1)


@case(FAULTS)
def impossible(w):
    """A line predicts below zero for a twentieth of the rows, where the actual value stops at zero."""
    w.level = -np.quantile(w.signal, 0.05)
    w.actual = np.maximum(w.signal + w.noise * min(1, w.strength / 3), -w.level)


@case(FAULTS, rows=15)
def small_sample(w):
    pass


@case(FAULTS, "headroom", trained=7 / 3)
def missed_cube(w):
    """The sign of a product of three columns, which no one column or pair shows."""
    w.x[:3] = np.sign(w.x[:3] - 0.1 * np.arange(3)[:, None])
    w.columns = {f"x{i + 1}": values for i, values in enumerate(w.x)}
    w.noise += w.x[:3].prod(axis=0)


@case(FAULTS)
def unpredicted(w):
    """No prediction for the twelfth of the rows that it would miss by most."""
    w.predicted[np.argsort(np.abs(w.noise))[-w.n // 12 :]] = np.nan


@case(FAULTS)
def related_rows(w):
    """Five rows for each customer, who share half of the errors' variance. No option says so."""
    customer = w.random.permutation(w.n) // 5
    w.noise = (w.noise + w.random.normal(size=w.n)[customer]) / 2**0.5
    w.columns["customer_id"] = customer


@case(FAULTS)
def capped(w):
    """A twentieth of the actual values are held at a cap."""
    actual = w.signal + w.noise
    w.actual = actual.clip(max=np.quantile(actual, 0.95))
    w.predicted = w.signal.clip(max=w.actual.max())


# Faults that act on different things, so that each is as large as it is alone.
PAIRS = [
    ("bias", "spread"),
    ("bias", "missed_interaction"),
    ("shape", "noisy_segment"),
    ("biased_segment", "missed_interaction"),
    ("spread", "biased_segment"),
    ("outliers", "missed_interaction"),
    ("shifted_error", "shape"),
    ("autocorrelation", "biased_segment"),
]


def two_faults(names, seed, size):
    world = World(np.random.default_rng(seed), size)
    # Those that reshape the noise come first, or they would reshape the other fault too.
    for name in sorted(names, key=lambda name: name not in ("spread", "noisy_segment", "autocorrelation")):
        PLANTS[name](world)
    return world.table(), world.options
