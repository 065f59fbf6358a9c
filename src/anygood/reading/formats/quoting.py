"""Rewrites irregular CSV text without quotes, so that Polars reads it as it was meant.

Polars refuses a quote within a cell, as in `5" pipe`, and does not say on which line a row starts or how many cells it
had. With the true ends of cells and rows marked by characters that no block of text holds, all that can be counted.
"""

import re
from dataclasses import dataclass

import polars as pl

from anygood.errors import InputError
from anygood.reading.formats.dialect import QUOTED, Dialect, QuotedCells

CELL_END = "\0"
ROW_END = "\r"
LONGEST_CELL = 1_000_000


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
    quoted = dialect.split(block)
    _refuse_runaway_quote(quoted, dialect, first_line, name)
    marked = _mark_ends(quoted.outline, dialect.separator).split(QUOTED)
    pieces = [b""] * (len(marked) + len(quoted.cells))
    pieces[0::2] = marked
    pieces[1::2] = dialect.unescaped(quoted.cells)
    rows = pl.Series(b"".join(pieces).decode().removesuffix(ROW_END).split(ROW_END), dtype=pl.String)
    heights = rows.str.count_matches("\n", literal=True).cast(pl.Int64) + 1
    found = UnquotedRows(rows, lines=first_line + heights.cum_sum() - heights, unclosed=quoted.unclosed)
    _refuse_long_cell(found, name)
    return found


def _mark_ends(text: bytes, separator: str) -> bytes:
    if separator == " ":
        text = re.sub(rb"(?m)^ | $", b"", re.sub(rb"  +", b" ", text))
    return text.replace(separator.encode(), CELL_END.encode()).replace(b"\n", ROW_END.encode())


def _refuse_runaway_quote(quoted: QuotedCells, dialect: Dialect, first_line: int, name: str) -> None:
    """Stop at a quote that takes in further lines and ends within a cell: it was left open, and would hide rows."""
    end_of_cell = re.compile(rf"[ \t]*(?:[{re.escape(dialect.separator)}\n]|\Z)".encode())
    for index, cell in enumerate(quoted.cells):
        if b"\n" in cell and not end_of_cell.match(quoted.around[index + 1]):
            line = first_line + b"".join(quoted.around[: index + 1] + quoted.cells[:index]).count(b"\n")
            last_line = line + cell.count(b"\n")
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
