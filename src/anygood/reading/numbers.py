"""Numbers as people and programs write them."""

import polars as pl

# What a column's cells have shown so far: each sign, with a cell that showed it.
Signs = dict[str, str]

MISSING = (
    r"(?i)^(|n\.?[/ ]?a\.?|n\.?[/ ]?d\.?|k\.?a\.?|-?nan|nat|null|none|nil|missing|undefined|<na>|<null>|\(null\)"
    r"|\(blank\)|\\n|[-–—.?]+|\[nan\]|(tensor|np\.float\d+)\(nan\))$"
)
SHEET_ERROR = r"^(#[\p{Lu}/0_ ¡¿.]+[!?]?|Err:\d+|#+)$"
_WRAPPED = (
    r"^(?:(?:tensor|tf\.Tensor|array|Array|Decimal|(?:np|numpy)\.\w+)"
    r"\(['\[ ]*([^\[\](),' ]+)['\] ]*(?:, *[a-z_]+=.*)?\)"
    r'|\[+ *([^\[\], ]+) *\]+|="(.*)"|\'(.*))$'
)
_CURRENCY = (
    r"(?:\b[A-Z]{1,3})?\p{Sc}|(?:USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|RUB"
    r"|KRW|TRY|SGD|HKD|AED|Rs\.?|Rp|Fr\.|kr\.?|zł|Kč|Ft|руб\.?|円|元|원)"
)
_SIGNED = r"^(?:[-+] ?[^-+(].*|\([^-+].*\)|[^-+(].*)$"
_SPACED = r"^\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d*)?$"
_CODE = r"^(0[0-9]+|[0-9]{19,})$"
_OTHER = {".": ",", ",": "."}


def _valid(decimal: str) -> str:
    group = f"[{_OTHER[decimal]}]"
    # India groups by twos above the first thousand.
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    if decimal == ",":
        whole = whole.rpartition("|")[0]
    return rf"(?i)^(?:(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity)$"


def _take_apart(cells: pl.Series) -> pl.DataFrame:
    """Split each cell into its digits, and the factor that its sign and percent sign stand for."""
    cell, digits = pl.col("cell"), pl.col("digits")
    bare = cell.str.normalize("NFKC").str.replace(_WRAPPED, "${1}${2}${3}${4}").str.replace_all("[−–—‐‒]", "-")
    return (
        cells.to_frame("cell")
        .lazy()
        .with_columns(digits=bare.str.replace("∞", "inf", literal=True))
        .with_columns(money=digits.str.contains(_CURRENCY), percent=digits.str.contains("%", literal=True))
        .with_columns(digits.str.replace(f" ?(?:{_CURRENCY}|%) ?", "").str.strip_chars())
        # The accounting format writes zero as a dash, and German prices write 12,00 as "12,-".
        .with_columns(pl.when("money").then(digits.str.replace("^-$", "0")).otherwise(digits).alias("digits"))
        .with_columns(digits.str.replace(r"(\d)([.,])-$", "${1}${2}00"))
        .with_columns(sign=pl.when(digits.str.contains(r"^[-(]|-$")).then(-1.0).otherwise(1.0))
        .with_columns(
            pl.when(digits.str.contains(_SIGNED))
            .then(digits.str.replace(r"^(?:[-+](.*)|\((.*)\)|(.*)-)$", "${1}${2}${3}").str.strip_chars())
            .alias("digits")
        )
        .with_columns(spaced=digits.str.contains(_SPACED))
        .with_columns(pl.when("spaced").then(digits.str.replace_all("[ '’]", "")).otherwise(digits).alias("digits"))
        .collect()
    )


def _quick(cells: pl.Series, decimal: str) -> pl.Series:
    """Read the cells that hold nothing but digits and the decimal mark."""
    if decimal == ",":
        # Swapping the marks makes a thousands point fail, and not pass for a decimal.
        cells = cells.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False)


def read_numbers(cells: pl.Series, decimal: str) -> pl.Series:
    """Read trimmed text. A cell that is no number under this decimal mark becomes null."""
    values = _quick(cells, decimal)
    if values.null_count() == cells.null_count():
        return values
    odd = (values.is_null() & cells.is_not_null()).arg_true()
    digits = pl.col("digits")
    plain = digits.str.replace_all(_OTHER[decimal], "", literal=True).str.replace(",", ".", literal=True)
    size = pl.when(digits.str.contains(_valid(decimal))).then(plain).cast(pl.Float64, strict=False)
    read = size * pl.col("sign") / pl.when("percent").then(100).otherwise(1)
    known = _take_apart(cells.gather(odd).unique()).select("cell", value=read)
    return values.scatter(odd, cells.gather(odd).replace_strict(known["cell"], known["value"]))


def is_missing(cells: pl.Series) -> pl.Series:
    return cells.str.contains(MISSING).fill_null(True)


def survey_plain(cells: pl.Series) -> Signs | None:
    """Settle the usual column at a fraction of the cost: bare numbers and gaps. None for any other."""
    for mark in ".,":
        values = _quick(cells, mark)
        signs = {"number": ""}
        if values.has_nulls():
            gaps = values.is_null()
            if gaps.all() or not is_missing(cells.filter(gaps)).all():
                continue
            cells, signs = cells.filter(~gaps), signs | {"gap": ""}
        if not cells.cast(pl.Int64, strict=False).has_nulls():
            return signs | {"bare": ""} | ({"code": ""} if cells.str.contains(_CODE).any() else {})
        # Only a mark with one to three digits before it and three after could part thousands.
        sure = cells.head(1000).str.contains(rf"^-?(0|[0-9]{{4,}})[{mark}]|[{mark}]([0-9][0-9]?$|[0-9]{{4}})")
        return signs | {"dressed": "", mark: cells[sure.arg_max() or 0]} if sure.any() else None
    return None


def survey_numbers(cells: pl.Series) -> tuple[Signs, pl.Series]:
    """Say what trimmed, filled cells show about their format, and give back those that are no numbers."""
    # Cells that differ only in their digits show the same, so look at one of each shape.
    shapes = cells.str.replace_many(list("23456789"), ["1"] * 8)
    parts = _take_apart(cells.filter(shapes.is_first_distinct()))
    digits = pl.col("digits")
    point, comma = (digits.str.contains(_valid(mark)).fill_null(False) for mark in ".,")
    number, marked = point | comma, digits.str.contains("[.,]")
    open_ = point & comma & marked
    tests = {
        "number": number,
        ".": point & ~comma | open_ & pl.col("spaced") & digits.str.contains(r"\."),
        ",": comma & ~point | open_ & pl.col("spaced") & digits.str.contains(","),
        "open": open_,
        "open ,": open_ & digits.str.contains(","),
        "money": open_ & pl.col("money"),
        "padded": open_ & digits.str.ends_with("0"),
        "bare": number & ~marked,
        "dressed": number & ~pl.col("cell").str.contains(r"^[-+]?[0-9]+$"),
        "fancy": number & (pl.col("spaced") | ~pl.col("cell").str.contains(r"^[-+]?[0-9]*[.,]?[0-9]*([eE].*)?$")),
        "percent": number & pl.col("percent"),
        "code": pl.col("cell").str.contains(_CODE),
    }
    found = parts.select(pl.col("cell").filter(test).first().alias(sign) for sign, test in tests.items())
    others = parts.filter(~number)["cell"].str.replace_many(list("23456789"), ["1"] * 8)
    signs = {sign: cell for sign, cell in found.row(0, named=True).items() if cell is not None}
    return signs, cells.filter(shapes.is_in(others.implode()))


def decimal_mark(signs: Signs, elsewhere: set[str], usual: str | None) -> str | None:
    """Choose a column's decimal mark from its own cells, then the table's. None where nothing settles it."""
    proven = [mark for mark in ".," if mark in signs]
    if proven:
        return proven[0] if len(proven) == 1 else None
    if "open" not in signs:
        return "."
    as_thousands = "." if "open ," in signs else ","
    if len(elsewhere) == 1:
        return next(iter(elsewhere))
    # Money has no third decimal.
    if "money" in signs and (as_thousands == "." or usual != "."):
        return as_thousands
    if usual:
        return usual
    # A program that pads 1.25 to 1.250 would not write 980 bare.
    return as_thousands if "padded" in signs and "bare" in signs else None
