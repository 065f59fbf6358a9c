"""Numbers as people and programs write them."""

import re

import polars as pl

from anygood.reading.cells import DecimalMark, is_missing
from anygood.reading.types.evidence import ColumnEvidence, NumberEvidence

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
# Nearly every column of decimals proves its mark within so many cells.
_PROOF_CELLS = 1_000


def _valid(decimal: DecimalMark) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{decimal.other}][0-9]{{3}})+"
    if decimal is DecimalMark.POINT:
        # India groups by twos above the first thousand.
        whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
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


def _quick(cells: pl.Series, decimal: DecimalMark) -> pl.Series:
    """Read the cells that hold nothing but digits and the decimal mark."""
    if decimal is DecimalMark.COMMA:
        # Swapping the marks makes a thousands point fail, and not pass for a decimal.
        cells = cells.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False)


def read_numbers(cells: pl.Series, decimal: DecimalMark) -> pl.Series:
    """Read trimmed text. A cell that is no number under this decimal mark becomes null."""
    values = _quick(cells, decimal)
    if values.null_count() == cells.null_count():
        return values
    odd = (values.is_null() & cells.is_not_null()).arg_true()
    digits = pl.col("digits")
    plain = digits.str.replace_all(decimal.other, "", literal=True).str.replace(",", ".", literal=True)
    size = pl.when(digits.str.contains(_valid(decimal))).then(plain).cast(pl.Float64, strict=False)
    read = size * pl.col("sign") / pl.when("percent").then(100).otherwise(1)
    known = _take_apart(cells.gather(odd).unique()).select("cell", value=read)
    return values.scatter(odd, cells.gather(odd).replace_strict(known["cell"], known["value"]))


def examine_plain_numbers(cells: pl.Series) -> ColumnEvidence | None:
    """Settle the usual column at a fraction of the cost: bare numbers and gaps. None for any other."""
    for mark in DecimalMark:
        values = _quick(cells, mark)
        gaps = values.null_count()
        if gaps and (gaps == len(cells) or not is_missing(cells.filter(values.is_null())).all()):
            continue
        numbers = _plain_evidence(cells.filter(values.is_not_null()) if gaps else cells, mark)
        if numbers is None:
            return None
        return ColumnEvidence(numbers=numbers, stored_as_text=True, has_missing_markers=gaps > 0)
    return None


def _plain_evidence(cells: pl.Series, mark: DecimalMark) -> NumberEvidence | None:
    if not cells.cast(pl.Int64, strict=False).has_nulls():
        return NumberEvidence(found=True, has_unmarked=True, has_code=cells.str.contains(_CODE).any())
    # Only a mark with one to three digits before it and three after could part thousands.
    proves = re.compile(rf"^-?(0|[0-9]{{4,}})[{mark}]|[{mark}]([0-9][0-9]?$|[0-9]{{4}})").search
    if (example := next(filter(proves, cells.head(_PROOF_CELLS)), None)) is None:
        return None
    if mark is DecimalMark.POINT:
        return NumberEvidence(found=True, has_non_integer=True, point_example=example)
    return NumberEvidence(found=True, has_non_integer=True, comma_example=example)


def examine_numbers(cells: pl.Series) -> tuple[NumberEvidence, pl.Series]:
    """Say what trimmed, filled cells show about their format, and give back those that are no numbers."""
    shapes = _shapes(cells)
    parts = _take_apart(cells.filter(shapes.is_first_distinct()))
    cell, digits, spaced = pl.col("cell"), pl.col("digits"), pl.col("spaced")
    with_point = digits.str.contains(_valid(DecimalMark.POINT)).fill_null(False)
    with_comma = digits.str.contains(_valid(DecimalMark.COMMA)).fill_null(False)
    number, marked = with_point | with_comma, digits.str.contains("[.,]")
    ambiguous = with_point & with_comma & marked
    # Where spaces part the thousands, the mark can only be the decimal one.
    proves_point = (with_point & ~with_comma) | (ambiguous & spaced & digits.str.contains(r"\."))
    proves_comma = (with_comma & ~with_point) | (ambiguous & spaced & digits.str.contains(","))
    formatted = spaced | ~cell.str.contains(r"^[-+]?[0-9]*[.,]?[0-9]*([eE].*)?$")
    shown = parts.select(
        found=number.any(),
        point_example=cell.filter(proves_point).first(),
        comma_example=cell.filter(proves_comma).first(),
        ambiguous_example=cell.filter(ambiguous).first(),
        ambiguous_has_comma=(ambiguous & digits.str.contains(",")).any(),
        ambiguous_has_currency=(ambiguous & pl.col("money")).any(),
        ambiguous_ends_in_zero=(ambiguous & digits.str.ends_with("0")).any(),
        has_unmarked=(number & ~marked).any(),
        has_non_integer=(number & ~cell.str.contains(r"^[-+]?[0-9]+$")).any(),
        has_formatting=(number & formatted).any(),
        has_percent=(number & pl.col("percent")).any(),
        has_code=cell.str.contains(_CODE).any(),
    )
    other_shapes = _shapes(parts.filter(~number)["cell"])
    return NumberEvidence(**shown.row(0, named=True)), cells.filter(shapes.is_in(other_shapes.implode()))


def _shapes(cells: pl.Series) -> pl.Series:
    """Cells that differ only in their digits above zero show the same, so one of each shape is enough."""
    return cells.str.replace_many(dict.fromkeys("23456789", "1"))


def decimal_mark(
    numbers: NumberEvidence, elsewhere: frozenset[DecimalMark], usual: DecimalMark | None
) -> DecimalMark | None:
    """Choose a column's decimal mark from its own cells, then the table's. None where nothing settles it."""
    if proven := numbers.proven_marks:
        return next(iter(proven)) if len(proven) == 1 else None
    if numbers.ambiguous_example is None:
        return DecimalMark.POINT
    if len(elsewhere) == 1:
        return next(iter(elsewhere))
    # The decimal mark under which the ambiguous cells are in the thousands.
    if_thousands = DecimalMark.POINT if numbers.ambiguous_has_comma else DecimalMark.COMMA
    # Money has no third decimal.
    if numbers.ambiguous_has_currency and (if_thousands is DecimalMark.POINT or usual is not DecimalMark.POINT):
        return if_thousands
    if usual:
        return usual
    # A program that pads 1.25 to 1.250 would not write 980 bare.
    return if_thousands if numbers.ambiguous_ends_in_zero and numbers.has_unmarked else None
