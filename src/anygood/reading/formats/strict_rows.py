"""Finds the rows of CSV text whose quotes all keep to the standard, which Polars can then parse as it stands."""

from dataclasses import dataclass

import numpy as np

from anygood.arrays import Array
from anygood.reading.formats.dialect import Dialect
from anygood.reading.formats.quoting import LONGEST_CELL

_LINE_END = ord("\n")


@dataclass(frozen=True, eq=False)
class StrictRows:
    # The bytes and the lines that the whole rows take. A row whose quote is still open comes after those.
    size: int
    height: int
    # The line on which each row starts, from 0.
    lines: Array


def strict_rows(block: bytes, dialect: Dialect, width: int) -> StrictRows | None:
    """Give None where a quote stands within a cell, or a cell of several lines might have swallowed rows."""
    text = np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8)
    quotes, line_ends = (np.flatnonzero(text == mark) for mark in (ord(dialect.quote), _LINE_END))
    # A doubled quote closes and opens at once. What stands before the first byte is the last, which ends a line.
    beside = np.r_[text[quotes[0::2] - 1], text[quotes[1::2] + 1]]
    if not np.isin(beside, [ord(dialect.separator), ord(dialect.quote), _LINE_END]).all():
        return None
    last_lines = np.flatnonzero(np.searchsorted(quotes, line_ends) % 2 == 0)
    if not len(last_lines):
        return None
    ends, lines = line_ends[last_lines] + 1, np.r_[0, last_lines[:-1] + 1]
    if len(last_lines) < len(line_ends):
        separators = np.diff(np.searchsorted(np.flatnonzero(text == ord(dialect.separator)), ends), prepend=0)
        holds_a_row = (last_lines > lines) & (separators >= 2 * (width - 1))
        if dialect.quote != '"' or holds_a_row.any() or np.diff(ends, prepend=0).max() > LONGEST_CELL:
            return None
    return StrictRows(size=int(ends[-1]), height=int(last_lines[-1]) + 1, lines=lines)
