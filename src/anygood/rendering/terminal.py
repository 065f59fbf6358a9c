"""A report as text for a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass

from anygood.rendering.elements import LEVELS, Document, Element, Flag, Items, Reply, Slot, Text, TextTable
from anygood.rendering.text import cells, visible, wrap

# ANSI styles.
PLAIN = ""
BOLD = "1"
DIM = "2"
INVERSE = "7"
RED = "1;31"
GREEN = "1;32"
YELLOW = "1;33"
BLUE = "1;34"
COLOURS = {"good": GREEN, "caution": YELLOW, "poor": RED, "unclear": BLUE}
ANSWERS = {"yes": GREEN, "unsure": YELLOW, "no": RED}
MARKS = {
    "serious": ("!!", RED),
    "warning": ("!", YELLOW),
    "info": ("-", DIM),
    "trait": ("Expect:", BOLD),
    "passed": ("PASS", GREEN),
    "failed": ("FAIL", RED),
}
COLUMN_GAP = "  "
# A narrower column would break most words.
MIN_COLUMN_WIDTH = 10
# A column that takes more than this share of the line wraps before any other is left out.
WIDE_COLUMN_SHARE = 1 / 3


@dataclass(frozen=True)
class Terminal:
    width: int = 80
    colour: bool = False

    def write(self, document: Document) -> str:
        label = LEVELS[document.level]
        lines = [*self._lines(document.subject, f"{label}   ", lead_style=f"{COLOURS[document.level]};{INVERSE}")]
        lines += self._lines(document.verdict, style=BOLD)
        if document.replies:
            lines += ["", *self._replies(document.replies), ""]
        lines += [line for text in document.summary for line in self._lines(text)]
        for group in (document.flags, [Text(note, quiet=True) for note in document.notes]):
            if group:
                lines += ["", *(line for element in group for line in self._element(element))]
        for section in document.sections:
            lines += ["", self._paint(section.title, BOLD)]
            for index, element in enumerate(each for each in section.elements if not isinstance(each, Slot)):
                if index > 0 and isinstance(element, TextTable):
                    lines.append("")
                lines += self._element(element, indent="  ")
        return "\n".join(lines)

    def _replies(self, replies: list[Reply]) -> Iterator[str]:
        asked, answered = (
            max(map(len, words)) for words in zip(*((r.question, r.answer) for r in replies), strict=True)
        )
        for reply in replies:
            lead = f"  {reply.question:{asked}}  {reply.answer:{answered}}  "
            if self.width < 2 * len(lead):
                yield from self._lines(f"{reply.question}: {reply.answer}. {reply.text}")
            else:
                yield from self._lines(reply.text, lead, lead_style=ANSWERS[reply.answer])

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text

    def _lines(self, text: str, lead: str = "", style: str = PLAIN, lead_style: str = PLAIN) -> Iterator[str]:
        mark = lead.strip()
        for index, line in enumerate(wrap(visible(text), self.width - len(lead))):
            start = " " * len(lead) if index else lead.replace(mark, self._paint(mark, lead_style), 1)
            yield start + self._paint(line, style)

    def _element(self, element: Element, indent: str = "") -> Iterator[str]:
        match element:
            case Text():
                yield from self._lines(element.text, indent, DIM if element.quiet else PLAIN)
            case Items():
                for item in element.items:
                    yield from self._lines(item, f"{indent}- ")
            case Flag():
                mark, style = MARKS[element.kind]
                yield from self._lines(element.text, f"{indent}{mark} ", lead_style=style)
                if element.next_step:
                    yield from self._lines(f"Next: {element.next_step}", f"{indent}{' ' * len(mark)} ", DIM)
            case TextTable():
                yield from (indent + line for line in self._table(element, self.width - len(indent)))

    def _table(self, table: TextTable, room: int) -> Iterator[str]:
        rows = [[visible(text) for text in row] for row in (table.header, *table.rows)]
        widths = _column_widths(rows, table, room)
        for index, row in enumerate(rows):
            wrapped = [wrap(text, width) for text, width in zip(row, widths, strict=False)]
            for depth in range(max(map(len, wrapped))):
                parts = []
                for lines, width, column in zip(wrapped, widths, table.columns, strict=False):
                    text = lines[depth] if depth < len(lines) else ""
                    padding = " " * (width - cells(text))
                    parts.append(padding + text if column.numeric else text + padding)
                yield self._paint(COLUMN_GAP.join(parts).rstrip(), DIM if index == 0 else PLAIN)
        if len(widths) < len(table.columns):
            yield self._paint("The HTML page has more columns.", DIM)


def _column_widths(rows: list[list[str]], table: TextTable, room: int) -> list[int]:
    """Give the widths of the columns that fit. Spare columns go first, then words wrap. A number never breaks."""
    texts = list(zip(*rows, strict=True))
    widths = [max(1, *map(cells, column)) for column in texts]
    least = [
        min(width, max(MIN_COLUMN_WIDTH, *map(cells, body)) if column.numeric else MIN_COLUMN_WIDTH)
        for width, column, (_, *body) in zip(widths, table.columns, texts, strict=True)
    ]
    while sum(widths) + len(COLUMN_GAP) * (len(widths) - 1) > room:
        slack, widest = max((width - least[index], index) for index, width in enumerate(widths))
        if widths[widest] <= room * WIDE_COLUMN_SHARE and len(widths) > len(texts) - table.spare:
            widths.pop()
        elif slack:
            widths[widest] -= 1
        else:
            break
    return widths
