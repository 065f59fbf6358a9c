"""The first seeds of `benchmarks/sweep.py`, and proof that it notices a wrong number."""

from dataclasses import replace

import polars as pl
import pytest

import anygood
from benchmarks.sweep import run_case
from benchmarks.sweep_cases import Case
from benchmarks.sweep_oracle import check_numbers

SEEDS_A_TEST = 16


@pytest.mark.parametrize("start", range(0, 3 * SEEDS_A_TEST, SEEDS_A_TEST))
def test_awkward_cases_agree_with_numpy_or_are_refused(start, tmp_path):
    judged = 0
    for seed in range(start, start + SEEDS_A_TEST):
        print("seed", seed)
        judged += run_case(seed, tmp_path)
    assert judged > SEEDS_A_TEST / 3


@pytest.mark.parametrize(
    ("changed", "message"),
    [({"p": [1.5, 2, 3, 5.0001]}, "mae is"), ({"kind": list("abab")}, "by kind"), ({"hi": [2.0, 3, 4, 3]}, "coverage")],
)
def test_the_sweep_notices_a_report_on_other_values(changed, message):
    table = {"y": [1.0, 2, 3, 4], "p": [1.5, 2, 3, 5], "kind": list("aabb"), "lo": [0.0] * 4, "hi": [2.0, 3, 4, 5]}
    options = {"actual": "y", "predicted": ["p"], "by": ["kind"], "lower": "lo", "upper": "hi"}
    case = Case("check", pl.DataFrame(table), options)
    report = anygood.check(case.table, **options)
    check_numbers(case, report)
    with pytest.raises(AssertionError, match=message):
        check_numbers(replace(case, table=pl.DataFrame(table | changed)), report)
