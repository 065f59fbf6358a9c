"""A typed table that can be read in batches any number of times."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

import polars as pl

from anygood.errors import InputError
from anygood.formatting import count, listing
from anygood.options import Spelling
from anygood.reading.forms import Form, Typing, lookalikes, plain
from anygood.reading.numbers import is_missing
from anygood.reading.rows import Totals, notes_below, refuse_second_table, without_filler
from anygood.reading.source import BLOCK_ROWS, Block, Source, ahead, slices
from anygood.reading.split import Split
from anygood.reading.survey import Survey, Want
from anygood.roles import ROW, SPLIT

T = TypeVar("T")
_MOST_NOTES = 4


class Retyped(Exception):
    """A late cell showed that earlier batches were typed wrongly. The table has corrected itself: start again."""


def settled(job: Callable[[], T]) -> T:
    """Run a job over a table, again if the table retypes itself on the way."""
    while True:
        try:
            return job()
        except Retyped:
            continue


class Table:
    """Typed rows. This class serves a frame that is typed already."""

    def __init__(self, frame: pl.DataFrame, name: str) -> None:
        self.name = name
        self.paths: tuple[Path, ...] = ()
        self.notes: list[str] = []
        self.dropped: dict[str, int] = {}
        self.typing = Typing({})
        self._frame = frame if ROW in frame else _numbered(frame, 0)
        self.head = self._frame.head(BLOCK_ROWS)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """Give the rows in order. Each batch has the columns asked for, ROW, and SPLIT if there is a split."""
        for block in slices(self._frame[self._with_own(columns)]):
            yield block.frame

    def whole(self) -> pl.DataFrame:
        return settled(lambda: pl.concat(self.batches()))

    def _with_own(self, columns: Sequence[str] | None) -> list[str]:
        if columns is None:
            return self.head.columns
        return list(dict.fromkeys([*columns, *(own for own in (ROW, SPLIT) if own in self.head)]))


def table_of(frame: pl.DataFrame, name: str) -> Table:
    """Wrap a typed frame unchanged."""
    return Table(frame, name)


@dataclass
class _Pass:
    """What one reading has met so far."""

    totals: Totals
    rows: int = 0
    filler: bool = False
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    # Per column read: how many cells could not be read, and the first of them.
    unread: dict[str, tuple[int, str]] = field(default_factory=dict)


class SourceTable(Table):
    """Types a source's blocks as they come, and learns from each."""

    def __init__(self, source: Source, spelling: Spelling, habits: frozenset[str] = frozenset()) -> None:
        self.name, self.paths, self.source = source.name, source.paths, source
        self.notes, self.dropped = [], {}
        self._survey = Survey(source, spelling, habits)
        self.wants = self._survey.wants
        self._split: Split | None = None
        self._unread: dict[str, tuple[int, str]] = {}
        self._row_notes: list[str] = []
        self._lookalikes: list[str] = []
        self._retypings = 0
        # Columns of which a pass has seen every cell.
        self._learned: set[str] = set()
        # Only the whole row shows whether it is a case, so columns are skipped once all rows are known to be.
        self._all_cases = source.columnar
        with closing(self._blocks(source.names, typed=False)) as blocks:
            self._first = list(islice(blocks, 1))
            self._complete = not source.columnar and next(blocks, None) is None
            while self._first and not self._first[0].frame.height and not self._complete:
                self._first = list(islice(blocks, 1))
        self._read_head()
        if not self.head.height:
            raise InputError(f"There are no rows in {self.name}.")

    def require(self, wants: Mapping[str, Want], split: str | None = None) -> None:
        """Type columns as their roles need, or say why that cannot be done."""
        for name, want in wants.items():
            plain_number = self.typing.forms[name].kind in ("number", "whole") and want == "number"
            if not plain_number or "text" in self._survey.signs[name]:
                self._survey.signs.pop(name, None)
        self.wants.update(wants)
        self._learned.clear()
        self._split = Split(split) if split else None
        self._read_head(relearn=[name for name in wants if name not in self._survey.signs])
        self._resolve_doubts()
        self._lookalikes = list(islice(lookalikes(self.head), 1))
        self.notes += self._lookalikes

    def holds_dates(self, name: str) -> bool:
        signs = self._survey.signs.get(name, {})
        return "text" not in signs and ("date" in signs or "count" in signs)

    def holds_numbers(self, name: str) -> bool:
        signs = self._survey.signs.get(name, {})
        return "number" in signs and "text" not in signs and not self.holds_dates(name)

    def habits(self) -> frozenset[str]:
        return self._survey.shown()

    def is_unread(self, name: str) -> bool:
        return self._unread[name][0] > 0

    def stray(self, name: str) -> str | None:
        """Give a cell that made a column text."""
        return self._survey.signs[name].get("text") or next(iter(self.head[name].drop_nulls()), None)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        wanted = self._with_own(columns)
        if self._complete:
            yield self.head[wanted]
            return
        try:
            with closing(ahead(self._read(wanted))) as batches:
                for batch in batches:
                    for start in range(0, batch.height, 2 * BLOCK_ROWS):
                        yield batch.slice(start, 2 * BLOCK_ROWS)
        except Retyped:
            self._retypings += 1
            # Without this, a wide table could start again once for every column.
            if self._retypings > 1:
                self._look_ahead(lambda: True)
            self._resolve_doubts()
            self._read_head(relearn=[])
            raise

    def _read(self, wanted: list[str]) -> Generator[pl.DataFrame, None, None]:
        typing, state = self._head_typing, _Pass(Totals(self.source.sheet))
        needed = {*wanted, self._split.column} if self._split else set(wanted)
        names = [name for name in self.source.names if name in needed] or list(self.source.names[:1])
        for block in self._blocks(names if self._all_cases else self.source.names):
            raw = self._cases(block, state, [name for name in names if name not in self._learned])
            if self.typing != typing:
                raise Retyped
            yield self._typed(raw, block, state, names)[wanted]
        self._all_cases |= not (state.filler or state.dropped)
        self._learned.update(names)
        self._report(state)

    def _blocks(self, names: Sequence[str], typed: bool = True) -> Generator[Block, None, None]:
        yield from self.source.blocks(names, self._survey.plain(self.typing.forms) if typed else {})

    def _read_head(self, relearn: Sequence[str] | None = None) -> None:
        if not self._first:
            raise InputError(f"There are no rows in {self.name}.")
        state, names = _Pass(Totals(self.source.sheet)), self.source.names
        raw = self._cases(self._first[0], state, names if relearn is None else relearn)
        self.head = self._typed(raw, self._first[0], state, names)
        self._head_typing = self.typing
        self._report(state)

    def _look_ahead(self, go_on: Callable[[], bool]) -> None:
        state = _Pass(Totals(self.source.sheet))
        with closing(self._blocks(self.source.names)) as blocks:
            while go_on() and (block := next(blocks, None)):
                self._cases(block, state, self.source.names)

    def _resolve_doubts(self) -> None:
        def doubts() -> list[str]:
            return [doubt for name, doubt in self._doubts.items() if name in self.wants]

        if doubts() and not self._complete:
            self._look_ahead(lambda: bool(doubts()))
            self._read_head(relearn=[])
        if doubts():
            raise InputError(doubts()[0])
        for name, want in self.wants.items():
            if want == "time" and self.typing.forms[name].kind in ("text", "boolean"):
                found = "is empty" if (stray := self.stray(name)) is None else f"holds {str(stray)[:40]!r}"
                raise InputError(f"The time column {name!r} {found}. It needs dates or numbers; or use --time none.")

    def _learn(self, raw: pl.DataFrame, names: Sequence[str]) -> None:
        self._survey.learn(raw[list(names)])
        if self._split and self._split.column in raw:
            self._split = self._split.having_seen(raw[self._split.column])
        forms, self._doubts = self._survey.decide()
        self.typing = Typing(forms, self._split)

    def _cases(self, block: Block, state: _Pass, learn: Sequence[str]) -> pl.DataFrame:
        """Keep the rows that are cases, with their place in the block as ROW, and learn from them."""
        raw = _numbered(block.frame, 0)
        if self._all_cases:
            self._learn(raw, learn)
            return raw
        if self.source.sheet:
            raw = without_filler(raw, block.place)
            state.filler |= raw.height < block.frame.height
            if remarks := notes_below(raw):
                state.dropped["note below the table"] += remarks
                raw = raw.head(raw.height - remarks)
        named = state.totals.named(raw)
        # The word Total in a column of dates must not make it text.
        self._learn(_without(raw, named), learn)
        forms = self.typing.forms
        summed = [name for name, want in self.wants.items() if want == "number"]
        if len(summed) < 2:
            summed = [name for name in forms if forms[name].kind in ("number", "whole")][-20:]
        numbers = pl.DataFrame([replace(forms[name], kind="number").read(raw[name]) for name in summed])
        if self.source.sheet and self.wants:
            refuse_second_table(raw, numbers, block.place)
        if totals := state.totals.among(raw, named, numbers):
            state.dropped["totals row"] += len(totals)
            state.notes = state.notes or [f"Left out a totals row: {block.place(raw[ROW][totals[0]], '')}."]
        elif named == [raw.height - 1]:
            state.notes = [f"Kept {block.place(raw[ROW][-1], '')}: it is named like a total, but is not the sum."]
        # Until the roles are known, it is too early to say that a named row stays.
        if len(named) > len(totals) and self.wants:
            self._learn(_without(raw, totals), self.source.names)
        return _without(raw, totals)

    def _typed(self, raw: pl.DataFrame, block: Block, state: _Pass, names: Sequence[str]) -> pl.DataFrame:
        typed = self.typing(raw[list(names)])
        for name in names:
            found, first = state.unread.get(name, (0, ""))
            rows = self._unread_rows(raw[name], typed[name], self.typing.forms[name])
            if rows and not first:
                cell = plain(raw[name].slice(rows[0], 1))[0]
                shown = "an error or a blank" if cell is None else repr(cell[:40])
                first = f"{shown} at {block.place(raw[ROW][rows[0]], name)}"
            state.unread[name] = (found + len(rows), first)
        state.rows += typed.height
        return _numbered(typed, state.rows - typed.height)

    def _unread_rows(self, raw: pl.Series, typed: pl.Series, form: Form) -> list[int]:
        if form.kind == "text" or not typed.has_nulls():
            return []
        rows = typed.is_null().arg_true()
        cells = plain(raw.gather(rows))
        unread = ~is_missing(cells) if cells.dtype == pl.String else pl.repeat(False, len(rows), eager=True)
        if self.source.hides_errors and self.wants.get(raw.name) == "number":
            unread |= cells.is_null()
        return rows.filter(unread).to_list()

    def _report(self, state: _Pass) -> None:
        self._unread |= state.unread
        if state.notes or state.dropped or not self._all_cases:
            self.dropped, self._row_notes = dict(state.dropped), state.notes
        wants, signs = self.wants, self._survey.signs
        cells = [
            f"Column {name!r} has {first}"
            + (f" and {count(found - 1, 'more such cell')}" if found > 1 else "")
            + ", read as missing."
            for name, (found, first) in sorted(self._unread.items(), key=lambda item: item[0] not in wants)
            if found
        ] + [f"{doubt} It is read as text." for doubt in (*self._doubts.values(), *self._survey.mixtures())]
        if len(cells) > _MOST_NOTES:
            cells[_MOST_NOTES - 1 :] = [f"{len(cells) - _MOST_NOTES + 1} more columns have cells that were not read."]
        shares = [repr(name) for name, want in wants.items() if want == "number" and "percent" in signs.get(name, {})]
        percent = [f"Percentages in {listing(shares)} are read as shares: 12% is 0.12."] if shares else []
        self.notes = [*self.source.notes, *self._row_notes, *cells, *percent, *self._lookalikes]


def _numbered(frame: pl.DataFrame, start: int) -> pl.DataFrame:
    return frame.hstack([pl.int_range(start, start + frame.height, dtype=pl.Int64, eager=True).alias(ROW)])


def _without(frame: pl.DataFrame, rows: Sequence[int]) -> pl.DataFrame:
    return frame.filter(~pl.int_range(pl.len()).is_in(rows)) if rows else frame
