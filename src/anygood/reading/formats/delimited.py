"""CSV and its relatives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from anygood.arrays import Array
from anygood.errors import InputError
from anygood.reading.cells import DecimalMark
from anygood.reading.formats.dialect import Dialect, dialect_of, with_its_escape
from anygood.reading.formats.layout import FIRST_ROWS, find_layout
from anygood.reading.formats.parsing import CsvParser, cells_of
from anygood.reading.formats.quoting import UnquotedRows, unquote
from anygood.reading.formats.strict_rows import strict_rows
from anygood.reading.formats.text import FIRST_BYTES, LineLimit, TextBlocks
from anygood.reading.raw import EmptyFile, ParserHints, Place, RawBlock, RawTable, ahead, check_width

CSV_LINE = LineLimit(characters=16 * 2**20, way_out="Each case should be one line.")
# The first rows are sought in this many lines, since a quoted cell may take several.
_FIRST_LINES = 10 * FIRST_ROWS
# Fewer rows could start with 1 and 2 by chance.
_FEWEST_NUMBERED_ROWS = 3
_ROW_NAMES = "row_names"


@dataclass(frozen=True)
class CsvStart:
    """How to parse a file's rows, the line that they start on, and the rows of a spreadsheet above that."""

    parser: CsvParser
    first_line: int
    rows_above: int
    notes: tuple[str, ...]

    @property
    def is_plain(self) -> bool:
        """Whether the first line names every column and says all that there is to know."""
        named = len(self.parser.columns) == self.parser.width and _ROW_NAMES not in self.parser.columns.values()
        return self.first_line == 2 and named and not self.notes


def delimited_table(text: TextBlocks, first: bytes, name: str, known: dict[bytes, CsvStart]) -> RawTable | EmptyFile:
    """`known` remembers plain files by their first line, so that the other parts of a table are not examined again."""
    header, _, body = first.partition(b"\n")
    # Units have no digit, and single quotes may enclose cells.
    usual = header in known and re.match(rb"[^\n]*[0-9]", body) and b"'" not in body
    start = known[header] if usual else _start_of(first, name)
    if start is None:
        return EmptyFile(f"There are no rows in {name}.")
    if start.is_plain:
        known[header] = start
    parser, first_line, above = replace(start.parser, name=name), start.first_line, start.rows_above
    # A thread would cost a small part more than it saves.
    read = text if len(first) < FIRST_BYTES else lambda: ahead(text())
    return RawTable(
        name=name,
        names=list(parser.columns.values()),
        blocks=lambda names, hints: _counted(_blocks(read, parser, first_line, names, hints), above + 1),
        notes=start.notes,
        decimal=_usual_decimal(parser.dialect),
        sheet=True,
    )


def _start_of(first: bytes, name: str) -> CsvStart | None:
    first_lines = first.split(b"\n", _FIRST_LINES)[:_FIRST_LINES]
    top = b"\n".join(first_lines)
    dialect = dialect_of(top)
    found = unquote(top, dialect, 1, name).head(FIRST_ROWS)
    rows = _as_lists(found, name)
    layout = find_layout(rows)
    if layout.start >= len(rows) or not layout.columns:
        return None
    first_line = found.lines[layout.start]
    columns, body = layout.columns, [row for row in rows[layout.start :] if any(row)]
    if _has_row_names(body, max(columns) + 1, quoted=first_lines[first_line - 1].startswith(dialect.quote.encode())):
        columns = {0: _ROW_NAMES} | {position + 1: column for position, column in columns.items()}
    width = max(max(columns) + 1, min(map(len, body), default=0))
    parser = CsvParser(name=name, dialect=dialect, columns=columns, width=width)
    return CsvStart(parser, first_line, layout.start, layout.notes)


def _blocks(
    text: TextBlocks, parser: CsvParser, first_line: int, names: Sequence[str], hints: ParserHints
) -> Iterator[RawBlock]:
    line, lines_above = first_line, first_line - 1
    # A row whose quote is open at the end of a block waits for the next.
    waiting = b""
    short_line_noted = False
    for block in text():
        if lines_above:
            block, lines_above = block.split(b"\n", lines_above)[lines_above], 0
        block, waiting = waiting + block, b""
        # The first quote within a cell may come at any point.
        parser = replace(parser, dialect=with_its_escape(parser.dialect, block))
        if parser.dialect.quote.encode() not in block:
            if (frame := parser.regular(block, names, hints)) is not None:
                yield RawBlock(frame, _on_lines(range(line, line + frame.height)))
                line += frame.height
                continue
        elif rows := strict_rows(block, parser.dialect, parser.width):
            frame = parser.regular(block[: rows.size], names, hints)
            if frame is not None and frame.height == len(rows.lines):
                yield RawBlock(frame, _on_lines(line + rows.lines))
                line, waiting = line + rows.height, block[rows.size :]
                continue
        found = unquote(block, parser.dialect, line, parser.name)
        if found.unclosed:
            waiting = block.split(b"\n", found.lines[-1] - line)[-1]
            found = found.head(len(found.rows) - 1)
        line += block.count(b"\n") - waiting.count(b"\n")
        frame = parser.irregular(found)
        note = parser.short_line_note(found, last_line_ends=block.endswith(b"\n") or bool(waiting))
        yield RawBlock(frame, _on_lines(found.lines), notes=(note,) if note and not short_line_noted else ())
        short_line_noted |= note is not None
    if waiting:
        raise InputError(f"A quote opens on line {line:,} of {parser.name} and never closes. Is the file cut short?")


def _counted(blocks: Iterator[RawBlock], line: int) -> Iterator[RawBlock]:
    for block in blocks:
        yield replace(block, first_line=line)
        line += block.frame.height


def _on_lines(starts: range | pl.Series | Array) -> Place:
    return lambda row, _: f"line {starts[row]:,}"


def _as_lists(found: UnquotedRows, name: str) -> list[list[str]]:
    widths = found.widths.to_list()
    check_width(max(widths), name)
    rows = cells_of(found, max(widths)).rows()
    return [[(cell or "").lstrip(" ") for cell in row[:width]] for row, width in zip(rows, widths, strict=True)]


def _usual_decimal(dialect: Dialect) -> DecimalMark | None:
    """Where commas are decimal marks, cells are parted by semicolons, tabs or bars."""
    return DecimalMark.POINT if dialect.separator in ", " else None


def _has_row_names(body: Sequence[Sequence[str]], named: int, quoted: bool) -> bool:
    """R's write.table puts a row's name first, with no heading."""
    if not body or any(len(row) != named + 1 for row in body) or not any(row[-1].strip() for row in body):
        return False
    labels = [row[0] for row in body]
    numbered = len(labels) >= _FEWEST_NUMBERED_ROWS and labels == [str(row + 1) for row in range(len(labels))]
    return len(set(labels)) == len(labels) and (quoted or numbered)
