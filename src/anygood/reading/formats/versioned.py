"""Delta, Iceberg and Hudi tables, whose folders also keep the files of rows that were replaced or deleted.

Delta's log is replayed, as https://github.com/delta-io/delta/blob/master/PROTOCOL.md describes. The others are refused.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote

import polars as pl

from anygood.errors import InputError

_DELTA_LOG = "_delta_log"
_VERSION = "[0-9]" * 20
# With any other feature, the log alone may not say what the rows are. Some of these are refused where they are used.
_KNOWN_FEATURES = {"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "v2Checkpoint"}
_KNOWN_FEATURES |= {"vacuumProtocolCheck", "variantType"}


def current_files(files: Sequence[Path]) -> list[Path]:
    """Leave out the files that a table around them no longer counts."""
    real = {file: file.parent.resolve() / file.name for file in files}
    for folder in sorted({folder for path in real.values() for folder in path.parents}):
        if (folder / _DELTA_LOG).is_dir():
            current = _delta_files(folder)
            real = {file: path for file, path in real.items() if path in current or folder not in path.parents}
        elif (folder / ".hoodie").is_dir():
            _refuse(folder, "a Hudi table", "Spark")
        elif (folder / "data").is_dir() and any(folder.glob("metadata/*.metadata.json")):
            _refuse(folder, "an Iceberg table", "polars.scan_iceberg or Spark")
    return list(real)


def _refuse(table: Path, kind: str, reader: str) -> NoReturn:
    raise InputError(
        f"{table.name} is {kind}, so its files are not simply its rows. "
        f"Read it with {reader}, and pass that frame or save it as Parquet."
    )


def _refuse_delta(table: Path, trait: str) -> NoReturn:
    _refuse(table, f"a Delta table with {trait}", "polars.scan_delta or Spark")


def _delta_files(table: Path) -> set[Path]:
    added: dict[str, dict[str, Any]] = {}
    latest: dict[str, Any] = {}
    try:
        for version in _versions(table):
            # A version may remove a file and add it again, in either order.
            for action in version:
                if action.get("remove"):
                    added.pop(unquote(action["remove"]["path"]), None)
            for action in version:
                if action.get("add"):
                    added[unquote(action["add"]["path"])] = action["add"]
                latest |= {kind: details for kind, details in action.items() if details}
        trait = _unreadable_trait(table, added, latest)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, pl.exceptions.PolarsError):
        trait = "a damaged log"
    if trait:
        _refuse_delta(table, trait)
    return {table / path for path in added}


def _versions(table: Path) -> Iterator[list[dict[str, Any]]]:
    """Give the actions of the last checkpoint, and then those of each later commit."""
    log, expected = table / _DELTA_LOG, 0
    if checkpoint := max(log.glob(f"{_VERSION}.checkpoint.parquet"), default=None):
        yield pl.read_parquet(checkpoint, glob=False, hive_partitioning=False).to_dicts()
        expected = _number(checkpoint) + 1
    commits = sorted(commit for commit in log.glob(f"{_VERSION}.json") if _number(commit) >= expected)
    for number, commit in enumerate(commits, expected):
        if _number(commit) != number:
            _refuse_delta(table, "a gap in its log")
        yield [json.loads(line) for line in commit.read_bytes().splitlines() if line.strip()]


def _number(entry: Path) -> int:
    return int(entry.name.partition(".")[0])


def _unreadable_trait(table: Path, added: dict[str, dict[str, Any]], latest: dict[str, Any]) -> str | None:
    """Name what keeps the current files from being read as they stand. `latest` is the last action of each kind."""
    settings = latest["metaData"].get("configuration") or {}
    if isinstance(settings, list):
        settings = {entry["key"]: entry["value"] for entry in settings}
    if unknown := set(latest["protocol"].get("readerFeatures") or ()) - _KNOWN_FEATURES:
        return f"the feature {min(unknown)}"
    if "sidecar" in latest:
        return "a checkpoint in several files"
    if settings.get("delta.columnMapping.mode", "none") != "none":
        return "column mapping"
    if any(file.get("deletionVector") for file in added.values()):
        return "deletion vectors"
    if not all(table in (table / path).parents and (table / path).is_file() for path in added):
        return "files that are missing or kept elsewhere"
    if not all(f"{key}=" in unquote(path) for key in latest["metaData"]["partitionColumns"] for path in added):
        return "partitions that its folders do not name"
    return None
