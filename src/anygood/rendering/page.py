"""A report as HTML: one file with its styles and figures inside, and no script."""

from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from anygood.rendering.document import Article
from anygood.rendering.elements import LEVELS, Document, Element, Flag, Items, Section, Slot, Text, TextTable
from anygood.rendering.figures import svg
from anygood.rendering.figures.catalogue import chart_for
from anygood.rendering.figures.chart import ModelView
from anygood.rendering.figures.export import inline_svg
from anygood.rendering.text import cells, shorten, visible
from anygood.result import Result

# No figure is added once this many characters of them are drawn, which bounds the page's size and time.
FIGURE_BUDGET = 300_000
# Several targets share this much.
SHARED_BUDGET = 700_000
# In letters: the longest cell that stays on one line, the widest table that fits a phone, and the gap of its columns.
SHORT_CELL = 24
PHONE_CELLS = 42
COLUMN_GAP = 2


def page(articles: list[Article]) -> str:
    return _render("page.html", articles)


def fragment(articles: list[Article]) -> str:
    """Give the report without a document around it. Its styles reach nothing outside it, so a notebook can hold it."""
    return _render("report.html", articles)


@dataclass(frozen=True)
class PageFigure:
    name: str
    title: str
    reading: str
    # The only markup that does not come from a template. An XML writer has escaped the text inside it.
    picture: Markup


@dataclass(frozen=True)
class PageFlag:
    flag: Flag
    figure: PageFigure | None


@dataclass(frozen=True)
class PageRow:
    """Figures side by side, or words and tables, or one figure beside those."""

    figures: list[PageFigure] = field(default_factory=list)
    words: list[Element | PageFlag] = field(default_factory=list)


@dataclass
class _FigurePlacer:
    """Draws each figure at the first place that asks for it."""

    view: ModelView | None
    # Keeps the ids in its figures apart from those of other targets.
    salt: str
    budget: int
    drawn: set[Slot] = field(default_factory=set)
    spent: int = 0

    def figure(self, slot: Slot | None) -> PageFigure | None:
        if not self.view or not slot or slot in self.drawn or self.spent > self.budget:
            return None
        if not (chart := chart_for(self.view, slot)):
            return None
        self.drawn.add(slot)
        picture = inline_svg(chart, salt=f"{self.salt}{len(self.drawn)}")
        self.spent += len(picture)
        return PageFigure(name=slot.name, title=chart.title, reading=chart.reading, picture=Markup(picture))

    def beside(self, flag: Flag) -> PageFlag:
        return PageFlag(flag, self.figure(flag.figure))

    def rows(self, section: Section) -> list[PageRow]:
        rows: list[PageRow] = []
        for are_slots, run in groupby(section.elements, lambda element: isinstance(element, Slot)):
            if are_slots:
                if figures := [figure for slot in run if isinstance(slot, Slot) and (figure := self.figure(slot))]:
                    rows.append(PageRow(figures))
                continue
            # A figure on its own stands beside the words that follow it.
            if not rows or len(rows[-1].figures) != 1 or rows[-1].words:
                rows.append(PageRow())
            rows[-1].words.extend(self.beside(each) if isinstance(each, Flag) else each for each in run)
        return rows


def _render(template: str, articles: list[Article]) -> str:
    budget = min(FIGURE_BUDGET, SHARED_BUDGET // max(1, len(articles) - 1))
    laid_out = [_laid_out(*each, f"{place}-" if place else "", budget) for place, each in enumerate(articles)]
    return _templates().get_template(template).render(articles=laid_out)


def _laid_out(document: Document, result: Result | None, salt: str, budget: int) -> dict[str, object]:
    has_figures = result is None or result.models[result.best].figures is not None
    placer = _FigurePlacer(ModelView.of(result, result.best) if result and has_figures else None, salt, budget)
    flags = [placer.beside(flag) for flag in document.flags]
    sections = {section.title: rows for section in document.sections if (rows := placer.rows(section))}
    return {"result": result, "document": document, "flags": flags, "sections": sections, "has_figures": has_figures}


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
    templates.globals.update(levels=LEVELS, light=svg.LIGHT, dark=svg.DARK)
    templates.filters["phone_heading"] = lambda heading: shorten(heading, PHONE_CELLS)
    templates.tests.update(
        text=lambda element: isinstance(element, Text),
        items=lambda element: isinstance(element, Items),
        table=lambda element: isinstance(element, TextTable),
        long=lambda text: cells(visible(text)) > SHORT_CELL,
        too_wide_for_a_phone=_too_wide_for_a_phone,
    )
    return templates


def _without_control_characters(value: object) -> object:
    return value if isinstance(value, Markup) else visible(str(value))


def _too_wide_for_a_phone(table: TextTable) -> bool:
    width = sum(max(map(cells, [column.heading, *column.cells])) + COLUMN_GAP for column in table.columns)
    return width > PHONE_CELLS and len(table.columns) > 2
