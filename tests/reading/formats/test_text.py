import gzip
import io

import pytest

import anygood
from anygood.errors import InputError

FRENCH = "sep=;\r\nRéel;Prévu\r\n10;12\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_utf_8_needs_no_note(read, encoding):
    table = read(FRENCH.encode(encoding))
    assert (table["Réel"], table["Prévu"], table.roles.actual, table.notes) == ([10], [12], "Réel", "")


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1252", "Windows-1252"), ("utf-16", "UTF-16"), ("utf-16-le", "utf-16-le")]
)
def test_another_encoding_is_found_and_named(read, encoding, name):
    table = read(FRENCH.encode(encoding))
    assert (table["Réel"], table["Prévu"], table.roles.actual) == ([10], [12], "Réel")
    assert table.notes == f"The text is read as {name}. If its letters look wrong, change that with --encoding."


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("Málaga", "cp1252"), ("Łódź", "cp1250"), ("Москва", "cp1251"), ("名古屋", "shift_jis")],
)
def test_the_option_names_the_encoding(read, label, encoding):
    table = read(("c,y,pred\n" + f"{label},12.25,13.5\n" * 200).encode(encoding), encoding=encoding)
    assert set(table["c"]) == {label}
    assert f"read as {encoding}." in table.notes


def test_pounds_as_excel_saves_them(read):
    pounds = 'y,pred\n"£1,200.50",£900\n£35,£40\n'.encode("cp1252")
    assert read(pounds, encoding="cp1252").actual == [1200.5, 35]
    with pytest.raises(InputError, match=r"'Ł1,200\.50'.*read as cp1250.*--encoding"):
        read(pounds, encoding="cp1250")


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("shift", range(3))
def test_utf_8_whose_first_bytes_end_within_a_letter(read, shift):
    table = read("c" * (shift + 1) + ",y,p\n" + ("名古屋" * 30 + ",1,2\n") * 5)
    assert (table.frame.row(0)[0], table.notes) == ("名古屋" * 30, "")


def test_the_report_names_the_encoding_of_any_part(save, tmp_path):
    save("Réel;Prévu\n1;2\n", "parts/1.csv")
    save(FRENCH.encode("utf-16"), "parts/2.csv")
    assert "read as UTF-16" in " ".join(anygood.check(tmp_path / "parts").to_dict()["about"]["notes"])


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_ascii_is_utf_8_to_the_end(read, pack):
    late = "c,y,p\r\n" + "a,1,2\r\n" * 5000 + "Besançon,1,2\r\n" + "a,1,2\r\n" * 5000
    assert read(pack(late.encode()))["c"][5000] == "Besançon"
    with pytest.raises(InputError, match=r"^Line 5,002 of table.csv is not utf-8 text\. .*--encoding cp1252\.$"):
        read(pack(late.encode("cp1252")))


def test_a_wrong_encoding_is_not_second_guessed(read):
    with pytest.raises(InputError, match=r"Line 2 of table\.csv is not utf-8 text"):
        read(FRENCH.encode("cp1252"), encoding="utf-8")
    with pytest.raises(InputError, match="is not utf-16 text"):
        read(FRENCH.encode("utf-16-le"), encoding="utf-16")


@pytest.mark.parametrize("name", ["klingon", "hex", "", 8])
def test_an_unknown_encoding_is_refused(read, name):
    with pytest.raises(InputError, match=f"--encoding takes a name such as .*, not {name!r}"):
        read(FRENCH, encoding=name)


def test_an_open_text_file_is_decoded_already(read):
    table = read(io.StringIO(FRENCH), encoding="cp1251")
    assert (table["Réel"], table.notes) == ([10], "")
