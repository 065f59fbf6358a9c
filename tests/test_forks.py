"""A forked process gives a result, or at once an error that names the way out."""

import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")

SCRIPT = """
import json, multiprocessing, sys
import numpy as np, polars as pl, anygood

table = {"actual": [10.0, 20.0, 30.0, 45.0], "predicted": [13.0, 19.0, 32.0, 43.0]}
many = np.arange(1_200_000.0)

def attempt(code):
    try:
        return eval(code)
    except RuntimeError as error:
        return "spawn" if "spawn" in str(error) else repr(error)

exec(sys.argv[1])
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(json.dumps(pool.map_async(attempt, sys.argv[2:]).get(timeout=100)))
"""
MAE = "anygood.check(table).metrics.filter(metric='mae')['value'].item()"


def in_a_fork(before, *calls):
    command = [sys.executable, "-c", SCRIPT, before, *calls]
    environment = os.environ | {"PYTHONWARNINGS": "ignore"}
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, env=environment, check=True).stdout)


def test_a_fork_before_any_use_works():
    assert in_a_fork("anygood.check, anygood.fit, anygood.score(many, many)", MAE, MAE) == [2, 2]


def test_a_fork_after_use_refuses_only_what_would_hang():
    before = "report = anygood.fit(table, 'actual', test_size=0); anygood.score(many, many)"
    refused = [MAE, "anygood.fit(table, 'actual')", "anygood.demo()", "report.rows", "report.predict(table)"]
    refused += ["report.metrics", "anygood.score(pl.Series(many).to_frame(), many)"]
    working = ["anygood.score(many, many + 2).mae", "anygood.score(*table.values()).mae", "report.to_dict()['schema']"]
    working += ["anygood.score(pl.Series(many), pl.Series(many + 2)).mae", "report.to_markdown()[0]"]
    assert in_a_fork(before, *refused, *working) == ["spawn"] * len(refused) + [2, 2, 1, 2, "#"]


def test_a_fork_after_the_users_own_use_of_polars_is_refused():
    assert in_a_fork("pl.DataFrame(table).group_by('actual').len()", MAE) == ["spawn"]
