"""A report as HTML: one file with its styles, figures and script inside. It is complete without the script."""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from anygood.rendering.document import compose
from anygood.rendering.elements import (
    KINDS,
    LEVELS,
    QUESTIONS,
    Document,
    Element,
    Flag,
    Items,
    Section,
    Slot,
    Switch,
    Text,
    TextColumn,
    TextTable,
)
from anygood.rendering.figures import svg
from anygood.rendering.page_figures import Article, FigurePlace, PageFigure, draw_figures
from anygood.rendering.text import cells, shorten, visible
from anygood.result import Result

MOST_BYTES = 960_000
# Words and tables may take this much of that. Until they fit, fewer models are shown in detail, and then at all.
MOST_TEXT_BYTES = 450_000
DETAILED_AND_SHOWN = ((8, 100), (4, 50), (2, 20), (1, 10), (1, 1), (0, 1))
# In letters: the least that a cell of words may be squeezed to, a heading that fits a phone, and the gap of columns.
NARROWEST_WORDS = 16
PHONE_CELLS = 42
COLUMN_GAP = 2
# A table stacks its rows where it has less room than one of these widths. The styles have a rule for each.
TABLE_WIDTHS = (32, 44, 56, 68, 80, 92, 104)


def page(results: list[Result], overview: Document | None) -> str:
    return _render("page.html", results, overview)


def fragment(results: list[Result], overview: Document | None) -> str:
    """Give the report without a document around it. It reaches nothing outside itself, so a notebook can hold it."""
    return _render("report.html", results, overview)


@dataclass
class Placer:
    """Hands the template each figure once, and the ids of one model's parts."""

    figures: dict[FigurePlace, PageFigure]
    article: int
    model: str
    prefix: str
    # Whether the page has several models, so that a figure of one must name it.
    named: bool
    shown: set[Slot] = field(default_factory=set)

    def drawn(self, slots: list[Slot]) -> list[tuple[Slot, PageFigure]]:
        found = ((slot, self.figures.get(FigurePlace(self.article, self.model, slot))) for slot in slots)
        return [(slot, figure) for slot, figure in found if figure]

    def is_new(self, slot: Slot) -> bool:
        new = slot not in self.shown
        self.shown.add(slot)
        return new

    def has(self, section: Section) -> bool:
        slots = [each for each in section.elements if isinstance(each, Slot)]
        return len(slots) < len(section.elements) or bool(self.drawn(slots))

    def id_of(self, what: str | Slot) -> str:
        """An id holds none of the user's text."""
        if isinstance(what, Slot):
            return f"{self.prefix}figure-{_digest(repr(what))}"
        return self.prefix + place_of(what)


def place_of(title: str) -> str:
    return "-".join(re.findall("[a-z]+", title.lower()))


def _render(name: str, results: list[Result], overview: Document | None) -> str:
    template = _templates().get_template(name)

    def written(articles: list[Article], figures: dict[FigurePlace, PageFigure], prefix: str) -> str:
        def placer(article: int, rank: int = 0) -> Placer:
            models = articles[article][0].models
            own = prefix + (f"t{article}-" if article else "") + (f"m{rank}-" if rank else "")
            return Placer(figures, article, models[rank].name if models else "", own, named=len(models) > 1)

        return template.render(articles=articles, placer=placer)

    for detailed, shown in DETAILED_AND_SHOWN:
        articles: list[Article] = [(overview, None)] if overview else []
        articles += [(compose(each, detailed, shown), each) for each in results]
        if len(text := written(articles, {}, "").encode()) <= MOST_TEXT_BYTES:
            break
    # A notebook may hold several reports, whose ids must differ.
    prefix = "" if name == "page.html" else f"r{_digest(text.decode())}-"
    return written(articles, draw_figures(articles, MOST_BYTES - len(text), prefix), prefix)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("anygood.rendering"),
        autoescape=True,
        finalize=_without_control_characters,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    script = files("anygood.rendering").joinpath("templates/page.js").read_text("utf-8")
    templates.globals.update(
        levels=LEVELS,
        kinds=KINDS,
        questions=QUESTIONS,
        light=svg.LIGHT,
        dark=svg.DARK,
        table_widths=TABLE_WIDTHS,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    templates.filters.update(
        phone_heading=lambda heading: shorten(heading, PHONE_CELLS),
        place=place_of,
        runs=_runs,
        stacks_below=_stacks_below,
    )
    kinds = {"text": Text, "items": Items, "table": TextTable, "flag": Flag, "switch": Switch}
    templates.globals.update(is_a=lambda element, kind: isinstance(element, kinds[kind]))
    return templates


def _without_control_characters(value: object) -> object:
    return value if isinstance(value, Markup) else visible(str(value))


def _runs(elements: list[Element]) -> list[Element | list[Element]]:
    """Gather neighbouring figures, which stand side by side."""
    runs = groupby(elements, lambda element: isinstance(element, Slot))
    return [each for are_slots, run in runs for each in ([list(run)] if are_slots else run)]


def _stacks_below(table: TextTable) -> int | str:
    """Give the room in letters that a table needs for no number to be cut or broken."""
    needed = sum(_least_width(column) + COLUMN_GAP for column in table.columns)
    return next((width for width in TABLE_WIDTHS if needed <= width), "any")


def _least_width(column: TextColumn) -> int:
    texts = [visible(text) for text in column.cells]
    widest = max(map(cells, texts), default=0)
    words = [word for text in (visible(column.heading), *([] if column.numeric else texts)) for word in text.split()]
    longest_word = min(max(map(cells, words), default=0), 2 * NARROWEST_WORDS)
    return max(longest_word, widest if column.numeric else min(widest, NARROWEST_WORDS))
