"""Rewrites irregular CSV text without quotes, so that Polars reads it as it was meant.

Polars refuses a quote within a cell, as in `5" pipe`, and does not say on which line a row starts or how many cells it
had. With the true ends of cells and rows marked by characters that no block of text holds, all that can be counted.
"""

import re
from dataclasses import dataclass

import polars as pl

from anygood.errors import InputError
from anygood.reading.formats.dialect import Dialect

CELL_END = "\0"
ROW_END = "\r"
LONGEST_CELL = 1_000_000
# Stands for a quoted cell while the text around it is rewritten. UTF-8 never uses this byte.
_QUOTED = b"\xff"


@dataclass(frozen=True)
class UnquotedRows:
    # The text of each row, with CELL_END between its cells.
    rows: pl.Series
    # The line on which each row starts.
    lines: pl.Series
    # The last row ends inside a quote.
    unclosed: bool

    @property
    def widths(self) -> pl.Series:
        return self.rows.str.count_matches(CELL_END, literal=True) + 1

    @property
    def filled_widths(self) -> pl.Series:
        """Count each row's cells up to the last that is not blank."""
        filled = self.rows.str.replace(r"[\s\x00]+$", "")
        return filled.str.count_matches(CELL_END, literal=True) + (filled != "").cast(pl.UInt32)

    def head(self, rows: int) -> "UnquotedRows":
        return UnquotedRows(self.rows.head(rows), self.lines.head(rows), self.unclosed and rows >= len(self.rows))


def unquote(block: bytes, dialect: Dialect, first_line: int, name: str) -> UnquotedRows:
    quote = dialect.quote.encode()
    parts = _quoted_cell(dialect).split(block) if quote in block else [block]
    outside, cells, closings = parts[0::3], parts[1::3], parts[2::3]
    _refuse_runaway_quote(parts, dialect, first_line, name)
    marked = _mark_ends(_QUOTED.join(outside), dialect.separator).split(_QUOTED)
    pieces = [b""] * (len(marked) + len(cells))
    pieces[0::2] = marked
    pieces[1::2] = [cell.replace(quote + quote, quote) for cell in cells]
    rows = pl.Series(b"".join(pieces).decode().removesuffix(ROW_END).split(ROW_END), dtype=pl.String)
    heights = rows.str.count_matches("\n", literal=True).cast(pl.Int64) + 1
    found = UnquotedRows(rows, lines=first_line + heights.cum_sum() - heights, unclosed=closings[-1:] == [b""])
    _refuse_long_cell(found, name)
    return found


def _quoted_cell(dialect: Dialect) -> re.Pattern[bytes]:
    """Match a quoted cell, and capture its text and its closing quote. A quote opens only at the start of a cell."""
    separator = re.escape(dialect.separator)
    start = rf"(?<![^{separator}\n]) *+"
    if dialect.separator == " ":
        start = r"(?<![^ \n])"
    if dialect.quote == "'":
        # Labels such as '90s and Kids' must not swallow the rows between them.
        return re.compile(rf"{start}'((?:[^'\n]++|'')*+)(')(?= *(?:[{separator}\n]|\Z))".encode())
    return re.compile(rf'{start}"((?:[^"]++|"")*+)("|\Z)'.encode())


def _mark_ends(text: bytes, separator: str) -> bytes:
    if separator == " ":
        text = re.sub(rb"(?m)^ | $", b"", re.sub(rb"  +", b" ", text))
    return text.replace(separator.encode(), CELL_END.encode()).replace(b"\n", ROW_END.encode())


def _refuse_runaway_quote(parts: list[bytes], dialect: Dialect, first_line: int, name: str) -> None:
    """Stop at a quote that takes in further lines and ends within a cell: it was left open, and would hide rows."""
    end_of_cell = re.compile(rf"[ \t]*(?:[{re.escape(dialect.separator)}\n]|\Z)".encode())
    for index in range(1, len(parts), 3):
        if b"\n" in parts[index] and not end_of_cell.match(parts[index + 2]):
            line = first_line + b"".join(parts[:index]).count(b"\n")
            last_line = line + parts[index].count(b"\n")
            raise InputError(
                f"A quote opens on line {line:,} of {name} and ends within a cell on line {last_line:,}. "
                "Close it, or double any quote that is part of a value."
            )


def _refuse_long_cell(found: UnquotedRows, name: str) -> None:
    for row in (found.rows.str.len_bytes() > LONGEST_CELL).arg_true():
        if max(map(len, found.rows[row].split(CELL_END))) > LONGEST_CELL:
            raise InputError(
                f"Line {found.lines[row]:,} of {name} starts a cell of over {LONGEST_CELL:,} characters. "
                "Is a quote left open?"
            )
