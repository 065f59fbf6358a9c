"""Spots columns that were made from the answer. They predict the error perfectly and explain nothing."""

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column

GLANCE, FEW_COLUMNS = 2_000, 5


def made_from_answer(columns: list[Column], actual: Array, predictions: list[Array]) -> list[Column]:
    """Find the columns that rise or fall in step with the actual value or an error, but not with a prediction."""
    glance = slice(None, None, len(actual) // GLANCE + 1)
    actual, predictions = actual[glance], [predicted[glance] for predicted in predictions]
    errors = [actual - predicted for predicted in predictions]
    with np.errstate(all="ignore"):
        signed = [*errors, *(e / actual for e in errors), *(e / p for e, p in zip(errors, predictions, strict=True))]
    # Ties are put in random order, or a file sorted by some column would seem to be in step with it.
    shuffle = np.random.default_rng(0).permutation(len(actual))

    def order(values: Array) -> Array:
        return shuffle[np.argsort(values[shuffle], kind="stable")]

    answers = [(values, order(values)) for values in (actual, *signed, *map(np.abs, signed))]
    innocent = [(predicted, order(predicted)) for predicted in predictions]
    return [
        column
        for column in columns
        if any(_in_step(column.codes[glance], *answer, errors[0]) for answer in answers)
        and not any(_in_step(column.codes[glance], *each, errors[0]) for each in innocent)
    ]


def _in_step(codes: Array, values: Array, order: Array, error: Array) -> bool:
    ordered, counts = codes[order].astype(np.int8), np.bincount(codes)
    changes, bins = np.flatnonzero(ordered[1:] != ordered[:-1]), np.count_nonzero(counts)
    by_chance = len(codes) - counts @ counts / len(codes)
    if bins >= 8:
        steps = np.diff(ordered)[changes]
        return bool(min((steps > 0).sum(), (steps < 0).sum()) <= by_chance / 50 and by_chance >= 9)
    if len(changes) >= bins or by_chance < 4 * bins:
        return False
    # A badly biased segment also parts the errors cleanly. But it leaves a gap, while a flag cuts through the thick.
    top = error[ordered[-1] == codes]
    if values.min() >= 0 and min((top > 0).mean(), (top < 0).mean()) > 0.2:
        return True
    ranked = values[order]
    widths = ranked[(changes + 3).clip(max=len(codes) - 1)] - ranked[(changes - 2).clip(0)]
    with np.errstate(all="ignore"):
        scatter = (values - (np.bincount(codes, values) / counts)[codes]).std()
    return bool(np.median(widths) < scatter)


def reproducing(rows: pl.DataFrame, actual: str, features: list[str]) -> list[str]:
    """Find a few number columns whose weighted sum, or product, is the actual value, but for rounding."""
    names = [name for name in features if rows.schema[name].is_numeric()]
    rows = rows.select(*names, actual).gather_every(rows.height // GLANCE + 1)
    names = [name for name in names if rows[name].null_count() <= rows.height / 10]
    table = rows.select(*names, actual).cast(pl.Float64).to_numpy()
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < len(names) + 10:
        return []
    positive = np.flatnonzero(table.min(axis=0) > 0)
    rounding = np.broadcast_to(_steps(table), table.shape)
    attempts = [(names, table, rounding)]
    if len(names) in positive:
        sizes = table[:, positive]
        attempts.append(([names[index] for index in positive[:-1]], np.log(sizes), rounding[:, positive] / sizes))
    for candidates, values, steps in attempts:
        values = values - values.mean(axis=0)
        size = np.abs(values).max(axis=0).clip(1e-300)
        if candidates and values[:, -1].any() and (found := _exact_few(values / size, steps / size)):
            return [candidates[index] for index in found]
    return []


def _steps(table: Array) -> Array:
    """Find the last decimal place that each column was rounded to, such as 0.01, or 0 if it was not."""
    steps = np.zeros(table.shape[1])
    for places in range(4, 0, -1):
        steps[(table[:200].round(places) == table[:200]).all(axis=0)] = 10.0**-places
    return np.where((table == table.round()).all(axis=0), 0, steps)


def _exact_few(table: Array, steps: Array) -> list[int]:
    inputs, target, noise = table[:, :-1], table[:, -1], (steps**2).sum(axis=0) / 12
    total = target @ target

    def fit(chosen: list[int]) -> tuple[Array, bool]:
        weights = np.linalg.lstsq(inputs[:, chosen], target)[0]
        left = target - inputs[:, chosen] @ weights
        rounding = min(1.3 * (noise[-1] + noise[chosen] @ weights**2), 1e-6 * total)
        return weights, bool(left @ left < max(1e-12 * total, rounding))

    weights, exact = fit(list(range(inputs.shape[1])))
    chosen = [int(index) for index in np.argsort(-np.abs(weights))[: 4 * FEW_COLUMNS]]
    if not exact or not fit(chosen)[1]:
        return []
    for index in reversed(chosen):
        if (rest := [other for other in chosen if other != index]) and fit(rest)[1]:
            chosen = rest
    return sorted(chosen) if len(chosen) <= FEW_COLUMNS else []
