import pickle
import re
import threading
from datetime import date

import polars as pl
import pytest

import anygood
from anygood.errors import InputError
from anygood.options import parse_options
from anygood.reading import read_predictions, table_of
from anygood.reading.formats import text
from anygood.roles import ROW, SPLIT

pytestmark = pytest.mark.usefixtures("small_blocks")


@pytest.mark.parametrize(
    ("usual", "last", "first_value", "last_value"),
    [
        ("1", "1.4", 1, 1.4),
        ("1", "1,4", 1, 1.4),
        ("1.251", "1.234,5", 1251, 1234.5),
        ("1.251", "0.5", 1.251, 0.5),
        ("1,5", "1.234", 1.5, 1234),
        ("1.5", "($1,200)", 1.5, -1200),
        ("", "2.5", None, 2.5),
    ],
)
@pytest.mark.parametrize("role", ["y", "x"])
def test_a_form_that_first_appears_on_the_last_line(read, usual, last, first_value, last_value, role):
    other = "x" if role == "y" else "y"
    values = read(f"{role};{other};pred\n" + f"{usual};2;1\n" * 600 + f"{last};2;1\n")[role]
    assert values == [first_value] * 600 + [last_value]


def test_late_dates_accents_and_labels(read):
    rows = "02/03/2024,7,a,1,1\n" * 300 + "02/13/2024,007,Besançon élégant,1,1\n"
    table = read(("date,shop,c,y,p\n" + rows).encode("cp1252"), by="shop", encoding="cp1252")
    assert table.frame.row(0)[:2] == (date(2024, 2, 3), "7")
    assert table.frame.row(-1)[:3] == (date(2024, 2, 13), "007", "Besançon élégant")


def test_late_faults_name_their_line(read):
    start = 'c,y,p\n"two\nlines",1,1\n' + "a,1,1\n" * 900
    assert "'oops' at line 904" in read(start + "a,oops,1\n").notes
    with pytest.raises(InputError, match="line 904"):
        read(start + "a,1,1,1\n")
    with pytest.raises(InputError, match="mixes numbers"):
        read("y;p\n" + "1.5;1\n" * 900 + "1,5;1\n")


def scanned(table, columns=None):
    batches = []
    return table.scan(batches.append, columns), batches


def test_a_pass_returns_the_corrected_table_and_leaves_its_own_unchanged(save):
    table = read_predictions(save("x,y,pred\n" + "1,1,1\n" * 900 + "1.5,1,1\n"), parse_options({})).table
    first, _ = scanned(table)
    assert (first.retyped, table.head["x"].dtype, first.table.head["x"].dtype) == (True, pl.Int64, pl.Float64)
    second, batches = scanned(first.table)
    assert not second.retyped
    assert {batch.schema == first.table.head.schema for batch in batches} == {True}
    with pytest.raises(InputError, match="not those that were judged"):
        list(table.batches())


def test_a_pass_returns_what_it_met(read):
    table = read("c,y,p\n" + "a,1,2\n" * 900 + "a,oops,2\nb,1\nTotal,901,1802\n").opened
    met = scanned(table)[0].table
    assert (table.notes, table.dropped, met.dropped) == ((), {}, {"totals row": 1})
    assert [re.search(r"line (\d+)", note)[1] for note in met.notes] == ["903", "904", "902"]


@pytest.mark.parametrize("ending", ["", "\n\nTotal,900,1800\n"])
def test_every_pass_gives_the_same_rows_and_counts(read, ending):
    first = read("c,y,p\n" + "a,1,2\n" * 900 + ending)
    table = first.opened
    for columns in (["p"], ["c"], ["p", "c"]):
        done, batches = scanned(table, columns)
        table = done.table
        assert pl.concat(batches).equals(first.frame[[*columns, ROW]])
        assert pl.concat(table.batches(columns)).equals(first.frame[[*columns, ROW]])
        assert table.dropped == ({"totals row": 1} if ending else {})
    assert first[ROW] == list(range(900))


@pytest.mark.parametrize("options", [{}, {"by": "x"}, {"by": "size", "time": "t"}])
@pytest.mark.parametrize("in_train", [False, True])
def test_late_cells_give_the_report_of_a_table_read_at_once(save, monkeypatch, options, in_train):
    rows = [f"{n},{n % 3},{n % 5},{n % 7},{n % 11}\n" for n in range(900)]
    rows[400], rows[800] = "400,007,1,2.5,1\n", "800,1,0.5,1,oops\n"
    late = save("t,x,size,y,pred\n" + "".join(rows))
    data, train = (save("t,x,size,y,pred\n" + "".join(rows[:300]), "plain.csv"), late) if in_train else (late, None)
    streamed = anygood.check(data, train=train, **options).to_dict()
    monkeypatch.setattr(text, "FIRST_BYTES", 2**20)
    whole = anygood.check(data, train=train, **options).to_dict()
    assert (streamed["rows"], streamed["about"]) == (whole["rows"], whole["about"])
    for part, scores in whole["models"]["pred"]["metrics"].items():
        assert streamed["models"]["pred"]["metrics"][part]["mae"]["value"] == pytest.approx(scores["mae"]["value"])


def test_a_clean_file_is_parsed_once_beyond_its_first_blocks(save, monkeypatch):
    parsed, read_csv = [], pl.read_csv

    def counting(*arguments, **keywords):
        parsed.append(read_csv(*arguments, **keywords))
        return parsed[-1]

    monkeypatch.setattr(pl, "read_csv", counting)
    anygood.check(save("y,p\n" + "1.5,2.5\n3.5,1.5\n" * 2000))
    assert 4000 <= sum(frame.height for frame in parsed) < 4400


def test_an_abandoned_pass_leaves_no_thread(read):
    table, threads = read("y,p\n" + "1,2\n" * 900).opened, threading.active_count()
    batches = table.batches()
    next(batches)
    batches.close()
    assert threading.active_count() == threads


def test_a_late_test_row_displaces_the_validation_rows(read):
    start = "split,y,p\n" + "Train,1,1\nval,1,1\n" * 200
    assert read(start)[SPLIT][:2] == ["train", "test"]
    assert read(start + "TEST,1,1\n")[SPLIT][-3:] == ["train", None, "test"]


def test_typing_travels_to_another_process(read):
    raw = pl.DataFrame({" y": [1, 2], "pred": ["$1", "$2"], "is_test": [False, True]})
    typed = pickle.loads(pickle.dumps(read(raw).opened.typing))(raw.reverse())
    assert typed.to_dict(as_series=False) == {
        "y": [2, 1],
        "pred": [2, 1],
        "is_test": [True, False],
        SPLIT: ["test", "train"],
    }
    assert typed["y"].dtype == pl.Float64


def test_a_typed_frame_is_served_unchanged():
    frame = pl.DataFrame({"a": [" x", ""], "b": [1, 2], ROW: [5, 9]})
    assert next(table_of(frame, "t").batches(["a"])).equals(frame[["a", ROW]])
