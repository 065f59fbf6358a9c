"""The parts that a report is laid out in. Each holds plain text, which every view escapes in its own way."""

from dataclasses import dataclass, field

from anygood.result import Answer

LEVELS = {"good": "GOOD", "caution": "USE WITH CARE", "poor": "POOR", "unclear": "UNCLEAR"}
QUESTIONS = {
    "trust": "Can the test be trusted?",
    "skill": "Does it beat a simple rule?",
    "best": "Is it as good as it can be?",
}
KINDS = {
    "serious": "Serious",
    "warning": "Warning",
    "info": "Note",
    "trait": "Expect",
    "passed": "Passed",
    "failed": "Failed",
}
IN_WORKBOOK = "Save the report as .xlsx to get them all."


@dataclass(frozen=True)
class Text:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Items:
    items: list[str]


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
    """The place of a figure, which stays empty where the figure does not apply."""

    name: str
    # For a figure of one among several things: its column, series, term or finding.
    subject: str | None = None


@dataclass(frozen=True)
class Flag:
    """A finding, or a requirement that passed or failed."""

    kind: str
    text: str
    next_step: str | None = None
    title: str | None = None
    code: str | None = None
    figures: tuple[Slot, ...] = ()
    # Explains the terms in its text.
    terms: str | None = None


@dataclass(frozen=True)
class Switch:
    """Figures of which the reader sees one at a time, each under its name."""

    label: str
    options: dict[str, Slot]


Element = Text | Items | TextTable | Slot | Flag | Switch


@dataclass(frozen=True)
class Section:
    """On the page it is folded away."""

    title: str
    elements: list[Element]


@dataclass(frozen=True)
class Chapter:
    title: str
    elements: list[Element]
    sections: list[Section] = field(default_factory=list)


@dataclass(frozen=True)
class Tile:
    """A headline number. Its three parts read as one sentence."""

    label: str
    value: str
    detail: str


@dataclass(frozen=True, kw_only=True)
class Brief:
    """The first screen. It holds no term of statistics."""

    level: str
    subject: str
    headline: str
    lead: str | None = None
    answers: list[Answer] = field(default_factory=list)
    tiles: list[Tile] = field(default_factory=list)
    # The one thing to do next, and the flags that do it.
    step: str | None = None
    command: str | None = None
    expect: list[str] = field(default_factory=list)
    gates: list[Flag] = field(default_factory=list)


@dataclass(frozen=True)
class ModelPart:
    name: str
    brief: Brief
    chapters: list[Chapter]


@dataclass(frozen=True, kw_only=True)
class Document:
    brief: Brief
    # What concerns all the models comes before and after them. The model that the verdict is about comes first.
    opening: list[Chapter] = field(default_factory=list)
    models: list[ModelPart] = field(default_factory=list)
    closing: list[Chapter] = field(default_factory=list)

    @property
    def in_order(self) -> list[Chapter | ModelPart]:
        """For a view that is read from top to bottom: the first model's chapters, and then the other models."""
        own = [chapter for first in self.models[:1] for chapter in first.chapters]
        return [*self.opening, *own, *self.models[1:], *self.closing]


def with_notes(table: TextTable, notes: list[str]) -> list[Element]:
    return [table, *(Text(note, quiet=True) for note in notes)]
