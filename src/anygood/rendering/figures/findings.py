"""Bars that set a few numbers side by side, each under its own words."""

from functools import partial
from math import isfinite

from matplotlib.axes import Axes

from anygood.formatting import percent
from anygood.rendering.figures.chart import Chart, ModelView
from anygood.rendering.figures.style import GREY, INK, ORANGE, SIZE, fitted, lettering
from anygood.rendering.text import visible, wrap
from anygood.result import Bar

# What fits a line, and two lines, in terminal cells.
LINE_CELLS = 54
LONGEST_LABEL = 100
# In points: a line of text, a bar, and the gap below it.
LINE = 13
THICKNESS = 13
GAP = 11
EDGES = 10


def finding(view: ModelView, code: str | None = None) -> Chart | None:
    """The numbers that a finding states. Without a code, those of the first finding that has any."""
    found = next((each for each in view.model.findings if each.bars and code in (None, each.code)), None)
    if found is None:
        return None
    return bars(str(found.gist).removesuffix("."), "The bars share one scale.", found.bars)


def setbacks(view: ModelView) -> Chart | None:
    """The segments in which a candidate is worse than what is in use, beside its gain over all rows."""
    model, current = view.model, view.about.columns.current
    overall = next((each.gain for each in model.baselines if each.name == "current"), None)
    if not model.setbacks or overall is None:
        return None
    gains = [("All rows", overall, False), *((f"Where {each.label}", each.gain, True) for each in model.setbacks)]
    rows = [
        Bar(
            label,
            -(gain.value or 0),
            f"{percent(abs(gain.value or 0))} {'more' if (gain.value or 0) < 0 else 'less'} error",
            marked,
        )
        for label, gain, marked in gains
    ]
    return bars(
        f"In places it is worse than {current}", f"To the right of the line, it has more error than {current}.", rows
    )


def bars(title: str, reading: str, rows: list[Bar]) -> Chart | None:
    if not all(isfinite(each.value) for each in rows):
        return None
    labels = [wrap(visible(f"{fitted(each.label, LONGEST_LABEL)}: {each.text}"), LINE_CELLS) for each in rows]
    height = sum(LINE * len(lines) + THICKNESS + GAP for lines in labels)
    return Chart(title, reading, partial(_draw_bars, rows, labels, height), height=height + EDGES, states_finding=True)


def _draw_bars(rows: list[Bar], labels: list[list[str]], height: float, ax: Axes) -> None:
    least, most = min(0, *(each.value for each in rows)), max(0, *(each.value for each in rows))
    top = 0.0
    for bar, lines in zip(rows, labels, strict=True):
        text = "\n".join(lines)
        ax.text(0, top, text, transform=ax.get_yaxis_transform(), va="top", size=SIZE, color=INK, **lettering(text))
        top += LINE * len(lines) + 2
        ax.barh(top, bar.value, THICKNESS, align="edge", color=ORANGE if bar.marked else GREY)
        ax.plot([0, 0], [top - 1, top + THICKNESS + 1], color=INK, linewidth=1, clip_on=False)
        top += THICKNESS + GAP - 2
    ax.set(xlim=(least, most if most > least else 1), ylim=(height, 0))
    ax.set_axis_off()
