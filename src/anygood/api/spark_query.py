"""Makes a Spark query safe to read in several passes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, functions
from pyspark.sql.types import TimestampType

from anygood.errors import InputError
from anygood.reading.names import distinct

# Steps of a plan that give the same rows on every run, if their expressions do. A limit, a sample, `first` or a Python
# function may not, though Spark calls them deterministic, so the steps that are safe are listed and not the others.
STABLE_STEPS = {
    "DataSourceV2ScanRelation",
    "Filter",
    "HiveTableRelation",
    "InMemoryRelation",
    "LocalRelation",
    "LogicalRelation",
    "Project",
    "Range",
    "Union",
}
UTC = ("UTC", "Etc/UTC", "GMT", "Z")


@dataclass(frozen=True)
class SparkQuery:
    """A query whose columns go by their places, since Spark cannot select a name that repeats or holds a dot."""

    frame: DataFrame
    # The name that reading gives to each column of `frame`.
    names: dict[str, str]

    def column(self, name: str) -> str:
        return next(place for place, own in self.names.items() if own == name)


@contextmanager
def run_once(data: DataFrame) -> Iterator[SparkQuery]:
    """Give a query that has the same rows in every pass. It is persisted meanwhile, if a second run might differ."""
    if data.isStreaming:
        raise InputError("A streaming table has no end. Check each batch, or a table that the stream has written.")
    names = {f"c{place}": name for place, name in enumerate(distinct(data.columns))}
    frame = data.toDF(*names)
    # Spark keeps one cache for each plan, whatever its columns' names. The user's own must outlast this run.
    persists = not (_is_cached(frame) or _is_stable(data.toDF(*names)))
    if persists:
        frame.persist()
    try:
        yield SparkQuery(_with_local_days(frame), names)
    finally:
        if persists:
            frame.unpersist(blocking=True)


def _is_cached(frame: DataFrame) -> bool:
    level = frame.storageLevel
    return level.useMemory or level.useDisk


def _is_stable(frame: DataFrame) -> bool:
    # Spark Connect does not show its plan.
    if type(frame).__module__.startswith("pyspark.sql.connect"):
        return False
    plan = frame._jdf.queryExecution().optimizedPlan()
    return bool(plan.deterministic()) and _has_only_stable_steps(plan)


def _has_only_stable_steps(plan: Any) -> bool:
    if plan.nodeName() not in STABLE_STEPS or not plan.subqueries().isEmpty():
        return False
    children = plan.children()
    return all(_has_only_stable_steps(children.apply(place)) for place in range(children.size()))


def _with_local_days(frame: DataFrame) -> DataFrame:
    """Let a column of the session's midnights keep its dates. In UTC, 1 January in Berlin is 31 December."""
    if frame.sparkSession.conf.get("spark.sql.session.timeZone") in UTC:
        return frame
    zoned = [field.name for field in frame.schema if isinstance(field.dataType, TimestampType)]
    days = [name for name in zoned if frame.where(frame[name] != functions.date_trunc("day", name)).isEmpty()]
    return frame.withColumns({name: frame[name].cast("timestamp_ntz") for name in days})


def as_polars(rows: pa.Table, names: dict[str, str]) -> pl.DataFrame:
    """Name the columns for reading. Times are put on UTC, since Polars does not know all of Java's zones."""
    fields = [
        field.with_type(pa.timestamp(field.type.unit, "UTC")) if getattr(field.type, "tz", None) else field
        for field in rows.schema
    ]
    on_utc = rows.cast(pa.schema(fields))
    return pl.DataFrame(on_utc.rename_columns([names.get(place, place) for place in rows.column_names])).rechunk()
