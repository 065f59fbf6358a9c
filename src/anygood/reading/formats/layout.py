"""Finds the table among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from anygood.formatting import count
from anygood.reading.cells import MISSING, excerpt
from anygood.reading.names import distinct, tidy
from anygood.reading.vocabulary import says_role

# The header is sought in so many rows.
FIRST_ROWS = 300
# So many rows show which columns hold figures.
_BODY_ROWS = 20
# After a longer run of rows of figures, the header has been passed.
_LONGEST_RUN_ABOVE = 10
# No number or date is written at greater length, and the pattern is slow on long cells.
_LONGEST_FIGURE = 400
_FIGURE = re.compile(
    r"[\W_]*(?:[A-Z]{1,3}\W*|(?:tensor|array|np\.\w+)\W+)?\d[\d\W]*(?:[eET][\d\W]*)?(?:[A-Z]{1,3}|kr|zł)?"
)
_DATE = re.compile(r"(\d{4}[-/](Q|W)?\d\d?([-/]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[-/]\d{4})([ T]00:00(:00)?)?")
_LABEL = re.compile(r"[A-Z]+[-_. ]?\d{1,2}")
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|\W+|(in )?"
    r"(k?g|[kcm]?m[23²³]?|[km]wh?|[mk]?pa|usd|eur|gbp|chf|units?|pcs|days?|years?|°.|\w+/\w+)"
)


class _Content(Enum):
    # A number or a date.
    FIGURE = auto()
    WORD = auto()
    GAP = auto()


@dataclass(frozen=True)
class TableLayout:
    # Each column's name, by its position in a row. Columns with neither name nor values are absent.
    columns: dict[int, str]
    # The first row below the header and its units.
    start: int
    notes: tuple[str, ...]
    has_figures: bool


def find_layout(cells: Sequence[Sequence[str]]) -> TableLayout:
    rows = [[tidy(cell) for cell in row] for row in cells]
    filled = [number for number, row in enumerate(rows) if any(row)]
    if not filled:
        return TableLayout(columns={}, start=0, notes=(), has_figures=False)
    figures = _figure_columns([rows[number] for number in filled])
    header = filled[0] if _is_numbered_header(rows[filled[0]], figures) else _dated_header(rows, filled, figures)
    if header is None:
        header = _best_header(rows, filled, figures)
    notes = []
    if header is None:
        start = next(number for number in filled if _holds(rows[number], figures, _Content.FIGURE))
        names = [f"column_{position + 1}" for position in range(len(rows[start]))]
        notes.append("There is no header, so the columns are named column_1, column_2 and so on.")
    else:
        start, names = header + 1, rows[header]
        below = next((number for number in filled if number > header), None)
        if below is not None and header > 0 and _names_the_index(rows[below], names, rows[header - 1]):
            start, names = below + 1, [own or name for own, name in zip(rows[below], names, strict=True)]
        elif below is not None and below != filled[-1] and _is_units(rows[below], names, figures):
            start = below + 1
            notes.append(f"Skipped the row of units below the header: {excerpt(' '.join(filter(None, rows[below])))}.")
    top = start if header is None else header
    if above := [number for number in filled if number < top and not rows[number][0].lower().startswith("sep=")]:
        notes.insert(0, f"Skipped {count(len(above), 'row')} above the table.")
    return TableLayout(
        columns=_columns(names, rows[start:]), start=start, notes=tuple(notes), has_figures=bool(figures)
    )


def _columns(names: Sequence[str], body: Sequence[Sequence[str]]) -> dict[int, str]:
    used = {position for row in body for position, cell in enumerate(row[: len(names)]) if cell}
    kept = [position for position, name in enumerate(names) if name or position in used]
    return dict(zip(kept, distinct(names[position] for position in kept), strict=True))


def is_figure(cell: str) -> bool:
    """Say whether a cell looks like a number or a date."""
    return len(cell) <= _LONGEST_FIGURE and _FIGURE.fullmatch(cell) is not None and not _LABEL.fullmatch(cell)


def _content(cell: str) -> _Content:
    if is_figure(cell):
        return _Content.FIGURE
    sheet_error = cell.startswith("#") and cell[-1] in "!?A"
    return _Content.GAP if sheet_error or re.match(MISSING, cell) else _Content.WORD


def _holds(row: Sequence[str], positions: Sequence[int], content: _Content) -> list[str]:
    return [row[position] for position in positions if position < len(row) and _content(row[position]) is content]


def _figure_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """Find the columns of numbers and dates, from rows far enough down to be data."""
    body = rows[len(rows) // 2 :][-_BODY_ROWS:]
    found = Counter((position, _content(cell)) for row in body for position, cell in enumerate(row))
    return [
        position
        for position in range(max(map(len, body)))
        if found[position, _Content.FIGURE] >= max(1, found[position, _Content.WORD] / 2)
    ]


def _is_numbered_header(row: Sequence[str], figures: Sequence[int]) -> bool:
    """Recognise names that are figures: the 0, 1, 2 that pandas gives an array's columns, or years side by side."""
    names = list(row if row[0] else row[1:])
    if len(row) > 1 and names == [str(position) for position in range(len(names))]:
        return True
    years = _holds(row, figures, _Content.FIGURE)
    if len(years) <= 1 or not re.fullmatch(r"(19|20)\d\d", years[0]):
        return False
    return years == [str(int(years[0]) + later) for later in range(len(years))]


def _dated_header(rows: Sequence[Sequence[str]], filled: Sequence[int], figures: Sequence[int]) -> int | None:
    """Find a row of dates that heads most of the columns of figures, with numbers straight below it."""
    for number, below in pairwise(filled[:_LONGEST_RUN_ABOVE]):
        dated = [at for at in figures if at < len(rows[number]) and _DATE.fullmatch(rows[number][at])]
        if len(dated) > max(2, len(figures) / 2) and not _holds(rows[below], dated, _Content.WORD):
            under = [cell for row in rows[below:] for cell in _holds(row, dated, _Content.FIGURE)]
            return number if under and not any(map(_DATE.fullmatch, under)) else None
    return None


def _best_header(rows: Sequence[Sequence[str]], filled: Sequence[int], figures: Sequence[int]) -> int | None:
    """Choose the row that best names the columns of figures, before their first run."""
    widest = max(map(len, rows))
    best, best_score = None, None
    run, after_data = 0, False
    for number in filled:
        row = rows[number]
        named, numbers = _holds(row, figures, _Content.WORD), _holds(row, figures, _Content.FIGURE)
        if (named or not figures) and (not after_data or len(named) > len(numbers)):
            score = _header_score(row, named)
            if best_score is None or score > best_score:
                best, best_score = number, score
        is_data = len(numbers) > len(named)
        after_data |= is_data
        run = run + 1 if is_data and len(numbers) > len(figures) / 2 else 0
        # In a table of words alone, every row looks like a header, so the first full one is taken.
        if run > _LONGEST_RUN_ABOVE or (best_score and not figures and best_score[0] >= widest):
            break
    return best


def _header_score(row: Sequence[str], over_figures: Sequence[str]) -> tuple[int, bool]:
    """Count distinct names, twice if they head figures and never if they are units. A role's name breaks a tie."""
    cells = {cell for cell in row if cell}
    units = [cell for cell in cells if _UNIT.fullmatch(cell)]
    return len(set(over_figures)) + len(cells) - len(units), any(map(says_role, cells))


def _names_the_index(row: Sequence[str], names: Sequence[str], above: Sequence[str]) -> bool:
    """Below a header of several rows, pandas writes a row with the names of the index and nothing else."""
    levels = next((position for position, name in enumerate(names) if name), 0)
    only_words = all(_content(cell) is _Content.WORD for cell in row[:levels])
    has_groups = any(above[levels:]) and not any(above[:levels])
    return len(row) == len(names) and levels > 0 and has_groups and only_words and not any(row[levels:])


def _is_units(row: Sequence[str], names: Sequence[str], figures: Sequence[int]) -> bool:
    if list(row) == list(names) or _holds(row, figures, _Content.FIGURE):
        return False
    named = _holds(row, figures, _Content.WORD)
    rule = all(re.fullmatch("[-=:+ ]*", cell) for cell in row)
    return rule or len(named) > len(figures) / 2 or any(_UNIT.fullmatch(cell) for cell in named)
