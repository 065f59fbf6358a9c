"""The colours and lettering of the figures. Each is set on its artist, never in Matplotlib's settings."""

from functools import cache
from typing import Any

from matplotlib.font_manager import findfont, fontManager, get_font

from anygood.rendering.text import cells, visible

# Each colour on light and on dark paper. Blue and orange stay apart in every common kind of colour blindness.
PALETTE = {
    "paper": ("#ffffff", "#15181d"),
    "ink": ("#1c2128", "#e8eaed"),
    "soft": ("#59626e", "#a5aeba"),
    "grey": ("#98a1ad", "#707a88"),
    "rule": ("#e4e7eb", "#2c323b"),
    "blue": ("#2a74b8", "#62a8e8"),
    "orange": ("#c8560a", "#f59a4e"),
}
PAPER = PALETTE["paper"][0]
INK = PALETTE["ink"][0]
SOFT = PALETTE["soft"][0]
GREY = PALETTE["grey"][0]
RULE = PALETTE["rule"][0]
BLUE = PALETTE["blue"][0]
ORANGE = PALETTE["orange"][0]
# Density is a picture, which a theme cannot recolour, so this blue shows on both papers.
DENSITY = "#3d8bd4"
FONT = "DejaVu Sans"
SIZE = 10
REGULAR_WEIGHT = 400


@cache
def _letters(path: str) -> frozenset[int]:
    return frozenset(get_font(path).get_charmap())


def lettering(text: str) -> dict[str, Any]:
    """Give the properties that set a user's text as it is, in installed fonts that have its letters."""
    families = [FONT]
    missing = set() if text.isascii() else set(map(ord, text)) - _letters(findfont(FONT)) - {ord("\n")}
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)) if missing else ():
        plain = font.weight == REGULAR_WEIGHT and font.style == "normal" and not font.name.startswith("Last Resort")
        if missing and plain and (found := missing & _letters(font.fname)):
            families.append(font.name)
            missing -= found
    return {"fontfamily": families, "parse_math": False, "usetex": False}


def fitted(text: str, most: int) -> str:
    """Cut a label in the middle, until it fits."""
    text = visible(text)
    if cells(text) <= most:
        return text
    cuts = (f"{text[: keep - keep // 3]}…{text[-(keep // 3) :]}" for keep in range(most - 1, 2, -1))
    return next(cut for cut in cuts if cells(cut) <= most)
