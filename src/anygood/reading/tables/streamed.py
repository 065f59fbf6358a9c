"""A table that is cleaned and typed block by block, on each pass.

Its types come from the first block, so that a clean file is parsed only once. A pass that meets a cell against those
types stops, and returns a corrected table.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import polars as pl

from anygood.errors import InputError
from anygood.options import Spelling
from anygood.reading.cells import excerpt
from anygood.reading.cleaning.labels import lookalike_note
from anygood.reading.raw import BLOCK_ROWS, ParserHints, RawBlock, RawTable, ahead, only
from anygood.reading.tables.gathering import gathered
from anygood.reading.tables.notes import Observations, notes_of
from anygood.reading.tables.steps import PassState, find_cases, type_cases
from anygood.reading.tables.table import Table, TablePass
from anygood.reading.types.evidence import Conventions, Want
from anygood.reading.types.inference import TypeInference

# A block of short lines has millions of rows, and the tally makes several arrays as long as its batch.
_BATCH_ROWS = 2 * BLOCK_ROWS


@dataclass(frozen=True, kw_only=True, eq=False)
class StreamedTable(Table):
    inference: TypeInference
    observed: Observations
    first_block: RawBlock
    # There is no other block, so the head is the whole table.
    complete: bool
    # Only the whole row shows whether it is a case, so no column can be skipped until all rows are known to be.
    all_rows_are_cases: bool
    # The columns of which a pass has examined every cell.
    examined: frozenset[str] = frozenset()
    retyped_before: bool = False

    @property
    def raw(self) -> RawTable:
        return self.inference.raw

    def scan(self, take: Callable[[pl.DataFrame], None], columns: Sequence[str] | None = None) -> TablePass:
        if self.complete:
            take(self.head[self._with_own(columns)])
            return TablePass(self)
        state = self._start(self.inference)
        with closing(ahead(self._read(columns))) as blocks:
            for batches, after_block in blocks:
                state = after_block
                for batch in batches:
                    take(batch)
        if state.inference.typing != self.typing:
            return TablePass(self._retyped(state.inference), retyped=True)
        removed = state.observed.removed
        confirmed = replace(
            self._having_met(state),
            all_rows_are_cases=not (removed.any_filler or removed.dropped),
            examined=self.examined.union(self._raw_names(columns)),
        )
        return TablePass(confirmed)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        self._confirm_unchanged()
        if self.complete:
            yield self.head[self._with_own(columns)]
            return
        with closing(ahead(self._read(columns))) as blocks:
            for batches, state in blocks:
                if state.inference.typing != self.typing:
                    raise InputError(f"The rows of {self.name} are not those that were judged. Judge it again.")
                yield from batches

    def requiring(self, wants: Mapping[str, Want], split: str | None = None) -> "StreamedTable":
        """Give the table with its columns typed as their roles need."""
        inference, afresh = self.inference.wanting(wants, split)
        table = replace(self, examined=frozenset())._with_head(inference, afresh)._without_doubts()
        observed = replace(table.observed, lookalike_note=lookalike_note(table.head))
        return replace(table, observed=observed, notes=notes_of(table.inference, observed))

    def noting(self, notes: Sequence[str]) -> "StreamedTable":
        observed = replace(self.observed, role_notes=tuple(notes))
        return replace(self, observed=observed, notes=notes_of(self.inference, observed))

    def _read(self, columns: Sequence[str] | None) -> Generator[tuple[list[pl.DataFrame], PassState], None, None]:
        """Give each block's batches with the state after it. One that changes the types is the last, and has none."""
        wanted, names = self._with_own(columns), self._raw_names(columns)
        unexamined = [name for name in names if name not in self.examined]
        state = self._start(self.inference)
        parsed = self.raw.names if state.checks_rows else names
        for block in _blocks(self.raw, parsed, self.inference.parser_hints()):
            cases, state = find_cases(state, block, unexamined)
            if state.inference.typing != self.typing:
                yield [], state
                return
            typed, state = type_cases(state, block, cases, names)
            yield list(only(typed, wanted).iter_slices(_BATCH_ROWS)), state

    def _raw_names(self, columns: Sequence[str] | None) -> list[str]:
        """Name the raw columns that these are made from. At least one is needed to count the rows."""
        needed = set(self._with_own(columns))
        if self.typing.split:
            needed.add(self.typing.split.column)
        return [name for name in self.raw.names if name in needed] or [self.raw.names[0]]

    def _start(self, inference: TypeInference) -> PassState:
        return PassState.start(inference, checks_rows=not self.all_rows_are_cases)

    def _having_met(self, state: PassState) -> "StreamedTable":
        observed = self.observed.updated(state.observed, rows_checked=state.checks_rows)
        return replace(
            self,
            inference=state.inference,
            typing=state.inference.typing,
            observed=observed,
            notes=notes_of(state.inference, observed),
            lines=observed.lines,
            dropped=observed.removed.dropped + Counter(self.raw.dropped),
        )

    def _with_head(self, inference: TypeInference, examined: Sequence[str] = ()) -> "StreamedTable":
        cases, state = find_cases(self._start(inference), self.first_block, examined)
        head, state = type_cases(state, self.first_block, cases, self.raw.names)
        return replace(self._having_met(state), head=head)

    def _retyped(self, inference: TypeInference) -> "StreamedTable":
        if self.retyped_before:
            # Without this, a wide table could start again once for every column.
            inference = self._look_ahead(inference, until=lambda _: False)
        return replace(self, retyped_before=True)._with_head(inference)._without_doubts()

    def _without_doubts(self) -> "StreamedTable":
        """Read on until a cell settles how each column with a role is written, or else ask the user."""
        table = self
        if self.inference.role_doubts and not self.complete:
            table = self._with_head(self._look_ahead(self.inference, until=lambda seen: not seen.role_doubts))
        if doubts := table.inference.role_doubts:
            raise InputError(doubts[0])
        table._check_time_columns()
        return table

    def _look_ahead(self, inference: TypeInference, until: Callable[[TypeInference], bool]) -> TypeInference:
        state = self._start(inference)
        with closing(_blocks(self.raw, self.raw.names, inference.parser_hints())) as blocks:
            for block in blocks:
                _, state = find_cases(state, block, self.raw.names)
                if until(state.inference):
                    break
        return state.inference

    def _check_time_columns(self) -> None:
        for name, want in self.inference.wants.items():
            if want is Want.TIME and self.head[name].dtype in (pl.String, pl.Boolean):
                stray = self.stray(name)
                found = "is empty" if stray is None else f"holds {excerpt(stray)}"
                raise InputError(f"The time column {name!r} {found}. It needs dates or numbers; or use --time none.")

    def stray(self, name: str) -> object:
        """Give a cell that made a column text, or None if it is empty."""
        return self.inference.evidence[name].text.example or next(iter(self.head[name].drop_nulls()), None)


def open_table(raw: RawTable, spelling: Spelling, inherited: Conventions | None = None) -> StreamedTable:
    """Type a table by its first rows. `inherited` are the conventions of a table from the same hand."""
    inference = TypeInference.start(raw, spelling, inherited or Conventions())
    with closing(_blocks(raw, raw.names, {})) as blocks:
        first = next((block for block in blocks if block.frame.height), None)
        complete = not raw.columnar and next(blocks, None) is None
    if first is not None:
        untyped = StreamedTable(
            name=raw.name,
            head=first.frame,
            paths=raw.paths,
            inference=inference,
            observed=Observations(),
            first_block=first,
            complete=complete,
            # Only a sheet is laid out for people, with totals, notes and empty rows.
            all_rows_are_cases=not raw.sheet,
        )
        table = untyped._with_head(inference, examined=raw.names)
        if table.head.height:
            return table
    raise InputError(f"There are no rows in {raw.name}.")


def _blocks(raw: RawTable, names: Sequence[str], hints: ParserHints) -> Generator[RawBlock, None, None]:
    """Give the blocks as a generator, which can be closed to release its file."""
    yield from gathered(raw.blocks(names, hints)) if len(raw.paths) > 1 else raw.blocks(names, hints)
