"""The user's choices, checked once. A keyword in Python has its flag's name."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, TypeVar, get_args

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.metrics.bounds import Tolerance
from anygood.metrics.cost import CostShape
from anygood.metrics.deciding import LOSS_NAMES
from anygood.metrics.undo import LOGARITHMS, Undo

T = TypeVar("T")
WORST = 8
# These keep a report to a size that can be opened.
MOST_BANDS = 1_000
MOST_WORST = 100_000
# The inverse Gaussian's. No deviance in use has a higher one.
MOST_POWER = 3


@dataclass(frozen=True)
class Columns:
    """The user's word on which column is what: a name, several names, or the values themselves."""

    actual: Any = None
    predicted: Any = None
    model_column: Any = None
    lower: Any = None
    upper: Any = None
    level: float | None = None
    split_column: Any = None
    time: Any = None
    cutoff: Any = None
    # Only where it is a column, and not one number.
    horizon: Any = None
    baseline: Any = None
    # A level, or the column that gives each row's.
    quantile: Any = None
    group: Any = None
    weight: Any = None
    id: Any = None
    by: Any = None
    # A rate may also be one number.
    cost_over: Any = None
    cost_under: Any = None


@dataclass(frozen=True)
class Spelling:
    """Settles what a file leaves open."""

    sheet: str | int | None = None
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Join:
    """A second table, with the keys that pair its rows with the first's. Without any, they are sought."""

    table: Any
    on: tuple[str, ...]
    sheet: str | int | None


@dataclass(frozen=True)
class Options:
    columns: Columns = field(default_factory=Columns)
    spelling: Spelling = field(default_factory=Spelling)
    join: Join | None = None
    query: str | None = None
    # What is in use, where that is a fitted model or a function and not a column.
    baseline_model: Any = None
    horizon: int | None = None
    season: int | None = None
    bands: int | None = None
    worst: int = WORST
    show: tuple[str, ...] = ()
    tolerance: tuple[Tolerance, ...] = ()
    metric: str | None = None
    undo: Undo | None = None
    # Each level, as the words that name its keys.
    total: tuple[tuple[str, ...], ...] = ()
    cost_shape: CostShape | None = None
    unit: str | None = None
    row: str | None = None
    currency: str | None = None
    domain: str | None = None
    at: tuple[float, ...] = ()
    require: tuple[str, ...] = ()
    mute: tuple[str, ...] = ()
    # With several targets: the columns of the others, this one's place and their number, and the tables that are open,
    # by the id of what the user gave, so that standard input or a query is read once.
    others: frozenset[str] = frozenset()
    output: tuple[int, int] | None = None
    opened: dict[Any, Any] = field(default_factory=dict)
    # Every keyword as the user gave it.
    given: dict[str, Any] = field(default_factory=dict)


def parse_options(given: dict[str, Any]) -> Options:
    """Check keywords and sort them by who needs them."""
    get = given.get
    columns = {part.name: get(part.name) for part in fields(Columns)} | {"actual": get("target", get("actual"))}
    if get("cost_shape") is not None:
        one_of(get("cost_shape"), get_args(CostShape), "--cost-shape")
    worst = whole(get("worst"), "--worst", 0, MOST_WORST)
    is_number = isinstance(get("horizon"), Real)
    in_use = get("baseline") if is_model(get("baseline")) else None
    if get("query") is not None and not (isinstance(get("query"), str) and given["query"].strip()):
        raise InputError("--query takes the text of a query, such as a SELECT.")
    return Options(
        columns=Columns(
            **columns | ({"horizon": None} if is_number else {}) | ({"baseline": None} if in_use is not None else {})
        ),
        join=_join(given),
        query=get("query"),
        baseline_model=in_use,
        spelling=Spelling(**{part.name: get(part.name) for part in fields(Spelling)}),
        horizon=whole(get("horizon"), "--horizon", 1) if is_number else None,
        season=whole(get("season"), "--season", 1),
        bands=whole(get("bands"), "--bands", 1, MOST_BANDS),
        worst=WORST if worst is None else worst,
        show=each(get("show"), _column_name),
        tolerance=tuple(dict.fromkeys(each(get("tolerance"), _tolerance))),
        metric=metric_name(get("metric")),
        undo=_undo(get("undo")),
        total=each(get("total"), _level),
        cost_shape=get("cost_shape"),
        unit=get("unit"),
        row=get("row"),
        currency=get("currency"),
        domain=get("domain"),
        at=each(get("at"), lambda value: finite(value, "--at")),
        require=each(get("require"), str),
        mute=each(get("mute"), str),
        given=given,
    )


def is_model(value: Any) -> bool:
    """Tell a fitted model or a function from values, among which a column may be called `predict`."""
    return callable(value) or callable(getattr(value, "predict", None))


def _join(given: dict[str, Any]) -> Join | None:
    if given.get("join") is not None:
        return Join(given["join"], each(given["on"], str), given["join_sheet"])
    if given.get("on") is not None or given.get("join_sheet") is not None:
        raise InputError("--on and --join-sheet describe a second table. Name it with --join.")
    return None


def suggestion(name: str, known: Sequence[str]) -> str:
    closest = get_close_matches(name, known, n=1)
    return f" Did you mean {closest[0]!r}?" if closest else f" Choose from {listing(known, 20, 'or')}."


def one_of(value: Any, known: Sequence[str], flag: str) -> str:
    if value not in known:
        raise InputError(f"{flag} cannot be {value!r}.{suggestion(str(value), known)}")
    return str(value)


def each(value: Any, convert: Callable[[Any], T]) -> tuple[T, ...]:
    """Convert an option that takes one value or several."""
    if value is None:
        return ()
    several = not isinstance(value, str) and hasattr(value, "__iter__")
    return tuple(convert(item) for item in (value if several else [value]))


def whole(value: Any, flag: str, least: int, most: int = 10**9) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{flag} takes a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def finite(value: Any, flag: str) -> float:
    try:
        if isinstance(value, Real | str) and math.isfinite(float(value)):
            return float(value)
    except ValueError:
        pass
    raise InputError(f"{flag} takes a number, not {value!r}.")


def _column_name(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"--show takes the names of columns, not values such as {value!r}.")
    return value


def metric_name(value: Any) -> str | None:
    if value is None:
        return None
    name, colon, power = str(value).lower().partition(":")
    one_of(name, LOSS_NAMES, "--metric")
    if colon and (name != "tweedie" or not 1 <= finite(power, "The power in --metric") <= MOST_POWER):
        raise InputError(f"--metric cannot be {value!r}. Only tweedie takes a power, from 1 to {MOST_POWER}.")
    return name + colon + power


def _undo(value: Any) -> Undo | None:
    if value is None or value in LOGARITHMS:
        return None if value is None else Undo(value)
    with suppress(InputError):
        if (factor := finite(value, "--undo")) > 0:
            return Undo(factor)
    raise InputError(f"--undo takes log, log1p, log10, or a factor such as 1000, not {value!r}.")


def _level(value: Any) -> tuple[str, ...]:
    keys = each(value, lambda key: key)
    if not keys or not all(isinstance(key, str) and key.strip(", ") for key in keys):
        raise InputError(f"--total takes the names of columns or periods, such as store,month, not {value!r}.")
    return keys


def _tolerance(value: Any) -> Tolerance:
    relative = isinstance(value, str) and value.strip().endswith("%")
    size = finite(value.strip()[:-1] if relative else value, "--tolerance")
    if size < 0:
        raise InputError(f"--tolerance takes a size such as 1 or 10%, not {value!r}.")
    return Tolerance(value.strip(), size / 100, True) if relative else Tolerance(size, size, False)
