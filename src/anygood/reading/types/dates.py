"""Dates and times as people and programs write them."""

import re

import polars as pl

from anygood.reading.types.evidence import DateEvidence, DateOrder

_MONTHS = (
    "jan january januar janv janvier ene enero gen gennaio janeiro januari jän",
    "feb february februar févr février febrero febbraio fev fevereiro februari",
    "mar march mär märz mrz mars marzo março maart mrt",
    "apr april avr avril abr abril aprile",
    "may mai mayo mag maggio maio mei",
    "jun june juni juin junio giu giugno junho",
    "jul july juli juil juillet julio lug luglio julho",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre set settembre setembro",
    "oct october okt oktober octobre octubre ott ottobre out outubro",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre dic diciembre dicembre dezembro",
)
MONTHS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_STEPS = MONTHS | {spelling: number for number, name in enumerate(_WEEKDAYS, 1) for spelling in (name[:3], name)}
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "bst": 1, "jst": 9, "est": -5, "edt": -4}
_ZONES |= {"cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}

_CLOCK = (
    r"^(?<day>.*?)(?:(?:,? +|t)(?<h>\d{1,2}):(?<min>\d\d)(?::(?<s>\d\d(?:[.,]\d+)?))? ?(?<half>[ap])?(?:\.?m\.?)?"
    rf" ?(?<zone>{'|'.join(_ZONES)})? ?(?:(?<east>[-+])(?<zh>\d\d?):?(?<zm>\d\d)?)?(?: utc|\[.*\])?)?$"
)
_PAST_THE_HOUR = r":[0-5][0-9](?::[0-9]{2}(?:[.,][0-9]+)?)?"
_YEAR, _NAME = r"(?<y>\d{4}|\d\d)", r"(?<m>\p{L}{3,})\.?"
_EITHER_WAY = rf"^(?<d>\d\d?)(?<mark>[-/.]) ?(?<m>\d\d?)[-/.] ?{_YEAR}$"
_DAYS = (
    r"^(?<y>\d{4})[-/.年] ?(?<m>\d\d?)[-/.月] ?(?<d>\d\d?)[日.]?$",
    rf"^(?<d>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?:de )?{_NAME}[-, /]*(?:de )?{_YEAR}$",
    rf"^{_NAME}[- /](?<d>\d\d?)(?:st|nd|rd|th)?[-, /]+{_YEAR}$",
    rf"^(?<y>\d{{4}})[- /]{_NAME}(?:[- /](?<d>\d\d?))?$",
    r"^(?<y>[12]\d{3})[-/m](?<m>\d\d?)$",
    r"^(?<m>\d\d?)[-/](?<y>[12]\d{3})$",
    rf"^{_NAME}[-, /]+(?<y>\d{{4}})$",
    # Excel shows months as Jan-24.
    rf"^{_NAME}-(?<y>\d\d)$",
    r"^(?<y>\d{4})[- ]?q(?<q>[1-4])$",
    r"^q(?<q>[1-4])[- /]?(?<y>\d{4})$",
)
# As in POSIX, a two-digit year below this is in the 2000s.
_CENTURY_PIVOT = 69
# Every name of a month starts with an abbreviation this long at most, as in "janv".
_LONGEST_ABBREVIATION = 4
# Polars takes 24-03-13 for a day in the year 24.
_FIRST_YEAR = 1000


def _day(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    # Through text, so that 31 February is null and not an error.
    return pl.format("{}-{}-{}", year, month, day).str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)


def _spelled(text: pl.Series, pattern: str) -> pl.DataFrame:
    """Give the day that each cell names under one pattern, and the day with month and day swapped."""
    parts = text.str.extract_groups(pattern).struct.unnest()
    year = pl.col("y").cast(pl.Int32, strict=False)
    year = year + pl.when(year >= 100).then(0).when(year < _CENTURY_PIVOT).then(2000).otherwise(1900)
    day = pl.col("d").fill_null("1") if "d" in parts else pl.lit("1")
    if "q" in parts:
        month = pl.col("q").cast(pl.Int32) * 3 - 2
    else:
        month = pl.col("m").replace({name: str(number) for name, number in MONTHS.items()})
    dmy = _day(year, month, day)
    if "mark" not in parts:
        return parts.select(dmy=dmy, mdy=dmy)
    # No country writes the month first with dots.
    return parts.select(dmy=dmy, mdy=pl.when(pl.col("mark") == ".").then(dmy).otherwise(_day(year, day, month)))


def _take_apart(cells: pl.Series) -> pl.DataFrame:
    """Give each cell's local time if the day comes first (dmy) and if the month does (mdy), and its offset from UTC."""
    if (local := _iso_moments(cells)) is not None:
        return local.to_frame("dmy").with_columns(mdy="dmy", offset=pl.duration(minutes=0))
    # Without their minutes and seconds, few of a long column's cells differ, and each is taken apart only once.
    past_the_hour = cells.str.extract(_PAST_THE_HOUR, 0)
    minutes = past_the_hour.str.slice(1, 2).cast(pl.Float64).fill_null(0)
    seconds = past_the_hour.str.slice(4).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_null(0)
    past = ((minutes * 60 + seconds) * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
    return _each_distinct(cells.str.replace(_PAST_THE_HOUR, ":00:00")).with_columns(pl.col("dmy", "mdy") + past)


def _each_distinct(cells: pl.Series) -> pl.DataFrame:
    known = cells.unique()
    text = known.str.normalize("NFKC").str.to_lowercase().str.replace(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", "")
    parts = text.str.extract_groups(_CLOCK).struct.unnest()
    read = parts.join(_days(parts["day"].unique()), on="day", how="left", maintain_order="left").select(
        pl.col("dmy", "mdy") + _time_of_day(), offset=_utc_offset(), cell=known
    )
    return cells.to_frame("cell").join(read, on="cell", how="left", maintain_order="left")


def _iso_moments(cells: pl.Series) -> pl.Series | None:
    """Read cells that are all in ISO 8601, as those of nearly every large file are. None for any others."""
    first = next(iter(cells.drop_nulls().head(1)), "")
    if not (start := re.match(r"\d{4}-\d\d-\d\d(?P<before_time>[T ])?", first)):
        return None
    time = ""
    if start["before_time"]:
        time = start["before_time"] + "%H:%M:%S%.f" + ("Z" if first.endswith("Z") else "")
    local = cells.str.to_datetime("%Y-%m-%d" + time, time_unit="us", strict=False, cache=not time)
    if local.null_count() == cells.null_count() and (local.dt.year() >= _FIRST_YEAR).all():
        return local.dt.replace_time_zone(None)
    return None


def _days(spellings: pl.Series) -> pl.DataFrame:
    """Give the day that each spelling names in either order, under the first pattern that reads it."""
    mondays = spellings.str.replace(r"^(\d{4})-?w(\d\d)$", "${1}-w${2}-1")
    week = mondays.str.to_datetime("%G-w%V-%u", time_unit="us", strict=False)
    days = pl.DataFrame({"day": spellings, "dmy": week, "mdy": week})
    for pattern in (_EITHER_WAY, *_DAYS):
        if spellings.str.contains(pattern).any():
            found = _spelled(spellings, pattern)
            days = days.with_columns(pl.col(order).fill_null(found[order]) for order in found.columns)
    return days


def _clock_part(group: str) -> pl.Expr:
    return pl.col(group).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)


def _time_of_day() -> pl.Expr:
    shown, minutes, half = _clock_part("h"), _clock_part("min"), pl.col("half")
    hours = pl.when(half.is_null()).then(shown).when(half == "p").then(shown % 12 + 12).otherwise(shown % 12)
    seconds = pl.when(hours <= 24, minutes < 60).then(hours * 3600 + minutes * 60 + _clock_part("s"))
    return pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64))


def _utc_offset() -> pl.Expr:
    written = (_clock_part("zh") * 60 + _clock_part("zm")) * pl.when(pl.col("east") == "-").then(-1).otherwise(1)
    named = pl.col("zone").replace_strict(_ZONES, default=0, return_dtype=pl.Float64) * 60
    return pl.duration(minutes=(written + named).cast(pl.Int64))


def looks_dated(cells: pl.Series) -> bool:
    """Say whether most cells have the shape of a date, which no number has."""
    shape = r"(?i)^\d{4} ?[-/年qmw]|^\d\d?[-/]\d|^(\d\d?\. ?\d\d?\. ?\d|\d{4}\. ?\d\d?\.)|^q[1-4]"
    names = "|".join(name for name in MONTHS if len(name) <= _LONGEST_ABBREVIATION)
    return cells.str.contains(rf"{shape}|(^|[^a-z])({names})").sum() > len(cells) / 2


def read_dates(cells: pl.Series, order: DateOrder, utc: bool) -> pl.Series:
    parts = _take_apart(cells)
    local = parts[order.value]
    return (local - parts["offset"] if utc else local).cast(pl.Datetime("us"))


def examine_dates(cells: pl.Series) -> tuple[DateEvidence, pl.Series]:
    """Say what trimmed, filled cells show about their format, and give back those that are no dates."""
    parts = _take_apart(cells).with_columns(cell=cells)
    cell, dmy, mdy = pl.col("cell"), pl.col("dmy"), pl.col("mdy")
    either = pl.coalesce(dmy, mdy)
    shown = parts.select(
        found=either.is_not_null().any(),
        day_first_example=cell.filter(dmy.is_not_null() & mdy.is_null()).first(),
        month_first_example=cell.filter(mdy.is_not_null() & dmy.is_null()).first(),
        ambiguous_example=cell.filter(dmy != mdy).first(),
        has_time_of_day=(either != either.dt.truncate("1d")).any(),
    )
    return DateEvidence(**shown.row(0, named=True)), parts.filter(either.is_null())["cell"]


def date_order(dates: DateEvidence, elsewhere: frozenset[DateOrder]) -> DateOrder | None:
    """Choose day or month first from a column's own cells, then the table's. None where nothing settles it."""
    if not dates.proven_orders and dates.ambiguous_example is None:
        return DateOrder.DAY_FIRST
    orders = dates.proven_orders or elsewhere
    return next(iter(orders)) if len(orders) == 1 else None


def read_steps(cells: pl.Series) -> pl.Series:
    """Read the names of months and weekdays as their numbers, and a time of day as hours."""
    text = pl.first().str.to_lowercase().str.strip_chars_end(".")
    clock = text.str.extract_groups(r"^(\d\d?):(\d\d)(?::(\d\d))?$")
    h, minutes, seconds = (clock.struct[part].cast(pl.Float64, strict=False) for part in range(3))
    named = text.replace_strict(_STEPS, default=None, return_dtype=pl.Float64)
    return cells.to_frame().select(named.fill_null(h + minutes / 60 + seconds.fill_null(0) / 3600)).to_series()
