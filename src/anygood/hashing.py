"""Hashes that are the same on every machine and in every version of the libraries, as Polars' own are not."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from anygood.arrays import Array

# Stands for a blank: the bits of a NaN that arithmetic does not give, and of no likely whole number.
BLANK = 0x7FF0_0000_0000_0001


def scramble(numbers: Array) -> Array:
    """Map whole numbers to well-mixed 64-bit ones (the SplitMix64 finaliser)."""
    mixed: Array = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def fingerprint(rows: pl.DataFrame, columns: Sequence[str]) -> Array:
    """Hash each row's values in these columns."""
    mixed = np.zeros(rows.height, np.uint64)
    for name in columns:
        mixed = scramble(mixed + _bits(rows[name]))
    return mixed


def _bits(cells: pl.Series) -> Array:
    if cells.dtype.is_float():
        # Adding zero turns −0 into 0.
        values = cells.cast(pl.Float64).to_numpy() + 0.0
        return np.where(np.isnan(values), np.uint64(BLANK), values.view(np.uint64))
    if cells.dtype.is_integer() or cells.dtype.is_temporal():
        return cells.to_physical().cast(pl.Int64, wrap_numerical=True).fill_null(BLANK).to_numpy().view(np.uint64)
    return _digests(cells.cast(pl.String))


def _digests(cells: pl.Series) -> Array:
    """Hash each distinct label once, and look it up once for each run of equal ones."""
    if cells.null_count() == len(cells):
        return np.full(len(cells), BLANK, np.uint64)
    starts = np.flatnonzero(np.r_[True, cells.tail(-1).ne_missing(cells.head(-1)).to_numpy()])
    heads = cells.gather(starts)
    labels = heads.drop_nulls().unique()
    digests = np.fromiter(map(xxh3_64_intdigest, labels.cast(pl.Binary).to_list()), np.uint64, len(labels))
    found = heads.replace_strict(labels, pl.Series(digests)).fill_null(BLANK)
    return np.repeat(found.to_numpy(), np.diff(starts, append=len(cells)))
