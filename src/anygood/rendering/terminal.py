"""A report as text for a terminal."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from anygood.rendering.blocks import LEVELS, Block, Document, Flag, Items, Slot, Table, Text, visible

BOLD, DIM, RED, GREEN, YELLOW, BLUE = "1", "2", "1;31", "1;32", "1;33", "1;34"
COLOURS = {"good": GREEN, "caution": YELLOW, "poor": RED, "unclear": BLUE}
MARKS = {
    "serious": ("!!", RED),
    "warning": ("!", YELLOW),
    "info": ("-", DIM),
    "passed": ("PASS", GREEN),
    "failed": ("FAIL", RED),
}
GAP, NARROWEST = 2, 10


def cells(text: str) -> int:
    """Count the terminal cells that a text takes: two for a wide character, none for a combining one."""
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)


def wrap(text: str, width: int) -> list[str]:
    """Break a text at spaces, and inside a word only where it is longer than a line."""
    lines, used = [""], 0
    for word in re.findall(r" *[^ ]+", text):
        for piece in word if cells(word.lstrip()) > width else [word]:
            if used and used + cells(piece) > width:
                lines.append("")
                used, piece = 0, piece.lstrip()
            lines[-1] += piece
            used += cells(piece)
    return lines


@dataclass(frozen=True)
class Terminal:
    width: int = 80
    colour: bool = False

    def write(self, document: Document) -> str:
        label = LEVELS[document.level]
        lines = [*self._lines(document.subject, f"{label}   ", lead_style=COLOURS[document.level] + ";7")]
        lines += self._lines(document.verdict, style=BOLD)
        lines += [line for text in document.summary for line in self._lines(text)]
        for group in (document.flags, [Text(note, quiet=True) for note in document.notes]):
            lines += [""] * bool(group) + [line for block in group for line in self._block(block)]
        for section in document.sections:
            lines += ["", self._paint(section.title, BOLD)]
            for index, block in enumerate(block for block in section.blocks if not isinstance(block, Slot)):
                lines += [""] * (index > 0 and isinstance(block, Table)) + list(self._block(block, "  "))
        return "\n".join(lines)

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text

    def _lines(self, text: str, lead: str = "", style: str = "", lead_style: str = "") -> Iterator[str]:
        mark = lead.strip()
        for index, line in enumerate(wrap(visible(text), self.width - len(lead))):
            start = " " * len(lead) if index else lead.replace(mark, self._paint(mark, lead_style), 1)
            yield start + self._paint(line, style)

    def _block(self, block: Block, indent: str = "") -> Iterator[str]:
        match block:
            case Text():
                yield from self._lines(block.text, indent, DIM * block.quiet)
            case Items():
                for item in block.items:
                    yield from self._lines(item, f"{indent}- ")
            case Flag():
                mark, style = MARKS[block.kind]
                yield from self._lines(block.text, f"{indent}{mark} ", lead_style=style)
                if block.next_step:
                    yield from self._lines(f"Next: {block.next_step}", f"{indent}{' ' * len(mark)} ", DIM)
            case Table():
                yield from (indent + line for line in self._table(block, self.width - len(indent)))

    def _table(self, table: Table, room: int) -> Iterator[str]:
        rows = [[visible(text) for text in row] for row in (table.header, *table.rows)]
        widths = _fit(rows, table, room)
        for index, row in enumerate(rows):
            wrapped = [wrap(text, width) for text, width in zip(row, widths, strict=False)]
            for depth in range(max(map(len, wrapped))):
                parts = []
                for lines, width, side in zip(wrapped, widths, table.align, strict=False):
                    text = lines[depth] if depth < len(lines) else ""
                    padding = " " * (width - cells(text))
                    parts.append(text + padding if side == "<" else padding + text)
                yield self._paint((" " * GAP).join(parts).rstrip(), DIM * (index == 0))
        if len(widths) < len(table.header):
            yield self._paint("The HTML page has more columns.", DIM)


def _fit(rows: list[list[str]], table: Table, room: int) -> list[int]:
    """Give the widths of the columns that fit. Spare columns go first, then words wrap. A number never breaks."""
    columns = list(zip(*rows, strict=True))
    widths = [max(1, *map(cells, column)) for column in columns]
    least = [
        min(width, NARROWEST if side == "<" else max(NARROWEST, *map(cells, column[1:])))
        for width, side, column in zip(widths, table.align, columns, strict=True)
    ]
    while sum(widths) + GAP * (len(widths) - 1) > room:
        slack, widest = max((width - least[index], index) for index, width in enumerate(widths))
        if widths[widest] <= room // 3 and len(widths) > len(columns) - table.spare:
            widths.pop()
        elif slack:
            widths[widest] -= 1
        else:
            break
    return widths
