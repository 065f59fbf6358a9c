"""A report as text for a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass

from anygood.rendering.elements import LEVELS, Brief, Document, Element, Flag, Items, ModelPart, Text, TextTable
from anygood.rendering.text import cells, visible, wrap

# ANSI styles.
PLAIN = ""
BOLD = "1"
DIM = "2"
UNDERLINED = "1;4"
INVERSE = "7"
RED = "1;31"
GREEN = "1;32"
YELLOW = "1;33"
BLUE = "1;34"
COLOURS = {"good": GREEN, "caution": YELLOW, "poor": RED, "unclear": BLUE}
QUESTIONS = {"trust": "Trust", "skill": "Beats a rule", "best": "Best it can"}
QUESTION_WIDTH = max(map(len, QUESTIONS.values()))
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
        lines = list(self._brief(document.brief))
        for part in document.in_order:
            if isinstance(part, ModelPart):
                lines += ["", "", *self._brief(part.brief)]
            for chapter in part.chapters if isinstance(part, ModelPart) else [part]:
                lines += self._titled(chapter.title, chapter.elements, UNDERLINED)
                lines += [line for each in chapter.sections for line in self._titled(each.title, each.elements, BOLD)]
        return "\n".join(lines)

    def _brief(self, brief: Brief) -> Iterator[str]:
        yield from self._lines(
            brief.subject, f"{LEVELS[brief.level]}   ", lead_style=f"{COLOURS[brief.level]};{INVERSE}"
        )
        yield from self._lines(" ".join(filter(None, [brief.headline, brief.lead])), style=BOLD)
        answered = max((len(each.answer) for each in brief.answers), default=0)
        answers = [
            (f"{QUESTIONS[each.question]:{QUESTION_WIDTH}}  {each.answer:{answered}}", each.text, ANSWERS[each.answer])
            for each in brief.answers
        ]
        rest = [(f"{each.label}:", f"{each.value} {each.detail}", BOLD) for each in brief.tiles]
        rest += [("Expect:", " ".join(brief.expect), BOLD)] if brief.expect else []
        rest += [("Next:", " ".join(filter(None, [brief.step, brief.command])), BOLD)] if brief.step else []
        for rows, indent in ((answers, "  "), (rest, "")):
            if rows:
                yield ""
            for lead, text, style in rows:
                if self.width < 2 * cells(visible(lead)):
                    yield from self._lines(f"{' '.join(lead.split())} {text}")
                else:
                    yield from self._lines(text, visible(f"{indent}{lead} {indent[1:]}"), lead_style=style)
        yield from (line for gate in brief.gates for line in self._element(gate))

    def _titled(self, title: str, elements: list[Element], style: str) -> list[str]:
        lines: list[str] = []
        for element in elements:
            if lines and isinstance(element, TextTable):
                lines.append("")
            lines += self._element(element, indent="  " if title else "")
        if not title:
            return ["", *lines] if lines else []
        return ["", self._paint(title, style), *lines] if lines or style == UNDERLINED else []

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text

    def _lines(self, text: str, lead: str = "", style: str = PLAIN, lead_style: str = PLAIN) -> Iterator[str]:
        mark = lead.strip()
        for index, line in enumerate(wrap(visible(text), self.width - cells(lead))):
            start = " " * cells(lead) if index else lead.replace(mark, self._paint(mark, lead_style), 1)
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
            yield self._paint("The page has more columns.", DIM)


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
