"""Finds the table among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from anygood.formatting import count
from anygood.reading.guess import says_role
from anygood.reading.names import distinct, tidy
from anygood.reading.numbers import MISSING

FIRST_ROWS = 300
_FIGURE = re.compile(
    r"[\W_]*(?:[A-Z]{1,3}\W*|(?:tensor|array|np\.\w+)\W+)?\d[\d\W]*(?:[eET][\d\W]*)?(?:[A-Z]{1,3}|kr|zł)?"
)
_LABEL = re.compile(r"[A-Z]+[-_. ]?\d{1,2}")
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|\W+|(in )?"
    r"(k?g|[kcm]?m[23²³]?|[km]wh?|[mk]?pa|usd|eur|gbp|chf|units?|pcs|days?|years?|°.|\w+/\w+)"
)


@dataclass(frozen=True)
class Layout:
    # Each column's name, by its position in a row. Columns with neither name nor values are absent.
    columns: dict[int, str]
    # The first row below the header and its units.
    start: int
    notes: list[str]
    has_figures: bool


def find_layout(cells: Sequence[Sequence[str]]) -> Layout:
    rows = [[tidy(cell) for cell in row] for row in cells]
    filled = [number for number, row in enumerate(rows) if any(row)]
    if not filled:
        return Layout({}, 0, [], has_figures=False)
    figures = _figure_columns([rows[number] for number in filled])
    header = _header(rows, filled, figures)
    notes = []
    if header is None:
        start = next(number for number in filled if _holds(rows[number], figures, "figure"))
        names = [f"column_{position + 1}" for position in range(len(rows[start]))]
        notes.append("There is no header, so the columns are named column_1, column_2 and so on.")
    else:
        start, names = header + 1, rows[header]
        below = next((number for number in filled if number > header), None)
        if below is not None and below != filled[-1] and _is_units(rows[below], names, figures):
            start = below + 1
            notes.append(f"Skipped the row of units below the header: {' '.join(filter(None, rows[below]))[:40]!r}.")
    top = start if header is None else header
    if above := [number for number in filled if number < top and not rows[number][0].lower().startswith("sep=")]:
        notes.insert(0, f"Skipped {count(len(above), 'row')} above the table.")
    used = {position for row in rows[start:] for position, cell in enumerate(row[: len(names)]) if cell}
    kept = [position for position, name in enumerate(names) if name or position in used]
    return Layout(dict(zip(kept, distinct(names[p] for p in kept), strict=True)), start, notes, bool(figures))


def _kind(cell: str) -> str:
    if _FIGURE.fullmatch(cell) and not _LABEL.fullmatch(cell):
        return "figure"
    return "gap" if re.match(MISSING, cell) or (cell.startswith("#") and cell[-1] in "!?A") else "word"


def _holds(row: Sequence[str], positions: Sequence[int], kind: str) -> list[str]:
    return [row[position] for position in positions if position < len(row) and _kind(row[position]) == kind]


def _figure_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """Find the columns of numbers and dates, from rows far enough down to be data."""
    body = rows[len(rows) // 2 :][-20:]
    kinds = Counter((position, _kind(cell)) for row in body for position, cell in enumerate(row))
    return [p for p in range(max(map(len, body))) if kinds[p, "figure"] >= max(1, kinds[p, "word"] / 2)]


def _header(rows: Sequence[Sequence[str]], filled: Sequence[int], figures: Sequence[int]) -> int | None:
    """Choose the row that best names the columns of figures, before their first run."""
    first = rows[filled[0]]
    # pandas numbers the columns of a frame made from an array.
    if len(first) > 1 and first[not first[0] :] == [str(n) for n in range(len(first) - (not first[0]))]:
        return filled[0]
    # Years side by side are names too.
    years = _holds(first, figures, "figure")
    if (
        len(years) > 1
        and re.fullmatch(r"(19|20)\d\d", years[0])
        and years == [str(int(years[0]) + n) for n in range(len(years))]
    ):
        return filled[0]
    best, best_score, run, after_data = None, None, 0, False
    for number in filled:
        row = rows[number]
        named, numbers = _holds(row, figures, "word"), _holds(row, figures, "figure")
        if (named or not figures) and (not after_data or len(named) > len(numbers)):
            cells = {cell for cell in row if cell}
            units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
            score = (len(set(named)) + len(cells) - units, any(map(says_role, cells)))
            if best_score is None or score > best_score:
                best, best_score = number, score
        after_data |= len(numbers) > len(named)
        run = run + 1 if len(numbers) > len(named) and 2 * len(numbers) > len(figures) else 0
        if run > 10 or (best_score and not figures and best_score[0] >= max(map(len, rows))):
            break
    return best


def _is_units(row: Sequence[str], names: Sequence[str], figures: Sequence[int]) -> bool:
    if list(row) == list(names) or _holds(row, figures, "figure"):
        return False
    named = _holds(row, figures, "word")
    rule = all(re.fullmatch("[-=:+ ]*", cell) for cell in row)
    return rule or 2 * len(named) > len(figures) or any(_UNIT.fullmatch(cell) for cell in named)
