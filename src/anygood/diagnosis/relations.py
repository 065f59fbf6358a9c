"""Finds, from the data, rows that belong together although no option says so."""

from itertools import combinations, product

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.scale import ErrorScale
from anygood.measures.distributions import f_tail
from anygood.measures.group_mean import LARGE_GROUP
from anygood.measures.sample import Sample
from anygood.reading.roles.naming import says_key
from anygood.tally.history import share_their_times
from anygood.tally.relations import Relations

# The false-alarm rate for all columns and models together.
ALPHA = 0.002
# Below this design effect, an interval that ignores it still holds 92% of the time.
MATERIAL_EFFECT = 1.25
# Fewer labels are a category with effects of its own, and too few to resample.
FEWEST_LABELS = 20
# Rows are cut along a date into stretches of this many, or into so many longer ones.
STRETCH_ROWS = 8
MOST_STRETCHES = 200
# Whole numbers are measurements, not labels, if neighbours' errors or predictions correlate by so many deviations.
SMOOTH = 2.5
# A label names one case, judged again and again, if this share of its rows repeat its actual value.
SAME_CASE = 0.9
# The models mostly share their relations, so the first few are enough.
MODELS_TESTED = 3

# Labels make series if nearly every row is alone at its time, and the rows fill enough of the grid of labels and times.
ALONE = 0.99
FILLED = 0.15
FEWEST_TIMES = 3
MOST_PAIRED = 8


def find_relations(test: Sample, seek_time: bool, seek_group: bool) -> Relations:
    roles, rows = test.roles, test.rows
    if rows.height < FEWEST_LABELS:
        return Relations()
    names = [name for name in dict.fromkeys([*roles.features, roles.id]) if name and name not in roles.when]
    dates = [name for name in names if rows[name].dtype.is_temporal()] if seek_time and not roles.time else []
    labels = [name for name in names if rows[name].dtype in (pl.String, pl.Int64)] if seek_group else []
    if not dates and not labels:
        return Relations()
    errors = [_standardised(test, model) for model in list(roles.predicted)[:MODELS_TESTED]]
    alpha = ALPHA / len(errors) / (len(dates) + len(labels))
    time = _most_alike({name: _stretches(rows[name]) for name in dates}, errors, alpha)
    if series := series_labels(rows, [time] if time else roles.when, labels, test.total_rows):
        return Relations(time=time, series=series)
    clusters = {name: _codes(rows[name]) for name in labels if _has_many_labels(rows[name])}
    numbers = [name for name in clusters if rows[name].dtype == pl.Int64 and not says_key(name)]
    ranked = test.predicted(next(iter(roles.predicted))).argsort().argsort()
    measurements = [name for name in numbers if _is_smooth(clusters[name], [*errors, ranked])]
    label = _most_alike({name: codes for name, codes in clusters.items() if name not in measurements}, errors, alpha)
    return Relations(time=time, label=label, label_is_key=label is not None and _is_key(rows, label, roles.actual))


def series_labels(rows: pl.DataFrame, when: list[str], labels: list[str], total_rows: int) -> tuple[str, ...]:
    """Find one label, or two, under which each row is alone at its time. `rows` may be a sample of `total_rows`."""
    if not when or not share_their_times(rows, when) or (times := rows.n_unique(when)) < FEWEST_TIMES:
        return ()
    most = total_rows / times / FILLED
    levels = {name: found for name in labels if 1 < (found := rows[name].n_unique()) <= most}
    fewest_first = sorted(levels, key=levels.__getitem__)
    for key in [*((name,) for name in fewest_first), *combinations(fewest_first[:MOST_PAIRED], 2)]:
        if rows.n_unique(key) <= most and rows.n_unique([*key, *when]) >= ALONE * rows.height:
            return key
    return ()


def design_effect(codes: Array, values: Array) -> tuple[float, float]:
    """Give the F of a one-way analysis of variance, and its chance. It estimates Kish's design effect."""
    rows = np.bincount(codes)
    between_freedom, within_freedom = len(rows) - 1, len(values) - len(rows)
    centred = values - values.mean()
    between = float((np.bincount(codes, centred) ** 2 / rows).sum())
    if between_freedom < 1 or within_freedom < FEWEST_LABELS / 2 or not between:
        return 1.0, 1.0
    within = max(float(centred @ centred) - between, np.finfo(float).eps * between)
    ratio = between / between_freedom / (within / within_freedom)
    return ratio, f_tail(ratio, between_freedom, within_freedom)


def _standardised(test: Sample, model: str) -> Array:
    predicted = test.predicted(model)
    return ErrorScale.of(test.actual, predicted).standardised(test.actual - predicted)


def _most_alike(clusters: dict[str, Array], errors: list[Array], alpha: float) -> str | None:
    found = []
    for (name, codes), error in product(clusters.items(), errors):
        effect, chance = design_effect(codes, error)
        # With a few rows to a label, two large errors side by side can pass. So the ranks must agree.
        if effect >= MATERIAL_EFFECT and chance < alpha and design_effect(codes, _ranks(error))[1] < ALPHA:
            found.append((effect, name))
    return max(found)[1] if found else None


def _ranks(values: Array) -> Array:
    return pl.Series(values).rank().to_numpy()


def _has_many_labels(labels: pl.Series) -> bool:
    """Where a few labels hold most rows, the others do not make up for it. Kish's count must be half of the least."""
    rows = labels.unique_counts().to_numpy().astype(float)
    return len(rows) >= FEWEST_LABELS and bool(rows.sum() ** 2 / (rows @ rows) >= FEWEST_LABELS / 2)


def _codes(labels: pl.Series) -> Array:
    """Number the labels in order, from 0. Blanks count as one label."""
    return np.unique(labels.rank("dense").fill_null(0).to_numpy(), return_inverse=True)[1]


def _stretches(dates: pl.Series) -> Array:
    """Number stretches of about equal size. One date is never in two."""
    stretches = min(MOST_STRETCHES, len(dates) // STRETCH_ROWS)
    return _codes(dates.rank("min").cast(pl.Int64) * stretches // (len(dates) + 1))


def _is_smooth(codes: Array, quantities: list[Array]) -> bool:
    rows = np.bincount(codes)
    for values in quantities:
        sums = np.bincount(codes, values - values.mean()) / np.sqrt(rows)
        if sums[1:] @ sums[:-1] * len(sums) ** 0.5 > SMOOTH * (sums @ sums):
            return True
    return False


def _is_key(rows: pl.DataFrame, label: str, actual: str) -> bool:
    """A `store_id` with many rows for each label is a category all the same."""
    repeats, same = (rows.height - rows.n_unique(columns) for columns in ([label], [label, actual]))
    return same >= SAME_CASE * repeats or (says_key(label) and rows.height < LARGE_GROUP * (rows.height - repeats))
