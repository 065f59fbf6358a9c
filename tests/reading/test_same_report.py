"""One awkward table gives the same report in whatever form it comes."""

import json
import os
import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import anygood

SEEDS = range(int(os.environ.get("ANYGOOD_TABLES", 3)))
LABELS = ["Total", "Mean", "Average", "All", "Mae", "Sum of parts", "'Hamlet'", "'90s", "Kids'", "O'Brien", '5" pipe']
LABELS += ['"quoted"', "Smith, John", "a;b", "two\nlines", "São Paulo", "東京", "#1", "back\\slash", "Source: us"]
NAMES = ["Sepal.Length", "lot area", "owner's", "a.b.c", "loss", "delta", "index", "size (m²)", 'in "quotes"', "x,y"]


def awkward_table(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(40, 200))
    centre, spread = [(300, 1), (0, 1), (50, 20), (1e6, 1e5)][rng.integers(4)]
    y = rng.normal(centre, spread, rows)
    label, other, number = map(str, rng.choice(NAMES, 3, replace=False))
    columns = {
        label: rng.choice(rng.choice(LABELS, 6, replace=False), rows),
        other: rng.choice(rng.choice(LABELS, 3, replace=False), rows),
        number: rng.normal(size=rows).round(4),
        "actual": y.round(2),
        "pred.v1": (y + rng.normal(0, spread / 2, rows)).round(2),
    }
    if rng.random() < 0.5:
        columns["date"] = [date(2024, 1, 1) + timedelta(days) for days in range(rows)]
    frame = pl.DataFrame(columns)
    holes = (pl.when(pl.Series(rng.random(rows) > 0.04)).then(pl.col(name)) for name in (other, number, "pred.v1"))
    return frame.with_columns(holes), label


def forms(frame, folder):
    pandas = pd.DataFrame(frame.to_dict(as_series=False))
    yield from {"pandas": pandas, "lazy": frame.lazy(), "arrow": frame.to_arrow()}.items()
    writers = {
        "polars.csv": frame.write_csv,
        "pandas.csv": lambda path: pandas.to_csv(path, index=False),
        "table.xlsx": lambda path: pandas.to_excel(path, index=False),
        "table.parquet": frame.write_parquet,
        "table.arrow": frame.write_ipc,
        "table.json": frame.write_json,
        "table.jsonl": frame.write_ndjson,
    }
    for name, write in writers.items():
        write(folder / name)
        yield name, folder / name


def contents(report):
    """Give all of a report but where it came from. A workbook also notes its blanks, which may be errors."""
    # Only a text file or a sheet has lines, and in these the first row stands on the second.
    text = re.sub(
        r"\b(line|row) (\d+)", lambda found: f"row {int(found[2]) - 2 * (found[1] == 'line')}", report.to_json()
    )
    whole = json.loads(
        re.sub(r'"line": \d+', '"line": null', text), parse_float=lambda number: float(f"{float(number):.9g}")
    )
    whole.pop("options", None)
    whole["about"].pop("source")
    whole["about"]["notes"] = [note for note in whole["about"]["notes"] if not note.startswith("Kept ")]
    whole["about"]["notes"] = [note for note in whole["about"]["notes"] if "an error or a blank" not in note]
    return whole


@pytest.mark.parametrize("seed", SEEDS)
def test_every_form_gives_the_same_report(tmp_path, seed):
    frame, label = awkward_table(seed)
    first = anygood.check(frame, by=label)
    expected, errors = contents(first), (frame["actual"] - frame["pred.v1"]).drop_nulls()
    assert (first.result.rows.read, first.result.rows.used) == (frame.height, len(errors))
    assert expected["models"]["pred.v1"]["metrics"]["all"]["mae"]["value"] == pytest.approx(errors.abs().mean())
    for name, data in forms(frame, tmp_path):
        report = anygood.check(data, by=label)
        assert report.rows[frame.columns].rows() == frame.rows(), name
        assert contents(report) == expected, name
