"""A report as HTML: one file with its styles and figures inside, and no script."""

import html
from importlib.resources import files
from itertools import groupby

from anygood.judged import Judged
from anygood.rendering.blocks import LEVELS, Block, Flag, Items, Section, Slot, Table, Text, Tile, shorten, visible
from anygood.rendering.document import compose
from anygood.rendering.figures import svg
from anygood.rendering.figures.catalogue import chart_for
from anygood.rendering.figures.chart import Scene
from anygood.rendering.figures.export import inline_svg
from anygood.rendering.terminal import cells

# No figure is added once this many characters of them are drawn, which bounds the page's size and time.
FIGURE_BUDGET = 300_000
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
KINDS = {"serious": "Serious", "warning": "Warning", "info": "Note", "passed": "Passed", "failed": "Failed"}
# In letters: a cell longer than the first may wrap, and a table wider than the second does not fit a phone.
SHORT_CELL, PHONE_CELLS = 24, 42


def page(judged: Judged) -> str:
    result = judged.result
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<link rel="icon" href="data:,">
{_tag("title", f"{LEVELS[result.verdict.level]}: {result.about.subject}")}
</head>
<body style="margin: 0">
<main>{fragment(judged)}</main>
</body>
</html>
"""


def fragment(judged: Judged) -> str:
    """Give the report without a document around it. Its styles reach nothing outside it, so a notebook can hold it."""
    document, writer = compose(judged.result), _Writer(Scene(judged, judged.result.best))
    light, dark = ("".join(f"--{name}: {value};" for name, value in each.items()) for each in (svg.LIGHT, svg.DARK))
    style = files("anygood.rendering").joinpath("page.css").read_text(encoding="utf-8")
    parts = [
        f"<style>{style.replace('/* light */', light).replace('/* dark */', dark)}</style>",
        # The last two classes stop a notebook from setting text between dollar signs as mathematics.
        '<div class="anygood tex2jax_ignore mathjax_ignore"><article><header>',
        f'<p class="subject">{_tag("b", LEVELS[document.level], document.level)} {_tag("span", document.subject)}</p>',
        _tag("h1", document.verdict),
        f'</header><div class="tiles">{"".join(map(_tile, document.tiles))}</div>',
        f'<div class="summary">{writer.block(Items(document.summary))}</div>',
        *map(writer.block, document.flags),
        f'<div class="notes">{writer.block(Items(document.notes))}</div>' * bool(document.notes),
        *map(writer.section, document.sections),
        _tag("footer", f"Made by anygood from {judged.result.about.source}."),
        "</article></div>",
    ]
    return "\n".join(filter(None, parts))


def _tag(name: str, text: str, kind: str = "", heading: str = "") -> str:
    """Wrap a text in an element. All text enters the page here, or inside a figure."""
    given = (("class", kind), ("data-heading", heading))
    attributes = "".join(f' {key}="{html.escape(visible(value))}"' for key, value in given if value)
    return f"<{name}{attributes}>{html.escape(visible(text))}</{name}>"


def _tile(tile: Tile) -> str:
    interval = f"<small>95% interval {_tag('span', tile.interval)}</small>" if tile.interval else ""
    return f"<div>{_tag('b', tile.value)}{_tag('p', f'{tile.label}: {tile.meaning}')}{interval}</div>"


class _Writer:
    """Writes blocks in order, and draws each figure at the first place that asks for it."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.seen, self.spent = scene, set[Slot](), 0

    def section(self, section: Section) -> str:
        parts, waiting = [], ""
        for figures, run in groupby(section.blocks, lambda block: isinstance(block, Slot)):
            written = [text for block in run if (text := self.block(block))]
            text = "".join(written)
            if figures and len(written) == 1:
                # A figure on its own stands beside the words that follow it.
                waiting = text
            elif figures:
                parts.append(f'<div class="figures">{text}</div>' * bool(text))
            else:
                parts.append(f'<div class="beside">{waiting}<div>{text}</div></div>' if waiting else text)
                waiting = ""
        parts.append(f'<div class="figures">{waiting}</div>' * bool(waiting))
        return f"<section>{_tag('h2', section.title)}{''.join(parts)}</section>" if any(parts) else ""

    def block(self, block: Block) -> str:
        match block:
            case Text():
                return _tag("p", block.text, "quiet" * block.quiet)
            case Items():
                title = _tag("h3", block.title) if block.title else ""
                return f"{title}<ul>{''.join(_tag('li', item) for item in block.items)}</ul>"
            case Flag():
                words = _tag("b", KINDS[block.kind], block.kind) + _tag("p", block.text)
                words += _tag("p", f"Next: {block.next_step}", "next") if block.next_step else ""
                return f'<div class="flag"><div>{words}</div>{self.block(block.figure) if block.figure else ""}</div>'
            case Table():
                return _table(block)
            case Slot():
                return self._figure(block)

    def _figure(self, slot: Slot) -> str:
        if slot in self.seen or self.spent > FIGURE_BUDGET or not (chart := chart_for(self.scene, slot)):
            return ""
        self.seen.add(slot)
        picture = inline_svg(chart, str(len(self.seen)))
        self.spent += len(picture)
        caption = f"<figcaption>{_tag('b', chart.title)}{_tag('span', chart.reading)}</figcaption>"
        return f'<figure data-figure="{slot.name}">{caption}{picture}</figure>'


def _table(table: Table) -> str:
    """Write a table. One too wide for a phone carries its headings in each cell, so that its rows can stack there."""
    width = sum(max(map(cells, column)) + 2 for column in zip(table.header, *table.rows, strict=True))
    stacks = width > PHONE_CELLS and len(table.header) > 2

    def row(name: str, texts: list[str]) -> str:
        written = []
        for text, heading, side in zip(texts, table.header, table.align, strict=True):
            kind = " ".join(["long"] * (cells(text) > SHORT_CELL) + ["n"] * (side == ">"))
            written.append(_tag(name, text, kind, shorten(heading, PHONE_CELLS) * (stacks and name == "td")))
        return f"<tr>{''.join(written)}</tr>"

    body = f"<thead>{row('th', table.header)}</thead><tbody>{''.join(row('td', each) for each in table.rows)}</tbody>"
    return f'<div class="table{" stacks" * stacks}" tabindex="0"><table>{body}</table></div>'
