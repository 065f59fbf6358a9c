"""The parts that a report is laid out in. Each holds plain text, which every view escapes in its own way."""

import re
from dataclasses import dataclass, field

LEVELS = {"good": "GOOD", "caution": "USE WITH CARE", "poor": "POOR", "unclear": "UNCLEAR"}
# Control characters, marks that reorder the text around them, and code points that no file can hold.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Text:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Items:
    items: list[str]
    title: str | None = None


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    # One sign for each column: < for words, > for numbers.
    align: str
    # How many of the last columns a narrow view may leave out.
    spare: int = 0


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
class Tile:
    """A headline number. It repeats a score, so only the page shows it."""

    label: str
    value: str
    interval: str
    meaning: str


Block = Text | Items | Table | Slot | Flag


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Document:
    level: str
    subject: str
    verdict: str
    summary: list[str]
    flags: list[Flag]
    notes: list[str]
    tiles: list[Tile] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)


def visible(text: str) -> str:
    """Spell out the characters that a terminal or a browser would act on."""
    return _UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shorten(text: str, most: int) -> str:
    """Cut a long label in the middle, since labels that start alike differ at the end."""
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"
