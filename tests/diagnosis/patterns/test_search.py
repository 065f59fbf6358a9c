"""A planted pattern of each kind is found once, and taken out."""

import numpy as np
import polars as pl
import pytest

from anygood.diagnosis.patterns.candidates import Aspect, PatternForm, PatternKind
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.scale import ErrorScale
from anygood.diagnosis.patterns.scanner import Scanner
from anygood.diagnosis.patterns.search import find_patterns
from anygood.diagnosis.patterns.selection import Searcher
from anygood.diagnosis.patterns.significance import ALPHA, Significance

ROWS = 2_000
RNG = np.random.default_rng(0)
NUMBERS = dict(zip("abcdef", RNG.uniform(-1.7, 1.7, (6, ROWS)), strict=True))
A, B = NUMBERS["a"], NUMBERS["b"]
SHOP = RNG.integers(0, 8, ROWS)
PREDICTION = RNG.uniform(-1.7, 1.7, ROWS)
NOISE = RNG.normal(size=ROWS)
TIME = np.arange(ROWS) // 10

SIGNIFICANCE = Significance.for_rows(np.ones(ROWS), times=TIME)
TABLE = pl.DataFrame({**NUMBERS, "shop": SHOP.astype(str)})
SCANNER = Scanner([Column.of(series) for series in TABLE], SIGNIFICANCE.weight)


def search(error, prediction=PREDICTION, scanner=SCANNER):
    searcher = Searcher(
        error=error,
        prediction=Column.of(pl.Series("prediction", prediction)),
        scanner=scanner,
        significance=SIGNIFICANCE,
        scale=ErrorScale(size=np.ones(ROWS), telling=np.ones(ROWS, bool)),
        totals=None,
    )
    return find_patterns(searcher)


def summary(effect):
    return effect.pattern.kind, effect.pattern.form, [column.name for column in effect.pattern.columns]


DIRECTIONS = {
    "tilt": (0.7 * PREDICTION, (PatternKind.PREDICTION, PatternForm.LINE, ["prediction"])),
    "bend": (PREDICTION**2, (PatternKind.PREDICTION, PatternForm.CURVE, ["prediction"])),
    "line": (0.7 * A, (PatternKind.COLUMNS, PatternForm.LINE, ["a"])),
    "parabola": (B**2, (PatternKind.COLUMNS, PatternForm.CURVE, ["b"])),
    "levels": (
        np.array([-1.5, -1, -0.5, 0, 0, 0.5, 1, 1.5])[SHOP],
        (PatternKind.COLUMNS, PatternForm.LEVELS, ["shop"]),
    ),
    "product": (A * B, (PatternKind.COLUMNS, PatternForm.PRODUCT, ["a", "b"])),
    "mix": (
        np.array([0.7, 0.55, 0.4, 0.25, 0.25, 0.25]) @ np.array(list(NUMBERS.values())),
        (PatternKind.COLUMNS, PatternForm.MIX, ["a", "b", "c"]),
    ),
    "slice": (2.0 * (SHOP == 3), (PatternKind.SLICE, PatternForm.STEP, ["shop"])),
    "slice of two": (3.0 * ((SHOP == 3) & (np.median(A) < A)), (PatternKind.SLICE, PatternForm.STEP, ["a", "shop"])),
    "step": (1.5 * (TIME >= 150), (PatternKind.TIME, PatternForm.STEP, [])),
    "trend": (TIME / 60, (PatternKind.TIME, PatternForm.LINE, [])),
}
SIZES = {
    "fan": (2.2 + PREDICTION, PatternKind.PREDICTION),
    "slice": (np.where(SHOP == 3, 2.5, 1), PatternKind.SLICE),
    "step": (np.where(TIME >= 150, 2.5, 1), PatternKind.TIME),
}


@pytest.mark.parametrize(("planted", "expected"), DIRECTIONS.values(), ids=DIRECTIONS)
def test_a_pattern_in_direction_is_found_once_and_subtracted(planted, expected):
    error = NOISE + planted
    patterns = search(error)

    (effect,) = patterns.effects
    assert (summary(effect), effect.aspect) == (expected, Aspect.DIRECTION)
    assert effect.chance < ALPHA
    assert effect.share == pytest.approx(planted.var() / np.mean(error**2), abs=0.04)
    assert np.std(patterns.rest - NOISE) < 0.15 * planted.std()
    assert patterns.rest + effect.fitted == pytest.approx(error)


@pytest.mark.parametrize(("factor", "kind"), SIZES.values(), ids=SIZES)
def test_a_pattern_in_size_is_found_once_and_divided_out(factor, kind):
    patterns = search(NOISE * factor)

    (effect,) = patterns.effects
    assert (effect.pattern.kind, effect.aspect) == (kind, Aspect.SIZE)
    misses = [patterns.mean(np.abs(patterns.even), side) for side in patterns.sides(effect.pattern)]
    assert max(misses) < 1.1 * min(misses)
    assert np.array_equal(patterns.rest, NOISE * factor)


def test_noise_holds_no_pattern():
    assert [search(noise).effects for noise in np.random.default_rng(1).normal(size=(20, ROWS))] == [[]] * 20


def test_a_few_wild_rows_neither_make_nor_hide_a_pattern():
    wild = np.zeros(ROWS)
    wild[np.flatnonzero(SHOP == 5)[:3]] = 1e4
    assert search(NOISE + wild).effects == []
    assert [summary(effect) for effect in search(NOISE + wild + 0.7 * A).effects] == [DIRECTIONS["line"][1]]


def test_a_pattern_beyond_chance_is_passed_over_if_it_is_too_small_to_matter():
    assert search(NOISE + 0.13 * A).effects == []


def test_several_patterns_are_found_from_the_strongest_down():
    patterns = search(NOISE * (2.2 + PREDICTION) + 6 * (SHOP == 3) + A * B)

    assert [effect.pattern.kind for effect in patterns.effects] == [
        PatternKind.SLICE,
        PatternKind.COLUMNS,
        PatternKind.PREDICTION,
    ]
    assert patterns.found(PatternKind.PREDICTION, Aspect.SIZE) == patterns.effects[2:]
    assert patterns.along_prediction is None


def test_a_fan_is_still_found_when_a_missed_term_causes_it():
    size = PREDICTION + 1.7
    scanner = Scanner([Column.of(series) for series in TABLE.with_columns(term=A * size)], SIGNIFICANCE.weight)

    patterns = search(0.3 * NOISE + A * size, size, scanner)

    assert [(effect.pattern.kind, effect.aspect) for effect in patterns.effects] == [
        (PatternKind.COLUMNS, Aspect.DIRECTION),
        (PatternKind.PREDICTION, Aspect.SIZE),
    ]
