"""A report that is sent on holds only what it needs."""

import json
import pickle
from datetime import date, timedelta
from itertools import product

import numpy as np
import polars as pl
import pytest

import anygood
from anygood.cli import main
from anygood.judging.personal import is_personal

ROWS = 400
NAMES = [f"Zq{first} Zq{last}" for first, last in product("abcdefghijklmnopqrst", repeat=2)]
# Every name, email and phone number below holds one of these.
SECRETS = ("Zq", "zq", "7946095", "7,946,095", "7946 ")


def people(person):
    """Orders by some people. The first of them is always predicted far too low."""
    rng = np.random.default_rng(0)
    size = rng.uniform(10, 100, ROWS)
    return pl.DataFrame(
        {
            "email_id": [f"zq{n}@example.com" for n in person],
            "name": [NAMES[n] for n in person],
            "phone_number": 7946095000 + person,
            "contact": [f"+44 20 7946 {n:04}" for n in person],
            "size": size,
            "actual": 2 * size + rng.normal(size=ROWS) + 60 * (person == 0),
            "predicted": 2 * size,
        }
    )


def leaks(report):
    views = [report.to_html(), report.to_markdown(), report.to_json(), repr(report)]
    pickled = pickle.dumps(report)
    found = [secret for secret in SECRETS for view in views if secret in view]
    return found + [secret for secret in (b"Zqa Zq", b"@example", b"+44 20") if secret in pickled]


def codes(report):
    return {finding.code for finding in report.findings}


def test_one_row_a_person():
    report = anygood.check(table := people(np.arange(ROWS)))
    assert leaks(report) == []
    assert not any(secret in report._repr_html_() for secret in SECRETS)
    assert report.result.about.columns.id is None
    assert "(row 0)" in next(finding.text for finding in report.findings if finding.code == "outliers")
    assert report.result.models["predicted"].worst[0].columns == {}
    assert report.result.about.notes[-1].endswith("personal details: email_id, name, phone_number and contact.")
    assert report.rows.select(table.columns).equals(table)


def test_no_finding_names_a_person_unless_the_column_is_named():
    table = people(np.arange(ROWS) % 12)
    assert leaks(anygood.check(table)) == []
    named = anygood.check(table, by="name")
    assert any(NAMES[0] in finding.text for finding in named.findings)
    assert "@example" not in named.to_json()


def test_a_fitted_model_holds_no_person_unless_the_column_is_named():
    table = people(np.arange(ROWS) % 12).drop("predicted")
    report = anygood.fit(table, "actual")
    assert leaks(report) == []
    assert list(report.result.models["linear"].coefficients) == ["intercept", "size"]
    assert anygood.fit(table, "actual", show="name").model.features == ("size",)
    assert anygood.fit(table, "actual", features="size,name").model.features == ("size", "name")


def test_notes_and_pickles_quote_no_person(tmp_path):
    table = people(np.arange(ROWS) % 12).cast({"phone_number": pl.String, "actual": pl.String})
    table[3, "name"], table[4, "phone_number"], table[5, "actual"] = (
        NAMES[0].lower(),
        "7946095 x2",
        "ask zq@example.com",
    )
    (folder := tmp_path / "Zqa Zqb").mkdir()
    table.write_csv(folder / "orders.csv")
    report = anygood.check(folder / "orders.csv")
    assert leaks(report) == []
    assert any("'ask (an email)' at line 7" in note for note in report.result.about.notes)


def test_series_that_are_guessed_to_be_people_are_numbered():
    table = people(np.arange(ROWS) % 10).select("actual", "predicted", unique_id="email_id", ds=np.arange(ROWS) // 10)
    report = anygood.check(table[200:], train=table[:200])
    assert report.result.about.columns.group == ("unique_id",)
    assert leaks(report) == []
    assert any("unique_id is no. 1" in finding.text for finding in report.findings)
    assert report.rows["unique_id"][0] == "zq0@example.com"


def test_an_id_that_the_user_names_is_shown():
    report = anygood.check(people(np.arange(ROWS)), id="email_id")
    assert report.worst["id"][0] == "zq0@example.com"


def test_worst_rows_carry_what_places_them_and_what_findings_name():
    rng = np.random.default_rng(1)
    predicted, zone = rng.uniform(50, 150, ROWS), rng.choice(list("abcde"), ROWS)
    table = {
        "order_id": np.arange(ROWS) + 1000,
        "date": [date(2024, 1, 1) + timedelta(row // 20) for row in range(ROWS)],
        "shop": np.arange(ROWS) % 20,
        "kind": rng.choice(["x", "y"], ROWS),
        "zone": zone,
        "salary": rng.uniform(size=ROWS),
        "actual": predicted + rng.normal(size=ROWS) * np.where(zone == "a", 6, 1),
        "predicted": predicted,
    }
    report = anygood.check(table, group="shop", by="kind")
    worst = report.result.models["predicted"].worst[0]
    assert "weak_segment" in codes(report)
    assert worst.id == worst.row + 1000
    assert worst.columns == {name: table[name][worst.row] for name in ("date", "shop", "kind", "zone")}


def test_show_adds_up_and_reaches_every_view(tmp_path, capsys):
    extra = {f"extra {n}": pl.lit(f"value-{n}") for n in range(7)}
    people(np.arange(ROWS)).with_columns(**extra).write_csv(path := tmp_path / "orders.csv")
    flags = ["--show", ",".join(extra), "--show", "Name", "-o", str(tmp_path / "report.md")]
    assert main(["check", str(path), *flags, "--json"]) == 0
    saved = json.loads(capsys.readouterr().out)
    assert list(saved["models"]["predicted"]["worst"][0]["columns"]) == [*extra, "name"]
    assert all(text in (tmp_path / "report.md").read_text("utf-8") for text in ("value-6", NAMES[0]))
    with pytest.raises(anygood.InputError, match="Did you mean 'name'"):
        anygood.check(path, show="nam")


@pytest.mark.parametrize(
    ("name", "values", "personal"),
    [
        ("comment", ["fine", "fine", "write to ann@example.com"], True),
        ("x", ["(555) 010-4477", "555-010-4478", None], True),
        ("x", ["020 7946 0958", "+1 555 010 4477"], True),
        ("Home Phone", [5550104477.0, None, 5550104478.0], True),
        ("tel_no", ["010-4477", "010-4478"], True),
        ("customerName", ["Ann", "Bo", "Ann"], True),
        ("id", NAMES[:20], True),
        ("patient", NAMES[:20] * 3, True),
        ("phone", [0, 1, 1], False),
        ("phone", ["yes", "no"], False),
        ("mobile_revenue", [12345678, 23456789], False),
        ("mobile", [12345678.5, 23456789.25], False),
        ("product_name", NAMES[:20], False),
        ("name", ["Alpha", "Beta"] * 10, False),
        ("customer", ["Small Business", "Large Firm"] * 10, False),
        ("customer_id", [f"C {n}" for n in range(20)], False),
        ("day", ["2024-01-02", "2024-01-03"], False),
        ("change", ["+1 234 567", "-2 345 678"], False),
        ("name", pl.Series([None, None], dtype=pl.String), False),
    ],
)
def test_a_heading_and_its_cells_tell_a_personal_column(name, values, personal):
    assert is_personal(pl.Series(name, values)) is personal
