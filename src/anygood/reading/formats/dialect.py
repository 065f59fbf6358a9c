"""Which characters part and quote the cells of a text file.

Double quotes, doubled within a cell, are the standard. Another way of quoting is taken only on evidence from the table.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

# Stands for a quoted cell in the text around it. UTF-8 never uses this byte.
QUOTED = b"\xff"
_SEPARATORS = ",;\t|"
# The time that detection takes grows quickly with its sample.
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 8_000
# However wide the table, a header and two rows are needed to see a pattern.
_FEWEST_LINES = 3
# A separator that parts rows much less evenly than another is only a mark within some labels.
_RIVAL_EVENNESS = 0.8


@dataclass(frozen=True)
class QuotedCells:
    """Text taken apart at its quoted cells."""

    # The text before, between and after the cells.
    around: list[bytes]
    # What each cell holds between its quotes, still escaped.
    cells: list[bytes]
    # The text ends inside the last cell.
    unclosed: bool

    @property
    def outline(self) -> bytes:
        """Give the text with QUOTED in place of each quoted cell, so that a line is a row."""
        return QUOTED.join(self.around)


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    quote: str = '"'
    # A quote within a cell has a backslash before it, as Spark writes, and is not doubled.
    backslash: bool = False

    def split(self, text: bytes) -> QuotedCells:
        parts = self._quoted_cell().split(text) if self.quote.encode() in text else [text]
        return QuotedCells(around=parts[0::3], cells=parts[1::3], unclosed=len(parts) > 1 and not parts[-2])

    def unescaped(self, cells: list[bytes]) -> list[bytes]:
        if self.backslash:
            return [re.sub(rb'\\([\\"])', rb"\1", cell) if b"\\" in cell else cell for cell in cells]
        quote = self.quote.encode()
        return [cell.replace(quote + quote, quote) for cell in cells]

    def _quoted_cell(self) -> re.Pattern[bytes]:
        """Match a quoted cell, and capture its text and its closing quote. A quote opens only at a cell's start."""
        separator = re.escape(self.separator)
        start = r"(?<![^ \n])" if self.separator == " " else rf"(?<![^{separator}\n]) *+"
        if self.quote == "'":
            # Labels such as '90s and Kids' must not swallow the rows between them.
            return re.compile(rf"{start}'((?:[^'\n]++|'')*+)(')(?= *(?:[{separator}\n]|\Z))".encode())
        inside = r'[^"\\]++|\\[\s\S]?' if self.backslash else '[^"]++|""'
        return re.compile(rf'{start}"((?:{inside})*+)("|\Z)'.encode())


def dialect_of(text: bytes) -> Dialect:
    double = with_its_escape(Dialect(separator=_separator_of(text)), text)
    single = Dialect(separator=double.separator, quote="'")
    return single if single.split(text).cells and _is_single_quoted(text, single, double) else double


def with_its_escape(dialect: Dialect, text: bytes) -> Dialect:
    r"""Take \" for a quote within a cell if that leaves fewer quotes out of place. "C:\data\" leaves none as it is."""
    if dialect.backslash or dialect.quote != '"' or b"\\" not in text or b'\\"' not in text:
        return dialect
    escaped = replace(dialect, backslash=True)
    return escaped if _misplaced_quotes(text, escaped) < _misplaced_quotes(text, dialect) else dialect


def _misplaced_quotes(text: bytes, dialect: Dialect) -> int:
    """Count the quotes that stand within a cell, close before its end, or never close."""
    found = dialect.split(text)
    outline = found.outline
    closed_early = re.findall(QUOTED + rf"(?! *(?:[{re.escape(dialect.separator)}\n]|\Z))".encode(), outline)
    return outline.count(b'"') + len(closed_early) + found.unclosed


def _is_single_quoted(text: bytes, single: Dialect, double: Dialect) -> bool:
    """Single quotes must make more rows equally wide, or else enclose every cell of a row, as of a header.

    A label such as 'Hamlet' does neither, and keeps its quotes.
    """
    rows = _outlined_rows(text, single)
    gain = _even_share(rows) - _even_share(_outlined_rows(text, double))
    has_quoted_row = any(row.count(QUOTED) > 1 and set(row) <= {QUOTED, b""} for row in rows)
    return gain > 0 or (gain == 0 and has_quoted_row)


def _outlined_rows(text: bytes, dialect: Dialect) -> list[list[bytes]]:
    found = dialect.split(text)
    separator = None if dialect.separator == " " else dialect.separator.encode()
    return [line.split(separator) for line in found.outline.split(b"\n") if line.strip()]


def _even_share(rows: list[list[bytes]]) -> float:
    """Give the largest share of the rows that are parted into one number of cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0) / max(len(rows), 1)


def _separator_of(text: bytes) -> str:
    lines = _sample(text.decode())
    sample = "\n".join(lines)
    separators = [separator for separator in _SEPARATORS if separator in sample]
    # Spaces are in every title and name, so they are offered only where the last lines have nothing better.
    if set(_SEPARATORS).isdisjoint("".join(lines[len(lines) // 2 :])):
        separators.append(" ")
    elif len(separators) > 1:
        evenness = {separator: _evenness(text, separator) for separator in separators}
        separators = [each for each in separators if evenness[each] >= _RIVAL_EVENNESS * max(evenness.values())]
    # Most files offer no choice, and need not wait for CleverCSV, which is slow to import.
    if len(separators) == 1 and separators != [" "]:
        return separators[0]
    import clevercsv

    found = clevercsv.Detector().detect(sample, delimiters=separators)
    return (found and found.delimiter) or ","


def _evenness(text: bytes, separator: str) -> float:
    """Say how evenly a separator parts the rows, under the quote that suits it best."""
    dialects = with_its_escape(Dialect(separator), text), Dialect(separator, quote="'")
    return max(_even_share(_outlined_rows(text, dialect)) for dialect in dialects)


def _sample(text: str) -> list[str]:
    lines = [line for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    while len(lines) > _FEWEST_LINES and sum(map(len, lines)) > _SAMPLE_CHARACTERS:
        lines.pop()
    return [line[:_SAMPLE_CHARACTERS] for line in lines]
