import sys

import pytest

from benchmarks.limits import CASES, answer_to


@pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.quick])
def test_a_limit_gets_a_clear_answer_in_little_memory(tmp_path, name):
    case = CASES[name]
    case.write(tmp_path / "table")
    answer = answer_to(tmp_path / "table", case.flags)
    assert answer.suits(case), answer
    assert answer.megabytes < 1024
