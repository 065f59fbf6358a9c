"""Parses blocks of CSV text with Polars, and checks that each row has the header's cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from anygood.errors import InputError
from anygood.reading.formats.dialect import Dialect
from anygood.reading.formats.layout import is_figure
from anygood.reading.formats.quoting import CELL_END, ROW_END, UnquotedRows
from anygood.reading.raw import ParseAs, ParserHints, only


def cells_of(found: UnquotedRows, width: int) -> pl.DataFrame:
    """Give each row's first cells as text, with nulls for those that it lacks."""
    # Polars takes the number of columns from the first row, so a blank one of the right width leads.
    text = ROW_END.join([CELL_END * (width - 1) + " ", *found.rows.to_list(), ""])
    frame = pl.read_csv(
        text.encode(),
        has_header=False,
        separator=CELL_END,
        eol_char=ROW_END,
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    return frame.slice(1)


@dataclass(frozen=True)
class CsvParser:
    name: str
    dialect: Dialect
    # Each column's name, by its position in a row.
    columns: Mapping[int, str]
    # The cells in a regular line, which may end with blank ones that the header does not name.
    width: int

    @property
    def header_width(self) -> int:
        return max(self.columns) + 1

    @cached_property
    def _fields(self) -> list[str]:
        """A name for each cell of a regular line. No column's own name holds a NUL."""
        return [self.columns.get(position, f"\0{position}") for position in range(self.width)]

    def regular(self, block: bytes, names: Sequence[str], hints: ParserHints) -> pl.DataFrame | None:
        """Parse a block whose quotes keep to the standard, if every row is full. None if it is not so."""
        separator, quote = self.dialect.separator.encode(), self.dialect.quote.encode()
        quoted = quote in block
        if separator == b" " or not block.lstrip(b"\n"):
            return None
        if self.dialect.backslash and b"\\" in block:
            return None
        frame = self._read(block, names, hints, quoted)
        if frame is None and hints:
            frame = self._read(block, names, {}, quoted)
        if frame is None:
            return None
        unnamed = (field for position, field in enumerate(self._fields) if position not in self.columns)
        if any(frame[field].count() for field in unnamed) or self._has_short_line(block, frame, quoted):
            return None
        return only(frame, names)

    def irregular(self, found: UnquotedRows) -> pl.DataFrame:
        """Parse any rows as text. A row with more cells than the header is an error."""
        too_long = (found.filled_widths > self.header_width).arg_true()
        if len(too_long):
            raise InputError(
                f"{self._describe(found, too_long[0])} Put quotes around any value that holds "
                f"{self.dialect.separator!r}."
            )
        self._refuse_swallowed_rows(found)
        cells = cells_of(found, self.header_width)
        return pl.DataFrame([cells.to_series(position).alias(name) for position, name in self.columns.items()])

    def short_line_note(self, found: UnquotedRows, last_line_ends: bool) -> str | None:
        """Point out the first row with too few cells. On an unfinished last line, that is an error."""
        # A single cell is a title or a remark.
        short = (found.widths.is_between(2, self.header_width - 1) & (found.filled_widths > 0)).arg_true()
        if not len(short):
            return None
        if not last_line_ends and short[-1] == len(found.rows) - 1:
            raise InputError(f"{self._describe(found, short[-1])} The file seems cut short: save or copy it again.")
        return f"{self._describe(found, short[0])} The last cells of short lines are read as blank."

    def _refuse_swallowed_rows(self, found: UnquotedRows) -> None:
        """Stop at a cell whose lines are rows: one label starts with a quote, and a later one ends with one."""
        separator = self.dialect.separator
        holds_a_row = found.rows.str.count_matches(separator, literal=True) >= self.header_width - 1
        for row in (holds_a_row & found.rows.str.contains("\n", literal=True)).arg_true():
            text, line = found.rows[row], found.lines[row]
            if _lines_are_rows(text, separator, self.header_width):
                last_line = line + text.count("\n")
                raise InputError(
                    f"A quote opens on line {line:,} of {self.name} and makes one row of the rows down to line "
                    f"{last_line:,}. Close it, or double any quote that is part of a value."
                )

    def _describe(self, found: UnquotedRows, row: int) -> str:
        where = f"line {found.lines[row]:,} of {self.name}"
        return f"There are {found.widths[row]} cells on {where}, where the header has {self.header_width}."

    def _read(self, block: bytes, names: Sequence[str], hints: ParserHints, quoted: bool) -> pl.DataFrame | None:
        wanted = set(names)
        positions = [at for at, field in enumerate(self._fields) if field in wanted or at not in self.columns]
        # Told to expect decimal commas, Polars still takes 1.250 for one and a quarter.
        comma = ParseAs.COMMA_DECIMAL in hints.values() and b"." not in block
        decimal = ParseAs.COMMA_DECIMAL if comma else ParseAs.POINT_DECIMAL
        dtypes = {ParseAs.INTEGER: pl.Int64(), decimal: pl.Float64()}
        typed = {name: dtypes[hint] for name, hint in hints.items() if hint in dtypes}
        try:
            return pl.read_csv(
                block,
                has_header=False,
                decimal_comma=comma,
                separator=self.dialect.separator,
                quote_char=self.dialect.quote if quoted else None,
                schema={field: typed.get(field, pl.String()) for field in self._fields},
                columns=positions if len(positions) < self.width else None,
            )
        except pl.exceptions.PolarsError:
            return None

    def _has_short_line(self, block: bytes, frame: pl.DataFrame, quoted: bool) -> bool:
        """Count the separators, because Polars fills a short line with nulls without a word."""
        last, separator = self._fields[-1], self.dialect.separator
        if last not in frame or not frame[last].has_nulls():
            return False
        separators = block.count(separator.encode())
        if quoted and pl.String in frame.dtypes:
            within_cells = pl.col(pl.String).str.count_matches(separator, literal=True).sum()
            separators -= sum(frame.select(within_cells).row(0))
        return separators != (self.width - 1) * frame.height


def _lines_are_rows(row: str, separator: str, width: int) -> bool:
    """Say whether most of a row's lines, taken alone, have the header's cells and the row's pattern of figures."""
    cells = row.split(CELL_END)
    lines = [line.split(separator) for line in row.replace(CELL_END, separator).split("\n") if line]
    alike = [line for line in lines if len(line) == width and any(map(is_figure, line))]
    # A row that lacks cells has no pattern to go by.
    if len(cells) >= width:
        figures = [at for at, cell in enumerate(cells[:width]) if "\n" not in cell and is_figure(cell)]
        alike = [line for line in alike if all(is_figure(line[at]) for at in figures)]
    return len(lines) > 1 and len(alike) > len(lines) / 2
