"""Figures as the page holds them, and as files."""

import io
from collections.abc import Iterator
from dataclasses import replace

from anygood.rendering.elements import Slot
from anygood.rendering.figures import svg
from anygood.rendering.figures.canvas import figure_of, own_settings
from anygood.rendering.figures.catalogue import FIGURES, chart_for, subjects
from anygood.rendering.figures.chart import Chart, ModelView
from anygood.rendering.text import visible

# Sharp on a slide, and in print.
PNG_DPI = 240


def _alternative(chart: Chart) -> str:
    return visible(f"{chart.title}. {chart.reading}")


def inline_svg(chart: Chart, salt: str) -> str:
    """Draw a chart for the page. `salt` keeps its identifiers apart from other figures'."""
    with own_settings(salt):
        return svg.restyled(svg.drawn(figure_of(chart, titled=False)), svg.LIGHT, _alternative(chart))


def named(chart: Chart, view: ModelView) -> Chart:
    return replace(chart, title=f"{view.name}: {chart.title}") if len(view.result.models) > 1 else chart


def figure_files(view: ModelView) -> Iterator[tuple[str, bytes]]:
    """Yield a name and content for each file. A name holds none of the user's text, so it is safe anywhere."""
    for name in FIGURES:
        for place, subject in enumerate(subjects(view, name) or [None], 1):
            if chart := chart_for(view, Slot(name, subject)):
                stem, picture = name if place == 1 else f"{name}_{place}", io.BytesIO()
                with own_settings(stem):
                    figure = figure_of(named(chart, view), titled=True)
                    source = svg.drawn(figure)
                    figure.savefig(picture, format="png", dpi=PNG_DPI)
                for ending, colours in ((".svg", svg.LIGHT), ("-dark.svg", svg.DARK)):
                    yield stem + ending, svg.restyled(source, colours, _alternative(chart)).encode()
                yield f"{stem}.png", picture.getvalue()
