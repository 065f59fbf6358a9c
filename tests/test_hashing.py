"""Rows hash alike under every version of Polars, so samples and blocks do not change with it."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from xxhash import xxh3_64_intdigest

from anygood.hashing import BLANK, fingerprint, scramble


def split_mix(state):
    """The generator's output for one step, in Python's whole numbers (Steele, Lea and Flood, 2014)."""
    mixed = (state + 1) * 0x9E3779B97F4A7C15 % 2**64
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
    return mixed ^ mixed >> 31


def test_scramble_gives_the_published_sequence():
    assert scramble(np.arange(2)).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_a_row_hashes_as_its_values_bits_do():
    rows = pl.DataFrame({"shop": ["Köln", None], "n": [-1, None], "x": [1.5, None], "day": [date(1970, 1, 3), None]})
    for found, cells in zip(
        fingerprint(rows, rows.columns).tolist(),
        ([xxh3_64_intdigest("Köln".encode()), 2**64 - 1, 0x3FF8 << 48, 2], [BLANK] * 4),
        strict=True,
    ):
        expected = 0
        for bits in cells:
            expected = split_mix((expected + bits) % 2**64)
        assert found == expected


@pytest.mark.parametrize("seed", range(3))
def test_rows_hash_alike_just_when_they_are_equal_in_any_batch(seed):
    random = np.random.default_rng(seed)
    values = {"a": ["", "x", "y", None], "b": [0.0, -0.0, 1.0, 2.0, None], "c": [0, 1, None], "d": [True, False, None]}
    rows = pl.DataFrame(
        {name: pl.Series(own).gather(random.integers(len(own), size=900)) for name, own in values.items()}
    )
    hashes = fingerprint(rows, rows.columns)
    assert len(set(hashes)) == len(set(rows.rows())) == len(set(zip(hashes, rows.rows(), strict=True)))
    assert np.array_equal(np.concatenate([fingerprint(part, rows.columns) for part in rows.iter_slices(7)]), hashes)
