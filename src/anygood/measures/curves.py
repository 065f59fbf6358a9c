"""The numbers behind the figures, from a sample and its weights."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.measures.metrics import quantile
from anygood.measures.sample import Sample
from anygood.tally.clock import DAY, FINE

# The band around a local average holds the errors between these quantiles.
BAND = np.array([0.1, 0.9])
BIN_ROWS, MOST_BINS = 20, 24
GRID = (52, 84)
MOST_PERIODS = 400
CALENDAR = {"second": "1s", "minute": "1m", "hour": "1h", "day": "1d", "week": "1w", "month": "1mo", "year": "1y"}


@dataclass(frozen=True)
class Profile:
    """The average of y in bins of x, and the band that holds 8 in 10 of its values."""

    x: Array
    mean: Array
    low: Array
    high: Array


def _means(group: Array, weight: Array, *columns: Array) -> list[Array]:
    total = np.bincount(group, weight)
    return [np.bincount(group, weight * values)[total > 0] / total[total > 0] for values in columns]


def profile(group: Array, x: Array, y: Array, weight: Array) -> Profile:
    bands = [quantile(y[inside], weight[inside], BAND) for inside in (group == each for each in np.unique(group))]
    at, mean = _means(group, weight, x, y)
    return Profile(at, mean, *np.array(bands).T)


def local_average(x: Array, y: Array, weight: Array) -> Profile | None:
    """Bin by equal numbers of rows, keeping ties together. Give nothing where the rows are too few for two bins."""
    bins = int(min(len(x) / BIN_ROWS, len(x) ** 0.4, MOST_BINS))
    if bins < 2:
        return None
    values, rows = np.unique(x, return_counts=True)
    if len(values) <= MOST_BINS and rows.min() >= BIN_ROWS:
        starts = values
    else:
        place = (np.cumsum(rows) - rows / 2) * bins // len(x)
        starts = values[np.r_[True, np.diff(place) > 0]]
    return profile(np.searchsorted(starts, x, "right"), x, y, weight) if len(starts) > 1 else None


def each_value(x: Array, y: Array, weight: Array) -> Profile | None:
    return profile(np.unique(x, return_inverse=True)[1], x, y, weight) if len(x) else None


def common(labels: pl.Series, wanted: list[object], most: int) -> list[object]:
    """List the wanted categories that occur, then the most common others. Numbers keep their own order."""
    labels = labels.fill_nan(None) if labels.dtype.is_float() else labels
    counts = labels.rename("label").value_counts().sort("count", "label", descending=[True, False])
    shown = sorted(counts["label"].to_list(), key=lambda label: label not in wanted)[:most]
    return pl.Series(shown).sort(nulls_last=True).to_list() if labels.dtype.is_numeric() else shown


def places(labels: pl.Series, shown: list[object]) -> Array:
    """Give each row's place among the categories shown, or NaN."""
    place = {label: float(index) for index, label in enumerate(shown)}
    return np.array([place.get(label, np.nan) for label in labels.to_list()])


def two_sides(values: pl.Series, error: Array, weight: Array) -> tuple[Array, Array, object]:
    """Split numbers at their middle, and categories into the one with the largest errors and the rest."""
    if values.dtype.is_numeric():
        numbers = as_numbers(values)
        distinct, rows = np.unique(np.nan_to_num(numbers, nan=np.inf), return_counts=True)
        edge = float(distinct[np.argmin(np.abs(np.cumsum(rows) - np.isfinite(numbers).sum() / 2))])
        return numbers <= edge, numbers > edge, edge
    shown = common(values, [], MOST_BINS)
    known = np.isfinite(place := places(values, shown))
    excess = weight * (error**2 - np.average(error**2, weights=weight))
    worst = int(np.argmax(np.bincount(place[known].astype(int), excess[known])))
    return place == worst, place != worst, shown[worst]


def window(values: Array) -> tuple[float, float]:
    """Give the range to draw: all of it, unless a few far values would squeeze the rest into a sliver."""
    least, low, high, most = np.quantile(values, [0, 0.003, 0.997, 1]).tolist()
    low, high = max(least, low - (high - low) / 3), min(most, high + (high - low) / 3)
    return (low, high) if 0 < 1.5 * (high - low) < most - least else (least, most)


def _bins(values: Array, bins: int) -> tuple[Array, float, float]:
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-12 * abs(high):
        low, high = low - (abs(low) / 20 or 0.5), high + (abs(high) / 20 or 0.5)
    return ((values - low) / (high - low) * bins).astype(np.intp).clip(max=bins - 1), low, high


def density(x: Array, y: Array, weight: Array) -> tuple[Array, tuple[float, float, float, float]]:
    """Give each cell of a grid its weight as a share of the fullest cell's, and the grid's sides."""
    (row, bottom, top), (column, left, right) = _bins(y, GRID[0]), _bins(x, GRID[1])
    cells = np.bincount(row * GRID[1] + column, weight, GRID[0] * GRID[1]).reshape(GRID)
    return cells / cells.max(), (left, right, bottom, top)


def miss_sizes(error: Array, weight: Array, reach: float) -> tuple[Array, Array, float]:
    """Give the edges and shares of a histogram that extends at least to `reach`, and the share that lies beyond it."""
    miss = np.abs(error)
    end = min(miss.max(), max(1.5 * quantile(miss, weight, 0.99), 1.2 * reach))
    shares, edges = np.histogram(miss, int(np.clip(np.sqrt(len(miss)) * 1.2, 5, 40)), (0, end), weights=weight)
    return edges, shares / weight.sum(), float(weight[miss > end].sum() / weight.sum())


def against_normal(error: Array, weight: Array, shares: Array | None = None) -> tuple[Array, Array]:
    """Give the quantiles of a normal distribution with the errors' mean and deviation, and the errors' own."""
    normal, rows = NormalDist(), len(error)
    if shares is None:
        shares = (np.arange(rows) + 0.5) / rows
        if rows > MOST_PERIODS // 2:
            # Even steps of the normal quantile keep every row of the tails, where the figure is read.
            steps = np.linspace(-1, 1, MOST_PERIODS // 2) * normal.inv_cdf(shares[-1])
            shares = shares[np.unique((np.vectorize(normal.cdf)(steps) * rows).astype(np.intp))]
    mean = np.average(error, weights=weight)
    deviation = np.sqrt(np.average((error - mean) ** 2, weights=weight))
    return mean + deviation * np.vectorize(normal.inv_cdf)(shares), quantile(error, weight, shares)


def as_numbers(values: pl.Series) -> Array:
    """Give numbers as they are, and dates as days since 1970 by their own clock. What is missing is NaN."""
    if values.dtype in (pl.Date, pl.Datetime):
        values = values.cast(pl.Datetime("us")) if values.dtype == pl.Date else values.dt.replace_time_zone(None)
        values = values.dt.epoch("us") / DAY
    return values.cast(pl.Float64).to_numpy()


@dataclass(frozen=True)
class Timeline:
    """Average actual and predicted values in each period, or in each longer stretch where periods are many."""

    # Each row's place on the axis of the first time column.
    when: Array
    x: Array
    actual: Array
    predicted: Array
    stretch: str


def timeline(sample: Sample, model: str) -> Timeline | None:
    history, ticks = sample.plan.history, sample.ticks
    if history is None or ticks is None:
        return None
    first = sample.rows[sample.plan.roles.time[0]]
    whole = when = as_numbers(first)
    if (inner := history.clock.columns[1:]) and len(steps := np.diff(np.unique(whole[np.isfinite(whole)]))):
        periods = FINE * int(np.prod([column.span for column in inner]))
        when = whole + ticks % periods / periods * steps.min()
    when = np.where(ticks > np.iinfo(np.int64).min, when, np.nan)
    known = np.isfinite(when)
    stretch, key = "period", when[known]
    # Whole days and weeks, since a stretch of some other length would beat against the season and draw false waves.
    longer = iter([first.name] * bool(inner))
    if first.dtype.is_temporal():
        longer = iter(list(CALENDAR)[3 * (first.dtype == pl.Date) :])
    while len(np.unique(key)) > MOST_PERIODS:
        if name := next(longer, None):
            key = (as_numbers(first.dt.truncate(CALENDAR[name])) if first.dtype.is_temporal() else whole)[known]
            stretch = name
        else:
            place = np.unique(key, return_inverse=True)[1]
            season = 1 if inner else max([1, *(n for n, _ in history.clock.seasons if n * 10 <= place.max())])
            stretch, key = "stretch", place // (season * (place.max() // (season * MOST_PERIODS // 2) + 1))
    distinct, group = np.unique(key, return_inverse=True)
    if len(distinct) < 3:
        return None
    columns = (values[known] for values in (when, sample.actual, sample.predicted(model)))
    x, actual, predicted = _means(group, sample.weight[known], *columns)
    return Timeline(when, x, actual, predicted, stretch)


def cost_curve(sample: Sample, model: str, scale: bool) -> tuple[Array, Array, float]:
    """Give shifts of the predictions (shares of them, with `scale`), the mean cost at each, and the cheapest one."""
    loss, pairs, predicted, weight = sample.plan.objective, sample.pairs(model), sample.predicted(model), sample.weight
    error, lever = sample.actual - predicted, predicted if scale else np.ones(len(predicted))
    best = loss.best_move(pairs, weight, lever)
    reach = max(abs(best) * 0.8, np.average(np.abs(error), weights=weight) / np.average(np.abs(lever), weights=weight))
    shifts = np.unique(np.r_[np.linspace(min(0, best) - reach, max(0, best) + reach, 31), 0, best])
    costs = [np.average(loss(pairs.predicting(predicted + s * lever)), weights=weight) for s in shifts]
    return shifts, np.array(costs), best


def follows(x: Array, predicted: Array) -> bool:
    """Tell whether the predictions only rise, or only fall, as x rises."""
    order = np.argsort(x)
    run, rise = np.diff(x[order]), np.diff(predicted[order])
    return bool(rise.any() and not rise[run == 0].any() and (rise.min() >= 0 or rise.max() <= 0))
