"""Draws a page's figures, the most telling first, until the page is full."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from anygood.rendering.elements import Chapter, Document, Flag, Slot, Switch
from anygood.rendering.figures.catalogue import chart_for
from anygood.rendering.figures.chart import Chart, ModelView
from anygood.rendering.figures.export import inline_svg
from anygood.result import Result

# This bounds the time to draw a page.
MOST_FIGURES = 100
# What the markup around a figure takes, in bytes, and the words of its caption may.
FRAME_BYTES = 900
# After the findings' own, these are the first that each of the other models gets.
TELLING = ("residuals", "predicted_vs_actual", "over_time", "series", "segments", "baselines", "calibration", "cost")

# A document, and the result from which its figures are drawn.
Article = tuple[Document, Result | None]
# Figures are drawn in this order.
Turn = tuple[int, int]


@dataclass(frozen=True)
class FigurePlace:
    # The place of the document on the page, the model, and its figure.
    article: int
    model: str
    slot: Slot


@dataclass(frozen=True)
class PageFigure:
    title: str
    reading: str
    # The only markup that does not come from a template. An XML writer has escaped the text inside it.
    # None if there was no room.
    picture: Markup | None


def draw_figures(articles: list[Article], room: int, salt: str) -> dict[FigurePlace, PageFigure]:
    """Give every figure that applies. `room` is in bytes."""
    wanted = [
        each for place, (document, result) in enumerate(articles) if result for each in _wanted(place, document, result)
    ]
    figures: dict[FigurePlace, PageFigure] = {}
    drawn = 0
    for _, place, chart in sorted(wanted, key=lambda each: each[0]):
        if place in figures:
            continue
        picture = None
        if room > 0 and drawn < MOST_FIGURES:
            source = inline_svg(chart, salt=f"{salt}{drawn}")
            room, drawn = room - len(source.encode()) - FRAME_BYTES, drawn + 1
            picture = Markup(source) if room > 0 else None
        figures[place] = PageFigure(chart.title, chart.reading, picture)
    return figures


def _wanted(article: int, document: Document, result: Result) -> Iterator[tuple[Turn, FigurePlace, Chart]]:
    for rank, part in enumerate(document.models):
        if result.models[part.name].figures is None:
            continue
        view, seen = ModelView.of(result, part.name), Counter[str]()
        for slot, of_finding in _slots([*(document.opening if rank == 0 else []), *part.chapters]):
            if chart := chart_for(view, slot):
                seen[slot.name] += 1
                yield _turn(slot, of_finding, rank, seen[slot.name]), FigurePlace(article, part.name, slot), chart


def _turn(slot: Slot, of_finding: bool, rank: int, of_its_kind: int) -> Turn:
    """The first model's come first, and its findings' before the rest. Then the others take turns."""
    if rank == 0:
        return 0, 0 if of_finding else 1
    if of_finding:
        return 1, rank
    return (2, of_its_kind) if slot.name in TELLING else (3, rank)


def _slots(chapters: list[Chapter]) -> Iterator[tuple[Slot, bool]]:
    for chapter in chapters:
        for element in (*chapter.elements, *(each for section in chapter.sections for each in section.elements)):
            if isinstance(element, Flag):
                yield from ((slot, True) for slot in element.figures)
            elif isinstance(element, Switch):
                yield from ((slot, False) for slot in element.options.values())
            elif isinstance(element, Slot):
                yield element, False
