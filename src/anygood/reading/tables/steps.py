"""Takes one raw block through cleaning and typing. Each step gives a new `PassState` and changes nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from anygood.reading.cells import excerpt, is_missing, plain
from anygood.reading.cleaning.filler import ends_like_score, notes_below, refuse_second_table, without_filler
from anygood.reading.cleaning.totals import TotalsSearch
from anygood.reading.raw import RawBlock, only
from anygood.reading.tables.notes import Observations, RemovedRows, UnreadCells
from anygood.reading.tables.table import numbered
from anygood.reading.types.evidence import Want
from anygood.reading.types.forms import FormKind
from anygood.reading.types.inference import TypeInference
from anygood.roles import ROW

# Totals are checked in the scored columns once there are so many: the actual values and a prediction.
_FEWEST_SCORED = 2
# Until then they are checked in the last columns of numbers, where a wide table has its results.
_MOST_SUMMED = 20


@dataclass(frozen=True)
class PassState:
    """Where a pass stands between two blocks."""

    inference: TypeInference
    totals: TotalsSearch
    # False where every row is known to be a case.
    checks_rows: bool
    observed: Observations
    rows: int = 0

    @classmethod
    def start(cls, inference: TypeInference, checks_rows: bool) -> "PassState":
        return cls(inference=inference, totals=TotalsSearch(), checks_rows=checks_rows, observed=Observations())


def find_cases(state: PassState, block: RawBlock, examined: Sequence[str]) -> tuple[pl.DataFrame, PassState]:
    """Keep the rows that are cases, with their place in the block as ROW, and infer types from the examined columns."""
    rows = numbered(block.frame, 0)
    if not state.checks_rows:
        return rows, replace(state, inference=state.inference.having_seen(rows, examined))
    rows, state = _without_filler_and_notes(state, block, rows)
    return _without_totals(state, block, rows, examined)


def type_cases(
    state: PassState, block: RawBlock, cases: pl.DataFrame, names: Sequence[str]
) -> tuple[pl.DataFrame, PassState]:
    """Type these columns, with each row's place in the table as ROW, and count the cells that could not be read."""
    typed = state.inference.typing(only(cases, names))
    earlier = state.observed
    unread = {
        name: earlier.unread.get(name, UnreadCells()) + _unread_cells(state.inference, block, cases, typed[name])
        for name in names
    }
    lines = None
    if earlier.lines and block.first_line:
        lines = earlier.lines.followed_by(state.rows, block.first_line + cases[ROW].to_numpy())
    notes = tuple(dict.fromkeys((*earlier.format_notes, *block.notes)))
    observed = replace(earlier, unread=unread, format_notes=notes, lines=lines)
    return numbered(typed, state.rows), replace(state, observed=observed, rows=state.rows + typed.height)


def _without_filler_and_notes(state: PassState, block: RawBlock, rows: pl.DataFrame) -> tuple[pl.DataFrame, PassState]:
    filled = without_filler(rows, block.place)
    notes = notes_below(filled)
    earlier = state.observed.removed
    removed = replace(
        earlier,
        any_filler=earlier.any_filler or filled.height < rows.height,
        dropped=earlier.dropped + Counter({"note below the table": notes}),
    )
    return filled.head(filled.height - notes), _having_removed(state, removed)


def _without_totals(
    state: PassState, block: RawBlock, rows: pl.DataFrame, examined: Sequence[str]
) -> tuple[pl.DataFrame, PassState]:
    named = state.totals.named(rows, _scored(state.inference))
    # The word Total in a column of dates must not make it text.
    inference = state.inference.having_seen(_without(rows, named), examined)
    numbers = _summed_columns(inference, rows)
    roles_known = bool(inference.wants)
    if roles_known:
        refuse_second_table(rows, numbers, block.place)
    totals, search = state.totals.among(rows, named, numbers)
    cases = _without(rows, totals)
    # Until the roles are known, it is too early to say that a named row stays.
    if len(named) > len(totals) and roles_known:
        inference = inference.having_seen(cases, inference.raw.names)
    removed = state.observed.removed
    if totals:
        note = removed.totals_note or f"Left out a totals row: {block.place(rows[ROW][totals[0]], '')}."
        removed = replace(removed, dropped=removed.dropped + Counter({"totals row": len(totals)}), totals_note=note)
    elif named == [rows.height - 1]:
        note = f"Kept {block.place(rows[ROW][-1], '')}: it is named like a total, but is not clearly the sum or mean."
        removed = replace(removed, totals_note=note)
    elif ends_like_score(rows):
        note = f"Kept {block.place(rows[ROW][-1], '')}: it is named like a score, but is laid out like the other rows."
        removed = replace(removed, totals_note=note)
    return cases, _having_removed(replace(state, inference=inference, totals=search), removed)


def _scored(inference: TypeInference) -> list[str]:
    return [name for name, want in inference.wants.items() if want is Want.NUMBER]


def _summed_columns(inference: TypeInference, rows: pl.DataFrame) -> pl.DataFrame:
    names = _scored(inference)
    if len(names) < _FEWEST_SCORED:
        names = list(filter(inference.is_numeric, inference.raw.names))[-_MOST_SUMMED:]
    forms = inference.typing.forms
    return pl.DataFrame([replace(forms[name], kind=FormKind.NUMBER).read(rows[name]) for name in names])


def _unread_cells(inference: TypeInference, block: RawBlock, cases: pl.DataFrame, typed: pl.Series) -> UnreadCells:
    name = typed.name
    if inference.typing.forms[name].kind is FormKind.TEXT or not typed.has_nulls():
        return UnreadCells()
    nulls = typed.is_null().arg_true()
    cells = plain(cases[name].gather(nulls))
    unread = ~is_missing(cells) if cells.dtype == pl.String else pl.repeat(False, len(cells), eager=True)
    if inference.raw.hides_errors and inference.wants.get(name) is Want.NUMBER:
        unread |= cells.is_null()
    if not unread.any():
        return UnreadCells()
    cell, row = cells.filter(unread)[0], nulls.filter(unread)[0]
    shown = "an error or a blank" if cell is None else excerpt(cell)
    return UnreadCells(count=int(unread.sum()), first=f"{shown} at {block.place(cases[ROW][row], name)}")


def _having_removed(state: PassState, removed: RemovedRows) -> PassState:
    return replace(state, observed=replace(state.observed, removed=removed))


def _without(frame: pl.DataFrame, rows: Sequence[int]) -> pl.DataFrame:
    return frame.filter(~pl.int_range(pl.len()).is_in(rows)) if rows else frame
