"""Makes any text safe to show, and fits it to a width."""

import re
import textwrap

# Control characters, marks that reorder the text around them, and code points that no file can hold.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Latin letters and the report's own signs take one cell each, which spares most runs the import of wcwidth.
_ONE_CELL_EACH = re.compile("[\x00-\u02ff−…≤€]*")
# The report's own signs, for a terminal that lacks them.
_PLAIN_SIGNS = {"−": "-", "–": "-", "×": "x", "²": "2", "…": "...", "≤": "<=", "≥": ">=", "±": "+/-"}


def visible(text: str) -> str:
    """Spell out the characters that a terminal or a browser would act on."""
    return _UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def encodable(text: str, encoding: str | None) -> str:
    """Spell a text in the letters that an encoding has. A stream with no encoding takes any."""
    encoding = encoding or "utf-8"
    lacking = {sign: plain for sign, plain in _PLAIN_SIGNS.items() if not sign.encode(encoding, "ignore")}
    return text.translate(str.maketrans(lacking)).encode(encoding, "backslashreplace").decode(encoding)


def shorten(text: str, most: int) -> str:
    """Cut a long label in the middle, since labels that start alike differ at the end."""
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def cells(text: str) -> int:
    """Count the terminal cells that a text takes: two for a wide character, none for a combining one."""
    if _ONE_CELL_EACH.fullmatch(text):
        return len(text)
    import wcwidth

    return wcwidth.width(text, control_codes="ignore")


def wrap(text: str, width: int) -> list[str]:
    """Break a text at spaces, and inside a word only where it is longer than a line."""
    if cells(text) <= width:
        return [text.rstrip(" ")]
    if _ONE_CELL_EACH.fullmatch(text):
        return textwrap.wrap(text, width, break_on_hyphens=False) or [""]
    import wcwidth

    return wcwidth.wrap(text, width, break_on_hyphens=False, line_break="ascii") or [""]
