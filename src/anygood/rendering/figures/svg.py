"""Turns a figure into compact SVG, in any set of colours."""

import io
import re
from xml.etree import ElementTree

from matplotlib.figure import Figure

from anygood.rendering.figures.style import PALETTE

SVG = "http://www.w3.org/2000/svg"
LIGHT = {name: light for name, (light, _) in PALETTE.items()}
DARK = {name: dark for name, (_, dark) in PALETTE.items()}
VARIABLES = {name: f"var(--{name})" for name in PALETTE}
_NAMES = {light: name for name, light in LIGHT.items()}
_PLACES = re.compile(r"(\.\d\d)\d+")


def drawn(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()


def restyled(source: str, colours: dict[str, str], label: str, inline: bool) -> str:
    """Recolour and shrink an SVG. Only attributes are rewritten, so the user's words stay as they are."""
    root = ElementTree.fromstring(source)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        element.tail = None
        if element.tag not in ("text", "tspan"):
            element.text = None
        if element.tag == "g":
            element.attrib.pop("id", None)
        for name in {"d", "x", "y"} & element.attrib.keys():
            element.set(name, " ".join(_PLACES.sub(r"\1", element.attrib[name]).split()))
        if style := element.get("style"):
            style = re.sub(r"#[0-9a-f]{6}", lambda found: colours.get(_NAMES.get(found[0], ""), found[0]), style)
            element.set("style", re.sub(r"font-family:[^;]*;? ?", "", style))
    for group in root.iter():
        # Matplotlib's one style rule would reach the whole page, and every dot repeats its neighbour's style.
        group[:] = [child for child in group if child.tag != "style"]
        styles = {child.get("style") if child.tag == "use" else None for child in group}
        if len(styles) == 1 and (shared := styles.pop()) and "style" not in group.attrib:
            group.set("style", shared)
            for child in group:
                del child.attrib["style"]
    size = {} if inline else {"xmlns": SVG, "width": root.attrib["width"], "height": root.attrib["height"]}
    style = "stroke-linejoin: round; font-family: system-ui, sans-serif"
    root.attrib = {**size, "viewBox": root.attrib["viewBox"], "role": "img", "aria-label": label, "style": style}
    return ElementTree.tostring(root, encoding="unicode")
