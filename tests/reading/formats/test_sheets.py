import io
import random
import struct
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart

from anygood.errors import InputError
from anygood.reading.formats.sheets.excel import excel_outlines
from anygood.reading.formats.sheets.outline import MergedCell, SheetOutline

ENGINES = ["openpyxl", "xlsxwriter", "odf"]
INDEX = pd.MultiIndex.from_product([["north", "south"], [2023, 2024], range(30)], names=["area", "year", "shop"])
FRAME = pd.DataFrame({"y": np.arange(120) / 8, "pred": np.arange(120) / 4}, index=INDEX)


def written(write, **options):
    buffer = io.BytesIO()
    write(buffer, **options)
    return buffer.getvalue()


def book(rows=((1, 2), (3, 5))):
    made = openpyxl.Workbook()
    for row in [("y", "pred"), *rows]:
        made.active.append(row)
    return made


def rewritten(content, member, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return buffer.getvalue()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("corner", [0, 2])
def test_merged_cells_of_a_multiindex(read, engine, corner):
    table = read(written(FRAME.to_excel, engine=engine, startrow=corner, startcol=corner))
    assert table["area"] == ["north"] * 60 + ["south"] * 60
    assert table["year"] == ([2023] * 30 + [2024] * 30) * 2
    assert table.actual == FRAME["y"].tolist()


@pytest.mark.parametrize("engine", ENGINES)
def test_columns_of_two_levels(read, engine):
    table = read(written(pd.concat({"sales": FRAME}, axis=1).to_excel, engine=engine))
    assert (table["area"], table.actual) == (["north"] * 60 + ["south"] * 60, FRAME["y"].tolist())


def test_only_merged_blanks_are_filled_and_a_tall_row_is_one_case(read):
    made = book([(1, 2, "a"), (3, 4), (5, 6), (7, 8, "b"), (), (9, 10, "c")])
    made.active["C1"] = "shop"
    for cells in ("C2:C3", "A5:A6", "B5:B6", "C5:C6"):
        made.active.merge_cells(cells)
    table = read(written(made.save))
    assert (table.actual, table["shop"]) == ([1, 3, 5, 7, 9], ["a", "a", None, "b", "c"])


def test_a_chart_sheet_is_passed_over_in_silence(read, capfd):
    made = book()
    made.create_chartsheet("chart", 0).add_chart(BarChart())
    assert read(written(made.save)).actual == [1, 3]
    with pytest.raises(InputError, match="no rows in the sheet 'chart'"):
        read(written(made.save), sheet=1)
    assert capfd.readouterr() == ("", "")


def test_a_far_cell_counts_only_with_a_value_and_on_a_sheet_that_is_read(read):
    made = book()
    made.active["XFD1048576"].number_format = "0.00"
    made.active["ZZ500"] = "stray"
    made.create_sheet("other")["XFD5000"] = "stray"
    assert read(written(made.save), sheet=1).actual == [1, 3]
    with pytest.raises(InputError, match=r"'other' reaches row 5,000 and column XFD.*--sheet"):
        read(written(made.save))


def test_a_far_cell_in_an_ods_file(read):
    content = written(FRAME.to_excel, engine="odf")
    gap = '<table:table-row table:number-rows-repeated="4878"><table:table-cell/></table:table-row>'
    gap += '<table:table-row><table:table-cell table:number-columns-repeated="16383"/>'

    def ending_with(cell):
        end = f"{gap}{cell}</table:table-row></table:table>".encode()
        return rewritten(content, "content.xml", lambda text: text.replace(b"</table:table>", end))

    assert len(read(ending_with("<table:table-cell/>")).actual) == 120
    with pytest.raises(InputError, match="reaches row 5,000 and column XFD"):
        read(ending_with('<table:table-cell office:value-type="float" office:value="1"/>'))


def test_the_outline_of_an_xlsb_file():
    def record(kind, content):
        return (
            (bytes([kind]) if kind < 128 else bytes([kind % 128 + 128, kind // 128])) + bytes([len(content)]) + content
        )

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    far_number = record(0, struct.pack("<I", 4999)) + record(5, struct.pack("<IId", 16383, 0, 1.5))
    later_blank = record(0, struct.pack("<I", 9999)) + record(1, struct.pack("<II", 0, 0))
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.bin", record(156, bytes(8) + text("r1") + text("Süd")))
        archive.writestr("xl/_rels/workbook.bin.rels", '<a><b Id="r1" Type="x/worksheet" Target="s.bin"/></a>')
        archive.writestr("xl/s.bin", far_number + later_blank + record(176, struct.pack("<4I", 1, 60, 2, 2)))
        assert excel_outlines(archive) == {"Süd": SheetOutline(5000, 16384, merged=(MergedCell(2, 1, 60),))}


@pytest.mark.parametrize("engine", ["xlsxwriter", "odf"])
def test_a_damaged_sheet_is_read_or_refused(read, engine):
    content, rng = written(FRAME[25:35].to_excel, engine=engine), random.Random(0)
    members = (
        ["content.xml"]
        if engine == "odf"
        else ["xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/worksheets/sheet1.xml"]
    )

    def damaged(text):
        at = rng.randrange(len(text))
        return text[:at] + rng.choice([b"", b"0", b"9999", b"<", b'"', b"Z"]) + text[at + rng.choice([0, 1, 30]) :]

    for _ in range(40):
        with suppress(InputError):
            read(rewritten(content, rng.choice(members), damaged))
