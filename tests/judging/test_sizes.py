"""What bounds the work on wide tables and many models changes no conclusion."""

from functools import partial

import numpy as np
import polars as pl
import pytest

import anygood
from anygood.tally import reducer
from tests.reports import finding, model_of

RNG = np.random.default_rng(0)


def test_a_product_is_found_among_more_terms_than_are_paired(monkeypatch):
    monkeypatch.setattr("anygood.diagnosis.patterns.products.MAX_TERMS", 10)
    x = RNG.normal(size=(1_500, 40))
    table = pl.DataFrame(x).with_columns(predicted=5 * x[:, 0])
    missed = 0.3 * (x[:, 7] + x[:, 30]) + 2 * x[:, 7] * x[:, 30]
    text = finding(anygood.check(table, actual=5 * x[:, 0] + missed + RNG.normal(size=1_500)), "underfit").text
    assert "column_7" in text
    assert "column_30" in text


def test_a_wide_table_has_a_shorter_sample_and_exact_scores(monkeypatch):
    monkeypatch.setattr("anygood.tally.selections.SAMPLE_CELLS", 12_000)
    x = RNG.normal(size=(5_000, 5))
    report = anygood.check(pl.DataFrame(x[:, :4]), actual=9 * x[:, 0] + x[:, 4], predicted=9 * x[:, 0])
    assert model_of(report).scores["mae"].value == pytest.approx(np.abs(x[:, 4]).mean())
    assert "they use 3,000 rows" in report.to_json()


def test_among_many_models_each_meets_the_leaders(monkeypatch):
    actual = RNG.normal(0, 10, 200)
    models = {f"model {n}": actual + RNG.normal(0, 6 - n, 200) for n in range(6)}
    every = anygood.check(actual=actual, predicted=models).result
    monkeypatch.setattr("anygood.measures.comparison.LEADERS", 2)
    some = anygood.check(actual=actual, predicted=models).result
    assert some.comparison == [pair for pair in every.comparison if {pair.a, pair.b} & set(every.decision.ranking[:2])]
    assert some.decision == every.decision


def test_a_table_that_is_too_large_to_put_aside_is_read_again(monkeypatch):
    day, shop = np.divmod(np.arange(900), 9)
    table = {"date": np.datetime64("2025-01-01") + day, "shop": shop, "predicted": 50.0 + 5 * shop}
    table["actual"] = table["predicted"] + RNG.normal(size=900)
    monkeypatch.setattr("anygood.tally.first_pass.HISTORY_CELLS", 300)
    kept = anygood.check(table, group="shop")
    monkeypatch.setattr(reducer, "MOST_ASIDE_BYTES", 0)
    assert anygood.check(table, group="shop").to_dict() == kept.to_dict()


def test_only_whole_series_need_a_temporary_folder(monkeypatch, tmp_path):
    table = {"date": np.arange(600) // 3, "shop": np.arange(600) % 3, "predicted": RNG.normal(0, 9, 600)}
    check = partial(anygood.check, table, actual=table["predicted"] + RNG.normal(size=600), time="date", group="shop")
    kept = check()
    monkeypatch.setattr("anygood.reading.formats.pieces._SPOOLED_BYTES", 1)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    assert check().to_dict() == kept.to_dict()
    monkeypatch.setattr("anygood.tally.first_pass.HISTORY_CELLS", 300)
    with pytest.raises(anygood.InputError, match=r"Cannot write a temporary file.*TMPDIR"):
        check()


def test_series_without_a_test_row_are_refused():
    table = {
        "date": np.arange(60) // 3,
        "shop": np.arange(60) % 3,
        "actual": RNG.normal(size=60),
        "predicted": np.ones(60),
    }
    with pytest.raises(anygood.InputError, match="no usable test rows"):
        anygood.check(table, time="date", group="shop", split_column=["train"] * 60)


def test_training_values_that_are_given_apart_stand():
    rows = pl.DataFrame({"actual": RNG.normal(50, 5, 100), "predicted": np.full(100, 51.0)})
    report = anygood.check(rows, train=(rows.select("actual"), np.full(100, 40.0)))
    assert model_of(report).baselines[0].value == pytest.approx(np.sqrt(((rows["actual"] - 40) ** 2).mean()))
