"""Gathers evidence from one block of one column."""

from dataclasses import replace

import polars as pl

from anygood.reading.cells import SHEET_ERROR, DecimalMark, is_missing, plain
from anygood.reading.names import words
from anygood.reading.types.date_counts import count_of, read_counts
from anygood.reading.types.dates import examine_dates, looks_dated, read_steps
from anygood.reading.types.evidence import ColumnEvidence, DateCount, DateEvidence, NumberEvidence, TextEvidence, Want
from anygood.reading.types.numbers import examine_numbers, examine_plain_numbers, read_numbers

_DATE_WORDS = {"date", "ds", "datetime", "timestamp", "cutoff", "datum", "fecha"}
# Up to this share of other cells are slips in a column of numbers or dates. More make it text.
_STRAY_SHARE = 0.05
# A scale of grades has no more steps than this.
_MOST_GRADES = 12
# So many cells show whether a column may hold numbers or dates.
_GLANCE = 200
_LARGEST_INT64 = 2**63 - 1


def examine(column: pl.Series, known: ColumnEvidence, want: Want | None) -> ColumnEvidence:
    """Say what these cells show. `known` is what the cells before them showed."""
    categorical = column.dtype in (pl.Categorical, pl.Enum)
    if want is Want.TEXT or (categorical and want not in (Want.NUMBER, Want.TIME)):
        return ColumnEvidence(text=TextEvidence(found=True))
    cells = plain(column)
    if cells.dtype != pl.String:
        found = _examine_typed(cells)
    elif cells.null_count() < len(cells):
        found = _examine_text(cells.drop_nulls() if cells.has_nulls() else cells, known, want)
    else:
        return ColumnEvidence()
    counts = _possible_counts(column.name, want)
    may_be_counts = known.dates.count is not None or not known.numbers.found
    if counts and may_be_counts and found.holds_numbers:
        return replace(found, dates=_examine_counts(cells, found.numbers, known.dates.count, counts))
    return found


def _examine_typed(cells: pl.Series) -> ColumnEvidence:
    kind = cells.dtype
    if kind == pl.Boolean:
        return ColumnEvidence(has_booleans=True)
    if kind.is_numeric():
        too_large = kind in (pl.UInt64, pl.Int128) and (cells > _LARGEST_INT64).any()
        numbers = NumberEvidence(found=True, has_non_integer=not kind.is_integer(), has_code=too_large)
        return ColumnEvidence(numbers=numbers)
    if not isinstance(kind, pl.Datetime):
        return ColumnEvidence(dates=DateEvidence(found=True))
    zoned_times = kind.time_zone is not None and _has_time_of_day(cells)
    return ColumnEvidence(dates=DateEvidence(found=True, stored_as_datetime=True, has_time_of_day=zoned_times))


def _examine_text(cells: pl.Series, known: ColumnEvidence, want: Want | None) -> ColumnEvidence:
    may_be_numbers = not (known.dates.found or known.has_booleans or known.has_steps)
    if may_be_numbers and (found := examine_plain_numbers(cells)):
        return found
    missing = is_missing(cells) | cells.str.contains(SHEET_ERROR)
    filled = cells.filter(~missing)
    if filled.is_empty():
        found = ColumnEvidence()
    elif want is Want.NUMBER:
        found = ColumnEvidence(numbers=examine_numbers(filled)[0], stored_as_text=True)
    else:
        found = _examine_words(filled, known, want) or _examine_figures(filled, known, want)
    return found if found.text.found else replace(found, has_missing_markers=missing.any())


def _examine_words(cells: pl.Series, known: ColumnEvidence, want: Want | None) -> ColumnEvidence | None:
    """Recognise booleans, steps and plain text. None where the cells may be numbers or dates."""
    had_figures = known.numbers.found or known.dates.found
    if not (had_figures or known.has_steps) and cells.str.contains("(?i)^(true|false)$").all():
        return ColumnEvidence(has_booleans=True)
    if want is Want.TIME and not (had_figures or known.has_booleans) and not read_steps(cells).has_nulls():
        return ColumnEvidence(has_steps=True)
    may_be_figures = had_figures or cells.head(_GLANCE).str.contains("[0-9０-９]").any()
    if known.has_booleans or known.has_steps or not may_be_figures:
        return ColumnEvidence(text=TextEvidence(found=True, example=cells[0]))
    return None


def _examine_figures(cells: pl.Series, known: ColumnEvidence, want: Want | None) -> ColumnEvidence:
    """Take the cells for numbers or dates, unless too many of them are neither."""
    dated = known.dates.found or (not known.numbers.found and looks_dated(cells.head(_GLANCE)))
    if dated:
        dates, strays = examine_dates(cells)
        found = ColumnEvidence(dates=dates, stored_as_text=True)
    else:
        numbers, strays = examine_numbers(cells)
        found = ColumnEvidence(numbers=numbers, stored_as_text=True)
    if strays.is_empty():
        return found
    # Earlier blocks count, so that a short last block cannot outvote them.
    seen = len(cells) + (_GLANCE if known.numbers.found or known.dates.found else 0)
    few_strays = len(strays) <= max(1, _STRAY_SHARE * seen) and len(strays) < seen / 2
    # Among 1, 2, 3 and "4+", the last is a label like the others.
    graded = not dated and cells.n_unique() <= _MOST_GRADES and (len(strays) > 1 or want is Want.LABEL)
    strays_are_labels = graded or want is Want.KEY
    if few_strays and (want is Want.TIME or not strays_are_labels):
        return found
    mixed = len(strays) < len(cells) / 2 and not strays_are_labels
    text = TextEvidence(found=True, example=strays[0], among_numbers=mixed and not dated, among_dates=mixed and dated)
    return ColumnEvidence(text=text)


def _possible_counts(name: str, want: Want | None) -> list[DateCount]:
    """List the ways in which a column's numbers may stand for dates, going by its name and role."""
    parts = words(name)
    if want is not Want.NUMBER and _DATE_WORDS.intersection(parts[-1:]) and parts[-2:] != ["to", "date"]:
        return list(DateCount)
    if want is not Want.TIME:
        return []
    # Under the name week, 202411 is the eleventh week.
    return [DateCount.YEAR_MONTH_DAY] if "week" in parts else [DateCount.YEAR_MONTH_DAY, DateCount.YEAR_MONTH]


def _examine_counts(
    cells: pl.Series, numbers: NumberEvidence, known: DateCount | None, possible: list[DateCount]
) -> DateEvidence:
    mark = DecimalMark.COMMA if numbers.comma_example else DecimalMark.POINT
    values = read_numbers(cells, mark) if cells.dtype == pl.String else cells
    count = known or count_of(values, possible)
    if count is None:
        return DateEvidence()
    return DateEvidence(count=count, has_time_of_day=_has_time_of_day(read_counts(values, count)))


def _has_time_of_day(moments: pl.Series) -> bool:
    return bool((moments.dt.time().cast(pl.Int64) != 0).any())
