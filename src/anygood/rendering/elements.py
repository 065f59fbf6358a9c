"""The parts that a report is laid out in. Each holds plain text, which every view escapes in its own way."""

from dataclasses import dataclass, field

LEVELS = {"good": "GOOD", "caution": "USE WITH CARE", "poor": "POOR", "unclear": "UNCLEAR"}


@dataclass(frozen=True)
class Text:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Items:
    items: list[str]
    title: str | None = None


@dataclass(frozen=True)
class TextColumn:
    heading: str
    cells: list[str]
    # Numbers are set to the right, and never broken across lines.
    numeric: bool = True


@dataclass(frozen=True)
class TextTable:
    columns: list[TextColumn]
    # How many of the last columns a narrow view may leave out.
    spare: int = 0

    @property
    def header(self) -> list[str]:
        return [column.heading for column in self.columns]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


@dataclass(frozen=True)
class Slot:
    """The place of a figure, which stays empty where the figure does not apply or has been shown."""

    name: str
    column: str | None = None


@dataclass(frozen=True)
class Flag:
    """A finding, or a requirement that passed or failed."""

    kind: str
    text: str
    next_step: str | None = None
    figure: Slot | None = None


@dataclass(frozen=True)
class Reply:
    """One of the three questions behind the verdict, with its answer."""

    question: str
    answer: str
    text: str


@dataclass(frozen=True)
class Tile:
    """A headline number. It repeats a score, so only the page shows it."""

    label: str
    value: str
    interval: str
    meaning: str


Element = Text | Items | TextTable | Slot | Flag


@dataclass(frozen=True)
class Section:
    title: str
    elements: list[Element]


@dataclass(frozen=True)
class Document:
    level: str
    subject: str
    verdict: str
    replies: list[Reply]
    summary: list[str]
    flags: list[Flag]
    notes: list[str]
    tiles: list[Tile] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)


def with_notes(table: TextTable, notes: list[str]) -> list[Element]:
    return [table, *(Text(note, quiet=True) for note in notes)]
