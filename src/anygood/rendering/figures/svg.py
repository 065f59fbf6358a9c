"""Turns a figure into compact SVG, in light or dark colours."""

import io
import re
from xml.etree import ElementTree

from matplotlib.figure import Figure

from anygood.rendering.figures.style import PALETTE

SVG = "http://www.w3.org/2000/svg"
LIGHT = {name: light for name, (light, _) in PALETTE.items()}
DARK = {name: dark for name, (_, dark) in PALETTE.items()}

_NAMES = {light: name for name, light in LIGHT.items()}
# A tenth of a point cannot be seen.
_PLACES = re.compile(r"(\.\d)\d+")
# Before version 3.10, Matplotlib gives the font in CSS's shorthand, which no attribute takes.
_FONT = re.compile(r"(?:(?P<weight>\d00) )?(?P<size>[\d.]+px)")
_UPRIGHT = re.compile(r"rotate\(-?0 .*\)")


def drawn(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()


def restyled(source: str, colours: dict[str, str], label: str) -> str:
    """Recolour and shrink an SVG. Only attributes are rewritten, so the user's words stay as they are.

    Each colour becomes a plain attribute. The page's dark theme overrides those, and a copy needs nothing of the page.
    """
    root = ElementTree.fromstring(source)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = _attributes(element, colours)
        element.tail = None
        if element.tag not in ("text", "tspan"):
            element.text = None
    _tidy(root)
    root.attrib = {
        "xmlns": SVG,
        **{name: root.attrib[name] for name in ("width", "height", "viewBox")},
        "role": "img",
        "aria-label": label,
        "stroke-linejoin": "round",
        "font-family": "system-ui, sans-serif",
    }
    return ElementTree.tostring(root, encoding="unicode").replace(" />", "/>")


def _attributes(element: ElementTree.Element, colours: dict[str, str]) -> dict[str, str]:
    given = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    declarations = (each.partition(":") for each in given.pop("style", "").split(";") if each.strip())
    given |= {name.strip(): value.strip() for name, _, value in declarations}
    if font := _FONT.search(given.pop("font", "")):
        given |= {"font-weight": font["weight"] or "400", "font-size": font["size"]}
    for name in {"d", "x", "y"} & given.keys():
        given[name] = " ".join(_PLACES.sub(r"\1", given[name]).split())
    for name in {"fill", "stroke"} & given.keys():
        given[name] = colours.get(_NAMES.get(given[name], ""), given[name])
    unwanted = {"font-family", *(["id"] if element.tag == "g" else [])}
    if _UPRIGHT.fullmatch(given.get("transform", "")):
        unwanted.add("transform")
    return {name: value for name, value in given.items() if name not in unwanted}


def _tidy(group: ElementTree.Element) -> None:
    """Drop groups that say nothing, and Matplotlib's one style rule, which would reach the whole page."""
    for child in group:
        _tidy(child)
    kept = (child for child in group if child.tag != "style")
    group[:] = [each for child in kept for each in (child if child.tag == "g" and not child.attrib else [child])]
    if group.tag == "g" and len(group) > 1 and all(child.tag == "use" for child in group):
        _share_look(group)


def _share_look(dots: ElementTree.Element) -> None:
    """Every dot repeats its neighbour's look."""
    for name, value in list(dots[0].attrib.items()):
        if name not in ("href", "x", "y") and all(dot.get(name) == value for dot in dots):
            dots.set(name, value)
            for dot in dots:
                del dot.attrib[name]
