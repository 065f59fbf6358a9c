"""CSV and its relatives."""

import csv
import io
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import polars as pl

from anygood.errors import InputError
from anygood.reading.layout import FIRST_ROWS, find_layout
from anygood.reading.source import Block, NoRows, Place, Plain, Source, ahead, check_width

LONGEST_CELL = 1_000_000
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 40, 8_000
_SEPARATORS = ",;\t|"
_END = "\uffff"


def delimited_source(lines: Callable[[], Generator[bytes, None, None]], first: bytes, name: str) -> Source:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    text = first.decode()
    separator, quote = _dialect(text)
    records = list(islice(_Parser(name, separator, quote).records(text, 1), FIRST_ROWS))
    rows = [cells for _, cells in records]
    check_width(max(map(len, rows)), name)
    layout = find_layout(rows)
    if layout.start >= len(rows) or not layout.columns:
        raise NoRows(f"There are no rows in {name}.")
    columns, body = layout.columns, [row for row in rows[layout.start :] if any(row)]
    first_line = records[layout.start][0]
    if _has_row_names(body, max(columns) + 1, text.split("\n", first_line)[first_line - 1].startswith(quote)):
        columns = {0: "row_names"} | {position + 1: column for position, column in columns.items()}
    width = max(max(columns) + 1, min(map(len, body), default=0))
    parser, notes = _Parser(name, separator, quote, columns, width), layout.notes

    def blocks(names: Sequence[str], plain: Plain) -> Iterator[Block]:
        line, skip, rest = first_line, first_line - 1, b""
        for block in ahead(lines()):
            if skip:
                block, skip = block.split(b"\n", skip)[skip], 0
            block = rest + block
            if (frame := parser.quickly(block, names, plain)) is not None:
                starts: Sequence[int] = range(line, line + frame.height)
                line, rest = line + frame.height, b""
            else:
                frame, starts, open_line = parser.carefully(block, line, notes)
                rest = block.split(b"\n", open_line - line)[-1] if open_line else b""
                line = open_line or line + block.count(b"\n")
            yield Block(frame, _on_lines(starts))
        if rest:
            raise InputError(f"A quote opens on line {line:,} of {name} and never closes. Is the file cut short?")

    # Where commas are decimal marks, fields are parted by semicolons or tabs.
    return Source(
        name, list(columns.values()), blocks, notes=notes, decimal="." if separator in ", " else None, sheet=True
    )


def _on_lines(starts: Sequence[int]) -> Place:
    return lambda row, _: f"line {starts[row]:,}"


def _dialect(text: str) -> tuple[str, str]:
    import clevercsv

    lines = [line for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    while len(lines) > 3 and sum(map(len, lines)) > _SAMPLE_CHARACTERS:
        lines.pop()
    sample = "\n".join(line[:_SAMPLE_CHARACTERS] for line in lines)
    # Spaces are in every title and name, so they are offered only where the last lines have nothing better.
    spaces = "" if set(_SEPARATORS) & set("".join(lines[len(lines) // 2 :])) else " "
    dialect = clevercsv.Detector().detect(sample, delimiters=list(_SEPARATORS + spaces))
    return (dialect and dialect.delimiter) or ",", "'" if dialect and dialect.quotechar == "'" else '"'


def _has_row_names(body: Sequence[Sequence[str]], named: int, quoted: bool) -> bool:
    """R's write.table puts a row's name first, with no heading."""
    if not body or any(len(row) != named + 1 for row in body) or not any(row[-1].strip() for row in body):
        return False
    labels = [row[0] for row in body]
    counted = len(labels) > 2 and labels == [str(number + 1) for number in range(len(labels))]
    return len(set(labels)) == len(labels) and (quoted or counted)


@dataclass(frozen=True)
class _Parser:
    name: str
    separator: str
    quote: str
    columns: dict[int, str] | None = None
    width: int = 0

    def quickly(self, block: bytes, names: Sequence[str], plain: Plain) -> pl.DataFrame | None:
        """Parse a block in which every line is one full row. None if it is not so."""
        columns, quoted = self.columns or {}, self.quote.encode() in block
        spaced = (self.separator + " " + self.quote).encode()
        if self.separator == " " or not block.lstrip(b"\n") or (quoted and spaced in block):
            return None
        fields = [columns.get(position, f"\0{position}") for position in range(self.width)]
        wanted = set(names)
        some = [position for position, field in enumerate(fields) if field in wanted or position not in columns]
        # Told to expect decimal commas, Polars still takes 1.250 for one and a quarter.
        comma = "," in plain.values() and b"." not in block
        kinds = {"": pl.Int64(), "," if comma else ".": pl.Float64()}
        typed = {name: kinds[mark] for name, mark in plain.items() if mark in kinds}
        for types in (typed, {}) if typed else ({},):
            try:
                frame = pl.read_csv(
                    block,
                    has_header=False,
                    decimal_comma=comma,
                    separator=self.separator,
                    quote_char=self.quote if quoted else None,
                    schema={field: types.get(field, pl.String()) for field in fields},
                    columns=some if len(some) < self.width else None,
                )
            except pl.exceptions.PolarsError:
                continue
            unended = not block.endswith(b"\n")
            if quoted and (frame.height != block.count(b"\n") + unended or block.count(self.quote.encode()) % 2):
                return None
            if any(frame[field].count() for position, field in enumerate(fields) if position not in columns):
                return None
            # Polars fills a short line with nulls, without a word.
            if fields[-1] in frame and frame[fields[-1]].has_nulls():
                marks = block.count(self.separator.encode())
                if quoted:
                    inside = pl.col(pl.String).str.count_matches(self.separator, literal=True).sum()
                    marks -= sum(frame.select(inside).row(0)) if pl.String in frame.dtypes else 0
                if marks != (self.width - 1) * frame.height:
                    return None
            return frame[list(names)]
        return None

    def records(self, text: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
        """Give each record with the line on which it starts."""
        lines = io.StringIO(text, newline="\n")
        reader = csv.reader(
            (line.strip(" \n") + "\n" for line in lines) if self.separator == " " else lines,
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=True,
        )
        line = first_line
        try:
            for cells in reader:
                yield line, cells
                line = first_line + reader.line_num
        except csv.Error:
            raise InputError(
                f"Line {line:,} of {self.name} starts a cell of over {LONGEST_CELL:,} characters. Is a quote left open?"
            ) from None

    def carefully(self, block: bytes, first_line: int, notes: list[str]) -> tuple[pl.DataFrame, list[int], int]:
        """Parse any block as text. Also give each row's line, and that of a last row whose quote is still open."""
        columns, ended = self.columns or {}, block.endswith(b"\n")
        *records, (open_line, last) = self.records(block.decode() + "\n" * (not ended) + _END, first_line)
        named = max(columns) + 1
        for line, cells in records:
            if len(cells) > named and "".join(cells[named:]).strip():
                raise InputError(
                    f"There are {len(cells)} cells on line {line:,} of {self.name}, where the header has {named}. "
                    f"Put quotes around any value that holds {self.separator!r}."
                )
            if len(cells) < named:
                if len(cells) > 1 and "".join(cells).strip():
                    short = (
                        f"There are {len(cells)} cells on line {line:,} of {self.name}, where the header has {named}."
                    )
                    if not ended and line == records[-1][0]:
                        raise InputError(f"{short} The file seems cut short: save or copy it again.")
                    if not any("where the header has" in note for note in notes):
                        notes.append(f"{short} The last cells of short lines are read as blank.")
                cells += [""] * (named - len(cells))
        frame = pl.DataFrame(
            [
                pl.Series(name, [cells[position] for _, cells in records], pl.String)
                for position, name in columns.items()
            ]
        )
        return frame, [line for line, _ in records], 0 if last == [_END] else open_line
