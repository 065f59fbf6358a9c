"""Outlines the sheets of an OpenDocument file, in which a cell's place follows from the cells before it."""

from dataclasses import dataclass, field
from xml.parsers import expat
from zipfile import ZipFile

from anygood.reading.formats.sheets.outline import MergedCell, SheetOutline


@dataclass
class _Walk:
    """How far the parser has come in one sheet."""

    row: int = 0
    next_row: int = 0
    next_column: int = 0
    height: int = 0
    width: int = 0
    merged: list[MergedCell] = field(default_factory=list)

    def enter_row(self, attributes: dict[str, str]) -> None:
        self.row, self.next_column = self.next_row, 0
        self.next_row += int(attributes.get("table:number-rows-repeated", 1))

    def enter_cell(self, attributes: dict[str, str]) -> None:
        column = self.next_column
        self.next_column += int(attributes.get("table:number-columns-repeated", 1))
        if "office:value-type" in attributes or "table:formula" in attributes:
            self.height, self.width = self.next_row, max(self.width, self.next_column)
        if rows := attributes.get("table:number-rows-spanned"):
            self.merged.append(MergedCell(column=column, first_row=self.row, last_row=self.row + int(rows) - 1))


def ods_outlines(archive: ZipFile) -> dict[str, SheetOutline]:
    walks: list[tuple[str, _Walk]] = []

    def enter(tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            walks[-1][1].enter_cell(attributes)
        elif tag == "table:table-row":
            walks[-1][1].enter_row(attributes)
        elif tag == "table:table":
            walks.append((attributes.get("table:name", ""), _Walk()))

    parser = expat.ParserCreate()
    parser.StartElementHandler = enter
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    return {name: SheetOutline(height=walk.height, width=walk.width, merged=tuple(walk.merged)) for name, walk in walks}
