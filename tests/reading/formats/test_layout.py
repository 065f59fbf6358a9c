import pytest

from anygood.errors import InputError
from anygood.roles import ROW

BODY = "a,10,12\nb,20,23\nc,40,41\n"
HEADER = "shop,actual,predicted\n"


@pytest.mark.parametrize(
    "text",
    [
        "Forecast report\n\n" + HEADER + BODY,
        "Forecast, final,,\n,,\n" + HEADER + BODY,
        "Exported,2024-01-31\nRows,3\nBy,Ana\n" + HEADER + BODY,
        "# made by a script, version 2\n" + HEADER + BODY,
        ",Sales,Sales\n" + HEADER + BODY,
        HEADER + ",EUR,EUR\n" + BODY,
        HEADER + "name,rides,rides\n" + BODY,
        HEADER + ",(kg),(kg)\n" + BODY,
        HEADER + "a,10,12\n\n,,\n  \nb,20,23\nc,40,41\n,,\n\n",
        HEADER + "a,10,12\n\ufeff" + HEADER + "b,20,23\nc,40,41",
        HEADER + BODY + "\nSource: the sales ledger\n",
        HEADER + BODY + "Grand Total,70,76\n",
        HEADER + BODY + ",70,76\n",
        HEADER + BODY + "\nRMSE,2.2,2.2\nMAE,,2\n",
        "Model: forest\nTrained: last week\nBy: Ana B\nRows: 3\n" + HEADER + BODY,
        HEADER + "All,70,76\n" + BODY,
        HEADER + BODY + "Average,23.33,25.33\n",
        HEADER + "a,10,12\nb,20,23\nSubtotal,30,35\nc,40,41\nSubtotal,40,41\nTotal,70,76\n",
        (HEADER + BODY).replace("\n", ",\n"),
        HEADER + BODY.replace("\n", ",\n"),
        (HEADER + BODY).replace(",", ", "),
        (HEADER + BODY).replace(",", "   "),
        (HEADER + BODY).replace(",", "|"),
        (HEADER + BODY).replace("\n", "\r"),
        (HEADER + BODY).replace("\n", "\r\r\n"),
        "| shop | actual | predicted |\n|---|---|---|\n| a | 10 | 12 |\n| b | 20 | 23 |\n| c | 40 | 41 |\n",
        '"shop" "actual" "predicted"\n"7" "a" 10 12\n"2" "b" 20 23\n"3" "c" 40 41\n',
        ",shop,actual,predicted\n0,a,10,12\n1,b,20,23\n2,c,40,41\n",
    ],
)
def test_the_table_is_found(read, text):
    table = read(text)
    assert (table["shop"], table.actual, table.predicted) == (["a", "b", "c"], [10, 20, 40], [12, 23, 41])
    assert (table[ROW], table.roles.features) == ([0, 1, 2], ("shop",))


def test_a_table_without_a_header_loses_no_row(read):
    assert read("1.5,2\n3,n/a\nx,6\n7,8\n", actual="column_1", predicted="column_2").actual == [1.5, 3, None, 7]
    assert read(",0,1\n0,5,6\n1,7,8\n", actual="0", predicted="1").actual == [5, 7]


def test_odd_names(read):
    assert read("id,2023,2024\na,1,2\nb,3,4\n", actual="2023", predicted="2024").actual == [1, 3]
    assert read("^a$,*,y,pred\nx,1,2,3\n").frame.row(0)[:4] == ("x", 1, 2, 3)
    assert read("Actual Sales\tPredicted Sales\n1 200,5\t2 300,5\n1 300,5\t2 100,5\n").actual == [1200.5, 1300.5]


def test_quotes(read):
    table = read('c,y,p\n"a,\n""b""",1,2\n5" pipe,3,4\n6" pipe,5,x\nd,7,8\n', predicted="p")
    assert table["c"] == ['a,\n"b"', '5" pipe', '6" pipe', "d"]
    assert "'x' at line 5" in table.notes
    assert read("c,y,p\n'tis,1,2\nthe boys',3,4\n").actual == [1, 3]


def test_a_short_line_is_pointed_out(read):
    assert "2 cells on line 3" in read("c,y,p\na,1,2\nb,3\nc,5,6\n").notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y,p\n1,2\n3,4,x\n", "line 3"),
        ("y,p\n1,200,900\n2,300,950\n", "line 2"),
        ("c,y,p\na,1,2\nb,3", "cut short"),
        ('c,y,p\na,1,2\n"b,3,4\nc,5,6\n', "quote opens on line 3"),
        ("y,p\n1,2\np,y\n3,4\n", "line 3 with its columns in another order"),
        ("y,p\n1,2\n3,4\n5,6\n\nplan,spent\n7,8\n", "second table starts at line 6"),
        ("y,p\n", "no rows"),
        ("\n\n", "empty"),
        pytest.param("y,p\n1," + "x" * 2_000_000 + "\n", "1,000,000 characters", id="long cell"),
        pytest.param(",".join("x" * 20_001) + "\n", "limit is 20,000", id="wide"),
    ],
)
def test_broken_tables_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
