"""Labels that may be one label spelled in two ways."""

import unicodedata

import polars as pl

from anygood.reading.cells import excerpt

# A label that matters to a score shows within so many rows.
_ROWS_SEARCHED = 10_000
# A column with this many values holds names or free text, where near twins are normal.
_TOO_MANY_LABELS = 200


def lookalike_note(typed: pl.DataFrame) -> str | None:
    """Point out labels that differ only in case, width or a full stop. Only the user knows whether they are one."""
    for column in typed:
        if column.dtype != pl.String:
            continue
        labels = column.head(_ROWS_SEARCHED).drop_nulls().unique(maintain_order=True)
        if len(labels) >= _TOO_MANY_LABELS:
            continue
        seen: dict[str, str] = {}
        for label in labels:
            other = seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
            if other != label and len(label) > 1:
                return f"Column {column.name!r} has both {excerpt(other)} and {excerpt(label)}, which are kept apart."
    return None
