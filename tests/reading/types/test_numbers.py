import math

import pytest

from anygood.errors import InputError


def column(cells, separator=";"):
    return f"y{separator}pred\n" + "".join(f'"{cell}"{separator}1\n' for cell in cells)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.250,50", "980,00"], [1250.5, 980]),
        (["1,250.50", "980"], [1250.5, 980]),
        (["1.250", "2.000.000"], [1250, 2e6]),
        (["1,250", "0,5"], [1.25, 0.5]),
        (["1.250", "980"], [1250, 980]),
        (["1 250,5", "2\u00a0000", "3\u202f000\u202f000"], [1250.5, 2000, 3e6]),
        (["1'250.5", "2’000"], [1250.5, 2000]),
        (["12,34,567.5", "1,000"], [1234567.5, 1000]),
        (["$1,200", "($300)", "-$50", "$-5", "$ (7)", "$ -"], [1200, -300, -50, -5, -7, 0]),
        (["1.200 €", "€ 5", "12,- €", "-3 EUR"], [1200, 5, 12, -3]),
        (["R$ 1.200,5", "CHF 3", "4 kr", "USD5"], [1200.5, 3, 4, 5]),
        (["−5", "–6", "7-", "+8", "- 9"], [-5, -6, -7, 8, -9]),
        (["12%", "-0.5 %", "(3%)"], [0.12, -0.005, -0.03]),
        (["1,5E+03", "2e-2"], [1500, 0.02]),
        (["１２．５", "'13", "  14 "], [12.5, 13, 14]),
        (["[1.23]", "[[2.]]", "tensor(1.23)", "tensor([-4.], grad_fn=<AddBackward0>)"], [1.23, 2, 1.23, -4]),
        (["np.float32(1.5)", "array([2.5], dtype=float32)", "Decimal('3.5')"], [1.5, 2.5, 3.5]),
        (["tf.Tensor(1.5, shape=(), dtype=float32)", "tensor(2.5, device='cuda:0')"], [1.5, 2.5]),
        (["1", "inf", "-Inf", "Infinity"], [1, math.inf, -math.inf, math.inf]),
    ],
)
def test_numbers_as_people_write_them(read, cells, values):
    assert read(column(cells)).actual == pytest.approx(values)


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", "null", "None", "-", "?", ".", "<NA>", "\\N"])
def test_missing_values_are_null_without_a_note(read, gap):
    table = read(column(["1", gap, "3"]))
    assert (table.actual, table.notes) == ([1, None, 3], "")


@pytest.mark.parametrize("cell", ["about 2", "#DIV/0!", "#N/A", "1-2", "--2", "1.2.3", "[1, 2]", "<5", "1 2", "2k"])
def test_an_unreadable_cell_is_null_and_named(read, cell):
    table = read(column(["1.5", cell, "3"]))
    assert table.actual == [1.5, None, 3]
    assert f"{cell!r} at line 3" in table.notes


@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize(("mark", "point", "comma"), [(".", 1.251, 1251), (",", 1251, 1.251)])
def test_an_ambiguous_number_needs_the_option(read, separator, mark, point, comma):
    text = column([f"1{mark}251", f"2{mark}302"], separator)
    with pytest.raises(InputError, match=r"two ways.*--decimal"):
        read(text)
    assert read(text, decimal="point").actual[0] == point
    assert read(text, decimal=",").actual[0] == comma


def test_another_column_or_the_separator_settles_the_mark(read):
    assert read("y;pred\n1.251;3,5\n2.302;4\n").actual == [1251, 2302]
    assert read("y;pred\n1.251;3.5\n2.302;4\n").actual == [1.251, 2.302]
    assert read('y,pred\n1.251,"1,251"\n2.302,4\n').frame.row(0)[:2] == (1.251, 1251)


def test_two_decimal_marks_in_one_column_are_refused(read):
    with pytest.raises(InputError, match=r"mixes numbers such as '1\.5' and '2,5'"):
        read(column(["1.5", "2,5"]))


def test_a_column_of_words_is_refused(read):
    with pytest.raises(InputError, match="'y' holds text such as 'cat'"):
        read(column(["cat", "dog"]), actual="y")


def test_labels_stay_text(read):
    table = read("c,y,pred\nNA,1,1\nEU,1,1\n007,1,1\n7,1,1\n,1,1\n Male,1,1\nMale,1,1\n", by="c")
    assert table["c"] == ["NA", "EU", "007", "7", None, "Male", "Male"]
    assert read("c,y,pred\n007,1,1\n7,1,1\n")["c"] == ["007", "7"]
    assert read("c,y,pred\n1.10,1,1\n1.1,1,1\n", group="c")["c"] == ["1.10", "1.1"]
    assert read("c,y,pred\n" + "1,1,1\n2,1,1\n" * 30 + "3+,1,1\n" * 2)["c"][-1] == "3+"
    assert read("c,y,pred\nZu\u0308rich,1,1\nZürich,1,1\n")["c"] == ["Zürich"] * 2


def test_doubtful_features_are_pointed_out(read):
    rows = "".join(f"{'<5' if n % 4 == 0 else n},{'North' if n else 'NORTH'},1,1\n" for n in range(40))
    notes = read("dose,area,y,pred\n" + rows).notes
    assert "'dose' mixes numbers with text such as '<5'" in notes
    assert "'NORTH' and 'North'" in notes
