import csv
import io
import random
import subprocess
import sys

import pytest

from anygood.errors import InputError
from anygood.reading.formats.dialect import Dialect
from anygood.reading.formats.parsing import cells_of
from anygood.reading.formats.quoting import unquote


@pytest.mark.parametrize("seed", range(5))
def test_cells_and_lines_agree_with_the_standard_library(seed):
    rng = random.Random(seed)
    cells = ["", "a", '5" pipe', '"a,b"', '"a""b"', '""', '"two\nlines"', '"a" b', ' "x, ""y"""', "é", '"\n\n"']
    text = "".join(",".join(rng.choices(cells, k=rng.randint(1, 4))) + "\n" for _ in range(200))
    reader = csv.reader(io.StringIO(text), skipinitialspace=True)
    rows, last_lines = zip(*((row or [""], reader.line_num) for row in reader), strict=True)
    found = unquote(text.encode(), Dialect(), 1, "t")
    assert found.lines.to_list() == [line + 1 for line in (0, *last_lines[:-1])]
    assert found.widths.to_list() == list(map(len, rows))
    assert cells_of(found, 4).fill_null("").rows() == [(*row, "", "", "")[:4] for row in rows]


def test_apostrophes_swallow_no_rows(read):
    labels = ["'Hamlet'", *["plain"] * 60, "'90s", *["plain"] * 60, "Kids'", "plain"]
    table = read("c,y,p\n" + "".join(f"{label},{n},1\n" for n, label in enumerate(labels)))
    assert table.actual == list(range(len(labels)))
    assert table["c"][61] == "'90s"


def test_single_quotes_hold_a_separator(read):
    assert read("'c','y','p'\n'a,b',1,2\n'it''s',3,4\n")["c"] == ["a,b", "it's"]


def test_an_open_quote_that_a_later_one_would_close_is_refused(read):
    with pytest.raises(InputError, match=r"quote opens on line 3 .* within a cell on line 5"):
        read('c,y,p\na,1,2\n"b,3,4\nc,5,6\n"d",7,8\n')


def test_an_empty_quoted_cell_between_spaces_keeps_its_place(read):
    assert read('c y p\n"a  b" 1 2\n"" 3   4\n  d 5 6 \n').frame.drop("p").rows() == [
        ("a  b", 1, 0),
        (None, 3, 1),
        ("d", 5, 2),
    ]


def test_a_plain_file_does_not_wait_for_clevercsv(save):
    code = "import sys, anygood; anygood.check(sys.argv[1]); print('clevercsv' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, save("y,p\n1,2\n3,5\n")], capture_output=True, text=True)
    assert done.stdout == "False\n"


def titles(labels):
    return "title,y,p\n" + "".join(f"{label},{n},1\n" for n, label in enumerate(labels))


@pytest.mark.parametrize("blocks", ["one", "small_blocks"])
def test_a_label_in_single_quotes_is_no_evidence(read, request, blocks):
    if blocks != "one":
        request.getfixturevalue(blocks)
    labels = ["plain"] * 400
    labels[2], labels[100], labels[301], labels[350] = "'Hamlet'", "'90s", "Kids'", '"Smith, John"'
    table = read(titles(labels))
    assert table.actual == list(range(400))
    assert table["title"] == [label.strip('"') for label in labels]


def test_single_quotes_that_even_out_the_rows_are_evidence(read):
    assert read(titles(["a", "'Smith, John'", "c"]))["title"] == ["a", "Smith, John", "c"]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("plain", [0, 500])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"5\" pipe"', '5" pipe'),
        (r'"12\""', '12"'),
        (r'"a\",b"', 'a",b'),
        (r'"say \"hi\", C:\\"', 'say "hi", C:\\'),
        (r'"C:\data\"', "C:\\data\\"),
        (r'"a\""b"', r"a\"b"),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_it_must(read, plain, written, meant):
    table = read(titles(["a"] * plain + [written, "b", written, "c"]))
    assert table["title"] == ["a"] * plain + [meant, "b", meant, "c"]


@pytest.mark.parametrize("between", [0, 50])
def test_two_stray_quotes_do_not_make_one_row_of_many(read, between):
    with pytest.raises(InputError, match=f"quote opens on line 3 .* down to line {between + 4}"):
        read(titles(["a", '"Big', *["b"] * between, '12"', "c"]))


def test_an_address_on_two_lines_is_one_cell(read):
    assert read(titles(['"Flat 2, 14, High St\nLeeds"', "b"])).actual == [0, 1]
