"""Spots columns that were made from the answer. They predict the error perfectly and explain nothing.

There are two signs. With the rows in order of the actual value or of an error, such a column's bins come in a few
long runs, as in the runs test of Wald and Wolfowitz (1940). Or least squares on a few columns leaves nothing of the
actual value but rounding.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column
from anygood.tally.magnitudes import LARGEST

# An exact relation shows in any rows, so about this many are enough.
CHECKED_ROWS = 2_000

# With this many bins, a steady rise or fall is proof enough. Fewer may be a real category.
MIN_BINS_FOR_ORDER = 8
# Rounding may put a few rows out of order: one step back for this many changes of bin that chance would give.
CHANGES_PER_STEP_BACK = 50
# Where chance would give fewer changes of bin than this, it could also put them in order.
MIN_CHANGES_BY_CHANCE = 9
# The same for one run of each of a few bins, for each bin.
MIN_CHANGES_PER_BIN = 4
# A flag of large misses has at least this share of them on each side, and a segment that is off has not.
MIN_SHARE_OF_EACH_SIGN = 0.2
# The gap at a change of bin is measured over this many further rows on each side, since a single one is noisy.
GAP_NEIGHBOURS = 2

# A formula that someone wrote has few columns. Many that fit are a model.
MAX_FORMULA_COLUMNS = 5
# Collinear columns share their weight, so the pruning starts from more.
SHORTLISTED_COLUMNS = 4 * MAX_FORMULA_COLUMNS
# A column with blanks in more than one row in this many would cost too many complete rows.
BLANK_ONE_IN = 10
# With fewer rows than this beyond the number of columns, an exact fit could be luck.
MIN_SPARE_ROWS = 10
# Rounding to more places than this is too slight to allow for.
MAX_DECIMALS = 4
# So many values do not all end early by luck.
DECIMAL_ROWS = 200
# The variance of rounding is only an expectation, so a fit may leave this many times as much.
ROUNDING_MARGIN = 1.3
# A fit that leaves less than this share of the sum of squares is exact but for floating point.
EXACT_SHARE = 1e-12
# One that leaves more than this share is merely good, however coarse the rounding.
MAX_ROUNDING_SHARE = 1e-6


@dataclass(frozen=True, eq=False)
class Orderings:
    """A line for each of some quantities: its values, and the rows from the lowest value to the highest."""

    values: Array
    order: Array


def made_from_answer(columns: list[Column], actual: Array, predictions: list[Array]) -> list[Column]:
    """Find the columns that rise or fall in step with the actual value or an error, but not with a prediction."""
    checked = slice(None, None, len(actual) // CHECKED_ROWS + 1)
    actual, predictions = actual[checked], [predicted[checked] for predicted in predictions]
    of_answers = _orderings(_answers(actual, predictions))
    of_predictions = _orderings(predictions)
    error = actual - predictions[0]

    def follows(column: Column, orderings: Orderings) -> bool:
        return _in_step(column.codes[checked], orderings, error)

    return [column for column in columns if follows(column, of_answers) and not follows(column, of_predictions)]


def _answers(actual: Array, predictions: list[Array]) -> list[Array]:
    """The actual value, and each model's error: plain or relative to either value, and with or without its sign."""
    signed = []
    with np.errstate(all="ignore"):
        for predicted in predictions:
            error = actual - predicted
            signed += [error, error / actual, error / predicted]
    return [actual, *signed, *map(np.abs, signed)]


def _orderings(series: list[Array]) -> Orderings:
    # Ties are put in random order, or a file sorted by some column would seem to be in step with it.
    shuffle = np.random.default_rng(0).permutation(len(series[0]))
    values = np.array(series)
    return Orderings(values, shuffle[np.argsort(values[:, shuffle], kind="stable")])


def _in_step(codes: Array, orderings: Orderings, error: Array) -> bool:
    ordered, counts = codes[orderings.order].astype(np.int8), np.bincount(codes)
    steps = ordered[:, 1:] - ordered[:, :-1]
    ups, downs = (steps > 0).sum(axis=1), (steps < 0).sum(axis=1)
    changes_by_chance = len(codes) - counts @ counts / len(codes)
    bins = np.count_nonzero(counts)
    if bins >= MIN_BINS_FOR_ORDER:
        in_order = np.minimum(ups, downs).min() <= changes_by_chance / CHANGES_PER_STEP_BACK
        return bool(in_order and changes_by_chance >= MIN_CHANGES_BY_CHANCE)
    if changes_by_chance < MIN_CHANGES_PER_BIN * bins:
        return False
    one_run_each = np.flatnonzero(ups + downs < bins)
    return any(_is_flag(codes, orderings.values[line], orderings.order[line], error) for line in one_run_each)


def _is_flag(codes: Array, values: Array, order: Array, error: Array) -> bool:
    """A segment that is far off also parts the errors cleanly, so one of two signs must tell it from a flag."""
    if values.min() >= 0 and _has_both_signs(error[codes == codes[order[-1]]]):
        return True
    return _cuts_without_gap(codes, values, order)


def _has_both_signs(errors: Array) -> bool:
    return bool(min((errors > 0).mean(), (errors < 0).mean()) > MIN_SHARE_OF_EACH_SIGN)


def _cuts_without_gap(codes: Array, values: Array, order: Array) -> bool:
    """A flag cuts through the thick of the values, while a segment leaves a gap wider than the scatter within bins."""
    ranked, changes = values[order], np.flatnonzero(np.diff(codes[order]))
    above = (changes + 1 + GAP_NEIGHBOURS).clip(max=len(codes) - 1)
    below = (changes - GAP_NEIGHBOURS).clip(0)
    gaps = ranked[above] - ranked[below]
    with np.errstate(all="ignore"):
        bin_means = np.bincount(codes, values) / np.bincount(codes)
        scatter = (values - bin_means[codes]).std()
    return bool(np.median(gaps) < scatter)


def reproducing(rows: pl.DataFrame, actual: str, features: list[str]) -> list[str]:
    """Find a few number columns whose weighted sum, or product, is the actual value, but for rounding."""
    names = [name for name in features if rows[name].dtype.is_numeric()]
    rows = rows.select(*names, actual).gather_every(rows.height // CHECKED_ROWS + 1)
    names = [name for name in names if rows[name].null_count() <= rows.height / BLANK_ONE_IN]
    table = rows.select(*names, actual).cast(pl.Float64).to_numpy()
    table = table[(np.abs(table) <= LARGEST).all(axis=1)]
    if len(table) < len(names) + MIN_SPARE_ROWS:
        return []
    steps = np.broadcast_to(_rounding_steps(table), table.shape)
    return [names[place] for place in _exact_sum(table, steps) or _exact_product(table, steps)]


def _rounding_steps(table: Array) -> Array:
    """Find the last decimal place that each column was rounded to, such as 0.01. Whole numbers count as exact."""
    steps, head = np.zeros(table.shape[1]), table[:DECIMAL_ROWS]
    for places in range(MAX_DECIMALS, 0, -1):
        steps[(head.round(places) == head).all(axis=0)] = 10.0**-places
    return np.where((table == table.round()).all(axis=0), 0, steps)


def _exact_product(table: Array, steps: Array) -> list[int]:
    """A product of positive columns is a sum of their logarithms."""
    if table[:, -1].min() <= 0:
        return []
    positive = np.flatnonzero(table.min(axis=0) > 0)
    factors = table[:, positive]
    return [int(positive[place]) for place in _exact_sum(np.log(factors), steps[:, positive] / factors)]


def _exact_sum(table: Array, steps: Array) -> list[int]:
    """Find a few columns that give the last one, by backward elimination. `steps` is the rounding of each cell."""
    table = table - table.mean(axis=0)
    if table.shape[1] < 2 or not table[:, -1].any():
        return []
    # On a scale of 1 the weights can be compared. The floor keeps a constant column at 0.
    scale = np.abs(table).max(axis=0).clip(1e-300)
    # Rounding to a step h adds a variance of h² / 12, as in Sheppard's correction.
    table, noise = table / scale, ((steps / scale) ** 2).sum(axis=0) / 12

    weights, exact = _fit_last(table, noise, list(range(table.shape[1] - 1)))
    shortlist = [int(place) for place in np.argsort(-np.abs(weights))[:SHORTLISTED_COLUMNS]]
    if not exact or not _fit_last(table, noise, shortlist)[1]:
        return []
    chosen = shortlist
    for place in reversed(shortlist):
        others = [other for other in chosen if other != place]
        if others and _fit_last(table, noise, others)[1]:
            chosen = others
    return sorted(chosen) if len(chosen) <= MAX_FORMULA_COLUMNS else []


def _fit_last(table: Array, noise: Array, chosen: list[int]) -> tuple[Array, bool]:
    """Fit the last column on the chosen ones. Give their weights, and whether rounding explains what is left."""
    inputs, target = table[:, chosen], table[:, -1]
    weights = np.linalg.lstsq(inputs, target)[0]
    left, total = target - inputs @ weights, target @ target
    from_rounding = noise[-1] + noise[chosen] @ weights**2
    allowed = max(EXACT_SHARE * total, min(ROUNDING_MARGIN * from_rounding, MAX_ROUNDING_SHARE * total))
    return weights, bool(left @ left < allowed)
