"""Decides which rows of a batch count, and why the others do not."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.roles import ROW, SPLIT, Roles
from anygood.tally.magnitudes import LARGEST, all_ordinary, refuse_huge, refuse_impossible_times

TRAIN = "train"
TEST = "test"


@dataclass
class Counts:
    read: int = 0
    excluded: Counter[str] = field(default_factory=Counter)
    # Of the rows that could be judged, how many each model has no usable prediction for.
    wanted: int = 0
    uncovered: Counter[str] = field(default_factory=Counter)

    def merge(self, other: "Counts") -> None:
        self.read += other.read
        self.wanted += other.wanted
        self.excluded += other.excluded
        self.uncovered += other.uncovered


def weights(rows: pl.DataFrame, roles: Roles) -> Array:
    return rows[roles.weight].to_numpy() if roles.weight else np.ones(rows.height)


def screen(batch: pl.DataFrame, roles: Roles, counts: Counts) -> dict[str, pl.DataFrame]:
    """Sort a batch into training rows, which need no prediction, and the rows on which all models are judged."""
    counts.read += batch.height
    keep = np.ones(batch.height, bool)
    # The columns that may hold a huge value, which matters only if its row is kept.
    unusual: list[str] = []
    # NumPy reads these several times, which is free once each is in one piece.
    scored = (batch[name] for name in (roles.actual, *roles.predicted.values()))
    if pieced := [column.rechunk() for column in scored if column.n_chunks() > 1 and column.count()]:
        batch = batch.with_columns(pieced)

    def exclude(bad: Array, reason: str) -> None:
        if bad.any() and (lost := int(np.count_nonzero(bad & keep))):
            counts.excluded[reason] += lost
            keep[bad] = False

    def require(column: str, noun: str, among: Array | bool = True) -> Array:
        values = batch[column].to_numpy()
        if not all_ordinary(values):
            if (np.abs(values) > LARGEST).any():
                unusual.append(column)
            exclude(np.isnan(values) & among, f"missing {noun}")
            exclude(np.isinf(values) & among, f"infinite {noun}")
        return values

    def refuse_negative(values: Array, column: str, noun: str) -> None:
        if (values < 0).any():
            row = batch[ROW][int(np.argmax(values < 0))]
            raise InputError(f"The {noun} {column!r} is negative in row {row} (counting from 0). Use zero or more.")

    require(roles.actual, "actual value")
    if roles.weight:
        weight = require(roles.weight, "weight")
        refuse_negative(weight, roles.weight, "weight")
        exclude(weight == 0, "zero weight")
    test = np.ones(batch.height, bool)
    if roles.split:
        exclude(batch[SPLIT].is_null().to_numpy(), "on neither side of the split")
        test = batch[SPLIT].eq_missing(TEST).to_numpy()
    for rate in (roles.cost_over, roles.cost_under):
        if isinstance(rate, str):
            refuse_negative(require(rate, "cost rate", test), rate, "cost rate")
    wanted = keep & test
    counts.wanted += int(np.count_nonzero(wanted))
    for name, column in roles.predicted.items():
        if test.any() or batch[column].count():
            counts.uncovered[name] += int(np.count_nonzero(wanted & ~np.isfinite(require(column, "prediction", test))))
    for column in roles.quantile_columns:
        require(column, "quantile", test)
    for column in unusual:
        refuse_huge(batch, roles, column, keep & np.isfinite(batch[column].to_numpy()))
    refuse_impossible_times(batch, roles)
    masks = {TRAIN: keep & ~test, TEST: keep & test}
    return {part: batch if mask.all() else batch.filter(mask) for part, mask in masks.items() if mask.any()}
