import numpy as np
import polars as pl
import pytest

import anygood
from anygood.errors import InputError
from anygood.fitting import running_date
from anygood.roles import Roles


def days(n):
    return np.datetime64("2020-01-01") + np.arange(n)


def related(report):
    return next((each for each in report.findings if each.code == "related_rows"), None)


def walks(name):
    steps = np.random.default_rng(0).normal(size=(600, 4))
    return pl.DataFrame(steps.cumsum(axis=0), ["a", "b", "c", "y"]).with_columns(pl.Series(name, days(600)))


def visits(seed=0, own_effect=1.0, signal=0.0, name="patient_id"):
    """Six visits for each patient, whose height and weight stay the same."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(150), 6)
    height, weight, level = rng.normal(size=(3, 150))[:, patient]
    y = own_effect * level + signal * height + rng.normal(0, 0.7, 900)
    return pl.DataFrame({name: [f"P{each}" for each in patient], "height": height, "weight": weight, "y": y})


@pytest.mark.parametrize("name", ["order_date", "datetime_utc"])
def test_unrelated_walks_are_split_by_time_and_are_poor(name):
    report = anygood.fit(walks(name), "y", model="boosting")
    assert report.result.verdict.level == "poor"
    assert any(note.startswith(f"Split by time ({name})") for note in report.result.about.notes)
    assert f"y runs along {name}, so it was tested on later rows." in report.result.models["boosting"].answers[0].text


@pytest.mark.parametrize("options", [{"time": "none"}, {"split": "random"}])
def test_the_user_can_keep_a_random_split(options):
    notes = anygood.fit(walks("order_date"), "y", **options).result.about.notes
    assert any(note.startswith("Split at random") for note in notes)


def test_a_date_that_orders_nothing_is_passed_over():
    roles = Roles("y", features=("signup", "x"))
    for seed in range(40):
        rng, rows = np.random.default_rng(seed), 40 + 20 * seed
        x = rng.normal(size=rows)
        frame = pl.DataFrame({"signup": rng.choice(days(300), rows), "x": x, "y": x + rng.standard_t(2, rows)})
        assert running_date(frame, roles) is None


def test_a_trend_shows_behind_unequal_shops():
    rng = np.random.default_rng(0)
    shop, day = np.divmod(np.arange(1_000), 50)
    y = 100 * shop + 0.1 * day + rng.normal(size=1_000)
    frame = pl.DataFrame({"sold_on": days(50)[day], "shop": shop.astype(str), "y": y})
    assert running_date(frame, Roles("y", features=("sold_on", "shop"))) == "sold_on"


@pytest.mark.parametrize("options", [{}, {"model": "boosting", "features": "height,weight"}, {"cv": 3}])
def test_a_model_that_recalls_its_patients_is_warned(options):
    report = anygood.fit(visits(), "y", **options)
    finding = related(report)
    assert (finding.severity, finding.evidence["label"]) == ("warning", "patient_id")
    assert finding.evidence["new_rmse"] > 0.95 * np.hypot(1, 0.7)
    assert "it fails on a new patient_id" in report.result.models[report.best].answers[0].text.lower()


def test_a_sound_model_of_patients_is_not_warned(fit):
    for seed in range(15):
        assert not fit(visits(seed, signal=1), features="height,weight").training.held_out
    assert not fit(visits(own_effect=0, signal=1), features="height,weight", model="boosting").training.held_out


def test_a_category_is_no_identifier_and_the_search_can_be_switched_off(fit):
    assert not fit(visits(name="city")).training.held_out
    assert not fit(visits(), seek_identifiers=False).training.held_out


def test_a_date_in_the_year_10000_is_refused():
    dates = np.datetime64("9999-12-22") + np.arange(40)
    with pytest.raises(InputError, match="outside the years 1 to 9999 in row 10"):
        anygood.fit(pl.DataFrame({"date": dates, "y": np.arange(40.0)}), "y")
