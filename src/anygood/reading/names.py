"""Column names: tidied, matched to the user's spelling, and taken apart into words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.options import suggestion
from anygood.roles import OWN

INDEX = "index"
# A message lists no more names than fit on a line or two.
MOST_LISTED = 12


def tidy(name: object) -> str:
    text = "" if name is None else unicodedata.normalize("NFC", str(name))
    return " ".join(text.replace("\ufeff", "").replace("\u200b", "").replace("\0", "").split())


def distinct(raw: Iterable[object]) -> list[str]:
    """Give every column a name of its own. pandas and R leave their index unnamed."""
    names: dict[str, None] = {}
    for position, given in enumerate(raw):
        base = tidy(given) or (f"column_{position + 1}" if position else INDEX)
        # Polars takes * and ^...$ for patterns of names.
        name = base = f"({base})" if re.fullmatch(rf"\*|\^.*\$|{OWN}.*", base) else base
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)


def words(name: str) -> list[str]:
    """Split `Predicted_Sales`, `predictedSales` or `Prévu` into plain lower-case words."""
    return list(_words(name))


# Guessing roles asks for each name's words many times.
@lru_cache(maxsize=2**15)
def _words(name: str) -> tuple[str, ...]:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).casefold()))


def matches(name: str, available: Sequence[str]) -> list[str]:
    """Find the columns that a name could mean, by the closest kind of likeness that finds any."""
    if tidy(name) in available:
        return [tidy(name)]
    for ignored in ("", r"[\s_]"):
        key, *keys = (re.sub(ignored, "", tidy(text).casefold()) for text in (name, *available))
        if key in keys:
            return [column for column, own in zip(available, keys, strict=True) if own == key]
    return []


def find_column(name: str, available: Sequence[str]) -> str:
    """Resolve the user's spelling of a column, whatever its case and stray spaces."""
    found = matches(name, available)
    if len(found) > 1:
        raise InputError(f"{name!r} could be {listing(map(repr, found), last='or')}. Give the exact name.")
    if not found:
        raise InputError(f"There is no column {name!r}.{suggestion(name, available)}")
    return found[0]
