"""The index of a pandas table or series: whether two pair their rows alike, and whether one holds the time."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from anygood.errors import InputError
from anygood.reading.names import INDEX, tidy

_WAY_OUT = "Align them with .reindex(), or pass .to_numpy() to pair by position."


def is_pandas(data: Any) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "index")


def check_indexes(columns: Mapping[Any, Any]) -> None:
    """Refuse pandas objects whose labels say that the rows in one position are not the same case."""
    different: dict[Any, Any] = {}
    for name, values in columns.items():
        if is_pandas(values) and not any(_same_labels(values.index, index) for index in different.values()):
            for earlier, index in different.items():
                _check_pair(f"The indexes of {earlier} and {name}", index, values.index)
            different[name] = values.index


def _check_pair(subject: str, first: Any, second: Any) -> None:
    if len(first) != len(second):
        # The error on their shapes says more.
        return
    if _of_one_kind(first, second) and first.isin(second).all() and second.isin(first).all():
        raise InputError(f"{subject} are in different orders, so pairing by label and by position disagree. {_WAY_OUT}")
    if _only_counts_rows(first, beside=second) or _only_counts_rows(second, beside=first):
        return
    row = next((row for row, (one, other) in enumerate(zip(first, second, strict=True)) if one != other), 0)
    raise InputError(f"{subject} differ: one has {first[row]} where the other has {second[row]}. {_WAY_OUT}")


def _only_counts_rows(index: Any, beside: Any) -> bool:
    """Say whether an index numbers its rows afresh, and so offers no second way to pair them."""
    if not _is_whole(index):
        return False
    numbers = index.to_numpy(dtype=np.int64)
    counts_on = np.diff(numbers) == 1
    # Joined folds start from 0 again. Beside dates or labels a count may start anywhere, as statsmodels' does.
    return bool((counts_on | (numbers[1:] == 0)).all() and (numbers[0] == 0 or not _is_whole(beside)))


def _of_one_kind(first: Any, second: Any) -> bool:
    kinds = {first.dtype.kind, second.dtype.kind}
    return first.nlevels == second.nlevels and (len(kinds) == 1 or kinds <= set("iuf"))


def _is_whole(index: Any) -> bool:
    return index.dtype.kind in "iu" and not index.hasnans


def _same_labels(first: Any, second: Any) -> bool:
    if _of_one_kind(first, second) and first.equals(second):
        return True
    if len(first) != len(second) or first.nlevels > 1 or second.nlevels > 1:
        return False
    if _is_whole(first) and _is_whole(second):
        return bool((first == second).all())
    zones = [getattr(index, "tz", None) for index in (first, second)]
    if all(zones):
        return bool(first.tz_convert("UTC").equals(second.tz_convert("UTC")))
    return bool(_spelled(first, like=second).equals(_spelled(second, like=first)))


def _spelled(index: Any, like: Any) -> Any:
    """Write labels as text, in which a day is the same as a timestamp, a date, a period or a string."""
    if getattr(index, "tz", None) is not None:
        index = index.tz_localize(None)
    if index.inferred_type == "datetime64" and like.inferred_type == "period":
        index = index.to_period(like.freq)
    return index.astype(str)


def telling_levels(index: Any) -> Iterator[tuple[str, Any]]:
    """Give the levels of an index that say something, each with its name: named ones, dates and labels."""
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        if name is not None or values.dtype.kind not in "iuf":
            yield INDEX if name is None else flat_name(name), values.to_series()


def dated_level(data: Any) -> tuple[str, Any] | None:
    """Find dates in the index of a pandas table, or in that of any series in a dict of columns."""
    for values in filter(is_pandas, data.values() if isinstance(data, Mapping) else [data]):
        for name, level in telling_levels(values.index):
            if level.index.inferred_type in ("datetime64", "datetime", "date", "period"):
                return name, level
    return None


def row_labels(data: Any, arrays: Mapping[str, Any]) -> tuple[str, Any] | None:
    """Find an index that names each row: one that holds no dates, and is more than the rows' positions."""
    for values in filter(is_pandas, [*(data.values() if isinstance(data, Mapping) else [data]), *arrays.values()]):
        index = values.index
        if index.nlevels > 1 or not index.is_unique or dated_level(values) or index.dtype.kind == "f":
            continue
        if index.name is None and INDEX in getattr(values, "columns", ()):
            continue
        if index.name is not None or not _is_whole(index) or (index != np.arange(len(index))).any():
            return INDEX if index.name is None else tidy(flat_name(index.name)), index.to_series()
    return None


def flat_name(name: Any) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
