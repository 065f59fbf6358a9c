"""What reading has met in a table, and how the report says it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from anygood.formatting import count, listing
from anygood.reading.cells import excerpt
from anygood.reading.raw import RawTable
from anygood.reading.tables.lines import SheetLines
from anygood.reading.types.evidence import Want
from anygood.reading.types.inference import TypeInference

# More notes on cells would crowd the scores off the first screen.
_MOST_CELL_NOTES = 4


@dataclass(frozen=True)
class UnreadCells:
    """The cells of one column that were neither values nor blank."""

    count: int = 0
    # The first of them and its place, as in "'oops' at line 9".
    first: str = ""

    def __add__(self, later: "UnreadCells") -> "UnreadCells":
        return UnreadCells(count=self.count + later.count, first=self.first or later.first)


@dataclass(frozen=True)
class RemovedRows:
    # Empty rows and repeated headers, which are not counted as rows.
    any_filler: bool = False
    # The others, by reason.
    dropped: Counter[str] = field(default_factory=Counter)
    totals_note: str | None = None


@dataclass(frozen=True)
class Observations:
    removed: RemovedRows = RemovedRows()
    # For each column that was read.
    unread: Mapping[str, UnreadCells] = field(default_factory=dict)
    format_notes: tuple[str, ...] = ()
    lookalike_note: str | None = None
    # What was assumed in giving the columns their roles.
    role_notes: tuple[str, ...] = ()
    lines: SheetLines | None = field(default_factory=SheetLines.none_yet)

    def updated(self, latest: "Observations", rows_checked: bool) -> "Observations":
        """Take a later pass's word on the columns that it read, and on the rows if it checked them."""
        return replace(
            self,
            removed=latest.removed if rows_checked else self.removed,
            lines=latest.lines,
            unread={**self.unread, **latest.unread},
            format_notes=tuple(dict.fromkeys((*self.format_notes, *latest.format_notes))),
        )


def notes_of(inference: TypeInference, observed: Observations) -> tuple[str, ...]:
    raw = inference.raw
    notes = [
        *observed.role_notes,
        *encoding_notes(raw),
        *raw.notes,
        *observed.format_notes,
        observed.removed.totals_note,
        *_cell_notes(inference, observed.unread),
        _percent_note(inference),
        observed.lookalike_note,
    ]
    return tuple(filter(None, notes))


def encoding_notes(raw: RawTable) -> list[str]:
    fix = "If its letters look wrong, change that with --encoding."
    return [f"The text is read as {encoding}. {fix}" for encoding in raw.encodings]


def _cell_notes(inference: TypeInference, unread: Mapping[str, UnreadCells]) -> list[str]:
    roles_first = sorted(unread, key=lambda name: name not in inference.wants)
    notes = [_unread_note(name, unread[name]) for name in roles_first if unread[name].count]
    notes += [f"{reason} It is read as text." for reason in (*inference.doubts.values(), *_mixtures(inference))]
    if len(notes) <= _MOST_CELL_NOTES:
        return notes
    shown = notes[: _MOST_CELL_NOTES - 1]
    return [*shown, f"{len(notes) - len(shown)} more columns have cells that were not read."]


def _unread_note(name: str, cells: UnreadCells) -> str:
    others = f" and {count(cells.count - 1, 'more such cell')}" if cells.count > 1 else ""
    return f"Column {name!r} has {cells.first}{others}, read as missing."


def _mixtures(inference: TypeInference) -> Iterator[str]:
    for name, column in inference.evidence.items():
        if column.text.among_numbers or column.text.among_dates:
            most = "dates" if column.text.among_dates else "numbers"
            yield f"Column {name!r} mixes {most} with text such as {excerpt(column.text.example)}."


def _percent_note(inference: TypeInference) -> str | None:
    scored = [name for name, want in inference.wants.items() if want is Want.NUMBER]
    names = [repr(name) for name in scored if inference.evidence[name].numbers.has_percent]
    return f"Percentages in {listing(names)} are read as shares: 12% is 0.12." if names else None
