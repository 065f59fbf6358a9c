"""Dates and times as people and programs write them."""

import re

import polars as pl

from anygood.reading.numbers import Signs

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
_STEPS = MONTHS | {name[:size]: number for number, name in enumerate(_WEEKDAYS, 1) for size in (3, 9)}
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "bst": 1, "jst": 9, "est": -5, "edt": -4}
_ZONES |= {"cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}

_CLOCK = (
    r"^(?<day>.*?)(?:(?:,? +|t)(?<h>\d{1,2}):(?<min>\d\d)(?::(?<s>\d\d(?:[.,]\d+)?))? ?(?<half>[ap])?(?:\.?m\.?)?"
    rf" ?(?<zone>{'|'.join(_ZONES)})? ?(?:(?<east>[-+])(?<zh>\d\d?):?(?<zm>\d\d)?)?(?: utc|\[.*\])?)?$"
)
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
_MOMENT = pl.Datetime("us")
# How a number can stand for a date: its range, microseconds per unit, and its value on 1 January 1970.
COUNTS = {
    "days": (20_000, 80_000, 86_400e6, 25_569),
    "%Y%m": (1900_01, 2199_12, 0, 0),
    "%Y%m%d": (1900_01_01, 2199_12_31, 0, 0),
    "seconds": (1e8, 5e9, 1e6, 0),
    "milliseconds": (1e11, 5e12, 1e3, 0),
    "microseconds": (1e14, 5e15, 1, 0),
    "nanoseconds": (1e17, 5e18, 1e-3, 0),
}


def _day(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    # Through text, so that 31 February is null and not an error.
    return pl.format("{}-{}-{}", year, month, day).str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)


def _spelled(text: pl.Series, pattern: str) -> pl.DataFrame:
    """Give the day that each cell names under one pattern, and the day with month and day swapped."""
    parts = text.str.extract_groups(pattern).struct.unnest()
    year = pl.col("y").cast(pl.Int32, strict=False)
    year = year + pl.when(year >= 100).then(0).when(year < 69).then(2000).otherwise(1900)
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
    """Give each cell's local time if the day comes first and if the month does, and its offset from UTC."""
    first = next(iter(cells.drop_nulls().head(1)), "")
    if re.match(r"\d{4}-\d\d-\d\d", first):
        # Nearly every large file is in ISO 8601, which needs no taking apart.
        time = first[10] + "%H:%M:%S%.f" + "Z" * first.endswith("Z") if first[10:11] in ("T", " ") else ""
        local = cells.str.to_datetime("%Y-%m-%d" + time, time_unit="us", strict=False, cache=not time)
        if local.null_count() == cells.null_count() and (local.dt.year() > 999).all():
            return (
                local.dt.replace_time_zone(None).to_frame("dmy").with_columns(mdy="dmy", offset=pl.duration(minutes=0))
            )
    known = cells.unique()
    text = known.str.normalize("NFKC").str.to_lowercase().str.replace(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", "")
    parts = text.str.extract_groups(_CLOCK).struct.unnest()
    spellings = parts["day"].unique()
    week = spellings.str.replace(r"^(\d{4})-?w(\d\d)$", "${1}-w${2}-1").str.to_datetime(
        "%G-w%V-%u", time_unit="us", strict=False
    )
    days = pl.DataFrame({"day": spellings, "dmy": week, "mdy": week})
    for pattern in (_EITHER_WAY, *_DAYS):
        if spellings.str.contains(pattern).any():
            found = _spelled(spellings, pattern)
            days = days.with_columns(pl.col(order).fill_null(found[order]) for order in found.columns)
    h, minutes, seconds, zone_h, zone_m = (
        pl.col(part).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
        for part in ("h", "min", "s", "zh", "zm")
    )
    hours = pl.when(pl.col("half").is_null()).then(h).otherwise(h % 12 + 12 * (pl.col("half") == "p"))
    clock = pl.when(hours <= 24, minutes < 60).then(hours * 3600 + minutes * 60 + seconds)
    offset = (zone_h * 60 + zone_m) * pl.when(pl.col("east") == "-").then(-1).otherwise(1)
    offset += pl.col("zone").replace_strict(_ZONES, default=0, return_dtype=pl.Float64) * 60
    read = parts.join(days, on="day", how="left", maintain_order="left").select(
        pl.col("dmy", "mdy") + pl.duration(microseconds=(clock * 1e6).round().cast(pl.Int64)),
        offset=pl.duration(minutes=offset.cast(pl.Int64)),
        cell=known,
    )
    return cells.to_frame("cell").join(read, on="cell", how="left", maintain_order="left")


def looks_dated(cells: pl.Series) -> bool:
    """Say whether most cells have the shape of a date, which no number has."""
    shape = r"(?i)^\d{4} ?[-/年qmw]|^\d\d?[-/]\d|^(\d\d?\. ?\d\d?\. ?\d|\d{4}\. ?\d\d?\.)|^q[1-4]"
    names = "|".join(name for name in MONTHS if len(name) <= 4)
    return 2 * cells.str.contains(rf"{shape}|(^|[^a-z])({names})").sum() > len(cells)


def read_dates(cells: pl.Series, order: str, utc: bool) -> pl.Series:
    parts = _take_apart(cells)
    return (parts[order] - parts["offset"] if utc else parts[order]).cast(_MOMENT)


def survey_dates(cells: pl.Series) -> tuple[Signs, pl.Series]:
    """Say what trimmed, filled cells show about their format, and give back those that are no dates."""
    parts = _take_apart(cells).with_columns(cell=cells)
    dmy, mdy = pl.col("dmy"), pl.col("mdy")
    either = pl.coalesce(dmy, mdy)
    tests = {
        "date": either.is_not_null(),
        "dmy": dmy.is_not_null() & mdy.is_null(),
        "mdy": mdy.is_not_null() & dmy.is_null(),
        "either way": dmy != mdy,
        "clock": either != either.dt.truncate("1d"),
    }
    found = parts.select(pl.col("cell").filter(test).first().alias(sign) for sign, test in tests.items())
    signs = {sign: cell for sign, cell in found.row(0, named=True).items() if cell is not None}
    return signs, parts.filter(either.is_null())["cell"]


def date_order(signs: Signs, elsewhere: set[str]) -> str | None:
    """Choose day or month first from a column's own cells, then the table's. None where nothing settles it."""
    proven = {order for order in ("dmy", "mdy") if order in signs}
    if not proven and "either way" not in signs:
        return "dmy"
    orders = proven or elsewhere
    return next(iter(orders)) if len(orders) == 1 else None


def count_of(values: pl.Series, among: list[str]) -> str | None:
    """Say how numbers stand for dates, if they all do: as a spreadsheet's days, as 20240131, or from 1970."""
    values = values.cast(pl.Float64).fill_nan(None).drop_nulls()
    for name in among:
        least, most, *_ = COUNTS[name]
        if len(values) and values.is_between(least, most).all() and not read_counts(values, name).has_nulls():
            return name
    return None


def read_counts(values: pl.Series, count: str) -> pl.Series:
    if count.startswith("%"):
        digits = values.cast(pl.Int64, strict=False).cast(pl.String) + ("01" if count == "%Y%m" else "")
        return digits.str.to_datetime("%Y%m%d", time_unit="us", strict=False)
    least, most, unit, zero = COUNTS[count]
    value = pl.first().cast(pl.Float64)
    # A fraction of a day is rarely an exact second.
    step = 1e6 if count == "days" else 1
    moment = pl.when(value.is_between(least / 10, most)).then(((value - zero) * unit / step).round() * step)
    return values.to_frame().select(moment.cast(pl.Int64).cast(_MOMENT)).to_series()


def read_steps(cells: pl.Series) -> pl.Series:
    """Read the names of months and weekdays as their numbers, and a time of day as hours."""
    text = pl.first().str.to_lowercase().str.strip_chars_end(".")
    clock = text.str.extract_groups(r"^(\d\d?):(\d\d)(?::(\d\d))?$")
    h, minutes, seconds = (clock.struct[part].cast(pl.Float64, strict=False) for part in range(3))
    named = text.replace_strict(_STEPS, default=None, return_dtype=pl.Float64)
    return cells.to_frame().select(named.fill_null(h + minutes / 60 + seconds.fill_null(0) / 3600)).to_series()
